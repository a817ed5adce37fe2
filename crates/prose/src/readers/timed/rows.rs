//! Timed text in a table with a header, as Whisper's TSV and whisper.cpp's CSV are.

use std::ops::Range;

use dsgseg_corpus::text::trimmed;

use super::cues::{self, Piece, RawCue};
use super::fields::{Field, Record};
use crate::block::{Blocks, LINE_ENDS};

/// A header has at most this many bytes.
const MAX_HEADER: usize = 1000;

/// `None` if the text is no such table.
pub(super) fn read(text: &str) -> Option<Blocks> {
    let table = Table::of(text)?;
    cues::read(text, table.cues())
}

pub(crate) fn is_timed_table(text: &str) -> bool {
    let is_spoken =
        |cue: RawCue| cue.times.start.is_some() && cue.words(text).contains(char::is_alphabetic);
    Table::of(text).is_some_and(|table| table.cues().take(5).any(is_spoken))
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
        let separator = ['\t', ',', ';'].into_iter().find(|&mark| text[..body].contains(mark))?;
        let columns: Vec<_> = text[..body].split(separator).map(Field::of).collect();
        let texts = columns.iter().enumerate().filter_map(|(column, field)| match field {
            Some(Field::Text(rank)) => Some((rank, column)),
            _ => None,
        });
        let (_, words) = texts.min()?;
        Some(Self { text, separator, columns, words, body })
    }

    fn cues(&self) -> impl Iterator<Item = RawCue> {
        let mut at = self.body;
        std::iter::from_fn(move || {
            at = self.text.len() - self.text[at..].trim_start_matches(LINE_ENDS).len();
            let (opening, cells) = (at, (at < self.text.len()).then(|| self.row(at))?);
            at = cells.last()?.end;
            Some(self.cue(opening..at, &cells))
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
            let length = rest[quoted..].find(ends_cell).map_or(rest.len(), |end| quoted + end);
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

    fn cue(&self, row: Range<usize>, cells: &[Range<usize>]) -> RawCue {
        let Some(words) = cells.get(self.words).map(|cell| trimmed(self.text, cell.clone())) else {
            let (opening, pieces) = (row.start, vec![Piece::Copy(row)]);
            return RawCue { opening, pieces, ..RawCue::default() };
        };
        let fields = self.columns.iter().zip(cells).filter_map(|(field, cell)| {
            Some(((*field)?, self.text[cell.clone()].trim_matches([' ', '"'])))
        });
        let (record, mut pieces) = (Record(fields.collect()), Vec::new());
        if let Some(name) = record.speaker() {
            pieces.push(Piece::Voice(row.start..words.start, name.into()));
        }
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
        RawCue { opening: row.start, times: record.times(), pieces }
    }
}
