//! One layer of a pre-norm transformer with rotary positions, as ModernBERT has it.

use burn::module::Module;
use burn::tensor::{DType, Tensor};
use dsgseg_kernels::{Sequences, attention, gelu, local_attention, rotary};

use super::dropout::SeededDropout;
use super::projection::{LayerNorm, Projection};

/// Self-attention and then a feed-forward network, each added to its own input.
#[derive(Module, Debug)]
pub(crate) struct TransformerLayer {
    /// It is absent if the layer's input has just been normalised.
    pub(crate) attention_norm: Option<LayerNorm>,
    pub(crate) attention: RotaryAttention,
    pub(crate) feed_forward_norm: LayerNorm,
    pub(crate) feed_forward: GatedFeedForward,
}

#[derive(Module, Debug)]
pub(crate) struct RotaryAttention {
    pub(crate) query: Projection,
    pub(crate) key: Projection,
    pub(crate) value: Projection,
    pub(crate) output: Projection,
    pub(crate) heads: usize,
    /// The base of the rotary positions' wavelengths.
    pub(crate) rotary_base: f64,
    /// How far a row can attend in each direction. With `None` it sees its whole sequence.
    #[module(skip)]
    pub(crate) reach: Option<usize>,
    /// The dropout rate of the output.
    pub(crate) dropout: f64,
}

/// The feed-forward network that is known as GeGLU.
#[derive(Module, Debug)]
pub(crate) struct GatedFeedForward {
    pub(crate) input: Projection,
    pub(crate) gate: Projection,
    pub(crate) output: Projection,
    /// The dropout rate before the output layer.
    pub(crate) dropout: f64,
}

impl TransformerLayer {
    /// `x ← x + attention(norm(x))`, and then `x ← x + feed_forward(norm(x))`, on `[rows, width]`.
    pub(crate) fn forward(
        &self,
        states: Tensor<2>,
        sequences: &Sequences,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let normalised = match &self.attention_norm {
            Some(norm) => norm.forward(states.clone()),
            None => states.clone(),
        };
        let states =
            states + self.attention.forward(normalised, sequences, dropout).cast(DType::F32);
        let normalised = self.feed_forward_norm.forward(states.clone());
        states + self.feed_forward.forward(normalised, dropout).cast(DType::F32)
    }
}

impl RotaryAttention {
    /// `dropout(output(softmax(rotate(Q) rotate(K)ᵀ / √d) V))`
    fn forward(
        &self,
        rows: Tensor<2>,
        sequences: &Sequences,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let rotated = |layer: &Projection| {
            rotary(layer.forward(rows.clone()), sequences, self.heads, self.rotary_base)
        };
        let inputs = [rotated(&self.query), rotated(&self.key), self.value.forward(rows.clone())];
        let mixed = match self.reach {
            Some(reach) => local_attention(inputs, sequences, self.heads, reach),
            None => attention(inputs, sequences, self.heads, None, self.query.precision),
        };
        dropout.apply(self.output.forward(mixed), self.dropout)
    }
}

impl GatedFeedForward {
    /// `output(dropout(gelu(input(x)) ⊙ gate(x)))`
    fn forward(&self, rows: Tensor<2>, dropout: &mut SeededDropout) -> Tensor<2> {
        let gated = gelu(self.input.forward(rows.clone())) * self.gate.forward(rows);
        self.output.forward(dropout.apply(gated, self.dropout))
    }
}
