//! The paper's protocol: drop sentences of fewer than two words, then empty segments, then
//! documents of fewer than three sentences.

use crate::{Document, Segmentation};
use dsgseg_text::Sentence;

const MIN_WORDS: usize = 2;
const MIN_SENTENCES: usize = 3;

/// How strongly two neighbouring sentences are divided.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cut {
    #[default]
    None,
    Subsection,
    Segment,
}

/// A document as a reader meets it, sentence by sentence and cut by cut.
#[derive(Default)]
pub(crate) struct RawDocument {
    id: String,
    has_subsections: bool,
    sentences: Vec<Sentence>,
    /// What comes before each sentence.
    cuts: Vec<Cut>,
    pending: Cut,
}

impl RawDocument {
    /// A document that its file calls `id`.
    pub(crate) fn named(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// A document in a format that marks subsections.
    pub(crate) fn with_subsections() -> Self {
        Self { has_subsections: true, ..Self::default() }
    }

    pub(crate) fn push(&mut self, text: &str) {
        let sentence = Sentence::new(text);
        if sentence.word_count() >= MIN_WORDS {
            self.sentences.push(sentence);
            self.cuts.push(std::mem::take(&mut self.pending));
        }
    }

    /// Cuts before the next sentence that is kept.
    pub(crate) fn cut(&mut self, cut: Cut) {
        self.pending = self.pending.max(cut);
    }

    /// The document, unless it is too short. `file` is its file's id, and `alone` says that the
    /// corpus has no other file.
    pub(crate) fn finish(self, file: &str, alone: bool) -> Option<Document> {
        if self.sentences.len() < MIN_SENTENCES {
            return None;
        }
        let cut_at =
            |least| Segmentation::from_gaps(self.cuts[1..].iter().map(|&cut| cut >= least));
        Some(Document {
            reference: cut_at(Cut::Segment),
            subsections: self.has_subsections.then(|| cut_at(Cut::Subsection)),
            id: match self.id {
                id if id.is_empty() => file.into(),
                id if alone => id,
                id => format!("{file}#{id}"),
            },
            sentences: self.sentences,
        })
    }
}
