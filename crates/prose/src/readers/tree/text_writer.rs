//! Writing words, with the spaces and marks that are due before them.

use std::mem::take;
use std::ops::Range;

use crate::readers::builder::Builder;
use crate::visible::{HARD_BREAK, Style};

const STRUCK: &str = "~~";

/// A space or a mark is written only once a word follows it, so an empty element leaves no trace.
pub(super) struct TextWriter<'a, 'b> {
    pub(super) builder: &'b mut Builder<'a>,
    pub(super) layout: Layout,
    pub(super) style: Style,
    /// Whether words are struck out.
    pub(super) is_struck: bool,
    /// What stands right before the next word, such as `^` or a cell's border.
    pub(super) prefix: String,
    /// Whether no word has been written in this cell or figure, so that no gap is needed.
    pub(super) is_at_start: bool,
    /// Whether a digit must be set off from the power or index before it.
    pub(super) after_script: bool,
    /// Whether the space before the next word is a line break.
    pub(super) ends_line: bool,
    /// Whether [`STRUCK`] has been written and awaits its partner.
    has_struck_mark: bool,
    /// The last white space since the last word, and whether it is in the source.
    space: Option<(Range<usize>, bool)>,
    /// Whether a block has ended inside a cell, a figure or a listing since the last word.
    has_break: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// White space is left to whoever reads the blocks.
    Running,
    /// White space is kept.
    Preformatted,
    /// Words have single spaces, and each block is a line.
    Figure,
    /// Words have single spaces, and all blocks are on one line.
    Cell,
}

impl<'a, 'b> TextWriter<'a, 'b> {
    pub(super) fn new(builder: &'b mut Builder<'a>) -> Self {
        Self {
            builder,
            layout: Layout::Running,
            style: Style::Text,
            is_struck: false,
            prefix: String::new(),
            is_at_start: false,
            after_script: false,
            ends_line: false,
            has_struck_mark: false,
            space: None,
            has_break: false,
        }
    }

    /// These bytes are seen as they are.
    pub(super) fn show(&mut self, range: Range<usize>) {
        let text = &self.builder.text[range.clone()];
        if self.layout == Layout::Preformatted {
            return self.word(range, text, true);
        }
        let mut at = range.start;
        while at < range.end {
            let rest = &text[at - range.start..];
            let ink = rest.trim_start();
            let start = range.end - ink.len();
            if start > at {
                self.space = Some((at..start, true));
            }
            let word = match self.layout {
                Layout::Running => ink.trim_end(),
                _ => ink.split(char::is_whitespace).next().unwrap_or_default(),
            };
            at = start + word.len();
            self.word(start..at, word, true);
        }
    }

    /// These bytes are seen as `text`. Its words are spread over them, so that a limit can divide it.
    pub(super) fn replace(&mut self, range: Range<usize>, text: &str) {
        let source = self.builder.text;
        let place = |at: usize| {
            let share = (at as u64 * range.len() as u64).div_ceil(text.len() as u64);
            source.ceil_char_boundary(range.start + share as usize)
        };
        let mut at = 0;
        for part in text.split_inclusive(char::is_whitespace) {
            let word = if self.layout == Layout::Preformatted { part } else { part.trim_end() };
            let (start, end) = (place(at), place(at + part.len()));
            self.word(start..end, word, false);
            if word.len() < part.len() {
                self.space(end);
            }
            at += part.len();
        }
    }

    /// Keeps the words on either side of `at` apart.
    pub(super) fn space(&mut self, at: usize) {
        self.space = Some((at..at, false));
    }

    /// Whether no space has come since the last word.
    pub(super) fn is_in_word(&self) -> bool {
        self.space.is_none()
    }

    /// A block starts or ends.
    pub(super) fn break_block(&mut self) {
        self.end_struck();
        self.has_break = self.layout != Layout::Running;
        self.space.get_or_insert((0..0, false));
    }

    /// Writes a mark right after the last word.
    pub(super) fn suffix(&mut self, mark: &str) {
        self.builder.put(0..0, mark, self.style);
    }

    pub(super) fn end_struck(&mut self) {
        if take(&mut self.has_struck_mark) {
            self.suffix(STRUCK);
        }
    }

    fn word(&mut self, range: Range<usize>, word: &str, is_copy: bool) {
        let Some(first) = word.chars().next() else { return };
        if take(&mut self.after_script) && first.is_ascii_digit() && self.prefix.is_empty() {
            self.space.get_or_insert((range.start..range.start, false));
        }
        self.write_gap(range.start);
        let mut marked = take(&mut self.prefix);
        if self.is_struck && !self.has_struck_mark && !word.trim_start().is_empty() {
            marked += STRUCK;
            self.has_struck_mark = true;
        }
        let has_bar = self.layout == Layout::Cell && word.contains('|') && !word.contains("\\|");
        if has_bar || !is_copy || range.start < self.builder.end_of_text() {
            marked += &if has_bar { word.replace('|', "\\|") } else { word.into() };
            self.builder.put(range, &marked, self.style);
        } else if marked.is_empty() {
            self.builder.show(range, self.style);
        } else {
            // A mark has no bytes of its own, so it shares those of the word's first letter.
            let second = range.start + first.len_utf8();
            marked.push(first);
            self.builder.put(range.start..second, &marked, self.style);
            self.builder.show(second..range.end, self.style);
        }
    }

    fn write_gap(&mut self, at: usize) {
        let (space, has_break) = (self.space.take(), take(&mut self.has_break));
        let ends_line = take(&mut self.ends_line);
        if take(&mut self.is_at_start) {
            return;
        }
        if has_break {
            let gap = match (self.layout, self.builder.last_char().unwrap_or('\n')) {
                (Layout::Running, _) | (_, '\n') => "",
                (Layout::Cell, '.' | ',' | ':' | ';' | '!' | '?') => " ",
                (Layout::Cell, _) => "; ",
                _ => "\n",
            };
            self.builder.put(at..at, gap, Style::Text);
        } else if ends_line {
            let gap = if self.layout == Layout::Running { HARD_BREAK } else { '\n' };
            let range = space.map_or(at..at, |(range, _)| range.start.min(at)..range.end.min(at));
            self.builder.put(range, &gap.to_string(), Style::Text);
        } else if let Some((range, is_copy)) = space {
            let is_kept =
                self.layout == Layout::Running || &self.builder.text[range.clone()] == " ";
            if is_copy && is_kept && range.start >= self.builder.end_of_text() {
                self.builder.show(range, Style::Text)
            } else {
                self.builder.put(range.start.min(at)..range.end.min(at), " ", Style::Text)
            }
        }
    }
}
