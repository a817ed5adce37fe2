//! Finding dev and test documents that a model is also trained on.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::{Corpus, Entry};

/// How many sentence hashes of each document a [`Sketch`] keeps.
const SKETCHED_SENTENCES: usize = 4;

/// How many documents of `held_out` have at least half of their longer sentences in `train`.
pub fn overlap(train: &Corpus, held_out: &Corpus) -> usize {
    fn hashes(corpus: &Corpus) -> impl Iterator<Item = &[u32]> {
        corpus.entries().iter().map(|entry| &*entry.sentence_hashes)
    }
    let mut unseen: FxHashSet<u32> = hashes(held_out).flatten().copied().collect();
    for hash in hashes(train).flatten() {
        unseen.remove(hash);
    }
    let is_seen = |own: &&[u32]| {
        !own.is_empty() && 2 * own.iter().filter(|hash| unseen.contains(hash)).count() <= own.len()
    };
    hashes(held_out).filter(is_seen).count()
}

/// What to tell the user when `count` of the documents of `held_out` overlap those of `train`.
pub fn overlap_warning(count: usize, documents: usize, held_out: &str, train: &str) -> String {
    format!(
        "{count} of the {documents} documents of {held_out} overlap the training set {train}: half \
         or more of their sentences are in it, so scores on them are too good."
    )
}

/// Enough of a model's training documents to recognise them later, at 16 bytes each and with none
/// of their text.
///
/// It holds each document's lowest sentence hashes (a bottom-k MinHash sketch). Two copies of a
/// document share most of those, even if they were converted or split into sentences differently.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sketch(Vec<u32>);

impl Sketch {
    /// This sketch with the documents of `corpus` added.
    pub fn with(mut self, corpus: &Corpus) -> Self {
        self.0.extend(corpus.entries().iter().flat_map(lowest_hashes));
        self.0.sort_unstable();
        self.0.dedup();
        self
    }

    /// What to tell the user, if `model` was trained on documents of the test set `corpus`.
    pub fn warning(&self, model: &str, name: &str, corpus: &Corpus) -> Option<String> {
        let (count, all) = (self.count_in(corpus), corpus.entries().len());
        (count > 0).then(|| {
            format!(
                "{count} of the {all} documents of {name} seem to be among the training data of \
                 {model}, in whole or in large part, so its scores on them are too good."
            )
        })
    }

    /// How many documents of `corpus` have at least half of their lowest hashes in the sketch.
    fn count_in(&self, corpus: &Corpus) -> usize {
        let is_known = |entry: &&Entry| {
            let own = lowest_hashes(entry);
            let shared = own.iter().filter(|hash| self.0.binary_search(hash).is_ok()).count();
            shared > 0 && 2 * shared >= own.len()
        };
        corpus.entries().iter().filter(is_known).count()
    }

    /// The hashes in ascending order, each as four little-endian bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|hash| hash.to_le_bytes()).collect()
    }

    /// The reverse of [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    }
}

fn lowest_hashes(entry: &Entry) -> Vec<u32> {
    let distinct: BTreeSet<u32> = entry.sentence_hashes.iter().copied().collect();
    distinct.into_iter().take(SKETCHED_SENTENCES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Reader;

    fn corpus(documents: &[[&str; 4]]) -> Corpus {
        let parse = |topics: &[&str; 4]| {
            let text = topics.map(|topic| format!("This line is about {topic}\n")).concat();
            Reader::default().parse(&text, "a").unwrap()
        };
        documents.iter().flat_map(parse).collect::<Vec<_>>().into()
    }

    #[test]
    fn a_stored_sketch_recognises_its_documents_and_no_others() {
        let sketch = Sketch::default().with(&corpus(&[["a", "b", "c", "d"], ["e", "f", "g", "h"]]));
        let sketch = Sketch::from_bytes(&sketch.to_bytes());
        let tests = corpus(&[["D", "c!", "b", "x"], ["x", "y", "z", "a"], ["e", "f", "g", "h"]]);
        assert_eq!(sketch.count_in(&tests), 2);
        // Models store these, so they cannot change. This is zlib's CRC-32 of "thislineisabouta".
        assert_eq!(tests.entries()[1].sentence_hashes[3], 0xe2120db6);
    }

    #[test]
    fn half_of_a_documents_sentences_are_an_overlap_in_any_case_and_order() {
        let train = corpus(&[["a", "b", "c", "d"], ["e", "f", "g", "h"]]);
        assert_eq!(overlap(&train, &corpus(&[["x", "y", "H!", "a"]])), 1);
        assert_eq!(overlap(&train, &corpus(&[["x", "y", "z", "a"]])), 0);
    }
}
