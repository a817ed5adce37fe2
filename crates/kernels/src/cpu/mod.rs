//! The building blocks of the fused CPU operations.

mod math;
mod matrix;
mod pool;
mod product;
mod shared;
mod tile;
mod view;

pub use math::{add_scaled, dot};
pub(crate) use math::{exp, sigmoid, tanh, vectorised};
pub use matrix::Matrix;
pub use pool::release_buffers;
pub(crate) use product::{Packed, column_sums, transposed_product};
pub(crate) use shared::Shared;
pub(crate) use view::{View, ViewMut};
