//! Dropout, the layer norm and the gated step, in libtorch's own operations.

use burn::backend::LibTorch;
use burn::tensor::Tensor;
use burn_tch::TchTensor;
use tch::{Kind, Tensor as Aten};

use super::bridge::{call, kind_of};
use super::sparse::Bags;
use crate::autodiff::record;
use crate::precision::Precision;

/// It has its own backward pass so that only the mask is kept, and not the values.
pub(crate) fn dropout(values: Tensor<2>, rate: f64) -> Tensor<2> {
    record::<LibTorch, 1>([values], |[values], _| {
        let (output, mask) = values.tensor.native_dropout(rate, true);
        let pullback = move |gradient: TchTensor| {
            let scale = 1.0 / (1.0 - rate);
            [Some(TchTensor::new(Aten::native_dropout_backward(&gradient.tensor, &mask, scale)))]
        };
        (TchTensor::new(output), Box::new(pullback))
    })
}

pub(crate) fn layer_norm(inputs: [Tensor<2>; 3], epsilon: f64) -> Tensor<2> {
    call(inputs, |[rows, scale, shift]| {
        let (scale, shift) = (scale.view([-1]), shift.view([-1]));
        rows.layer_norm([rows.size()[1]], Some(scale), Some(shift), epsilon, true)
    })
}

/// In bfloat16, the gates and the new state are rounded too. The result has the state's format.
pub(crate) fn gated_step(
    adjacency: &Bags,
    inputs: [Tensor<2>; 4],
    precision: Precision,
) -> Tensor<2> {
    let kind = kind_of(precision);
    call(inputs, |[state, w, u, bias]| {
        let message = adjacency.sums(&state.to_kind(Kind::Float)).to_kind(kind);
        let own = state.narrow(0, 0, message.size()[0]).to_kind(kind);
        let [w, u, bias] = [w, u, bias].map(|all| all.to_kind(kind).chunk(3, 1));
        let gate = |k: usize, state: &Aten| bias[k].addmm(&message, &w[k]).addmm_(state, &u[k]);
        let update = gate(0, &own).sigmoid();
        let reset = gate(1, &own).sigmoid();
        let candidate = gate(2, &(reset * &own)).tanh();
        own.lerp_tensor(&candidate, &update).to_kind(state.kind())
    })
}
