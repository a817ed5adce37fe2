//! Hand-made features, as a column for each with a value for the gap after each sentence.

use dsgseg_kernels::Matrix;

/// Cosines and shares are multiplied by this, so that they vary about as much as z-scores do.
const SCALE: f32 = 3.0;

/// The number of columns that [`Features::push_peaks`] adds.
pub(super) const PEAK_FEATURES: usize = 4;

#[derive(Default)]
pub(super) struct Features(Vec<Vec<f32>>);

impl Features {
    pub(super) fn push(&mut self, column: Vec<f32>) {
        self.0.push(column);
    }

    /// Adds values that are at most about 1.
    pub(super) fn push_scaled(&mut self, values: &[f32]) {
        self.push(values.iter().map(|value| SCALE * value).collect());
    }

    /// Says how much each gap stands out, by a measure of `change` that is high at a boundary: its
    /// z-score, and how far that is below the highest within 1 gap, 6 gaps and `reach` gaps.
    pub(super) fn push_peaks(&mut self, change: &[f32], reach: usize) {
        let scores = z_scores(change);
        for reach in [1, 6, reach] {
            let below_peak = |(gap, score): (usize, &f32)| {
                let near = &scores[gap.saturating_sub(reach)..scores.len().min(gap + reach + 1)];
                near.iter().copied().fold(f32::MIN, f32::max) - score
            };
            self.push(scores.iter().enumerate().map(below_peak).collect());
        }
        self.push(scores);
    }

    /// As [`Self::push_peaks`], for a measure that is low at a boundary.
    pub(super) fn push_valleys(&mut self, similarity: &[f32], reach: usize) {
        let change: Vec<f32> = similarity.iter().map(|value| -value).collect();
        self.push_peaks(&change, reach);
    }

    /// `[sentences, features]`
    pub(super) fn into_matrix(self) -> Matrix {
        let sentences = self.0[0].len();
        let mut values = Vec::with_capacity(sentences * self.0.len());
        for row in 0..sentences {
            values.extend(self.0.iter().map(|column| column[row]));
        }
        Matrix::new(sentences, self.0.len(), values)
    }
}

pub(super) fn z_scores(values: &[f32]) -> Vec<f32> {
    let count = values.len() as f32;
    let mean = values.iter().sum::<f32>() / count;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt();
    // Without the 0.02, a document with almost no overlap would have its noise magnified.
    values.iter().map(|value| ((value - mean) / (deviation + 0.02)).clamp(-4.0, 4.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gap_is_a_peak_as_far_as_no_higher_one_is_near() {
        let mut features = Features::default();
        features.push_peaks(&[0.5, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.9], 8);
        let matrix = features.into_matrix();
        let is_peak = |gap: usize| -> Vec<bool> {
            matrix.row(gap)[..3].iter().map(|&depth| depth == 0.0).collect()
        };
        assert_eq!(matrix.shape(), [9, PEAK_FEATURES]);
        assert_eq!(is_peak(0), [true, true, false]);
        assert_eq!(is_peak(1), [false, false, false]);
        assert_eq!(is_peak(8), [true, true, true]);
    }
}
