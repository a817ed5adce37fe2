//! What the readers of markup share: collecting blocks and visible text from start to end.

use std::mem::take;
use std::ops::Range;

use crate::block::{Block, Blocks, Break, Kind};
use crate::visible::{Style, Visible};

#[derive(Default)]
pub(super) struct Builder<'a> {
    pub(super) text: &'a str,
    /// How many lists are open.
    pub(super) lists: usize,
    /// The bullet or number of the next block.
    pub(super) marker: String,
    markers: Vec<(usize, String)>,
    visible: Visible,
    blocks: Vec<Block>,
    /// The break before the next text, or `None` if that text continues the last block.
    before: Option<Break>,
    /// Whether the next block belongs to the last one, as a definition does to its term.
    is_bound: bool,
    /// Where the markup that opens the next block starts.
    opening: Option<usize>,
    /// How many calls of `begin` await their `end`.
    depth: usize,
}

impl<'a> Builder<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, ..Self::default() }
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

    /// The next block is kept with the last one, unless a rule parts them.
    pub(super) fn bind(&mut self) {
        self.is_bound = self.depth == 0;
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

    /// These bytes are seen as `text`, even if they are none or lie before what has been added.
    pub(super) fn put(&mut self, range: Range<usize>, text: &str, style: Style) {
        let start = range.start.max(self.end_of_text());
        let range = start..range.end.max(start);
        let last_is_empty = self.blocks.last().is_some_and(|last| last.range.start == start);
        if range.is_empty() && !text.trim().is_empty() && (last_is_empty || !self.continues()) {
            // Text that stands for no bytes cannot open a block, so it ends the block before.
            if last_is_empty {
                self.blocks.pop();
                self.depth = 0;
            }
            self.visible.add(range, &format!(" {text}"), false, style);
            return self.extend(start);
        }
        self.add(range, text, false, style);
    }

    /// How far the source has been used. Nothing can be added before this place.
    pub(super) fn end_of_text(&self) -> usize {
        self.visible.end().max(self.blocks.last().map_or(0, |last| last.range.end))
    }

    pub(super) fn last_char(&self) -> Option<char> {
        self.visible.of(0..usize::MAX).chars().next_back()
    }

    pub(super) fn finish(self) -> Blocks {
        let Self { visible, blocks, markers, .. } = self;
        Blocks { visible, blocks, markers, ..Blocks::default() }
    }

    /// Whether the next text goes on in the last block.
    fn continues(&self) -> bool {
        let is_running = self.blocks.last().is_some_and(|last| last.kind.is_running());
        self.depth > 0 || is_running && self.before.is_none()
    }

    fn add(&mut self, mut range: Range<usize>, mut text: &str, is_copy: bool, style: Style) {
        let is_blank = text.trim().is_empty();
        if !self.continues() && !is_blank {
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
        let last_end = self.blocks.last().map_or(0, |last| last.range.end);
        let start = self.opening.take().unwrap_or(range.start).min(range.start).max(last_end);
        let mut before = self.before.take().unwrap_or(Break::Plain);
        if take(&mut self.is_bound) && before != Break::Section {
            before = Break::Bound;
        }
        if !self.marker.is_empty() {
            self.markers.push((start, take(&mut self.marker)));
        }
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
