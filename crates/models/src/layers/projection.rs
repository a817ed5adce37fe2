//! The linear layer and the layer norm of a transformer, whose weights may be pretrained and fixed.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use dsgseg_kernels::{Activation, Matrix, Precision, add_layer_norm, linear, upload};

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
    #[module(skip)]
    pub(crate) precision: Precision,
}

impl Projection {
    /// From `[rows, inputs]` to `[rows, outputs]`.
    pub(crate) fn forward(&self, input: Tensor<2>) -> Tensor<2> {
        linear(input, self.weight.val(), self.bias.val(), Activation::None, self.precision)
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
        let [height, width] = rows.dims();
        let zeros = upload(Matrix::zeros(height, width), &rows.device());
        self.of_sum([rows, zeros])
    }

    /// The norm of the two terms' sum, in one pass over memory.
    pub(crate) fn of_sum(&self, terms: [Tensor<2>; 2]) -> Tensor<2> {
        add_layer_norm(terms, [self.weight.val(), self.bias.val()], self.epsilon)
    }
}
