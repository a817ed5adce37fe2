//! What the readers find: runs of text, and what separates them.

use std::collections::HashSet;
use std::ops::Range;

use dsgseg_corpus::text::Language;

use crate::visible::{HARD_BREAK, Visible};

/// A carriage return alone ends a line too.
pub(crate) const LINE_ENDS: [char; 3] = ['\n', '\r', HARD_BREAK];

/// A text as a reader sees it.
#[derive(Default)]
pub(crate) struct Blocks {
    pub(crate) visible: Visible,
    /// The title that front matter or a web page's head gives. It is no part of the visible text.
    pub(crate) title: Option<String>,
    /// In order, and not overlapping.
    pub(crate) blocks: Vec<Block>,
    /// For timed text, in order.
    pub(crate) cues: Vec<Cue>,
    /// For timed text, the names that are shown before words.
    pub(crate) speakers: HashSet<Box<str>>,
    /// Whether the text does not say when the last cue ends.
    pub(crate) has_open_end: bool,
    /// Where a code fence starts that is never closed.
    pub(crate) unclosed_fence: Option<usize>,
    /// The bullet or number of each block that starts a list item, by the block's start. Scorers do
    /// not see these.
    pub(crate) markers: Vec<(usize, String)>,
    /// Footnotes that are written inside their sentences. Scorers do not see these either.
    pub(crate) notes: Option<Box<Blocks>>,
}

impl Blocks {
    /// The language of the running text.
    pub(crate) fn language(&self) -> Language {
        /// A text of a few long blocks is sampled from all over too.
        const PART: usize = 2000;
        let running =
            self.blocks.iter().filter(|block| block.kind.is_running() || block.kind == Kind::Line);
        let parts = running.step_by(self.blocks.len() / 1000 + 1).flat_map(|block| {
            let text = self.seen(block);
            (0..text.len()).step_by(PART).map(|at| &text[text.floor_char_boundary(at)..])
        });
        Language::detect(parts.collect::<Vec<_>>().into_iter())
    }

    pub(crate) fn seen(&self, block: &Block) -> &str {
        self.visible.of(block.range.clone()).trim()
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
    /// One sentence, because the user says that each line is.
    Line,
    /// One sentence, whatever it holds: code, a figure or a formula.
    Whole,
    /// The same, and so many of its first lines are a header.
    Table(u8),
    /// Belongs to the text that follows it. Its level counts from 1.
    Heading(u8),
    /// A line that only looks like a heading.
    Title(u8),
    /// The title of a box or a tab. It belongs to the text that follows it, but starts no section.
    Label,
    /// Front matter or a rule, which belongs to the text that follows it and says nothing itself.
    Lead,
}

impl Kind {
    pub(crate) fn is_running(self) -> bool {
        matches!(self, Self::Running | Self::Item)
    }

    /// Whether it keeps its lines.
    pub(crate) fn is_set_off(self) -> bool {
        matches!(self, Self::Whole | Self::Table(_))
    }

    /// Whether no cut may fall after it.
    pub(crate) fn leads(self) -> bool {
        matches!(self, Self::Heading(_) | Self::Title(_) | Self::Label | Self::Lead)
    }

    pub(crate) fn level(self) -> Option<u8> {
        match self {
            Self::Heading(level) | Self::Title(level) => Some(level),
            _ => None,
        }
    }
}

/// What the author put at a gap, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    /// The two sides belong together, as a lead-in and its list do.
    Bound,
    /// Nothing but the end of a sentence.
    Plain,
    /// A new paragraph.
    Paragraph,
    /// A heading or a rule.
    Section,
}

/// Words that are spoken at a known time.
pub(crate) struct Cue {
    /// Where its words are in the text.
    pub(crate) bytes: Range<usize>,
    pub(crate) seconds: Range<f64>,
}
