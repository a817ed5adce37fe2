//! The fused operations, each in its own file.

mod adapted_linear;
mod attention;
mod blocks;
mod concat;
mod dropout;
mod gated_step;
mod gelu;
mod group_max;
mod layer_norm;
mod linear;
mod local_attention;
mod lstm;
mod rotary;
mod scale_rows;
mod sparse;
mod tree_lstm;

pub use adapted_linear::adapted_linear;
pub use attention::attention;
pub use concat::concat_columns;
pub use dropout::dropout;
pub use gated_step::gated_step;
pub use gelu::gelu;
pub(crate) use gelu::gelu_in_place;
pub use group_max::group_max;
pub(crate) use layer_norm::LayerNorm;
pub use layer_norm::{add_layer_norm, layer_norm};
pub use linear::{Activation, PackedWeight, fixed_linear, linear};
pub use local_attention::local_attention;
pub use lstm::{EncoderOutput, LstmWeights, bilstm, bilstm_of_lookups};
pub use rotary::rotary;
pub use scale_rows::scale_rows;
pub use sparse::{Sparse, sparse_product};
pub use tree_lstm::{Forest, tree_lstm};
