//! Passes values and gradients between the host, burn's tensors and libtorch's.

use burn::backend::LibTorch;
use burn::tensor::Tensor;
use burn_tch::TchTensor;
use tch::kind::Element;
use tch::{Device, Kind, Tensor as Aten};

use crate::autodiff::record;
use crate::cpu::Matrix;

pub(crate) fn upload(matrix: &Matrix, device: Device) -> Tensor<2> {
    let values = send(matrix.values(), device).view(matrix.shape().map(|size| size as i64));
    Tensor::from_primitive::<LibTorch>(TchTensor::new(values))
}

/// Copies values to the device. A copy from pinned memory returns at once, so the host can go on to
/// prepare the next batch. A copy from ordinary memory would wait for all that the GPU has queued.
pub(super) fn send<T: Element>(values: &[T], device: Device) -> Aten {
    let host = Aten::from_slice(values);
    match device.is_cuda() {
        // `pin_memory` itself would warn, on every call, about the device that tch passes it.
        true => host.internal_pin_memory(device).to_device_(device, T::KIND, true, false),
        false => host,
    }
}

/// Runs `function` under libtorch's own autograd, and records it as one step of burn's.
pub(super) fn call<const N: usize>(
    inputs: [Tensor<2>; N],
    function: impl FnOnce(&[Aten; N]) -> Aten,
) -> Tensor<2> {
    record::<LibTorch, N>(inputs, |inputs, wanted| {
        let leaves =
            std::array::from_fn(|k| inputs[k].tensor.detach().set_requires_grad(wanted[k]));
        let result = function(&leaves);
        let output = TchTensor::new(result.detach());
        // burn overwrites a tensor in place when nothing else holds it. libtorch's backward pass
        // reads the inputs and the output, so they are held until then.
        let held = (inputs, output.clone());
        let pullback = move |gradient: TchTensor| {
            let tracked: Vec<&Aten> = leaves.iter().filter(|leaf| leaf.requires_grad()).collect();
            // tch can only start from a scalar. This one passes `gradient` on to `result`.
            let weighted = (result * &gradient.tensor).sum(Kind::Float);
            let mut pulled = Aten::run_backward(&[weighted], &tracked, false, false).into_iter();
            drop(held);
            wanted.map(|wanted| wanted.then(|| pulled.next()).flatten().map(TchTensor::new))
        };
        (output, Box::new(pullback))
    })
}
