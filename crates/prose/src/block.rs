//! What the readers find: runs of text, and what separates them.

use std::ops::Range;

/// A carriage return alone ends a line too.
pub(crate) const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// A text as a reader sees it.
pub(crate) struct Blocks {
    /// The text with markup and the line ends inside paragraphs turned to spaces, byte for byte.
    pub(crate) clean: String,
    /// In order, and not overlapping.
    pub(crate) blocks: Vec<Block>,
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
    /// One sentence, whatever it holds: a code block, a table, or a line.
    Whole,
    /// Belongs to the text that follows it.
    Heading,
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
