//! The burn modules that encoders share.
//!
//! [`Linear`], [`BiLstm`], [`GatedGraph`] and [`Transformer`] are ordinary `Module`s, whose `forward`
//! calls a fused operation of `dsgseg-kernels`. Stock `burn::nn` layers can stand beside them.
//!
//! burn has one random generator for the whole process, so these layers bring their own. [`Init`]
//! draws the first weights from a run's seed, and [`SeededDropout`] its masks. [`with_seed`] makes
//! stock layers repeatable too.
//!
//! [`weights_of`] and [`load_weights`] turn any module's parameters into named arrays and back, which
//! is how models are saved. This module knows no text and no file.

mod dropout;
mod gated_graph;
mod init;
mod linear;
mod lstm;
mod named;
mod projection;
mod transformer;
mod transformer_layer;
mod weights;

pub use dropout::SeededDropout;
pub use gated_graph::GatedGraph;
pub use init::{Generator, Init, draw_weights, with_seed};
pub use linear::{Linear, LinearConfig, fan_in_bound};
pub use lstm::BiLstm;
pub use named::{MapNamed, VisitNamed, map_named, visit_named};
pub(crate) use projection::{Adapter, LayerNorm, Parameter, Projection};
pub use transformer::Transformer;
pub(crate) use transformer_layer::{GatedFeedForward, RotaryAttention, TransformerLayer};
pub use weights::{Weight, Weights, load_weights, weights_of};
