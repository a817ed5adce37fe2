//! What the readers find: runs of text, and what separates them.

use std::ops::Range;

use dsgseg_text::Language;

use crate::visible::Visible;

/// A carriage return alone ends a line too.
pub(crate) const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// A text as a reader sees it.
pub(crate) struct Blocks {
    pub(crate) visible: Visible,
    /// In order, and not overlapping.
    pub(crate) blocks: Vec<Block>,
}

impl Blocks {
    /// The language of the running text.
    pub(crate) fn language(&self) -> Language {
        let running = self.blocks.iter().filter(|block| block.kind.is_running());
        let texts = running.map(|block| self.visible.of(block.range.clone()));
        Language::detect(Vec::from_iter(texts).into_iter())
    }
}

pub(crate) struct Block {
    pub(crate) range: Range<usize>,
    pub(crate) kind: Kind,
    pub(crate) before: Break,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Text to split into sentences.
    Running,
    /// The same, in a list.
    Item,
    /// One sentence, whatever it holds: a code block, a table, or a line.
    Whole,
    /// Belongs to the text that follows it. Its level counts from 1, or is 0 for front matter and
    /// for a line that only looks like a title.
    Heading(usize),
}

impl Kind {
    pub(crate) fn is_running(self) -> bool {
        matches!(self, Self::Running | Self::Item)
    }
}

/// What the author put at a gap, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Break {
    Plain,
    Paragraph,
    Section,
}

impl Break {
    /// How many times likelier a change of topic is here than between two sentences of a
    /// paragraph. These are judgements: our corpora keep no paragraph breaks to count.
    pub(crate) fn weight(self) -> f64 {
        match self {
            Self::Plain => 1.0,
            Self::Paragraph => 50.0,
            Self::Section => 1000.0,
        }
    }
}

/// Whether `text` ends with a mark that can end a sentence, closing quotes and brackets aside.
pub(crate) fn ends_sentence(text: &str) -> bool {
    let closers = |c: char| c.is_whitespace() || "\"')]*_’”»」』）".contains(c);
    text.trim_end_matches(closers).ends_with(is_full_stop)
}

pub(crate) fn is_full_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '。' | '！' | '？' | '।' | '؟')
}
