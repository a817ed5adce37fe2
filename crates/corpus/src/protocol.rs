//! The paper's protocol: drop sentences of fewer than two words, then empty segments, then
//! documents of fewer than three sentences.

use crate::text::{Sentence, WordRule, is_ideograph};
use crate::{DEFAULT_LEVEL, Document, Heading, Segmentation};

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

/// A document that a parser is building, sentence by sentence and cut by cut.
pub(crate) struct RawDocument {
    rule: WordRule,
    /// As [`Document::level`].
    pub(crate) level: u32,
    id: String,
    sentences: Vec<Sentence>,
    /// Whether there is a cut before each sentence.
    cuts: Vec<bool>,
    is_cut_pending: bool,
    headings: Vec<Heading>,
    /// The title of each segment so far. `title` is the next one, until its segment has a sentence.
    titles: Vec<String>,
    title: String,
}

impl RawDocument {
    pub(crate) fn new(rule: WordRule) -> Self {
        Self {
            rule,
            level: DEFAULT_LEVEL,
            id: String::new(),
            sentences: Vec::new(),
            cuts: Vec::new(),
            is_cut_pending: false,
            headings: Vec::new(),
            titles: Vec::new(),
            title: String::new(),
        }
    }

    /// A document that its file calls `id`.
    pub(crate) fn named(id: &str, rule: WordRule) -> Self {
        Self { id: id.into(), ..Self::new(rule) }
    }

    /// Whether it is the only document in its file, so that it is cheap to read again.
    pub(crate) fn is_whole_file(&self) -> bool {
        self.id.is_empty()
    }

    pub(crate) fn push(&mut self, text: &str) {
        let sentence = Sentence::by_rule(text, self.rule);
        if !is_kept(&sentence, self.rule) {
            return;
        }
        let starts_segment = self.sentences.is_empty() || self.is_cut_pending;
        if starts_segment && !self.headings.is_empty() {
            self.titles.push(std::mem::take(&mut self.title));
        }
        self.sentences.push(sentence);
        self.cuts.push(starts_segment);
        self.is_cut_pending = false;
    }

    /// Cuts before the next sentence that is kept.
    pub(crate) fn cut(&mut self) {
        self.is_cut_pending = true;
    }

    /// Puts a heading above the next sentence that is kept. It starts a segment unless it is below
    /// the document's level.
    pub(crate) fn heading(&mut self, level: u32, title: &str) {
        self.headings.push(Heading { sentence: self.sentences.len(), level, title: title.into() });
        if level <= self.level {
            self.cut();
            self.title = title.to_lowercase();
        }
    }

    /// The document, unless it is too short. `file` is its file's id, and `alone` says that the
    /// corpus has no other file.
    pub(crate) fn finish(mut self, file: &str, alone: bool) -> Option<Document> {
        if self.sentences.len() < MIN_SENTENCES {
            return None;
        }
        self.headings.retain(|heading| heading.sentence < self.sentences.len());
        Some(Document {
            id: match self.id {
                id if id.is_empty() => file.into(),
                id if alone => id,
                id => format!("{file}#{id}"),
            },
            sentences: self.sentences,
            reference: Segmentation::from_gaps(self.cuts[1..].iter().copied()),
            level: self.level,
            headings: self.headings,
            titles: self.titles,
        })
    }
}
