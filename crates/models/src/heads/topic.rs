//! The topic head, which names the heading that a sentence would stand under.

use burn::module::Module;
use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use dsgseg_kernels::{Activation, Matrix, exp, maximum, upload, vectorised};

use super::states::{Labels, SentenceStates};
use crate::layers::{Init, Linear, LinearConfig};

/// A linear layer with a logit for each label, and a last one that stands for all other headings.
#[derive(Module, Debug)]
pub(crate) struct TopicHead {
    output: Linear,
    loss_weight: f64,
}

/// The likeliest label of one sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TopicPrediction {
    /// The label's index in [`crate::Statistics::topics`].
    pub label: u16,
    /// The label's probability. It is low if the sentence's heading is probably not one of the labels.
    pub probability: f32,
}

impl TopicPrediction {
    /// From one sentence's logits.
    pub fn of(logits: &[f32]) -> Self {
        let labels = &logits[..logits.len() - 1];
        vectorised(
            #[inline(always)]
            || {
                let best = maximum(labels);
                let label = labels.iter().rposition(|&logit| logit == best).unwrap_or(0) as u16;
                // The softmax of the best logit is 1 / Σ exp(logit − best).
                let mut shares = logits.to_vec();
                for share in &mut shares {
                    *share = exp(*share - best);
                }
                Self { label, probability: shares.iter().sum::<f32>().recip() }
            },
        )
    }
}

impl TopicHead {
    pub(crate) fn new(inputs: usize, labels: usize, loss_weight: f64, init: &Init) -> Self {
        Self { output: LinearConfig::new(inputs, labels + 1).init(init), loss_weight }
    }

    /// `[sentences, labels + 1]`.
    pub(crate) fn forward(&self, states: &SentenceStates) -> Tensor<2> {
        self.output.forward(states.rows.clone(), Activation::None)
    }

    /// The cross-entropy, averaged over the sentences that have a heading.
    pub(crate) fn loss(&self, states: &SentenceStates, labels: &[&Labels]) -> Tensor<1> {
        let logits = self.forward(states);
        let [sentences, width] = logits.dims();
        // A sentence with no heading has a row of zeros, and so adds nothing to the loss.
        let mut targets = vec![0.0; sentences * width];
        let (mut first, mut labelled) = (0, 0);
        for (labels, length) in labels.iter().zip(&states.lengths) {
            for (row, &label) in (first..).zip(&labels.topics) {
                targets[row * width + usize::from(label)] = 1.0;
            }
            first += length;
            labelled += labels.topics.len();
        }
        let targets = upload(Matrix::new(sentences, width, targets), &logits.device());
        (log_softmax(logits, 1) * targets).sum()
            * (-self.loss_weight / labelled.max(1) as f64) as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prediction_is_never_the_other_class_but_loses_probability_to_it() {
        let best = TopicPrediction::of(&[1.0_f32, 3.0, 6.0].map(f32::ln));
        assert!(best.label == 1 && (best.probability - 0.3).abs() < 1e-6, "{best:?}");
    }
}
