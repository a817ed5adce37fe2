//! A stack of bidirectional LSTM layers, over sequences that lie end to end.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_kernels::{LstmInput, LstmWeights, bilstm};

use super::dropout::SeededDropout;
use super::init::Init;
use super::linear::{Linear, LinearConfig, fan_in_bound};

/// The sizes of a [`BiLstm`].
#[derive(Config, Debug)]
pub struct BiLstmConfig {
    /// The width of a row going in.
    pub inputs: usize,
    /// Units in each direction.
    pub hidden: usize,
    /// The number of layers, which is at least one.
    pub layers: usize,
    /// The dropout rate before each layer.
    #[config(default = 0.0)]
    pub dropout: f64,
}

impl BiLstmConfig {
    /// The stack, initialised as PyTorch's is.
    pub fn init(&self, init: &Init) -> BiLstm {
        let (width, bound) = (2 * self.hidden, Some(fan_in_bound(self.hidden)));
        let gates = |inputs| {
            LinearConfig::new(inputs, 4 * width)
                .with_weight_bound(bound)
                .with_bias_bound(bound)
                .init(init)
        };
        let layers = (0..self.layers).map(|layer| BiLstmLayer {
            input: gates(if layer == 0 { self.inputs } else { width }),
            hidden: gates(self.hidden),
        });
        BiLstm { layers: layers.collect(), width, dropout: self.dropout }
    }
}

/// Unlike `burn::nn::BiLstm`, it knows each sequence's length, so it needs no padding.
#[derive(Module, Debug)]
pub struct BiLstm {
    layers: Vec<BiLstmLayer>,
    width: usize,
    dropout: f64,
}

/// The four gates of both directions, from the input and from the last state. Like PyTorch's layer,
/// it has a bias for each.
#[derive(Module, Debug)]
struct BiLstmLayer {
    input: Linear,
    hidden: Linear,
}

impl BiLstm {
    /// From `[rows, inputs]` to `[rows, 2 × hidden]`. The rows are sequences of these `lengths`.
    pub fn forward(
        &self,
        input: LstmInput,
        lengths: &[usize],
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let mut run = |input: LstmInput, layer: &BiLstmLayer| {
            let input = match input {
                LstmInput::Dense(rows) => LstmInput::Dense(dropout.apply(rows, self.dropout)),
                LstmInput::Sparse(rows) => {
                    LstmInput::Sparse(dropout.apply_sparse(&rows, rows.rows(), self.dropout))
                }
            };
            let weights = LstmWeights {
                input: layer.input.weight.val(),
                hidden: layer.hidden.weight.val(),
                bias: layer.input.bias.val() + layer.hidden.bias.val(),
            };
            bilstm(input, lengths, weights, layer.input.precision)
        };
        let first = run(input, &self.layers[0]);
        self.layers[1..].iter().fold(first, |rows, layer| run(LstmInput::Dense(rows), layer))
    }

    /// The width of a row coming out: both directions together.
    pub fn width(&self) -> usize {
        self.width
    }
}
