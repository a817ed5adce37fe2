//! A linear layer with its activation.

use burn::config::Config;
use burn::module::{Module, Param};
use burn::tensor::Tensor;
use dsgseg_kernels::{Activation, Precision, linear};

use super::init::Init;

/// The sizes of a [`Linear`], and the range of its first weights.
#[derive(Config, Debug)]
pub struct LinearConfig {
    /// The width of a row going in.
    pub inputs: usize,
    /// The width of a row coming out.
    pub outputs: usize,
    /// The first weights are uniform within this bound; by default, within [`fan_in_bound`].
    pub weight_bound: Option<f32>,
    /// The same for the bias.
    pub bias_bound: Option<f32>,
}

/// PyTorch's default bound for a layer with this many inputs.
pub fn fan_in_bound(inputs: usize) -> f32 {
    (inputs as f32).sqrt().recip()
}

impl LinearConfig {
    /// The layer.
    pub fn init(&self, init: &Init) -> Linear {
        let bound = |chosen: Option<f32>| chosen.unwrap_or(fan_in_bound(self.inputs));
        Linear {
            weight: init.uniform([self.inputs, self.outputs], bound(self.weight_bound)),
            bias: init.uniform([1, self.outputs], bound(self.bias_bound)),
            precision: init.precision(),
        }
    }
}

/// A linear layer that applies its activation in the same pass over memory.
#[derive(Module, Debug)]
pub struct Linear {
    /// `[inputs, outputs]`
    pub weight: Param<Tensor<2>>,
    /// `[1, outputs]`
    pub bias: Param<Tensor<2>>,
    /// What the input and the weight are rounded to when they are multiplied.
    #[module(skip)]
    pub precision: Precision,
}

impl Linear {
    /// `activation(input × weight + bias)`, from `[rows, inputs]` to `[rows, outputs]`.
    pub fn forward(&self, input: Tensor<2>, activation: Activation) -> Tensor<2> {
        linear(input, self.weight.val(), self.bias.val(), activation, self.precision)
    }

    /// The width of a row coming out.
    pub fn outputs(&self) -> usize {
        self.bias.lazy_shape().num_elements()
    }
}
