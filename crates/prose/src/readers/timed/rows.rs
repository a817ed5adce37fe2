//! Timed text in a table with a header, as Whisper's TSV and whisper.cpp's CSV are.

use std::ops::Range;

use dsgseg_corpus::text::trimmed;

use super::clock;
use super::cues::{self, Piece, RawCue};
use super::fields::Field;
use crate::block::{Blocks, LINE_ENDS};

/// A header has at most this many bytes.
const MAX_HEADER: usize = 1000;

/// `None` if the text is no such table.
pub(super) fn read(text: &str) -> Option<Blocks> {
    let table = Table::of(text)?;
    // Whisper writes this header above milliseconds.
    let is_whisper = text.starts_with("start\tend\ttext")
        && table.cues(1.0).take(200).all(|cue| cue.start.is_none_or(|it| it.fract() == 0.0))
        && table
            .cues(1.0)
            .take(200)
            .any(|cue| cue.end.zip(cue.start).is_some_and(|(a, b)| a - b >= 200.0));
    let units = if is_whisper { 1000.0 } else { cues::units_a_second(text, table.cues(1.0)) };
    cues::read(text, || table.cues(units))
}

pub(crate) fn is_timed_table(text: &str) -> bool {
    Table::of(text).is_some_and(|table| table.cues(1.0).take(5).any(|cue| cue.start.is_some()))
}

struct Table<'a> {
    text: &'a str,
    separator: char,
    columns: Vec<Option<Field>>,
    /// The column of the words.
    words: usize,
    /// Where the header ends.
    body: usize,
}

impl<'a> Table<'a> {
    fn of(text: &'a str) -> Option<Self> {
        let body = text[..text.floor_char_boundary(MAX_HEADER)].find(LINE_ENDS)?;
        let separator = ['\t', ',', ';'].into_iter().find(|&it| text[..body].contains(it))?;
        let columns = Vec::from_iter(text[..body].split(separator).map(Field::of));
        let column = |field| columns.iter().position(|&it| it == Some(field));
        let words = column(Field::Text).or(column(Field::OtherText))?;
        Some(Self { text, separator, columns, words, body })
    }

    /// `units` of the table's bare numbers make a second.
    fn cues(&self, units: f64) -> impl Iterator<Item = RawCue> {
        let mut at = self.body;
        std::iter::from_fn(move || {
            at = self.text.len() - self.text[at..].trim_start_matches(LINE_ENDS).len();
            let (opening, cells) = (at, (at < self.text.len()).then(|| self.row(at))?);
            at = cells.last()?.end;
            Some(self.cue(opening..at, &cells, units))
        })
    }

    /// The cells of the row that starts at `at`, with their quotation marks.
    fn row(&self, mut at: usize) -> Vec<Range<usize>> {
        let mut cells = Vec::new();
        loop {
            let rest = &self.text[at..];
            // Separators in the last column need no quotation marks.
            let is_last = cells.len() + 1 == self.columns.len();
            let ends_cell = |c: char| LINE_ENDS.contains(&c) || c == self.separator && !is_last;
            let quoted = self.quoted_length(rest).unwrap_or(0);
            let length = rest[quoted..].find(ends_cell).map_or(rest.len(), |it| quoted + it);
            cells.push(at..at + length);
            if !rest[length..].starts_with(self.separator) {
                return cells;
            }
            at += length + 1;
        }
    }

    /// The length of a cell in quotation marks at the start of `text`. Tab-separated files have none.
    fn quoted_length(&self, text: &str) -> Option<usize> {
        let mut rest = text.strip_prefix('"').filter(|_| self.separator != '\t')?;
        loop {
            rest = rest.split_once('"')?.1;
            match rest.strip_prefix('"') {
                Some(after) => rest = after,
                None => return Some(text.len() - rest.len()),
            }
        }
    }

    fn cue(&self, row: Range<usize>, cells: &[Range<usize>], units: f64) -> RawCue {
        let value = |field| {
            let cell = cells.get(self.columns.iter().position(|&it| it == Some(field))?)?;
            Some(self.text[cell.clone()].trim_matches([' ', '"'])).filter(|it| !it.is_empty())
        };
        let time = |plain, milliseconds| {
            let exact = value(milliseconds).and_then(clock::value).map(|it| it / 1000.0);
            exact.or_else(|| Some(clock::value(value(plain)?)? / units))
        };
        let Some(words) = cells.get(self.words).map(|it| trimmed(self.text, it.clone())) else {
            return RawCue {
                opening: row.start,
                pieces: vec![Piece::Copy(row)],
                ..RawCue::default()
            };
        };
        let name = value(Field::Speaker).or(value(Field::SpeakerId));
        let mut pieces =
            Vec::from_iter(name.map(|it| Piece::Voice(row.start..words.start, it.into())));
        if self.quoted_length(&self.text[words.clone()]) == Some(words.len()) {
            // Of each doubled quotation mark, the first is kept.
            let mut at = words.start + 1;
            for part in self.text[at..words.end - 1].split_inclusive("\"\"") {
                pieces.push(Piece::Copy(at..at + part.len() - usize::from(part.ends_with("\"\""))));
                at += part.len();
            }
        } else {
            pieces.push(Piece::Copy(words));
        }
        let start = time(Field::Start, Field::StartMs);
        let after = start.zip(time(Field::Length, Field::LengthMs)).map(|(start, it)| start + it);
        RawCue { opening: row.start, start, end: time(Field::End, Field::EndMs).or(after), pieces }
    }
}
