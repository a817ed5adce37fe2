//! The boundary head, which says of each gap whether the topic changes there.

use burn::module::Module;
use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, Matrix, concat_columns, sparse_product, upload};

use super::states::SentenceStates;
use crate::layers::{Init, Linear, LinearConfig};

/// A linear layer on the state of the sentence before the gap.
#[derive(Module, Debug)]
pub(crate) struct BoundaryHead {
    output: Linear,
    /// Whether the layer also sees the state of the sentence after the gap.
    both_sides: bool,
}

impl BoundaryHead {
    pub(super) fn new(width: usize, both_sides: bool, initial_bias: f64, init: &Init) -> Self {
        let inputs = if both_sides { 2 * width } else { width };
        let mut output = LinearConfig::new(inputs, 2).init(init);
        if initial_bias != 0.0 {
            output.bias = init.given(Matrix::new(1, 2, vec![0.0, initial_bias as f32]));
        }
        Self { output, both_sides }
    }

    /// `[gaps, 2]`: the logits of no boundary and of a boundary.
    pub(crate) fn forward(&self, SentenceStates { rows, lengths }: &SentenceStates) -> Tensor<2> {
        let mut before_gaps = Vec::new();
        let mut first = 0;
        for length in lengths {
            before_gaps.extend(first..first + length - 1);
            first += length;
        }
        let states_at = |offset: usize| {
            let chosen = before_gaps.iter().map(|sentence| sentence + offset);
            sparse_product(Csr::selection(rows.dims()[0], chosen), rows.clone())
        };
        let input =
            if self.both_sides { concat_columns(states_at(0), states_at(1)) } else { states_at(0) };
        self.output.forward(input, Activation::None)
    }

    /// The cross-entropy, averaged over the batch's gaps. `cuts` has each example's right answers, or
    /// none if they are not known.
    pub(crate) fn loss<'a>(
        &self,
        states: &SentenceStates,
        cuts: impl Iterator<Item = &'a [bool]>,
    ) -> Tensor<1> {
        let logits = self.forward(states);
        let gaps = logits.dims()[0];
        let mut targets = Vec::with_capacity(2 * gaps);
        for (cuts, length) in cuts.zip(&states.lengths) {
            // A gap with no answer has a row of zeros, and so adds nothing to the loss.
            let end = targets.len() + 2 * (length - 1);
            targets.extend(cuts.iter().flat_map(|&cut| [f32::from(!cut), f32::from(cut)]));
            targets.resize(end, 0.0);
        }
        let targets = upload(Matrix::new(gaps, 2, targets), &logits.device());
        (log_softmax(logits, 1) * targets).sum() / -(gaps as f32)
    }
}
