//! Linear layers on libtorch. The output has the input's number format.

use burn::backend::LibTorch;
use burn::tensor::Tensor;
use burn_tch::TchTensor;
use tch::{Kind, Tensor as Aten};

use super::bridge::kind_of;
use crate::autodiff::record;
use crate::precision::Precision;

pub(crate) fn linear(inputs: [Tensor<2>; 3], precision: Precision) -> Tensor<2> {
    record::<LibTorch, 3>(inputs, |[input, weight, bias], wanted| {
        let factors = Factors::new(input, weight, precision);
        let output = factors.forward(&bias);
        let pullback = move |gradient| factors.backward(&round(gradient, precision).tensor, wanted);
        (output, Box::new(pullback))
    })
}

/// The adapter is added to the weight first, so that the forward pass and the input's gradient each
/// take one product over the rows.
pub(crate) fn adapted_linear(inputs: [Tensor<2>; 5], precision: Precision) -> Tensor<2> {
    record::<LibTorch, 5>(inputs, |[input, weight, bias, down, up], wanted| {
        let merged = TchTensor::new(weight.tensor.addmm(&down.tensor, &up.tensor));
        let factors = Factors::new(input, merged, precision);
        let output = factors.forward(&bias);
        let pullback = move |gradient| {
            let [gradient, down, up] = [gradient, down, up].map(|all| round(all, precision).tensor);
            let [d_input, d_weight, d_bias] =
                factors.backward(&gradient, [wanted[0], wanted[1], wanted[2]]);
            let input = &factors.input.tensor;
            let d_down = input.tr().mm(&gradient.mm(&up.tr()));
            let d_up = input.mm(&down).tr().mm(&gradient);
            [d_input, d_weight, d_bias, Some(float(d_down)), Some(float(d_up))]
        };
        (output, Box::new(pullback))
    })
}

/// The input and the weight, rounded to the product's precision.
struct Factors {
    input: TchTensor,
    weight: TchTensor,
    /// The input's format before that.
    format: Kind,
}

impl Factors {
    fn new(input: TchTensor, weight: TchTensor, precision: Precision) -> Self {
        let format = input.tensor.kind();
        Self { input: round(input, precision), weight: round(weight, precision), format }
    }

    fn forward(&self, bias: &TchTensor) -> TchTensor {
        let (input, weight) = (&self.input.tensor, &self.weight.tensor);
        // With a bias of one dimension, cuBLAS adds it within the product's kernel.
        let bias = bias.tensor.view([-1]).to_kind(input.kind());
        TchTensor::new(bias.addmm(input, weight).to_kind(self.format))
    }

    /// The gradients of the input, the weight and the bias.
    fn backward(&self, gradient: &Aten, wanted: [bool; 3]) -> [Option<TchTensor>; 3] {
        let (input, weight) = (&self.input.tensor, &self.weight.tensor);
        [
            wanted[0].then(|| TchTensor::new(gradient.mm(&weight.tr()).to_kind(self.format))),
            wanted[1].then(|| float(input.tr().mm(gradient))),
            wanted[2].then(|| float(gradient.sum_dim_intlist(0, true, gradient.kind()))),
        ]
    }
}

/// If nothing is rounded, burn still sees the result as a holder of the same memory.
fn round(values: TchTensor, precision: Precision) -> TchTensor {
    TchTensor::from_existing(values.tensor.to_kind(kind_of(precision)), values.storage)
}

fn float(gradient: Aten) -> TchTensor {
    TchTensor::new(gradient.to_kind(Kind::Float))
}
