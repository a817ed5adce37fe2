//! The paper's protocol: drop sentences of fewer than two words, then empty segments, then
//! documents of fewer than three sentences.

use crate::text::{Sentence, WordRule, is_ideograph};
use crate::{Document, Segmentation};

const MIN_WORDS: usize = 2;
/// The fewest sentences in a document that is kept.
pub const MIN_SENTENCES: usize = 3;

/// Whether the protocol keeps a sentence whose words were found by `rule`.
pub fn is_kept(sentence: &Sentence, rule: WordRule) -> bool {
    // Two ideographs are enough: dictionaries disagree on where Chinese words end, and any one
    // character can be a word.
    let ideographs = || sentence.text().matches(is_ideograph).count();
    sentence.word_count() >= MIN_WORDS || rule == WordRule::Unicode && ideographs() >= MIN_WORDS
}

/// How strongly two neighbouring sentences are divided.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cut {
    #[default]
    None,
    Subsection,
    Segment,
}

/// A document that a parser is building, sentence by sentence and cut by cut.
pub(crate) struct RawDocument {
    rule: WordRule,
    id: String,
    has_subsections: bool,
    sentences: Vec<Sentence>,
    /// The kind of cut before each sentence.
    cuts: Vec<Cut>,
    pending: Cut,
    /// The heading of each segment so far. `title` is the next one, until its segment has a
    /// sentence.
    titles: Vec<String>,
    title: String,
}

impl RawDocument {
    pub(crate) fn new(rule: WordRule) -> Self {
        let (id, sentences, cuts, titles, title) = Default::default();
        Self {
            rule,
            id,
            has_subsections: false,
            sentences,
            cuts,
            pending: Cut::None,
            titles,
            title,
        }
    }

    /// A document that its file calls `id`.
    pub(crate) fn named(id: &str, rule: WordRule) -> Self {
        Self { id: id.into(), ..Self::new(rule) }
    }

    /// A document in a format that marks subsections.
    pub(crate) fn with_subsections(rule: WordRule) -> Self {
        Self { has_subsections: true, ..Self::new(rule) }
    }

    /// Whether it is the only document in its file, so that it is cheap to read again.
    pub(crate) fn is_whole_file(&self) -> bool {
        self.id.is_empty()
    }

    pub(crate) fn push(&mut self, text: &str) {
        let sentence = Sentence::by_rule(text, self.rule);
        if is_kept(&sentence, self.rule) {
            if self.has_subsections && (self.sentences.is_empty() || self.pending == Cut::Segment) {
                self.titles.push(std::mem::take(&mut self.title));
            }
            self.sentences.push(sentence);
            self.cuts.push(std::mem::take(&mut self.pending));
        }
    }

    /// Cuts before the next sentence that is kept.
    pub(crate) fn cut(&mut self, cut: Cut) {
        self.pending = self.pending.max(cut);
    }

    /// Starts a segment with this heading at the next sentence that is kept.
    pub(crate) fn heading(&mut self, title: &str) {
        self.cut(Cut::Segment);
        self.title = title.to_lowercase();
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
            titles: self.titles,
        })
    }
}
