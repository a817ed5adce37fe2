//! The fused operations of a transformer layer, over sentences packed without padding.

mod attention;
mod gelu;
mod head;
mod layer_norm;

pub use attention::attention;
pub use gelu::gelu;
pub use layer_norm::add_layer_norm;
