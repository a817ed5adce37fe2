//! Lines that are headings by their look alone.

use std::collections::HashSet;

use dsgseg_corpus::text::{ends_sentence, is_full_stop};
use unicode_normalization::char::is_combining_mark;

use super::lines::{columns, is_wide, starts_item};
use super::timed::is_bare_timing;
use crate::block::{Block, Blocks, Break, Kind, LINE_ENDS};
use crate::names::label;

const MAX_WIDTH: usize = 80;
/// Below every level that markup can state.
const LOWEST: u8 = 7;
const BOLD: [[&str; 2]; 4] =
    [["**", "**"], ["__", "__"], ["<b>", "</b>"], ["<strong>", "</strong>"]];

/// Marks each short paragraph that reads like a title and is followed by a sentence or another title.
/// With `only_bold`, it must be in bold too, since a web page is full of short labels.
pub(crate) fn mark(text: &str, read: &mut Blocks, only_bold: bool) {
    let has_headings = read.blocks.iter().any(|block| matches!(block.kind, Kind::Heading(_)));
    let (mut titles, mut leads_text) = (Vec::new(), false);
    for (place, block) in read.blocks.iter().enumerate().rev() {
        let line = read.seen(block);
        let looks = || {
            columns(line) <= MAX_WIDTH && is_bold(text, read, block) || !only_bold && is_title(line)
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
        let block = &read.blocks[place];
        let line = read.seen(block);
        if is_dialogue {
            read.blocks[place + 1].before = Break::Bound;
        } else if !has_headings {
            read.blocks[place].kind = Kind::Title(level_of(line));
        } else if is_bold(text, read, block) && is_title(line) && label(line).is_none() {
            read.blocks[place].kind = Kind::Title(LOWEST);
        } else {
            // An author who marks headings would have marked this one.
            read.blocks[place].kind = Kind::Label;
        }
    }

    // A section's number may be on a line of its own, above its title.
    let Blocks { visible, blocks, .. } = read;
    blocks.dedup_by(|title, above| {
        if has_headings || !matches!(title.kind, Kind::Title(_)) {
            return false;
        }
        let number = visible.of(above.range.clone()).trim();
        let is_its_number = matches!(above.kind, Kind::Title(_) | Kind::Running)
            && is_section_number(number)
            && !text[above.range.end..title.range.start].contains('\x0c');
        if is_its_number {
            (above.kind, above.range.end) = (Kind::Title(level_of(number)), title.range.end);
        }
        is_its_number
    });
}

/// Whether a line is only a number such as `2`, `2.1.`, `A.3` or `IV.`.
pub(crate) fn is_section_number(line: &str) -> bool {
    let is_part = |part: &str| match part.as_bytes() {
        [b'0'..=b'9' | b'A'..=b'Z'] | [b'0'..=b'9', b'0'..=b'9'] => true,
        letters => !letters.is_empty() && letters.iter().all(|letter| b"IVX".contains(letter)),
    };
    line.len() <= 12 && line.strip_suffix('.').unwrap_or(line).split('.').all(is_part)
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
    let number = title.split(' ').next().unwrap_or_default().trim_end_matches('.');
    let is_number = number.bytes().skip(1).all(|byte| byte.is_ascii_digit() || byte == b'.');
    if is_number { number.split('.').take(6).count() as u8 } else { 1 }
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
