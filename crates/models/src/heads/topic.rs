//! The topic head, which names the heading that a sentence would stand under.

use burn::module::Module;
use burn::tensor::Tensor;
use burn::tensor::activation::log_softmax;
use dsgseg_kernels::{Activation, Matrix, upload};

use crate::heads::Head;
use crate::layers::{Init, Linear, LinearConfig};
use crate::{Labels, SentenceStates};

/// It has a logit for each label, and a last one for every other heading.
#[derive(Module, Debug)]
pub(crate) struct TopicHead {
    output: Linear,
    loss_weight: f64,
}

/// The likeliest label of one sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TopicGuess {
    /// Its place in [`crate::Statistics::topics`].
    pub label: u16,
    /// It is low if the sentence probably stands under a heading that is no label.
    pub probability: f32,
}

impl TopicGuess {
    /// From one sentence's logits.
    pub fn of(logits: &[f32]) -> Self {
        let labels = (0..).zip(&logits[..logits.len() - 1]);
        let (label, best) = labels.max_by(|a, b| a.1.total_cmp(b.1)).expect("a head has a label");
        let odds_against: f32 = logits.iter().map(|logit| (logit - best).exp()).sum();
        Self { label, probability: odds_against.recip() }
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
}

impl Head for TopicHead {
    /// The cross-entropy, averaged over the sentences that have a heading.
    fn loss(&self, states: &SentenceStates, labels: &[&Labels]) -> Tensor<1> {
        let logits = self.forward(states);
        let [sentences, width] = logits.dims();
        let (mut targets, mut first, mut labelled) = (vec![0.0; sentences * width], 0, 0);
        for (labels, length) in labels.iter().zip(&states.lengths) {
            for (row, &label) in (first..).zip(&labels.topics) {
                targets[row * width + usize::from(label)] = 1.0;
            }
            (first, labelled) = (first + length, labelled + labels.topics.len());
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
    fn a_guess_is_never_the_other_class_but_loses_probability_to_it() {
        let guess = TopicGuess::of(&[1.0_f32, 3.0, 6.0].map(f32::ln));
        assert!(guess.label == 1 && (guess.probability - 0.3).abs() < 1e-6, "{guess:?}");
    }
}
