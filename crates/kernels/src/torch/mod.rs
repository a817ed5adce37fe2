//! Direct calls to libtorch, for what it can do and burn does not offer.

mod bridge;
mod cuda;
mod dropout;
mod lstm;
mod sparse;

pub(crate) use bridge::upload;
pub(crate) use cuda::prepare_gpu;
pub(crate) use dropout::dropout;
pub(crate) use lstm::{bilstm, recurrence};
pub(crate) use sparse::{group_max, sparse_product};
