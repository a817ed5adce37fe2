//! Sentences that know their place in a document.

use std::ops::Range;

use dsgseg_corpus::text::Sentence;

/// What a network reads at once: a whole document, or a window of a long one.
#[derive(Clone, Copy, Debug)]
pub struct Excerpt<'a> {
    /// Its own sentences.
    pub sentences: &'a [Sentence],
    /// The number of the document's sentences before them.
    pub before: usize,
    /// The number after them.
    pub after: usize,
}

impl<'a> From<&'a [Sentence]> for Excerpt<'a> {
    fn from(sentences: &'a [Sentence]) -> Self {
        Self { sentences, before: 0, after: 0 }
    }
}

impl Excerpt<'_> {
    /// Some of its sentences, in the same document.
    pub fn part(self, range: Range<usize>) -> Self {
        Self {
            before: self.before + range.start,
            after: self.after + self.sentences.len() - range.end,
            sentences: &self.sentences[range],
        }
    }

    pub(crate) fn document_length(self) -> usize {
        self.before + self.sentences.len() + self.after
    }
}
