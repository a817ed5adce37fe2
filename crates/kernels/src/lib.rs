//! Internal to dsgseg: backend choice and fused tensor operations.
//!
//! This is the only crate that names a backend or holds `unsafe`. Every tensor is a matrix, and
//! weights are stored `[inputs, outputs]`. On ndarray each operation is fused, has its own backward
//! pass, and gives the same bits whatever the number of threads.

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
mod transformer;

pub use adam::{AdamState, AdamStep};
pub use backend::{Backend, BackendError, download, upload};
pub use cpu::{Matrix, add_scaled, dot};
pub use ops::*;
pub use transformer::{add_layer_norm, attention, gelu};
