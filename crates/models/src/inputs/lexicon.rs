//! The words that a set of documents uses, with their vectors.

use burn::tensor::{Device, Tensor};
use compact_str::CompactString;
use dsgseg_graph::Words;
use dsgseg_kernels::{Matrix, Resident};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::excerpt::Excerpt;

/// Gives each distinct word of many documents a number, its *entry*, and holds its frozen vector.
pub struct Lexicon {
    numbers: FxHashMap<CompactString, u32>,
    vectors: Vec<f32>,
    width: usize,
    on_device: Resident,
}

/// A document whose words have been numbered. An encoder's `prepare` takes these.
pub struct NumberedDocument<'a> {
    pub(crate) excerpt: Excerpt<'a>,
    /// Each distinct word, by its number in the document.
    pub(crate) spellings: Vec<&'a str>,
    pub(crate) text: DocumentWords,
}

/// A document's words, which every encoder can use in its forward pass.
pub(crate) struct DocumentWords {
    pub(crate) words: Words,
    /// The lexicon's entry for each distinct word, by the word's number in the document.
    pub(crate) entries: Vec<u32>,
}

impl DocumentWords {
    /// The lexicon's numbers for some of this document's words.
    pub(crate) fn entries_of<'a>(&'a self, words: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        words.iter().map(|&word| self.entries[word as usize])
    }
}

impl Lexicon {
    /// An empty lexicon for vectors of this width, which is 0 for a model that uses none.
    pub fn new(width: usize) -> Self {
        Self {
            numbers: FxHashMap::default(),
            vectors: Vec::new(),
            width,
            on_device: Resident::default(),
        }
    }

    /// Numbers the documents' words, asking `embed` for the vectors of those that are new.
    pub fn add<'a, E>(
        &mut self,
        documents: &[Excerpt<'a>],
        mut embed: impl FnMut(&[&str]) -> Result<Vec<f32>, E>,
    ) -> Result<Vec<NumberedDocument<'a>>, E> {
        /// `embed` is asked for this many words at once, so that a large table is never in memory twice.
        const PART: usize = 1 << 16;
        /// Stands in for a sentence with no words, so that no encoder meets an empty one.
        const NO_WORDS: &str = "UNK";
        let number = |&excerpt: &Excerpt<'a>| {
            let (words, spellings) = Words::number(excerpt.sentences.iter().map(|sentence| {
                sentence.words().chain((sentence.word_count() == 0).then_some(NO_WORDS))
            }));
            NumberedDocument {
                excerpt,
                spellings,
                text: DocumentWords { words, entries: Vec::new() },
            }
        };
        let mut numbered: Vec<NumberedDocument<'a>> = documents.par_iter().map(number).collect();
        let mut new_words = Vec::new();
        for document in &mut numbered {
            document.text.entries.reserve_exact(document.spellings.len());
            for &word in &document.spellings {
                let entry = self.numbers.get(word).copied().unwrap_or_else(|| {
                    let entry = self.numbers.len() as u32;
                    self.numbers.insert(word.into(), entry);
                    new_words.push(word);
                    entry
                });
                document.text.entries.push(entry);
            }
        }
        let size = self.numbers.len() * self.width;
        for words in new_words.chunks(PART) {
            let vectors = embed(words)?;
            self.on_device = Resident::default();
            if vectors.len() == size {
                // These are all the vectors, as is usual in scoring, so they need no copy.
                self.vectors = vectors;
            } else {
                self.vectors.reserve(size - self.vectors.len());
                self.vectors.extend(vectors);
            }
        }
        Ok(numbered)
    }

    pub(crate) fn entries(&self) -> usize {
        self.numbers.len()
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// All the vectors as `[entries, width]`, if the device keeps them.
    pub(crate) fn table(&self, device: &Device) -> Option<Tensor<2>> {
        let copy = || Matrix::new(self.entries(), self.width, self.vectors.clone());
        self.on_device.get(device, self.vectors.len(), copy)
    }

    #[inline]
    pub(crate) fn vector(&self, entry: u32) -> &[f32] {
        &self.vectors[entry as usize * self.width..][..self.width]
    }
}
