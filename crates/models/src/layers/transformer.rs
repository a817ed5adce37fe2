//! A transformer that is trained from scratch, over sequences that lie end to end.

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_kernels::{Activation, EncoderOutput, Matrix, PackedWeight, Sequences, sparse_product};

use super::dropout::SeededDropout;
use super::init::Init;
use super::linear::{Linear, LinearConfig};
use super::projection::{LayerNorm, Parameter, Projection};
use super::transformer_layer::{GatedFeedForward, RotaryAttention, TransformerLayer};

const HEADS: usize = 4;
/// Rows attend over tens of positions and not thousands, so the wavelengths can be short.
const ROTARY_BASE: f64 = 100.0;

/// Attention is local and positions are relative, so it reads sequences of any length, in time that is
/// in proportion to their length.
#[derive(Module, Debug)]
pub struct Transformer {
    input: Linear,
    layers: Vec<TransformerLayer>,
    final_norm: LayerNorm,
    dropout: f64,
}

impl Transformer {
    /// In each layer a row attends to `reach` rows on each side. `dropout` is the rate of the input
    /// and inside each layer. The linear layers start as PyTorch's do.
    pub fn new(
        inputs: usize,
        width: usize,
        layers: usize,
        reach: usize,
        dropout: f64,
        init: &Init,
    ) -> Self {
        let projection = |inputs, outputs| {
            let Linear { weight, bias, .. } = LinearConfig::new(inputs, outputs).init(init);
            let (weight, bias) = (Parameter::Trained(weight), Parameter::Trained(bias));
            Projection {
                weight,
                bias,
                adapter: None,
                precision: init.precision(),
                packed: PackedWeight::default(),
            }
        };
        let norm = || LayerNorm {
            weight: Parameter::Trained(init.given(Matrix::new(1, width, vec![1.0; width]))),
            bias: Parameter::Trained(init.zeros([1, width])),
            epsilon: 1e-5,
        };
        // Rotary positions need each head to have an even width.
        let all_heads = width.next_multiple_of(2 * HEADS);
        let layer = |_| TransformerLayer {
            attention_norm: Some(norm()),
            attention: RotaryAttention {
                query: projection(width, all_heads),
                key: projection(width, all_heads),
                value: projection(width, all_heads),
                output: projection(all_heads, width),
                heads: HEADS,
                rotary_base: ROTARY_BASE,
                reach: Some(reach),
                dropout,
            },
            feed_forward_norm: norm(),
            feed_forward: GatedFeedForward {
                input: projection(width, 2 * width),
                gate: projection(width, 2 * width),
                output: projection(2 * width, width),
                dropout,
            },
        };
        Self {
            input: LinearConfig::new(inputs, width).init(init),
            layers: (0..layers).map(layer).collect(),
            final_norm: norm(),
            dropout,
        }
    }

    /// From `[rows, inputs]` to `[rows, width]`. The rows are sequences of these `lengths`.
    pub fn forward(
        &self,
        input: EncoderOutput,
        lengths: &[usize],
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let mut states = match input {
            EncoderOutput::Dense(rows) => {
                self.input.forward(dropout.apply(rows, self.dropout), Activation::None)
            }
            EncoderOutput::Sparse(rows) => {
                let rows = dropout.apply_sparse(&rows, self.dropout);
                sparse_product(rows, self.input.weight.val()) + self.input.bias.val()
            }
        };
        let sequences = Sequences::new(lengths);
        for layer in &self.layers {
            states = layer.forward(states, &sequences, dropout);
        }
        self.final_norm.forward(states)
    }

    /// The width of a row coming out.
    pub fn width(&self) -> usize {
        self.input.outputs()
    }
}
