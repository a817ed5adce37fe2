//! The linear layer and the layer norm of a transformer, whose weights may be pretrained and fixed.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use dsgseg_kernels::{
    Activation, PackedWeight, Precision, adapted_linear, add_layer_norm, fixed_linear, layer_norm,
    linear,
};

use super::init::Init;
use super::linear::fan_in_bound;

/// A matrix of a transformer.
#[derive(Module, Debug)]
pub(crate) enum Parameter {
    Trained(Param<Tensor<2>>),
    /// It is not trained, counted or saved.
    Fixed(Tensor<2>),
}

impl Parameter {
    pub(crate) fn val(&self) -> Tensor<2> {
        match self {
            Self::Trained(param) => param.val(),
            Self::Fixed(tensor) => tensor.clone(),
        }
    }
}

/// A linear layer with no activation.
#[derive(Module, Debug)]
pub(crate) struct Projection {
    /// `[inputs, outputs]`
    pub(crate) weight: Parameter,
    /// `[1, outputs]`
    pub(crate) bias: Parameter,
    pub(crate) adapter: Option<Adapter>,
    #[module(skip)]
    pub(crate) precision: Precision,
    /// Used only if the weight is fixed.
    #[module(skip)]
    pub(crate) packed: PackedWeight,
}

/// A low-rank adapter (LoRA): `down × up` is added to a weight that stays fixed.
#[derive(Module, Debug)]
pub(crate) struct Adapter {
    /// `[inputs, rank]`
    down: Param<Tensor<2>>,
    /// `[rank, outputs]`. It starts at zero, so training starts from the pretrained layer.
    up: Param<Tensor<2>>,
}

impl Adapter {
    pub(crate) fn new([inputs, outputs]: [usize; 2], rank: usize, init: &Init) -> Self {
        Self {
            down: init.uniform([inputs, rank], fan_in_bound(inputs)),
            up: init.zeros([rank, outputs]),
        }
    }
}

impl Projection {
    /// From `[rows, inputs]` to `[rows, outputs]`. On libtorch the output is in the layer's precision.
    pub(crate) fn forward(&self, input: Tensor<2>) -> Tensor<2> {
        let input = self.precision.narrow(input);
        let (weight, bias) = (self.weight.val(), self.bias.val());
        match (&self.adapter, &self.weight) {
            (Some(Adapter { down, up }), _) => {
                adapted_linear(input, [weight, bias], [down.val(), up.val()], self.precision)
            }
            (None, Parameter::Fixed(_)) => {
                fixed_linear(input, [weight, bias], &self.packed, self.precision)
            }
            (None, Parameter::Trained(_)) => {
                linear(input, weight, bias, Activation::None, self.precision)
            }
        }
    }
}

/// Gives each row mean 0 and variance 1, and then scales and shifts each column.
#[derive(Module, Debug)]
pub(crate) struct LayerNorm {
    /// `[1, width]`
    pub(crate) weight: Parameter,
    /// `[1, width]`
    pub(crate) bias: Parameter,
    pub(crate) epsilon: f32,
}

impl LayerNorm {
    pub(crate) fn forward(&self, rows: Tensor<2>) -> Tensor<2> {
        layer_norm(rows, [self.weight.val(), self.bias.val()], self.epsilon)
    }

    /// The norm of a change plus a residual, in one pass over memory.
    pub(crate) fn of_sum(&self, terms: [Tensor<2>; 2]) -> Tensor<2> {
        add_layer_norm(terms, [self.weight.val(), self.bias.val()], self.epsilon)
    }
}
