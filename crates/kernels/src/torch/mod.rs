//! Direct calls to libtorch, for what it can do and burn does not offer.

mod attention;
mod bridge;
mod cuda;
mod layers;
mod linear;
mod lstm;
mod shim;
mod sparse;

pub(crate) use attention::Padding;
pub use bridge::uploads;
pub(crate) use bridge::{upload, writable};
pub(crate) use cuda::{is_built_for_cuda, prepare_gpu};
pub(crate) use layers::{dropout, gated_step, layer_norm};
pub(crate) use linear::{adapted_linear, linear};
pub(crate) use lstm::{bilstm, recurrence};
pub(crate) use shim::{AdamTensors, adamw, clip_norm, dsgseg_configure_cpu};
pub(crate) use sparse::Bags;
