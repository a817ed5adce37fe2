//! The coherence loss, after Glavaš and Somasundaran (2020): a passage should score higher than a
//! corrupted copy of it.

use std::ops::Range;

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use dsgseg_graph::Csr;
use dsgseg_kernels::{EncoderOutput, sparse_product};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::states::SentenceStates;
use crate::layers::{Generator, Init, fan_in_bound};

/// The most sentences in a passage.
const PASSAGE: usize = 16;
/// Every passage is shuffled. This share of them also has sentences replaced.
const PASSAGES_WITH_REPLACEMENTS: f64 = 0.5;
/// In such a passage, this share of the sentences is replaced by others from the document.
const REPLACED_SENTENCES: f64 = 0.5;

/// Scores a passage by a linear function of its sentences' mean state.
#[derive(Module, Debug)]
pub(crate) struct CoherenceHead {
    /// `[1, width]`. There is no bias, because the loss sees only differences of scores.
    weight: Param<Tensor<2>>,
    loss_weight: f64,
}

impl CoherenceHead {
    pub(super) fn new(width: usize, loss_weight: f64, init: &Init) -> Self {
        Self { weight: init.uniform([1, width], fan_in_bound(width)), loss_weight }
    }

    /// The encoders' rows, with each passage corrupted. The documents keep their `lengths`.
    pub(crate) fn corrupt(
        sentences: &EncoderOutput,
        lengths: &[usize],
        seed: u64,
    ) -> EncoderOutput {
        let order = corrupted_order(lengths, &mut Generator::seed_from_u64(seed));
        match sentences {
            EncoderOutput::Dense(rows) => {
                let selection = Csr::selection(order.len(), order);
                EncoderOutput::Dense(sparse_product(selection, rows.clone()))
            }
            EncoderOutput::Sparse(rows) => {
                let mut corrupted = Csr::new(rows.width());
                for row in order {
                    corrupted.push_row(rows.row(row));
                }
                EncoderOutput::Sparse(corrupted)
            }
        }
    }

    /// The mean over the passages of the margin loss `1 − (p − p̄)`, where `[p, p̄]` is the softmax of
    /// the scores of the true passage and of its corrupted copy. That is `2 σ(corrupted − true)`.
    pub(crate) fn loss(&self, real: &SentenceStates, corrupted: &SentenceStates) -> Tensor<1> {
        let passages = real.lengths.iter().flat_map(|&length| passages(length));
        let lengths: Vec<usize> = passages.map(|passage| passage.len()).collect();
        let means = Csr::means(&lengths);
        let differences = sparse_product(means, corrupted.rows.clone() - real.rows.clone());
        let score_differences = (differences * self.weight.val()).sum_dim(1);
        sigmoid(score_differences).mean() * (2.0 * self.loss_weight)
    }
}

/// Divides a document into passages of nearly equal length, so that none is a lone sentence.
fn passages(sentences: usize) -> impl Iterator<Item = Range<usize>> {
    let count = sentences.div_ceil(PASSAGE);
    (0..count).map(move |index| index * sentences / count..(index + 1) * sentences / count)
}

/// For each place in the corrupted documents, the number in the batch of the sentence that goes there.
fn corrupted_order(lengths: &[usize], generator: &mut Generator) -> Vec<usize> {
    let mut order = Vec::new();
    for &length in lengths {
        let first = order.len();
        for passage in passages(length) {
            let mut sentences: Vec<usize> = passage.map(|sentence| first + sentence).collect();
            sentences.shuffle(generator);
            if generator.random_bool(PASSAGES_WITH_REPLACEMENTS) {
                for sentence in &mut sentences {
                    if generator.random_bool(REPLACED_SENTENCES) {
                        *sentence = first + generator.random_range(0..length);
                    }
                }
            }
            order.extend(sentences);
        }
    }
    order
}

#[cfg(test)]
mod tests {
    use dsgseg_kernels::{Backend, Matrix, upload};

    use super::*;

    #[test]
    fn corruption_stays_within_a_document_and_replaces_about_a_quarter() {
        let order = corrupted_order(&[2, 16_000], &mut Generator::seed_from_u64(0));
        let (short, long) = order.split_at(2);
        assert!(
            short.iter().all(|&row| row < 2) && long.iter().all(|row| (2..16_002).contains(row))
        );
        let count = |is: fn(usize, usize) -> bool| {
            long.iter().enumerate().filter(|&(place, &row)| is(place, row - 2)).count()
        };
        assert!((3600..4400).contains(&count(|place, row| place / PASSAGE != row / PASSAGE)));
        // One in 16 of the other three quarters is shuffled back to its own place.
        assert!((650..850).contains(&count(|place, row| place == row)));
    }

    #[test]
    fn the_loss_is_the_margin_between_the_two_passages_softmax() {
        let device = Backend::Ndarray.device().unwrap();
        let weight = Param::from_tensor(upload(Matrix::new(1, 1, vec![2.0]), &device));
        let head = CoherenceHead { weight, loss_weight: 0.5 };
        let states = |values: [f32; 4]| SentenceStates {
            rows: upload(Matrix::new(4, 1, values.into()), &device),
            lengths: vec![2, 2],
        };
        let loss = head.loss(&states([1.0, 2.0, 0.0, 0.0]), &states([0.0, 1.0, 1.0, 0.0]));
        let margin = |real: f32, corrupted: f32| {
            1.0 - (real.exp() - corrupted.exp()) / (real.exp() + corrupted.exp())
        };
        let expected = 0.5 * (margin(3.0, 1.0) + margin(0.0, 1.0)) / 2.0;
        assert!((loss.into_scalar::<f32>() - expected).abs() < 1e-6);
    }
}
