//! The text that a person sees of some markup, and where each piece of it came from.

use std::borrow::Cow;
use std::ops::Range;

use dsgseg_corpus::text::{Language, is_full_stop, split_paragraph, trimmed};

/// A line end that is kept inside a paragraph, as `<br>` is. Word processors use this character too.
pub(crate) const HARD_BREAK: char = '\x0b';

/// Every range that goes in or out is of the source's bytes.
#[derive(Default)]
pub(crate) struct Visible {
    text: String,
    /// The parts of `text` that are not plain, in order.
    styled: Vec<(Range<usize>, Style)>,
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
        match self.pieces.last_mut() {
            Some(last) if is_copy && last.is_copy && last.source.end == source.start => {
                last.source.end = source.end
            }
            _ => self.pieces.push(Piece { start, source, is_copy }),
        }
        self.text.push_str(text);
        if style != Style::Text {
            self.styled.push((start..self.text.len(), style));
        }
        true
    }

    /// Where the last piece ends in the source.
    pub(crate) fn end(&self) -> usize {
        self.pieces.last().map_or(0, |last| last.source.end)
    }

    /// What is seen of these bytes.
    pub(crate) fn of(&self, source: Range<usize>) -> &str {
        &self.text[self.place(source)]
    }

    /// The sentences in these bytes, none of them blank.
    pub(crate) fn sentences(&self, source: Range<usize>, language: Language) -> Vec<Range<usize>> {
        let place = trimmed(&self.text, self.place(source));
        let mut running = self.masked(place.clone());
        if running.contains(HARD_BREAK) {
            running = running.replace(HARD_BREAK, "\n").into();
        }
        let is_number = |first: &Range<usize>, _: &Range<usize>| {
            running[first.clone()].chars().all(|c| c.is_ascii_digit() || c == '.')
        };
        let found = split_paragraph(&running, language);
        let source_of = |run: &[Range<usize>]| {
            self.source(place.start + run[0].start..place.start + run[run.len() - 1].end)
        };
        found.chunk_by(is_number).map(source_of).collect()
    }

    /// These bytes without the white space that is seen around them, unless they are blank.
    pub(crate) fn trimmed(&self, source: Range<usize>) -> Option<Range<usize>> {
        self.divide(source, |_, whole| vec![whole]).pop()
    }

    /// Divides these bytes where `divide` divides what is seen of them. No part is blank.
    pub(crate) fn divide(
        &self,
        source: Range<usize>,
        divide: impl Fn(&str, Range<usize>) -> Vec<Range<usize>>,
    ) -> Vec<Range<usize>> {
        let parts = divide(&self.text, self.place(source))
            .into_iter()
            .map(|part| trimmed(&self.text, part));
        parts.filter(|part| !part.is_empty()).map(|part| self.source(part)).collect()
    }

    /// All that is seen before `at`, or `None` if the byte before it is part of some markup.
    pub(crate) fn before(&self, at: usize) -> Option<&str> {
        let next = self.pieces_before(at);
        let piece = self.pieces[..next].last()?;
        let end = match piece.is_copy && at <= piece.source.end {
            true => piece.start + at - piece.source.start,
            false if at == piece.source.end => {
                self.pieces.get(next).map_or(self.text.len(), |next| next.start)
            }
            false => return None,
        };
        self.text.get(..end)
    }

    /// A part of the visible text, with letters in place of the marks that must end no sentence.
    fn masked(&self, place: Range<usize>) -> Cow<'_, str> {
        let first = self.styled.partition_point(|(range, _)| range.start < place.start);
        let mut styled =
            self.styled[first..].iter().take_while(|(range, _)| range.start < place.end).peekable();
        if styled.peek().is_none() {
            return self.text[place].into();
        }
        let mut masked = String::with_capacity(place.len());
        for (range, style) in styled {
            masked.push_str(&self.text[place.start + masked.len()..range.start]);
            for (at, c) in self.text[range.start..range.end.min(place.end)].char_indices() {
                match style {
                    Style::Code if at == 0 && c.is_ascii() => masked.push('X'),
                    Style::Code if c.is_ascii() => masked.push('x'),
                    _ if is_full_stop(c) => masked.push_str(&"xxxx"[..c.len_utf8()]),
                    _ => masked.push(c),
                }
            }
        }
        masked.push_str(&self.text[place.start + masked.len()..place.end]);
        masked.into()
    }

    /// Where the last thing that is seen of these bytes ends.
    pub(crate) fn end_of(&self, source: Range<usize>) -> Option<usize> {
        let next = self.pieces_before(source.end);
        let last = self.pieces[..next].last()?;
        let is_inside = last.source.end > source.start || last.source.start >= source.start;
        is_inside.then(|| last.source.end.min(source.end))
    }

    /// How many pieces start before this byte, or stand for no bytes and lie at it.
    fn pieces_before(&self, at: usize) -> usize {
        self.pieces.partition_point(|piece| piece.source.start < at || piece.source.end == at)
    }

    /// A piece that cannot be divided belongs to the range that holds its first byte. One that stands
    /// for no bytes belongs to what it follows, as the end of a table's row does.
    fn place(&self, source: Range<usize>) -> Range<usize> {
        let [start, end] = [source.start, source.end].map(|at| {
            let next = self.pieces_before(at);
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
