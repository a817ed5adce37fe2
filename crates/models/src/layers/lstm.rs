//! A stack of bidirectional LSTM layers, over sequences that lie end to end.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{EncoderOutput, LstmWeights, bilstm, bilstm_of_lookups};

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

impl BiLstmLayer {
    fn weights(&self) -> LstmWeights {
        LstmWeights {
            input: self.input.weight.val(),
            hidden: self.hidden.weight.val(),
            bias: self.input.bias.val() + self.hidden.bias.val(),
        }
    }
}

impl BiLstm {
    /// From `[rows, inputs]` to `[rows, 2 × hidden]`. The rows are sequences of these `lengths`.
    pub fn forward(
        &self,
        input: EncoderOutput,
        lengths: &[usize],
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let input = match input {
            EncoderOutput::Dense(rows) => EncoderOutput::Dense(dropout.apply(rows, self.dropout)),
            EncoderOutput::Sparse(rows) => {
                EncoderOutput::Sparse(dropout.apply_sparse(&rows, rows.rows(), self.dropout))
            }
        };
        let first = &self.layers[0];
        let states = bilstm(input, lengths, first.weights(), first.input.precision);
        self.later_layers(states, lengths, dropout)
    }

    /// As [`Self::forward`], for rows that `lookups` picks from `table`. Dropout applies to the table.
    pub(crate) fn forward_lookups(
        &self,
        lookups: Csr,
        table: Tensor<2>,
        lengths: &[usize],
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let (table, first) = (dropout.apply(table, self.dropout), &self.layers[0]);
        let states =
            bilstm_of_lookups(lookups, table, lengths, first.weights(), first.input.precision);
        self.later_layers(states, lengths, dropout)
    }

    fn later_layers(
        &self,
        states: Tensor<2>,
        lengths: &[usize],
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        self.layers[1..].iter().fold(states, |states, layer| {
            let input = EncoderOutput::Dense(dropout.apply(states, self.dropout));
            bilstm(input, lengths, layer.weights(), layer.input.precision)
        })
    }

    /// The width of a row coming out: both directions together.
    pub fn width(&self) -> usize {
        self.width
    }
}
