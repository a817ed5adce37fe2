//! LaTeX after its first pass, and the way back from there to the source.

use std::ops::Range;

use crate::readers::tree::Tree;

#[derive(Default)]
pub(super) struct Expanded {
    pub(super) text: String,
    /// In order, both in `text` and in the source.
    pieces: Vec<Piece>,
    /// The bytes that the next text from a macro's body stands for: the call, or none after an argument.
    anchor: Range<usize>,
}

struct Piece {
    /// Where it starts in the expanded text.
    start: usize,
    source: Range<usize>,
    /// Whether it is the source at that place, and not a macro's body.
    is_copy: bool,
}

impl Expanded {
    /// How far the source has been used.
    pub(super) fn used(&self) -> usize {
        self.anchor.end
    }

    /// A macro is called by these bytes.
    pub(super) fn call(&mut self, command: Range<usize>) {
        if command.start >= self.used() {
            self.anchor = command;
        }
    }

    pub(super) fn push(&mut self, source: &str, range: Range<usize>) {
        let (text, is_copy) = (&source[range.clone()], range.start >= self.used());
        let place = if is_copy { range } else { self.anchor.clone() };
        let last = self.pieces.last_mut().filter(|last| last.is_copy == is_copy);
        match last {
            Some(last) if is_copy && last.source.end == place.start => last.source.end = place.end,
            Some(last) if !is_copy && last.source == place => {}
            _ => self.pieces.push(Piece { start: self.text.len(), source: place.clone(), is_copy }),
        }
        if is_copy {
            self.anchor = place.end..place.end;
        }
        self.text.push_str(text);
    }

    /// The next place after `at` where two stretches of the source were joined. No name spans one.
    pub(super) fn next_seam(&self, at: usize) -> usize {
        self.pieces.get(self.holding(at) + 1).map_or(self.text.len(), |next| next.start)
    }

    /// The bytes of the source that these stand for.
    pub(super) fn source(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize, piece: usize, is_end: bool| match self.pieces.get(piece) {
            Some(piece) if piece.is_copy => piece.source.start + at - piece.start,
            Some(piece) if is_end => piece.source.end,
            piece => piece.map_or(0, |piece| piece.source.start),
        };
        let start = place(range.start, self.holding(range.start), false);
        if range.is_empty() {
            start..start
        } else {
            start..place(range.end, self.holding(range.end - 1), true).max(start)
        }
    }

    /// Where the source of all the text before `at` ends.
    pub(super) fn end(&self, at: usize) -> usize {
        let last = at.checked_sub(1).and_then(|last| self.pieces.get(self.holding(last)));
        last.map_or(0, |piece| {
            if piece.is_copy { piece.source.start + at - piece.start } else { piece.source.start }
        })
    }

    /// Whether this byte is the source's own, and not of a macro's body.
    pub(super) fn is_copy(&self, at: usize) -> bool {
        self.pieces[self.holding(at)].is_copy
    }

    /// These bytes are seen as they are.
    pub(super) fn show(&self, mut range: Range<usize>, tree: &mut Tree) {
        while !range.is_empty() {
            let part = range.start..self.next_seam(range.start).min(range.end);
            range.start = part.end;
            if self.is_copy(part.start) {
                tree.show(self.source(part))
            } else {
                tree.replace(self.source(part.clone()), &self.text[part])
            }
        }
    }

    fn holding(&self, at: usize) -> usize {
        self.pieces.partition_point(|piece| piece.start <= at).saturating_sub(1)
    }
}
