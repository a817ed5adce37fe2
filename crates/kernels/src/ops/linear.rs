//! A linear layer with its activation.

use std::fmt;
use std::sync::{Arc, OnceLock};

use burn::tensor::{Tensor, activation};
use rayon::prelude::*;

use crate::cpu::{
    Matrix, Packed, View, column_sums, sigmoid, tanh, transposed_product, vectorised,
};
use crate::op::{Backward, Op};
use crate::precision::Precision;

/// `activation(input × weight + bias)`, for `[rows, in]`, `[in, out]` and `[1, out]`.
pub fn linear(
    input: Tensor<2>,
    weight: Tensor<2>,
    bias: Tensor<2>,
    activation: Activation,
    precision: Precision,
) -> Tensor<2> {
    Linear { activation, precision, kept: None }.apply([input, weight, bias])
}

/// `input × weight + bias`, for a weight that never changes. Every call with the same `packed` must
/// give the same weight and precision.
pub fn fixed_linear(
    input: Tensor<2>,
    [weight, bias]: [Tensor<2>; 2],
    packed: &PackedWeight,
    precision: Precision,
) -> Tensor<2> {
    Linear { activation: Activation::None, precision, kept: Some(packed.clone()) }
        .apply([input, weight, bias])
}

/// A weight in the layout that our matrix product reads. It starts empty, and its first use fills it.
/// Packing a large weight only once makes small batches cheap, and they fit in the processor's cache.
#[derive(Clone, Default)]
pub struct PackedWeight(Arc<OnceLock<Packed>>);

impl PackedWeight {
    fn get_or_pack(&self, weight: View<'_>, precision: Precision) -> &Packed {
        // Packing shares its work among rayon's threads, so it could deadlock inside the lock.
        self.0.get().unwrap_or_else(|| {
            let packed = Packed::new(weight, precision);
            self.0.get_or_init(|| packed)
        })
    }
}

impl fmt::Debug for PackedWeight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PackedWeight")
    }
}

/// An activation whose derivative can be computed from its output, so the backward pass does not
/// need its input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Activation {
    /// x
    None,
    /// max(x, 0)
    Relu,
    /// 1 / (1 + e⁻ˣ)
    Sigmoid,
    /// tanh x
    Tanh,
}

impl Activation {
    #[inline(always)]
    fn apply(self, values: &mut [f32]) {
        match self {
            Self::None => {}
            Self::Relu => each(values, |x| if x < 0.0 { 0.0 } else { x }),
            Self::Sigmoid => each(values, sigmoid),
            Self::Tanh => each(values, tanh),
        }
    }

    fn of_tensor(self, values: Tensor<2>) -> Tensor<2> {
        match self {
            Self::None => values,
            Self::Relu => activation::relu(values),
            Self::Sigmoid => activation::sigmoid(values),
            Self::Tanh => values.tanh(),
        }
    }

    #[inline(always)]
    fn slope(self, output: f32) -> f32 {
        match self {
            Self::None => 1.0,
            Self::Relu => f32::from(output > 0.0),
            Self::Sigmoid => output * (1.0 - output),
            Self::Tanh => 1.0 - output * output,
        }
    }
}

#[inline(always)]
fn each(values: &mut [f32], function: impl Fn(f32) -> f32) {
    for value in values {
        *value = function(*value);
    }
}

pub(super) struct Linear {
    pub(super) activation: Activation,
    pub(super) precision: Precision,
    /// Present if the weight never changes.
    pub(super) kept: Option<PackedWeight>,
}

impl Linear {
    /// The gradients of the input, the weight and the bias, given that of the sums before the activation.
    pub(super) fn pull_back(
        &self,
        [input, weight]: [View<'_>; 2],
        gradient: View<'_>,
        wants_input: bool,
    ) -> [Option<Matrix>; 3] {
        let d_input = wants_input.then(|| {
            let packed = Packed::transposed(weight, self.precision);
            let mut d_input = Matrix::scratch(input.height(), input.width());
            let blocks = d_input.view_mut().blocks();
            blocks.for_each(|(rows, block)| packed.multiply(gradient.rows(rows), block));
            d_input
        });
        let mut d_weight = Matrix::scratch(weight.height(), weight.width());
        transposed_product(input, &Packed::new(gradient, self.precision), d_weight.view_mut());
        [d_input, Some(d_weight), Some(column_sums(gradient))]
    }
}

impl Op<3> for Linear {
    type Saved = ();

    fn forward(&self, [input, weight, bias]: [View<'_>; 3], _: bool) -> (Matrix, ()) {
        let packed = self.kept.clone().unwrap_or_default();
        let packed = packed.get_or_pack(weight, self.precision);
        let mut output = Matrix::scratch(input.height(), weight.width());
        output.view_mut().blocks().for_each(|(rows, mut block)| {
            block.fill_rows(bias.row(0));
            packed.multiply_add(input.rows(rows), block.reborrow());
            for row in 0..block.height() {
                vectorised(
                    #[inline(always)]
                    || self.activation.apply(block.row_mut(row)),
                );
            }
        });
        (output, ())
    }

    fn backward(&self, pass: Backward<'_, 3>, (): ()) -> [Option<Matrix>; 3] {
        let [input, weight, _] = pass.inputs;
        let before_activation = (self.activation != Activation::None).then(|| {
            Matrix::from_rows(input.height(), weight.width(), |row, line| {
                let given = pass.gradient.row(row).iter().zip(pass.output.row(row));
                for (value, (gradient, &output)) in line.iter_mut().zip(given) {
                    *value = gradient * self.activation.slope(output);
                }
            })
        });
        let gradient = before_activation.as_ref().map_or(pass.gradient, Matrix::view);
        self.pull_back([input, weight], gradient, pass.wanted[0])
    }

    fn plain(&self, [input, weight, bias]: [Tensor<2>; 3]) -> Tensor<2> {
        self.activation.of_tensor(input.matmul(weight) + bias)
    }

    #[cfg(feature = "tch")]
    fn on_torch(&self, inputs: [Tensor<2>; 3]) -> Tensor<2> {
        self.activation.of_tensor(crate::torch::linear(inputs, self.precision))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::{Backend, download, upload};

    #[test]
    fn matches_the_plain_version() {
        for activation in
            [Activation::None, Activation::Relu, Activation::Sigmoid, Activation::Tanh]
        {
            crate::oracle::check_products(
                |precision| Linear { activation, precision, kept: None },
                [[301, 19], [19, 21], [1, 21]],
            );
        }
    }

    #[test]
    fn a_fixed_weight_is_packed_once() {
        let device = Backend::Ndarray.device().unwrap();
        let number = |value| upload(Matrix::new(1, 1, vec![value]), &device);
        let packed = PackedWeight::default();
        let output = |input, weight| {
            let weights = [number(weight), number(1.0)];
            download(fixed_linear(number(input), weights, &packed, Precision::F32)).values()[0]
        };
        // The second weight breaks the rule on purpose, to show that the first is still in use.
        assert_eq!([output(2.0, 3.0), output(4.0, 0.0)], [7.0, 13.0]);
    }
}
