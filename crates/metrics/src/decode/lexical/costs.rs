//! What a run of sentences costs as one segment.

use std::ops::Range;

use dsgseg_corpus::text::{is_stop_word, term};
use rustc_hash::FxHashMap;

/// A document as term numbers, with the tables that price its segments.
///
/// With f a term's count in a segment of m words, the cost Σ −log((f + 1) / (m + V)) is
/// m log(m + V) − Σ f log(f + 1) over distinct terms, which can be updated a word at a time.
pub(super) struct Costs {
    terms: Vec<u32>,
    /// Where each sentence starts in `terms`, and where the last one ends.
    starts: Vec<usize>,
    /// Entry f is how much f log(f + 1) grows when a count goes from f to f + 1.
    steps: Vec<f64>,
    /// Each term's count in the segment being priced; all zero between calls.
    counts: Vec<u32>,
    /// The fixed cost of each segment.
    overhead: f64,
}

impl Costs {
    pub(super) fn new<'a>(sentences: impl Iterator<Item = impl Iterator<Item = &'a str>>) -> Self {
        let mut numbers = FxHashMap::default();
        let (mut terms, mut starts) = (Vec::new(), vec![0]);
        for words in sentences {
            for word in words.filter(|word| !is_stop_word(word)) {
                let next = numbers.len() as u32;
                terms.push(*numbers.entry(term(word)).or_insert(next));
            }
            starts.push(terms.len());
        }

        let mut totals = vec![0_u32; numbers.len()];
        terms.iter().for_each(|&term| totals[term as usize] += 1);
        let weight = |count: u32| f64::from(count) * f64::from(count + 1).ln();
        let commonest = totals.into_iter().max().unwrap_or(0);
        Self {
            steps: (0..commonest).map(|count| weight(count + 1) - weight(count)).collect(),
            counts: vec![0; numbers.len()],
            // With fewer than two words the logarithm would make segments free.
            overhead: (terms.len().max(2) as f64).ln(),
            terms,
            starts,
        }
    }

    pub(super) fn sentences(&self) -> usize {
        self.starts.len() - 1
    }

    /// The costs of ever longer segments: the first of `sentences` alone, the first two, and so on.
    pub(super) fn growing(&mut self, sentences: impl Iterator<Item = usize> + Clone) -> Vec<f64> {
        let terms_of = |index: usize| &self.terms[self.starts[index]..self.starts[index + 1]];
        let vocabulary = self.counts.len().max(1) as f64;
        let (mut words, mut repetition) = (0.0, 0.0);
        let costs = sentences.clone().map(|index| {
            for &term in terms_of(index) {
                let count = &mut self.counts[term as usize];
                repetition += self.steps[*count as usize];
                *count += 1;
            }
            words += terms_of(index).len() as f64;
            words * (words + vocabulary).ln() - repetition + self.overhead
        });
        let costs = costs.collect();
        sentences.flat_map(terms_of).for_each(|&term| self.counts[term as usize] = 0);
        costs
    }

    /// For each gap inside `segment`, how much cheaper its two halves are than the whole.
    pub(super) fn savings_of_cuts(&mut self, segment: Range<usize>) -> Vec<f64> {
        let heads = self.growing(segment.clone());
        let tails = self.growing(segment.rev());
        let whole = heads[heads.len() - 1];
        heads
            .iter()
            .zip(tails.iter().rev().skip(1))
            .map(|(head, tail)| whole - head - tail)
            .collect()
    }
}
