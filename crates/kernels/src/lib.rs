//! Internal to dsgseg: the backends and the fused tensor operations.
//!
//! - **Takes in** tensors, host matrices and sparse matrices.
//! - **Gives out** tensors that burn can differentiate.
//! - **Must not know** any model, text or file.
//!
//! [`Backend`] chooses where tensors live, and [`upload`] and [`download`] move a host [`Matrix`] to
//! and from it. The operations, such as [`linear`], [`bilstm`] and [`gated_step`], are plain functions
//! of tensors that a module's `forward` calls. Those with a dense matrix product take a
//! [`Precision`]. [`Adam`] and [`clip_norm`] are the optimiser's arithmetic. [`FrozenLayer`]
//! is for inference alone, and works on host matrices.
//!
//! Every operand is a matrix, and weights are `[inputs, outputs]`. On ndarray each operation is fused,
//! has its own backward pass, and gives the same bits whatever the number of threads.
//!
//! This is the only crate that names a backend or holds `unsafe`.

// burn 0.22 marks both of our backends deprecated.
#![allow(deprecated)]

mod adam;
mod autodiff;
mod backend;
mod clip;
mod cpu;
mod frozen;
mod op;
mod ops;
#[cfg(test)]
mod oracle;
mod precision;
mod resident;
mod sequences;
#[cfg(feature = "tch")]
mod torch;

pub use adam::{Adam, AdamState, AdamStep};
pub use backend::{Backend, BackendError, download, upload};
pub use clip::clip_norm;
pub use cpu::{Matrix, add_scaled, dot, exp, maximum, release_buffers, vectorised};
pub use frozen::{FrozenLayer, FrozenLinear, FrozenNorm, Products};
pub use ops::*;
pub use precision::Precision;
pub use resident::Resident;
pub use sequences::Sequences;
#[cfg(feature = "tch")]
pub use torch::uploads;
