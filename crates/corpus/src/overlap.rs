//! Finding dev and test documents that a model is also trained on.

use std::hash::Hasher;

use rustc_hash::{FxHashSet, FxHasher};

use crate::{Corpus, Document};

/// Shorter sentences, such as "Thank you very much", recur by chance.
const MIN_WORDS: usize = 5;

/// A hash of each longer sentence that ignores case, spaces and punctuation.
pub(crate) fn sentence_hashes(document: &Document) -> Box<[u32]> {
    let long = document.sentences.iter().filter(|sentence| sentence.word_count() >= MIN_WORDS);
    let mut letters = Vec::new();
    let hashes = long.map(|sentence| {
        letters.clear();
        sentence.words().for_each(|word| letters.extend_from_slice(word.as_bytes()));
        letters.make_ascii_lowercase();
        let mut hasher = FxHasher::default();
        hasher.write(&letters);
        hasher.finish() as u32
    });
    hashes.collect()
}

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Reader;

    fn corpus(documents: &[[&str; 4]]) -> Corpus {
        let parse = |topics: &[&str; 4]| {
            let text = topics.map(|topic| format!("This line is about {topic}\n")).concat();
            Reader::default().parse(&text, "a").unwrap()
        };
        Vec::from_iter(documents.iter().flat_map(parse)).into()
    }

    #[test]
    fn half_of_a_documents_sentences_are_an_overlap_in_any_case_and_order() {
        let train = corpus(&[["a", "b", "c", "d"], ["e", "f", "g", "h"]]);
        assert_eq!(overlap(&train, &corpus(&[["x", "y", "H!", "a"]])), 1);
        assert_eq!(overlap(&train, &corpus(&[["x", "y", "z", "a"]])), 0);
    }
}
