//! What the readers of markup share: collecting blocks and visible text from start to end.

use std::ops::Range;

use crate::block::{Block, Blocks, Break, Kind};
use crate::visible::{Style, Visible};

pub(super) struct Builder<'a> {
    pub(super) text: &'a str,
    /// How many lists are open.
    pub(super) lists: usize,
    visible: Visible,
    blocks: Vec<Block>,
    /// The break before the next text, or `None` if that text continues the last block.
    before: Option<Break>,
    /// Where the markup that opens the next block starts.
    opening: Option<usize>,
    /// How many calls of `begin` await their `end`.
    depth: usize,
}

impl<'a> Builder<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let (visible, blocks) = Default::default();
        Self { text, lists: 0, visible, blocks, before: None, opening: None, depth: 0 }
    }

    /// The next text starts a block.
    pub(super) fn separate(&mut self, by: Break) {
        if self.depth == 0 {
            self.before = self.before.max(Some(by));
        }
    }

    /// The next text starts a paragraph. A list continues the sentence that introduces it, and its
    /// items continue each other.
    pub(super) fn paragraph(&mut self) {
        self.separate(if self.lists == 0 { Break::Paragraph } else { Break::Plain });
    }

    /// The markup from `at` on belongs to the next block, so no cut parts them.
    pub(super) fn opens_at(&mut self, at: usize) {
        self.opening.get_or_insert(at);
    }

    /// What was opened has been closed again, and held no text.
    pub(super) fn forget_opening(&mut self) {
        self.opening = None;
    }

    /// Starts a heading or a whole block, which takes all text until `end`. Inside another, it is
    /// only a part of that one.
    pub(super) fn begin(&mut self, at: usize, kind: Kind) {
        if matches!(kind, Kind::Heading(_)) {
            self.abandon();
        }
        if self.depth == 0 {
            self.push(at..at, kind);
        }
        self.depth += 1;
    }

    pub(super) fn end(&mut self, at: usize) {
        if let Some(depth) = self.depth.checked_sub(1) {
            self.depth = depth;
            self.extend(at);
        }
    }

    /// Ends whatever was begun, since its end is missing or it is only layout.
    pub(super) fn abandon(&mut self) {
        self.depth = 0;
    }

    /// A whole block, all of it visible.
    pub(super) fn whole(&mut self, range: Range<usize>) {
        self.begin(range.start, Kind::Whole);
        self.show(range.clone(), Style::Text);
        self.end(range.end);
    }

    /// These bytes are seen as they are.
    pub(super) fn show(&mut self, range: Range<usize>, style: Style) {
        if let Some(text) = self.text.get(range.clone()) {
            self.add(range, text, true, style);
        }
    }

    /// These bytes are seen as `text`.
    pub(super) fn replace(&mut self, range: Range<usize>, text: &str) {
        if self.text.get(range.clone()).is_some() {
            self.add(range, text, false, Style::Text);
        }
    }

    /// Keeps the words on either side of `at` apart.
    pub(super) fn space(&mut self, at: usize) {
        self.replace(at..at, " ");
    }

    /// Starts a table's cell, unless no table is open.
    pub(super) fn cell(&mut self, opener: Range<usize>) {
        let is_first = self.visible.of(0..usize::MAX).ends_with('\n');
        match self.is_in_table() {
            true => self.replace(opener, if is_first { "| " } else { " | " }),
            false => self.space(opener.end),
        }
    }

    /// Ends a table's row.
    pub(super) fn end_row(&mut self, at: usize) {
        if self.is_in_table() && !self.visible.of(0..usize::MAX).ends_with('\n') {
            self.replace(at..at, " |\n");
        }
    }

    pub(super) fn is_in_table(&self) -> bool {
        self.depth > 0 && self.blocks.last().is_some_and(|last| last.kind == Kind::Table)
    }

    pub(super) fn finish(self) -> Blocks {
        Blocks { visible: self.visible, blocks: self.blocks, ..Blocks::default() }
    }

    fn add(&mut self, mut range: Range<usize>, mut text: &str, is_copy: bool, style: Style) {
        let is_running = self.blocks.last().is_some_and(|last| last.kind.is_running());
        let continues = self.depth > 0 || is_running && self.before.is_none();
        let is_blank = text.trim().is_empty();
        if !continues && !is_blank {
            if is_copy {
                text = text.trim_start();
                range.start = range.end - text.len();
            }
            let kind = if self.lists == 0 { Kind::Running } else { Kind::Item };
            self.push(range.clone(), kind);
        }
        if self.visible.add(range.clone(), text, is_copy, style) && !is_blank {
            self.extend(range.end);
        }
    }

    fn push(&mut self, range: Range<usize>, kind: Kind) {
        // A parser may place a node past the end of the text.
        let range =
            self.text.floor_char_boundary(range.start)..self.text.floor_char_boundary(range.end);
        let last_end = self.blocks.last().map_or(0, |last| last.range.end);
        let start = self.opening.take().unwrap_or(range.start).min(range.start).max(last_end);
        let before = self.before.take().unwrap_or(Break::Plain);
        self.visible.add(start..start, "\n", false, Style::Text);
        self.blocks.push(Block { range: start..range.end.max(start), kind, before });
    }

    fn extend(&mut self, end: usize) {
        self.opening = None;
        if let Some(last) = self.blocks.last_mut() {
            last.range.end = last.range.end.max(self.text.floor_char_boundary(end));
        }
    }
}
