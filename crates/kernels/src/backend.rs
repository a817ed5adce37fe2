//! Choosing a backend, and moving matrices to and from it.

use std::fmt;
use std::str::FromStr;

use burn::backend::NdArray;
use burn::tensor::{Device, Tensor};
use serde::{Deserialize, Serialize};

use crate::autodiff::{is_torch, primitive};
use crate::cpu::{Matrix, Shared, multiplies_bf16};
use crate::precision::Precision;

/// Where tensors live and what computes on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    /// Our fused operations on the CPU.
    #[default]
    Ndarray,
    /// libtorch on the CPU.
    TchCpu,
    /// libtorch on the first GPU that `CUDA_VISIBLE_DEVICES` shows.
    TchCuda,
}

/// Why a backend cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum BackendError {
    /// No backend has this name.
    #[error("unknown backend `{0}`; use ndarray, tch-cpu or tch-cuda")]
    Unknown(String),
    /// The `tch` feature is off.
    #[error(
        "this build has no {0} backend. Run `pip install torch==2.11.0`, set LIBTORCH to the \
         installed torch folder, add its lib folder to LD_LIBRARY_PATH, and build with \
         `--features tch`"
    )]
    NotBuilt(Backend),
    /// libtorch is there, but CUDA is not.
    #[error(
        "libtorch finds no GPU: {0}. Check `nvidia-smi` and CUDA_VISIBLE_DEVICES, and that LIBTORCH \
         is a CUDA build whose libraries are on LD_LIBRARY_PATH. PyPI's torch 2.11 needs a driver \
         for CUDA 13 and a GPU of sm_75 (T4, RTX 20) or newer; for an older one, install PyTorch's \
         cu126 build. Without a GPU, use --backend tch-cpu or ndarray"
    )]
    NoGpu(String),
    /// libtorch has CUDA now, but had none when this program was built.
    #[error(
        "this program was built against a libtorch without CUDA. Run `cargo clean --release -p \
         burn-tch -p torch-sys`, and build it again"
    )]
    BuiltForCpu,
}

impl Backend {
    /// Fails, with advice, if this backend cannot run here.
    pub fn check(self) -> Result<(), BackendError> {
        self.device().map(drop)
    }

    /// The precision in which products are fastest here. A processor with no instruction for
    /// bfloat16 would spend time on the rounding and gain none.
    pub fn fastest_precision(self) -> Precision {
        if self == Self::TchCuda || multiplies_bf16() { Precision::Bf16 } else { Precision::F32 }
    }

    /// The device to put tensors on. There is never a fallback to another backend.
    pub fn device(self) -> Result<Device, BackendError> {
        match self {
            Self::Ndarray => Ok(Device::ndarray()),
            #[cfg(feature = "tch")]
            Self::TchCpu => {
                crate::torch::dsgseg_configure_cpu();
                Ok(Device::libtorch())
            }
            #[cfg(feature = "tch")]
            Self::TchCuda => {
                crate::torch::prepare_gpu().map_err(BackendError::NoGpu)?;
                if !crate::torch::is_built_for_cuda() {
                    return Err(BackendError::BuiltForCpu);
                }
                Ok(Device::libtorch_cuda(0))
            }
            #[cfg(not(feature = "tch"))]
            _ => Err(BackendError::NotBuilt(self)),
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Ndarray => "ndarray",
            Self::TchCpu => "tch-cpu",
            Self::TchCuda => "tch-cuda",
        })
    }
}

impl FromStr for Backend {
    type Err = BackendError;

    fn from_str(name: &str) -> Result<Self, BackendError> {
        [Self::Ndarray, Self::TchCpu, Self::TchCuda]
            .into_iter()
            .find(|backend| backend.to_string() == name)
            .ok_or_else(|| BackendError::Unknown(name.to_owned()))
    }
}

/// Makes a constant tensor of `matrix`. On ndarray nothing is copied, and on a GPU the call does not
/// wait for the copy.
pub fn upload(matrix: Matrix, device: &Device) -> Tensor<2> {
    #[cfg(feature = "tch")]
    if is_torch(device) {
        return crate::torch::upload(&matrix, device);
    }
    debug_assert!(!is_torch(device));
    Tensor::from_primitive::<NdArray>(matrix.into_primitive())
}

/// Copies a tensor to the host. On a GPU, the call waits until the tensor has been computed.
pub fn download(tensor: Tensor<2>) -> Matrix {
    let (tensor, [rows, columns]) = (tensor.clone().without_autodiff(), tensor.dims());
    let values = if is_torch(&tensor.device()) {
        tensor.into_data().iter::<f32>().collect()
    } else {
        Shared::new(primitive::<NdArray>(tensor)).values().to_vec()
    };
    Matrix::new(rows, columns, values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        assert_eq!("tch-cuda".parse::<Backend>().unwrap(), Backend::TchCuda);
        assert!("gpu".parse::<Backend>().unwrap_err().to_string().contains("tch-cuda"));
    }

    #[cfg(not(feature = "tch"))]
    #[test]
    fn a_backend_that_is_not_built_says_how_to_get_it() {
        assert!(Backend::TchCpu.check().unwrap_err().to_string().contains("--features tch"));
    }
}
