//! The terms of the words of many documents. Each distinct word is looked up once.

use dsgseg_corpus::text::term;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::inputs::{DocumentWords, Lexicon, NumberedDocument};

pub(super) struct TermTable {
    /// The number of the term of each lexicon entry that the documents use.
    term_of_entry: Vec<Option<u32>>,
    /// Each term's inverse document frequency in the training set.
    idf: Vec<f32>,
}

impl TermTable {
    pub(super) fn new(
        documents: &[NumberedDocument<'_>],
        lexicon: &Lexicon,
        idf_of: impl Fn(&str) -> f32,
    ) -> Self {
        let (mut term_of_entry, mut idf) = (vec![None; lexicon.entries()], Vec::new());
        let mut numbers = FxHashMap::default();
        for document in documents {
            for (&entry, word) in document.text.entries.iter().zip(&document.spellings) {
                term_of_entry[entry as usize].get_or_insert_with(|| {
                    *numbers.entry(term(word)).or_insert_with_key(|term| {
                        idf.push(idf_of(term));
                        idf.len() as u32 - 1
                    })
                });
            }
        }
        Self { term_of_entry, idf }
    }

    /// Numbers one document's terms from zero. Gives the term of each of its distinct words, and the
    /// IDF of each term.
    pub(super) fn of(&self, text: &DocumentWords) -> (Vec<u32>, Vec<f32>) {
        let mut numbers = FxHashMap::with_capacity_and_hasher(text.entries.len(), FxBuildHasher);
        let (mut term_of_word, mut idf) = (Vec::with_capacity(text.entries.len()), Vec::new());
        for &entry in &text.entries {
            let term = self.term_of_entry[entry as usize].expect("the table covers its documents");
            term_of_word.push(*numbers.entry(term).or_insert_with(|| {
                idf.push(self.idf[term as usize]);
                idf.len() as u32 - 1
            }));
        }
        (term_of_word, idf)
    }
}
