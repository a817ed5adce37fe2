//! The text that a person sees of some markup, and where each piece of it came from.

use std::ops::Range;

use dsgseg_text::{Language, split_sentences, trimmed};

use crate::block::{LINE_ENDS, is_full_stop};

/// Every range that goes in or out is of the source's bytes.
#[derive(Default)]
pub(crate) struct Visible {
    text: String,
    /// `text` with letters in place of the marks that must end no sentence. Empty if it has none.
    masked: String,
    /// In order, both in `text` and in the source.
    pieces: Vec<Piece>,
}

struct Piece {
    /// Where it starts in the visible text.
    start: usize,
    source: Range<usize>,
    /// Whether it is the source byte for byte, and so can be divided.
    is_copy: bool,
}

/// How a piece takes part in splitting sentences.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Text,
    /// No sentence ends inside it.
    Link,
    /// It is one word, which can open a sentence even in lower case.
    Code,
}

impl Visible {
    /// All of a text that has no markup.
    pub(crate) fn whole(source: &str) -> Self {
        let mut visible = Self::default();
        visible.add(0..source.len(), source, true, Style::Text);
        visible
    }

    /// Appends what is seen of `source`, unless that lies before what has been added.
    pub(crate) fn add(
        &mut self,
        source: Range<usize>,
        text: &str,
        is_copy: bool,
        style: Style,
    ) -> bool {
        if text.is_empty() || self.pieces.last().is_some_and(|last| source.start < last.source.end)
        {
            return false;
        }
        let start = self.text.len();
        self.pieces.push(Piece { start, source, is_copy });
        self.text.push_str(&text.replace(LINE_ENDS, " "));
        if style != Style::Text {
            self.masked.push_str(&self.text[self.masked.len()..start]);
            for (at, c) in self.text[start..].char_indices() {
                match style {
                    Style::Code if at == 0 && c.is_ascii() => self.masked.push('X'),
                    Style::Code if c.is_ascii() => self.masked.push('x'),
                    _ if is_full_stop(c) => self.masked.push_str(&"x".repeat(c.len_utf8())),
                    _ => self.masked.push(c),
                }
            }
        }
        true
    }

    /// Ends the additions.
    pub(crate) fn finish(mut self) -> Self {
        if !self.masked.is_empty() {
            self.masked.push_str(&self.text[self.masked.len()..]);
        }
        self
    }

    /// What is seen of these bytes.
    pub(crate) fn of(&self, source: Range<usize>) -> &str {
        &self.text[self.place(source)]
    }

    /// The sentences in these bytes, none of them blank.
    pub(crate) fn sentences(&self, source: Range<usize>, language: Language) -> Vec<Range<usize>> {
        let all = if self.masked.is_empty() { &self.text } else { &self.masked };
        let place = trimmed(all, self.place(source));
        let running = &all[place.clone()];
        let is_number = |first: &Range<usize>, _: &Range<usize>| {
            running[first.clone()].chars().all(|c| c.is_ascii_digit() || c == '.')
        };
        let found = split_sentences(running, language);
        let source_of = |run: &[Range<usize>]| {
            self.source(place.start + run[0].start..place.start + run[run.len() - 1].end)
        };
        found.chunk_by(is_number).map(source_of).collect()
    }

    /// Where the last thing that is seen of these bytes ends.
    pub(crate) fn end_of(&self, source: Range<usize>) -> Option<usize> {
        // A space that stands for no bytes may lie at the very end.
        let next = self.pieces.partition_point(|piece| {
            piece.source.start < source.end || piece.source.end == source.end
        });
        let last = self.pieces[..next].last()?;
        let is_inside = last.source.end > source.start || last.source.start >= source.start;
        is_inside.then(|| last.source.end.min(source.end))
    }

    /// A piece that cannot be divided belongs to the range that holds its first byte.
    fn place(&self, source: Range<usize>) -> Range<usize> {
        let [start, end] = [source.start, source.end].map(|at| {
            let next = self.pieces.partition_point(|piece| piece.source.start < at);
            match self.pieces[..next].last() {
                Some(piece) if piece.is_copy && at < piece.source.end => {
                    self.text.floor_char_boundary(piece.start + at - piece.source.start)
                }
                _ => self.pieces.get(next).map_or(self.text.len(), |piece| piece.start),
            }
        });
        start..end.max(start)
    }

    /// The reverse of [`Self::place`], for a range that is not empty.
    fn source(&self, place: Range<usize>) -> Range<usize> {
        let holding = |at| &self.pieces[self.pieces.partition_point(|piece| piece.start <= at) - 1];
        let (first, last) = (holding(place.start), holding(place.end - 1));
        let within =
            |piece: &Piece, at: usize| piece.is_copy.then(|| piece.source.start + at - piece.start);
        within(first, place.start).unwrap_or(first.source.start)
            ..within(last, place.end).unwrap_or(last.source.end)
    }
}
