//! word2vec's binary format: a token, a space, raw `f32`s, and from some writers a newline.

use std::io::{self, BufRead, Read};

use super::invalid;
use crate::cache::floats;

/// The longest token, in bytes. word2vec's own limit is 100.
const MAX_TOKEN: usize = 1024;
/// No trained vector holds a number this large, but floats read at a wrong offset soon do.
const MAX_VALUE: f32 = 1e6;
/// Smaller numbers are allowed but rare. A float whose last byte is a space is near 1e-19, so a
/// tiny value suggests that the floats were read at a wrong offset.
const SMALLEST_USUAL: f32 = 1e-15;

#[derive(Default)]
pub(super) struct BinaryEntries {
    /// The last entry, then enough of the file to hold the next.
    window: Vec<u8>,
    last_size: usize,
    entry_number: usize,
}

impl BinaryEntries {
    /// Reads the next token and fills `values`; `None` at the end of the file.
    pub(super) fn next(
        &mut self,
        input: &mut dyn BufRead,
        values: &mut [f32],
    ) -> io::Result<Option<&[u8]>> {
        let size = size_of_val(values);
        self.window.drain(..self.last_size);
        let missing = MAX_TOKEN + size - self.window.len();
        let read = input.take(missing as u64).read_to_end(&mut self.window)?;
        let is_last_window = read < missing;
        self.entry_number += 1;

        let blank = self.window.iter().take_while(|byte| b"\r\n".contains(byte));
        let entry = &self.window[blank.count()..];
        if is_last_window && entry.len() <= size && entry.trim_ascii().is_empty() {
            return Ok(None);
        }
        let Some(space) = token_end(entry, size) else {
            let first_space = entry.iter().position(|&byte| byte == b' ');
            let is_cut = first_space.is_none_or(|space| space + size >= entry.len());
            let cause = if is_last_window && is_cut {
                "truncated: the file ends inside it".to_owned()
            } else {
                format!(
                    "not a word and {} finite numbers; the file is damaged, or its header has the \
                     wrong width",
                    values.len()
                )
            };
            return invalid(format!("vector {}: {cause}", self.entry_number));
        };
        for (value, read) in values.iter_mut().zip(floats(&entry[space + 1..])) {
            *value = read;
        }
        self.last_size = self.window.len() - entry.len() + space + 1 + size;
        Ok(Some(&entry[..space]))
    }
}

/// The offset of the space that ends the token. A token may itself hold spaces, and the format does
/// not mark its end, so this is the first space that plausible numbers follow.
fn token_end(entry: &[u8], size: usize) -> Option<usize> {
    let all_after = |space: usize, is_believable: fn(f32) -> bool| {
        let row = entry.get(space + 1..space + 1 + size);
        row.is_some_and(|row| floats(row).all(|value| is_believable(value.abs())))
    };
    let token = entry.iter().take_while(|byte| !b"\0\n".contains(byte));
    let mut spaces = (token.enumerate()).filter_map(|(i, &byte)| (byte == b' ').then_some(i));
    let first = spaces.next()?;
    let is_usual = |value| value == 0.0 || (SMALLEST_USUAL..MAX_VALUE).contains(&value);
    let is_text = |space: usize| !entry[first..space].iter().any(u8::is_ascii_control);
    ([first].into_iter().chain(spaces))
        .find(|&space| is_text(space) && all_after(space, is_usual))
        .or_else(|| all_after(first, |value| value < MAX_VALUE).then_some(first))
}
