//! Choosing where to divide a stretch of text that is too long.

use std::cmp::Reverse;
use std::ops::Range;

use dsgseg_corpus::text::is_full_stop;
use unicode_segmentation::UnicodeSegmentation;

use crate::block::LINE_ENDS;

/// Rates a cut before a grapheme, given where that is in the text.
type Rate<'a> = &'a dyn Fn(usize, &str) -> CutPoint;

/// Divides `range` into parts of at most `max_chars`, of similar lengths, at the least harmful places.
pub(crate) fn divide(
    text: &str,
    mut range: Range<usize>,
    max_chars: usize,
    rate: Rate,
) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut remaining = text[range.clone()].chars().count();
    while remaining > max_chars {
        let even_length = remaining.div_ceil(remaining.div_ceil(max_chars));
        let rate = &|at: usize, next: &str| rate(range.start + at, next);
        let end = range.start + first_part(&text[range.clone()], even_length, max_chars, rate);
        remaining -= text[range.start..end].chars().count();
        parts.push(range.start..end);
        range.start = end;
    }
    parts.push(range);
    parts
}

/// The places to divide a sentence, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CutPoint {
    /// Inside a word of a heading.
    InHeading,
    /// Anywhere else before the text below a heading has begun.
    Heading,
    /// Between two user-perceived characters.
    Letter,
    /// A better place, but so early that it leaves a scrap.
    Early,
    Word,
    Clause,
    Line,
}

/// The length in bytes of the first part of `text`, which has more than `max_chars` characters.
fn first_part(text: &str, even_length: usize, max_chars: usize, rate: Rate) -> usize {
    // The character after the limit decides whether a grapheme ends there.
    let reach = &text[..limit(text, 0..text.len(), max_chars + 1)];
    let mut chars = 0;
    let places = reach.grapheme_indices(true).filter_map(|(at, grapheme)| {
        let length = chars;
        chars += grapheme.chars().count();
        let place = rate(at, grapheme);
        let place = if 2 * length < even_length { place.min(CutPoint::Early) } else { place };
        (at > 0).then_some((place, Reverse(length.abs_diff(even_length)), at))
    });
    places.max().map_or_else(|| limit(text, 0..text.len(), max_chars), |(.., at)| at)
}

pub(crate) fn cut_point(before: &str, after: &str) -> CutPoint {
    let ends_clause = |c: char| is_full_stop(c) || ",;:—，、；：".contains(c);
    if before.ends_with(LINE_ENDS) && !after.starts_with(LINE_ENDS) {
        CutPoint::Line
    } else if after.starts_with(char::is_whitespace) {
        CutPoint::Early
    } else if before.ends_with(char::is_whitespace) {
        let before =
            before[before.floor_char_boundary(before.len().saturating_sub(64))..].trim_end();
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        // A full stop inside a sentence is mostly an abbreviation's.
        match word.ends_with('.') && !(word.len() > 5 && after.starts_with(char::is_uppercase)) {
            true => CutPoint::Early,
            false if word.ends_with(ends_clause) => CutPoint::Clause,
            false => CutPoint::Word,
        }
    } else if before.ends_with(|c: char| !c.is_ascii() && ends_clause(c)) {
        CutPoint::Clause
    } else {
        CutPoint::Letter
    }
}

/// Where the first `max_chars` characters of `range` end.
pub(crate) fn limit(text: &str, range: Range<usize>, max_chars: usize) -> usize {
    if range.len() <= max_chars {
        return range.end;
    }
    text[range.clone()].char_indices().nth(max_chars).map_or(range.end, |(at, _)| range.start + at)
}
