//! The text formats: a token and its numbers on each line.

use std::io::{self, BufRead, Read};

use super::invalid;

/// The longest line, in bytes: room for the widest vectors at 64 bytes a number.
pub(super) const MAX_LINE: usize = 1 << 20;
/// How many lines are examined to guess a file's format and width.
const SAMPLE_LINES: usize = 100;

pub(super) struct TextEntries {
    line: Vec<u8>,
    line_number: usize,
}

impl TextEntries {
    /// A parser for the part of a file that follows its first `lines` lines.
    pub(super) fn after(lines: usize) -> Self {
        Self { line: Vec::new(), line_number: lines }
    }

    /// Reads the next token and fills `values`; `None` at the end of the file.
    pub(super) fn next(
        &mut self,
        input: &mut dyn BufRead,
        values: &mut [f32],
    ) -> io::Result<Option<&[u8]>> {
        let size = loop {
            self.line.clear();
            self.line_number += 1;
            let size = (input.take(MAX_LINE as u64)).read_until(b'\n', &mut self.line)?;
            if size == 0 {
                return Ok(None);
            } else if !self.line.trim_ascii().is_empty() {
                break size;
            }
        };
        let token = if size == MAX_LINE {
            Err(format!("it is over {MAX_LINE} bytes long, the limit"))
        } else {
            parse(&self.line, values)
        };
        token.map(Some).or_else(|cause| {
            let is_cut = size < MAX_LINE && !self.line.ends_with(b"\n");
            let hint = if is_cut { "; is the file truncated?" } else { "" };
            invalid(format!("line {}: {cause}{hint}", self.line_number))
        })
    }
}

/// Takes the numbers from the line's end, because the token may hold spaces.
fn parse<'a>(line: &'a [u8], values: &mut [f32]) -> Result<&'a [u8], String> {
    let width = values.len();
    let wrong_count = || {
        let found = trailing_numbers(line);
        format!("expected a word and {width} numbers, but found {found} numbers")
    };
    let mut rest = line;
    for value in values.iter_mut().rev() {
        let field;
        (rest, field) = split_last(rest);
        *value = match number(field) {
            Some(number) => number,
            None if trailing_numbers(rest) == 0 && fields(line).count() <= width => {
                return Err(wrong_count());
            }
            None => {
                let field = String::from_utf8_lossy(&field[..field.len().min(40)]);
                return Err(format!("{field:?} is not a finite number"));
            }
        };
    }
    // Some files have an entry for a space, so a blank token is allowed but a missing one is not.
    if rest.is_empty() {
        return Err(wrong_count());
    }

    // "route 66 0.1 0.2" has a token with a space; "route 0.3 0.1 0.2" has a number too many.
    let token = rest.trim_ascii();
    let (before, last) = split_last(token);
    let is_whole = |field: &[u8]| field.iter().all(u8::is_ascii_digit);
    if !before.is_empty()
        && number(last).is_some()
        && (!is_whole(last) || fields(&line[rest.len()..]).any(is_whole))
    {
        return Err(wrong_count());
    }
    Ok(token)
}

/// The number of vectors and their width, if `line` is a word2vec header.
pub(super) fn header(line: &[u8]) -> Option<[u64; 2]> {
    let whole = |field: &[u8]| {
        // A number too large to parse becomes `u64::MAX`, so that the size limits refuse it.
        let value = || str::from_utf8(field).ok()?.parse().ok();
        (field.iter().all(u8::is_ascii_digit)).then(|| value().unwrap_or(u64::MAX))
    };
    let numbers: Vec<u64> = fields(line).map(whole).collect::<Option<_>>()?;
    numbers.try_into().ok()
}

/// The commonest count of numbers on the first lines. Taking the first line's count would blame
/// every other line if the first were the faulty one.
pub(super) fn usual_width(sample: &[u8]) -> usize {
    let widths: Vec<usize> = first_lines(sample).map(trailing_numbers).collect();
    let count = |width: &&usize| widths.iter().filter(|other| other == width).count();
    // Reversed, so that the earliest wins a tie.
    let usual = widths.iter().rev().max_by_key(count);
    usual.copied().unwrap_or(0)
}

/// Whether what follows a header is text rather than raw floats.
pub(super) fn is_text(sample: &[u8]) -> bool {
    let lines: Vec<&[u8]> = first_lines(sample).collect();
    let numeric = lines.iter().filter(|line| trailing_numbers(line) > 0);
    let is_printable = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    2 * numeric.count() > lines.len() || sample.iter().all(is_printable)
}

fn first_lines(sample: &[u8]) -> impl Iterator<Item = &[u8]> {
    (sample.split(|&byte| byte == b'\n'))
        .filter(|line| !line.trim_ascii().is_empty())
        .take(SAMPLE_LINES)
}

/// How many numbers end the line. The first field is a token even if it is a number.
fn trailing_numbers(line: &[u8]) -> usize {
    let numbers = fields(line).rev().map_while(number).count();
    numbers.min(fields(line).count().saturating_sub(1))
}

fn fields(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    (line.split(u8::is_ascii_whitespace)).filter(|field| !field.is_empty())
}

/// All before the last field, and that field.
fn split_last(text: &[u8]) -> (&[u8], &[u8]) {
    let text = text.trim_ascii_end();
    let space = text.iter().rposition(u8::is_ascii_whitespace);
    text.split_at(space.map_or(0, |space| space + 1))
}

fn number(field: &[u8]) -> Option<f32> {
    let number: f32 = str::from_utf8(field).ok()?.parse().ok()?;
    number.is_finite().then_some(number)
}
