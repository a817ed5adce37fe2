//! Dividing a sentence that is too long.

use std::cmp::Reverse;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::block::{LINE_ENDS, is_full_stop};
use crate::span::Span;

/// A sentence's span, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fragment {
    /// Its bytes in the text.
    pub bytes: Range<usize>,
    /// Its length in characters.
    pub chars: usize,
    /// The gap between sentences that it follows; `None` inside a sentence and at the very start.
    pub gap: Option<usize>,
}

/// Fragments of at most `max_chars` that tile `text`, dividing only the spans that need it.
pub(crate) fn fit(text: &str, spans: &[Span], max_chars: usize) -> Vec<Fragment> {
    let mut fragments = Vec::with_capacity(spans.len());
    let mut start = 0;
    for (index, span) in spans.iter().enumerate() {
        let next = spans.get(index + 1);
        let end = next.map_or(text.len(), |next| next.start);
        // White space that does not fit can open the next segment, if there is one.
        let needed_end = next.map_or(end, |_| start + text[start..end].trim_end().len());
        let fits = |from: usize| limit(text, from..needed_end, max_chars) == needed_end;

        // Parting a heading from its text does less harm than cutting into the text.
        let own_line =
            text[span.start..span.body.start].rfind(LINE_ENDS).map(|at| span.start + at + 1);
        let mut parts = match own_line {
            Some(line) if !fits(start) && fits(line) => {
                let mut parts = divide(text, start..line, max_chars);
                parts.push(line..needed_end);
                parts
            }
            _ => divide(text, start..needed_end, max_chars),
        };
        if let Some(last) = parts.last_mut() {
            last.end = limit(text, last.start..end, max_chars);
            start = last.end;
        }
        let mut gap = index.checked_sub(1);
        for bytes in parts {
            fragments.push(Fragment {
                chars: text[bytes.clone()].chars().count(),
                bytes,
                gap: gap.take(),
            });
        }
    }
    fragments
}

/// Divides `range` into parts of at most `max_chars`, of similar lengths, at the least harmful places.
pub(crate) fn divide(text: &str, mut range: Range<usize>, max_chars: usize) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut remaining = text[range.clone()].chars().count();
    while remaining > max_chars {
        let even_length = remaining.div_ceil(remaining.div_ceil(max_chars));
        let end = range.start + first_part(&text[range.clone()], even_length, max_chars);
        remaining -= text[range.start..end].chars().count();
        parts.push(range.start..end);
        range.start = end;
    }
    parts.push(range);
    parts
}

/// The places to divide a sentence, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    /// Between two user-perceived characters.
    Letter,
    /// A better place, but so early that it leaves a scrap.
    Early,
    Word,
    Clause,
    Line,
}

/// The length in bytes of the first part of `text`, which has more than `max_chars` characters.
fn first_part(text: &str, even_length: usize, max_chars: usize) -> usize {
    // The character after the limit decides whether a grapheme ends there.
    let reach = &text[..limit(text, 0..text.len(), max_chars + 1)];
    let mut chars = 0;
    let places = reach.grapheme_indices(true).filter_map(|(at, grapheme)| {
        let length = chars;
        chars += grapheme.chars().count();
        let place = place_between(&text[..at], grapheme);
        let place = if 2 * length < even_length { place.min(Place::Early) } else { place };
        (at > 0).then_some((place, Reverse(length.abs_diff(even_length)), at))
    });
    places.max().map_or_else(|| limit(text, 0..text.len(), max_chars), |(.., at)| at)
}

fn place_between(before: &str, after: &str) -> Place {
    let ends_clause = |c: char| is_full_stop(c) || ",;:—，、；：".contains(c);
    if before.ends_with(LINE_ENDS) && !after.starts_with(LINE_ENDS) {
        Place::Line
    } else if after.starts_with(char::is_whitespace) {
        Place::Early
    } else if before.ends_with(char::is_whitespace) {
        if before.trim_end().ends_with(ends_clause) { Place::Clause } else { Place::Word }
    } else if before.ends_with(|c: char| !c.is_ascii() && ends_clause(c)) {
        Place::Clause
    } else {
        Place::Letter
    }
}

/// Where the first `max_chars` characters of `range` end.
fn limit(text: &str, range: Range<usize>, max_chars: usize) -> usize {
    if range.len() <= max_chars {
        return range.end;
    }
    text[range.clone()].char_indices().nth(max_chars).map_or(range.end, |(at, _)| range.start + at)
}

#[cfg(test)]
mod tests {
    use crate::{Markup, Prose};

    fn fragments(text: &str, max_chars: usize) -> Vec<&str> {
        let fragments = Prose::read(text, Markup::detect(text)).fragments(Some(max_chars));
        fragments.into_iter().map(|fragment| &text[fragment.bytes]).collect()
    }

    #[test]
    fn a_clause_beats_a_word_and_a_word_beats_a_letter() {
        assert_eq!(
            fragments("When it rains, we stay in all day", 22),
            ["When it rains, ", "we stay in all day"]
        );
        assert_eq!(fragments("a incomprehensibly b", 17), ["a ", "incomprehensibly ", "b"]);
        assert_eq!(fragments("abcdefghij", 8), ["abcde", "fghij"]);
        assert_eq!(fragments("今天下雨，明天会晴天吧", 8), ["今天下雨，", "明天会晴天吧"]);
    }

    #[test]
    fn an_accent_stays_on_its_letter_unless_the_limit_forbids() {
        assert_eq!(fragments("e\u{301}e\u{301}e\u{301}", 3), ["e\u{301}"; 3]);
        assert_eq!(fragments("e\u{301}", 1), ["e", "\u{301}"]);
    }

    #[test]
    fn a_sentence_that_just_fits_passes_its_white_space_on() {
        assert_eq!(fragments("It rains.\n\nGo in.", 9), ["It rains.", "\n\nGo in."]);
    }

    #[test]
    fn a_heading_is_parted_from_code_rather_than_the_code_cut() {
        let code = "```\none two\n\nthree four\n```\n";
        assert_eq!(fragments(&format!("# Use\n\n{code}"), code.len()), ["# Use\n\n", code]);
    }

    #[test]
    fn code_that_cannot_fit_is_cut_between_lines() {
        assert_eq!(
            fragments("```\na, b, c\nd, e, f, g\n```", 18),
            ["```\na, b, c\n", "d, e, f, g\n```"]
        );
    }

    #[test]
    fn blank_text_is_divided_too() {
        assert_eq!(fragments("    ", 2), ["  ", "  "]);
    }
}
