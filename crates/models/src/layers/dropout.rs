//! Dropout whose masks come from the run's own generator.

use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Sparse, dropout};
use rand::RngExt;

use super::init::Generator;

/// The source of dropout in one forward pass. libtorch draws its masks from its own generator, which
/// training seeds before each step.
pub struct SeededDropout<'a>(Option<&'a mut Generator>);

impl<'a> SeededDropout<'a> {
    /// For training.
    pub fn on(generator: &'a mut Generator) -> Self {
        Self(Some(generator))
    }

    /// For scoring: nothing is dropped.
    pub fn off() -> Self {
        Self(None)
    }

    /// Whether this pass drops anything at this rate.
    fn drops(&self, rate: f64) -> bool {
        self.0.is_some() && rate > 0.0
    }

    /// A seed for any other random choice in this pass. In scoring it is always the same.
    pub fn seed(&mut self) -> u64 {
        self.0.as_mut().map_or(0, |generator| generator.random())
    }

    /// Zeroes each value with probability `rate`, and scales the rest by 1 / (1 − `rate`).
    pub fn apply(&mut self, values: Tensor<2>, rate: f64) -> Tensor<2> {
        match self.draw(rate) {
            Some((rate, seed)) => dropout(values, rate, seed),
            None => values,
        }
    }

    /// The same for the entries of a sparse matrix on the host.
    pub fn apply_sparse(&mut self, matrix: &Csr, rate: f64) -> Csr {
        matrix.thinned(matrix.rows(), self.factors(rate))
    }

    /// The same for the edges of a graph's first `rows` nodes.
    pub fn apply_edges(&mut self, edges: &Sparse, rows: usize, rate: f64) -> Sparse {
        let applied = if self.drops(rate) { rate } else { 0.0 };
        edges.thinned(rows, applied, self.factors(rate))
    }

    /// Draws what one value after another is multiplied by.
    fn factors(&mut self, rate: f64) -> impl FnMut() -> f32 {
        let (rate, scale) = (rate as f32, (1.0 / (1.0 - rate)) as f32);
        let mut generator = self.0.as_deref_mut();
        move || match &mut generator {
            Some(generator) => f32::from(generator.random::<f32>() >= rate) * scale,
            None => 1.0,
        }
    }

    /// The rate and a fresh seed, for an operation that applies dropout itself. It is `None` when
    /// nothing is to be dropped.
    pub fn draw(&mut self, rate: f64) -> Option<(f32, u64)> {
        self.drops(rate).then(|| (rate as f32, self.seed()))
    }
}
