//! The building blocks of the fused CPU operations.

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx512_bf16;
mod encoding;
mod math;
mod matrix;
mod pool;
mod product;
mod shared;
mod sums;
mod tile;
mod view;

pub(crate) use encoding::multiplies_bf16;
pub use math::{add_scaled, dot, exp, maximum, vectorised};
pub(crate) use math::{sigmoid, tanh};
pub use matrix::Matrix;
pub use pool::release_buffers;
pub(crate) use product::{Packed, transposed_product};
pub(crate) use shared::Shared;
pub(crate) use sums::column_sums;
pub(crate) use tile::{LINE, prefetch};
pub(crate) use view::{View, ViewMut};
