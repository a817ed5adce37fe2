//! Passes values and gradients between the host, burn's tensors and libtorch's.

use std::sync::atomic::{AtomicUsize, Ordering};

use burn::backend::{DispatchDevice, LibTorch};
use burn::tensor::{Device, Tensor};
use burn_tch::TchTensor;
use tch::kind::Element;
use tch::{Kind, Tensor as Aten};

use super::shim;
use crate::autodiff::record;
use crate::cpu::Matrix;
use crate::precision::Precision;

static UPLOADS: AtomicUsize = AtomicUsize::new(0);

/// How many copies from the host to a libtorch device this process has made.
pub fn uploads() -> usize {
    UPLOADS.load(Ordering::Relaxed)
}

pub(crate) fn upload(matrix: &Matrix, device: &Device) -> Tensor<2> {
    let values = send(matrix.values(), device).view(matrix.shape().map(|size| size as i64));
    Tensor::from_primitive::<LibTorch>(TchTensor::new(values))
}

/// Copies values to the device. A copy from pinned memory returns at once, so the host can go on to
/// queue more work. A copy from ordinary memory would wait for all that the GPU has queued.
pub(super) fn send<T: Element>(values: &[T], device: &Device) -> Aten {
    UPLOADS.fetch_add(1, Ordering::Relaxed);
    let device: tch::Device = match device.clone().without_autodiff().as_dispatch() {
        DispatchDevice::LibTorch(device) => (*device).into(),
        _ => unreachable!("only libtorch's devices are sent to"),
    };
    let host = Aten::from_slice(values);
    if device.is_cuda() {
        // `pin_memory` itself would warn, on every call, about the device that tch passes it.
        host.internal_pin_memory(device).to_device_(device, T::KIND, true, false)
    } else {
        host
    }
}

/// Copies several lists to the device at once. They are `TchTensor`s because threads can share those.
pub(super) fn send_lists<T: Element + Copy, const N: usize>(
    lists: [&[T]; N],
    device: &Device,
) -> [TchTensor; N] {
    let sizes = lists.map(|list| list.len() as i64);
    let parts = send(&lists.concat(), device).split_with_sizes(sizes, 0);
    std::array::from_fn(|index| TchTensor::new(parts[index].shallow_clone()))
}

pub(super) fn kind_of(precision: Precision) -> Kind {
    match precision {
        Precision::F32 => Kind::Float,
        Precision::Bf16 => Kind::BFloat16,
    }
}

/// The tensor, and a handle through which libtorch may overwrite it. It is first copied if anything
/// else holds it, or if it is not contiguous.
pub(crate) fn writable<const D: usize>(tensor: Tensor<D>) -> (Tensor<D>, Aten) {
    let mut own = tensor.try_into_primitive::<LibTorch>().expect("the tensor is libtorch's");
    if !own.tensor.is_contiguous() {
        own = TchTensor::new(own.tensor.contiguous());
    } else if !own.can_mut() {
        own = TchTensor::new(own.tensor.copy());
    }
    let handle = own.tensor.shallow_clone();
    (Tensor::from_primitive::<LibTorch>(own), handle)
}

/// Runs `function` under libtorch's own autograd, and records it as one step of burn's.
///
/// burn overwrites a tensor in place when it sees no other holder. So `function` must not return a
/// view of an input, nor give two inputs the same gradient, as a plain sum does.
pub(super) fn call<const N: usize>(
    inputs: [Tensor<2>; N],
    function: impl FnOnce(&[Aten; N]) -> Aten,
) -> Tensor<2> {
    record::<LibTorch, N>(inputs, |inputs, wanted| {
        let leaves =
            std::array::from_fn(|k| inputs[k].tensor.detach().set_requires_grad(wanted[k]));
        let result = function(&leaves);
        let output = TchTensor::new(result.detach());
        // libtorch's backward pass reads the inputs and the output, so they are held until then.
        let held = (inputs, output.clone());
        let pullback = move |gradient: TchTensor| {
            let tracked: Vec<&Aten> = leaves.iter().filter(|leaf| leaf.requires_grad()).collect();
            let mut pulled = shim::gradients(&result, &gradient.tensor, &tracked).into_iter();
            drop(held);
            wanted.map(|wanted| wanted.then(|| pulled.next()).flatten().map(TchTensor::new))
        };
        (output, Box::new(pullback))
    })
}
