//! Standardising frozen BERT's states.
//!
//! `[CLS]` can vary 200 times less between sentences in an early layer than in the last. In a mix of
//! the layers as they come, the last one drowns the others.

use dsgseg_kernels::Matrix;
use serde::{Deserialize, Serialize};

/// The mean and standard deviation of each value of a sentence's states.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Moments(Vec<(f32, f32)>);

impl Moments {
    /// Over all rows of the documents' states, which are `width` wide.
    pub(crate) fn of(documents: impl Iterator<Item = Matrix>, width: usize) -> Self {
        let (mut rows, mut sums) = (0, vec![(0.0, 0.0); width]);
        for states in documents {
            rows += states.shape()[0];
            for row in states.values().chunks(width) {
                for ((sum, squares), &value) in sums.iter_mut().zip(row) {
                    *sum += f64::from(value);
                    *squares += f64::from(value).powi(2);
                }
            }
        }
        let rows = rows.max(1) as f64;
        let moments = sums.into_iter().map(|(sum, squares): (f64, f64)| {
            let mean = sum / rows;
            let deviation = (squares / rows - mean * mean).max(0.0).sqrt();
            // States are stored in half precision, and its rounding must not be magnified.
            let rounding = (mean.abs() / 1024.0).max(1e-6);
            (mean as f32, deviation.max(rounding) as f32)
        });
        Self(moments.collect())
    }

    /// Each value as its number of deviations from the mean.
    pub(crate) fn standardise(&self, states: &Matrix) -> Matrix {
        let [rows, width] = states.shape();
        Matrix::from_rows(rows, width, |row, line| {
            line.copy_from_slice(states.row(row));
            for (value, (mean, deviation)) in line.iter_mut().zip(&self.0) {
                *value = (*value - mean) / deviation;
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn faint_and_loud_values_end_alike_and_constant_ones_at_zero() {
        let documents = [[0.001, 10.0, 7.0], [0.003, 30.0, 7.0]];
        let documents = documents.map(|row| Matrix::new(1, 3, row.into()));
        let moments = Moments::of(documents.into_iter(), 3);
        let standard = moments.standardise(&Matrix::new(1, 3, vec![0.004, 40.0, 7.0]));
        for (found, expected) in standard.values().iter().zip([2.0, 2.0, 0.0]) {
            assert!((found - expected).abs() < 1e-4, "{found} is not {expected}");
        }
    }
}
