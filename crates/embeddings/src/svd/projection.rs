//! Principal component analysis of a word-piece table.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::svd::eigen;

/// Rows handled at a time. Fixed, so that sums do not depend on the number of threads.
const BLOCK: usize = 2048;

/// The map `x ↦ (x − mean)·axes` from a model's word pieces to vectors of the chosen width.
#[derive(Clone, Debug, PartialEq)]
pub struct Projection {
    /// The mean word piece.
    pub mean: Vec<f32>,
    /// Row-major `[mean.len(), width]`; each column is a principal axis.
    pub axes: Vec<f32>,
}

impl Projection {
    /// The first `width` principal axes of a row-major table `hidden` wide.
    pub fn fit(table: &[f32], hidden: usize, width: usize) -> Self {
        let mut sum = vec![0.0; hidden];
        for row in table.chunks(hidden) {
            (sum.iter_mut().zip(row)).for_each(|(sum, &x)| *sum += f64::from(x));
        }
        let rows = (table.len() / hidden) as f64;
        let mean: Vec<f32> = sum.iter().map(|sum| (sum / rows) as f32).collect();

        let scatter_of = |block| {
            let block = centred(block, &mean);
            block.transpose() * &block
        };
        let parts: Vec<_> = table.par_chunks(BLOCK * hidden).map(scatter_of).collect();
        let scatter =
            Mat::from_fn(hidden, hidden, |i, j| parts.iter().map(|part| part[(i, j)]).sum());

        let mut axes = vec![0.0; hidden * width];
        for (column, (_, mut axis)) in eigen::leading(&scatter, width).into_iter().enumerate() {
            eigen::fix_sign(&mut axis);
            for (row, value) in axes.chunks_mut(width).zip(axis) {
                row[column] = value as f32;
            }
        }
        Self { mean, axes }
    }

    /// Maps each row of a row-major table.
    pub fn apply(&self, table: &[f32]) -> Vec<f32> {
        let hidden = self.mean.len();
        let width = self.axes.len() / hidden;
        let axes: Vec<f64> = self.axes.iter().map(|&x| x.into()).collect();
        let axes = MatRef::from_row_major_slice(&axes, hidden, width);
        let mut reduced = vec![0.0; table.len() / hidden * width];
        let blocks = table.par_chunks(BLOCK * hidden);
        (reduced.par_chunks_mut(BLOCK * width).zip(blocks)).for_each(|(reduced, block)| {
            let product = centred(block, &self.mean) * axes;
            for (place, value) in reduced.iter_mut().enumerate() {
                *value = product[(place / width, place % width)] as f32;
            }
        });
        reduced
    }

    /// Whether it maps rows `hidden` wide to rows `width` wide.
    pub fn fits(&self, hidden: usize, width: usize) -> bool {
        self.mean.len() == hidden && self.axes.len() == hidden * width
    }
}

fn centred(block: &[f32], mean: &[f32]) -> Mat<f64> {
    Mat::from_fn(block.len() / mean.len(), mean.len(), |i, j| {
        f64::from(block[i * mean.len() + j]) - f64::from(mean[j])
    })
}
