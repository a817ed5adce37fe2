//! Numbered sections in plain text, which are known by the order of their numbers.

use std::ops::Range;

use dsgseg_corpus::text::ends_sentence;

use super::lines::{columns, is_full};
use super::titles::{is_title, number_of};
use crate::block::{Block, Break, Kind};

/// A title after a number, which `pdftotext` may put on a line of its own.
struct Numbered {
    /// `[2, 1]` for `2.1`.
    number: Vec<u8>,
    lines: Range<usize>,
}

/// The headings of the numbered sections. Their lines become blank.
pub(super) fn take_sections(text: &str, lines: &mut [Range<usize>]) -> Vec<Block> {
    let found: Vec<_> = (0..lines.len()).filter_map(|at| numbered(text, lines, at)).collect();
    let (mut sections, mut last) = (Vec::new(), [0].as_slice());
    for (place, title) in found.iter().enumerate() {
        let (own, next) = (&title.number, found.get(place + 1).map(|next| &next.number));
        // A number may only happen to fit, as one in a list does, or one that the next overrules.
        let previous = found[..place].last().map_or(last, |previous| &previous.number);
        let is_item = previous != last && own.len() == 1 && follows(previous, own);
        let fits = follows(last, own) && !is_item && !next.is_some_and(|next| follows(last, next));
        // Two numbers in a row pick up an order that was lost, if one is a subsection's.
        let leads = next.is_some_and(|next| follows(own, next) && own.len() + next.len() > 2);
        if fits || leads {
            sections.push(title);
            last = own;
        }
    }
    // With no subsections, the lines may as well be a list. Only a number that stands alone is sure.
    let is_outline = sections.iter().any(|title| title.number.len() > 1);
    if !is_outline {
        sections = found.iter().filter(|title| title.lines.len() > 1).collect();
    }
    let take = |title: &Numbered| {
        let range = lines[title.lines.start].start..lines[title.lines.end - 1].end;
        lines[title.lines.clone()].fill(0..0);
        let level = title.number.len() as u8;
        let kind = if is_outline { Kind::Heading(level) } else { Kind::Title(level) };
        Block { range, kind, before: Break::Paragraph }
    };
    sections.into_iter().map(take).collect()
}

/// Whether `next` can come right after `last`, as 2.3, 2.2.1 and 3 can after 2.2.
fn follows(last: &[u8], next: &[u8]) -> bool {
    let shared = last.iter().zip(next).take_while(|(a, b)| a == b).count();
    let Some((&step, deeper)) = next[shared..].split_first() else { return false };
    step == last.get(shared).unwrap_or(&0) + 1 && deeper.iter().all(|&part| part == 1)
}

/// The numbered title that starts on this line, if it is short and some text comes soon after it.
fn numbered(text: &str, lines: &[Range<usize>], at: usize) -> Option<Numbered> {
    let line = |at: usize| lines.get(at).map_or("", |line| &text[line.clone()]);
    let number = Some(number_of(line(at))).filter(|number| !number.is_empty())?;
    let mut title = line(at).split_once(' ').unwrap_or_default().1;
    let mut end = at + 1;
    if title.is_empty() && (at == 0 || line(at - 1).is_empty() || ends_sentence(line(at - 1))) {
        end += if line(end).is_empty() { 2 } else { 1 };
        title = line(end - 1);
    }
    let below = (end..end + 6).map(line);
    let width = below.clone().map(columns).max()?;
    let is_short = line(end).is_empty() || !is_full(line(end - 1), line(end), width);
    let is_words = title.contains(char::is_alphabetic)
        && number_of(title).is_empty()
        && is_title(title.trim_end_matches('?'));
    (is_short && is_words && (width > 40 || below.clone().any(ends_sentence)))
        .then_some(Numbered { number, lines: at..end })
}
