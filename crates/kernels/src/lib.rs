//! Internal to dsgseg: backend choice and fused tensor operations.
//!
//! [`Backend`] chooses where tensors live, and [`upload`] and [`download`] move a host [`Matrix`] to
//! and from it. The operations, such as [`linear`], [`bilstm`] and [`gated_step`], are plain functions
//! of tensors that a module's `forward` calls. [`AdamStep`] is the optimiser's arithmetic.
//!
//! Every operand is a matrix, and weights are `[inputs, outputs]`. On ndarray each operation is fused,
//! has its own backward pass, and gives the same bits whatever the number of threads.
//!
//! This is the only crate that names a backend or holds `unsafe`. It knows no model and no text.

// burn 0.22 marks both of our backends deprecated.
#![allow(deprecated)]

mod adam;
mod autodiff;
mod backend;
mod cpu;
mod op;
mod ops;
#[cfg(test)]
mod oracle;
#[cfg(feature = "tch")]
mod torch;

pub use adam::{AdamState, AdamStep};
pub use backend::{Backend, BackendError, download, upload};
pub use cpu::{Matrix, add_scaled, dot, release_buffers};
pub use ops::*;
