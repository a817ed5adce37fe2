//! Inference with a transformer whose weights never change.
//!
//! A fused operation shares its rows among all threads, and hands a new tensor to the next. Here a
//! small batch stays on one thread and in its cache, so the caller runs batches in parallel. No row's
//! result depends on the other sequences in its batch.

mod attention;
#[cfg(target_arch = "x86_64")]
mod int8;
mod layer;
mod linear;

pub use layer::{FrozenLayer, FrozenNorm};
pub use linear::{FrozenLinear, Products};

/// Values that are scattered between `-bound` and `bound`.
#[cfg(test)]
fn noise(rows: usize, columns: usize, bound: f32) -> crate::Matrix {
    let values = (0..rows * columns).map(|at| bound * ((at * at % 1009 + rows) as f32).sin());
    crate::Matrix::new(rows, columns, values.collect())
}
