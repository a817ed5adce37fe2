//! Lines that are headings by their look alone.

use std::collections::HashSet;

use dsgseg_corpus::text::{ends_sentence, is_full_stop};
use unicode_normalization::char::is_combining_mark;

use super::lines::{columns, is_wide, starts_item};
use super::timed::is_bare_timing;
use crate::Markup;
use crate::block::{Block, Blocks, Break, Kind, LINE_ENDS};

const MAX_WIDTH: usize = 80;
const BOLD: [[&str; 2]; 4] =
    [["**", "**"], ["__", "__"], ["<b>", "</b>"], ["<strong>", "</strong>"]];

/// Marks each short paragraph that reads like a title and is followed by a sentence or another title.
/// On a web page it must be in bold too, since a page is full of short labels.
pub(crate) fn mark(text: &str, read: &mut Blocks, markup: Markup) {
    let (mut titles, mut leads_text) = (Vec::new(), false);
    for (place, block) in read.blocks.iter().enumerate().rev() {
        let line = read.seen(block);
        let looks = || {
            columns(line) <= MAX_WIDTH && is_bold(text, read, block)
                || markup != Markup::Html && is_title(line)
        };
        if leads_text && block.kind.is_running() && block.before >= Break::Paragraph && looks() {
            titles.push(place);
        } else if !block.kind.leads() {
            leads_text = ends_sentence(line) || line.ends_with(':') || has_inner_stop(line);
        }
    }

    // In a transcript or a play, the lines that look like titles are a few speakers' names.
    let names: HashSet<_> = titles.iter().map(|&place| read.seen(&read.blocks[place])).collect();
    let is_dialogue = 3 * names.len() <= titles.len();
    for place in titles {
        if is_dialogue {
            read.blocks[place + 1].before = Break::Bound;
        } else {
            read.blocks[place].kind = Kind::Title(level_of(read.seen(&read.blocks[place])));
        }
    }

    // An author who marks or numbers headings would have done so for these. Only before and after the
    // numbered sections of plain text may there be others, such as "References".
    let is_heading = |block: &Block| matches!(block.kind, Kind::Heading(_));
    let Some(first) = read.blocks.iter().position(is_heading) else { return };
    let last = read.blocks.iter().rposition(is_heading).unwrap_or(first);
    let marked = if markup == Markup::Text { first..last } else { 0..read.blocks.len() };
    for block in &mut read.blocks[marked] {
        if matches!(block.kind, Kind::Title(_)) {
            block.kind = Kind::Label;
        }
    }
}

/// A title has no final punctuation, unless it is in capitals, or numbered and capitalised, as
/// "4. Further Terms." is.
pub(crate) fn is_title(line: &str) -> bool {
    if line.len() > 4 * MAX_WIDTH || line.contains(LINE_ENDS) || columns(line) > MAX_WIDTH {
        return false;
    }
    if is_bare_timing(line) {
        return false;
    }
    // A full stop may follow a label, as in "IV. Results" or "Part 2. Tides".
    let follows_sentence =
        line.split(' ').rev().skip(1).any(|word| {
            word.ends_with('.') && word.starts_with(char::is_lowercase) && word.len() > 4
        });
    let is_bare = !follows_sentence
        && line.ends_with(|c: char| c.is_alphanumeric() || is_combining_mark(c) || c == ')')
        && !ends_sentence(line);
    let has_number =
        starts_item(line) || line.split(' ').take(2).any(|word| word.starts_with(char::is_numeric));
    // In a script with no capitals, only its length tells "Article 2." from a sentence.
    let is_numbered = has_number
        && (line.contains(char::is_uppercase) || line.split(' ').count() <= 4)
        && line.rsplit(' ').next().is_some_and(|last| !last.starts_with(char::is_lowercase))
        && line.split(' ').all(|word| word.len() < 5 || !word.starts_with(char::is_lowercase));
    let is_capitals = line.contains(' ')
        && line.contains(char::is_uppercase)
        && !line.contains(char::is_lowercase);
    line.trim_start_matches(['#', ' '])
        .starts_with(|c: char| c == '§' || c.is_alphanumeric() && !c.is_lowercase())
        && (is_bare || (is_numbered || is_capitals) && line.ends_with(['.', '।', '．']))
}

/// The level that a title's number implies: 2 for "3.1 Scope", and 1 if it has none.
pub(crate) fn level_of(title: &str) -> u8 {
    number_of(title).len().max(1) as u8
}

/// The parts of the number that opens a line, such as `2`, `2.1.` or `A.3`. A letter counts from 101.
pub(crate) fn number_of(line: &str) -> Vec<u8> {
    let word = line.split(' ').next().unwrap_or_default();
    let part = |part: &str| match part.as_bytes() {
        [letter @ b'A'..=b'Z'] if word.contains('.') => Some(letter - b'A' + 101),
        digits => part.parse().ok().filter(|_| digits.len() <= 2),
    };
    word.trim_end_matches('.')
        .split('.')
        .take(6)
        .map(part)
        .collect::<Option<_>>()
        .unwrap_or_default()
}

pub(crate) fn has_inner_stop(line: &str) -> bool {
    let mut rests = line.split(is_full_stop).skip(1);
    rests.any(|rest| {
        rest.starts_with(is_wide) || (rest.starts_with(char::is_whitespace) && rest.len() > 3)
    })
}

/// Whether all of a block is in bold.
fn is_bold(text: &str, read: &Blocks, block: &Block) -> bool {
    let (start, end) = (block.range.start, block.range.end);
    BOLD.iter().filter(|[_, closer]| text[end..].starts_with(closer)).any(|[opener, _]| {
        let from = text.floor_char_boundary(start.saturating_sub(opener.len()));
        let opened = text[from..end].rfind(opener).map(|at| from + at);
        opened.is_some_and(|at| read.visible.of(start..at).trim().is_empty())
    })
}
