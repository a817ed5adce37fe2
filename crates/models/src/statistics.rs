//! Counts from the training documents that a model keeps.

use dsgseg_corpus::Document;
use dsgseg_text::term;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::Architecture;

/// Each part is empty unless an encoder needs it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Statistics {
    /// The commonest words, commonest first.
    pub(crate) frequent_words: Vec<String>,
    /// The number of training documents.
    pub(crate) documents: usize,
    /// Each term that is in two documents or more, with the number that it is in.
    pub(crate) terms: Vec<(String, u32)>,
}

impl Statistics {
    /// Counts what `architecture` needs.
    pub fn of(documents: &[Document], architecture: &Architecture) -> Self {
        let mut statistics = Self { documents: documents.len(), ..Self::default() };
        if architecture.uses("counts") {
            let words = by_frequency(documents.iter().flat_map(words)).into_iter();
            statistics.frequent_words = words
                .take(architecture.counts.vocabulary)
                .map(|(word, _)| word.to_owned())
                .collect();
        }
        if architecture.uses("plus") && architecture.plus.cohesion > 0 {
            let terms = documents.iter().flat_map(|document| {
                let distinct: FxHashSet<&str> = words(document).collect();
                distinct.into_iter().map(term).collect::<FxHashSet<_>>()
            });
            statistics.terms = by_frequency(terms);
            // Most terms are in one document. Keeping them would triple the table for nothing.
            statistics.terms.retain(|&(_, count)| count > 1);
        }
        statistics
    }
}

fn words(document: &Document) -> impl Iterator<Item = &str> {
    document.sentences.iter().flat_map(|sentence| sentence.words())
}

fn by_frequency<T: Ord + std::hash::Hash>(items: impl Iterator<Item = T>) -> Vec<(T, u32)> {
    let mut counts = FxHashMap::<T, u32>::default();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts
}
