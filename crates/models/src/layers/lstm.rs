//! A stack of bidirectional LSTM layers, over sequences that lie end to end.

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_kernels::{EncoderOutput, LstmWeights, Sequences, Sparse, bilstm, bilstm_of_lookups};

use super::dropout::SeededDropout;
use super::init::Init;
use super::linear::{Linear, LinearConfig, fan_in_bound};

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
    /// At least one layer with `hidden` units in each direction, initialised as PyTorch's are.
    /// `dropout` is the rate before each layer.
    pub fn new(inputs: usize, hidden: usize, layers: usize, dropout: f64, init: &Init) -> Self {
        let width = 2 * hidden;
        let bound = Some(fan_in_bound(hidden));
        let gates = |inputs| {
            LinearConfig { inputs, outputs: 4 * width, weight_bound: bound, bias_bound: bound }
                .init(init)
        };
        let layers = (0..layers).map(|layer| BiLstmLayer {
            input: gates(if layer == 0 { inputs } else { width }),
            hidden: gates(hidden),
        });
        Self { layers: layers.collect(), width, dropout }
    }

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
                EncoderOutput::Sparse(dropout.apply_sparse(&rows, self.dropout))
            }
        };
        let (first, sequences) = (&self.layers[0], &Sequences::new(lengths));
        let states = bilstm(input, sequences, first.weights(), first.input.precision);
        self.later_layers(states, sequences, dropout)
    }

    /// As [`Self::forward`], for rows that `lookups` picks from `table`. Dropout applies to the table.
    pub(crate) fn forward_lookups(
        &self,
        lookups: Sparse,
        table: Tensor<2>,
        lengths: &[usize],
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let table = dropout.apply(table, self.dropout);
        let (first, sequences) = (&self.layers[0], &Sequences::new(lengths));
        let states =
            bilstm_of_lookups(lookups, table, sequences, first.weights(), first.input.precision);
        self.later_layers(states, sequences, dropout)
    }

    fn later_layers(
        &self,
        mut states: Tensor<2>,
        sequences: &Sequences,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        for layer in &self.layers[1..] {
            let input = EncoderOutput::Dense(dropout.apply(states, self.dropout));
            states = bilstm(input, sequences, layer.weights(), layer.input.precision);
        }
        states
    }

    /// The width of a row coming out: both directions together.
    pub fn width(&self) -> usize {
        self.width
    }
}
