//! The number format of the factors of matrix products.

use std::fmt;

use burn::tensor::{DType, Tensor};
use serde::{Deserialize, Serialize};

use crate::autodiff::is_torch;

/// The format that the two factors of a dense matrix product are rounded to. Weights, their gradients
/// and the optimiser's state are float32 either way.
///
/// Each operation takes it as an argument, so models of different precision can run side by side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// float32: nothing is rounded.
    #[default]
    F32,
    /// bfloat16, which has float32's range and 8 of its 24 significant bits.
    Bf16,
}

impl Precision {
    /// On libtorch, the values in this format. The linear layers, the gated step, attention, rotary
    /// positions, GELU and dropout keep their input's format, so a run of them rounds only once. Its result
    /// must be cast back to float32, unless it goes to [`add_layer_norm`](crate::add_layer_norm).
    pub fn narrow(self, values: Tensor<2>) -> Tensor<2> {
        if self == Self::Bf16 && is_torch(&values.device()) {
            values.cast(DType::BF16)
        } else {
            values
        }
    }

    /// `left × right` in burn's own operations. Only libtorch has bfloat16 tensors; on ndarray the
    /// fused operations do the rounding.
    pub(crate) fn matmul<const D: usize>(self, left: Tensor<D>, right: Tensor<D>) -> Tensor<D> {
        match self {
            Self::F32 => left.matmul(right),
            Self::Bf16 => left.cast(DType::BF16).matmul(right.cast(DType::BF16)).cast(DType::F32),
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::F32 => "f32",
            Self::Bf16 => "bf16",
        })
    }
}
