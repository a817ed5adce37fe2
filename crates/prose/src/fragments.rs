//! Dividing a sentence that is too long.

use std::cmp::Reverse;
use std::ops::Range;

use dsgseg_corpus::text::is_full_stop;
use unicode_segmentation::UnicodeSegmentation;

use crate::Prose;
use crate::block::LINE_ENDS;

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

impl Prose<'_> {
    /// The sentences' spans, with any that exceeds `max_chars` divided until none does. They tile
    /// the text, even a blank one.
    pub fn fragments(&self, max_chars: Option<usize>) -> Vec<Fragment> {
        let (text, max_chars) = (self.text, max_chars.unwrap_or(usize::MAX));
        let mut fragments = Vec::with_capacity(self.spans.len());
        let mut start = 0;
        for index in 0..self.spans.len().max(1) {
            let next = self.spans.get(index + 1);
            let end = next.map_or(text.len(), |next| next.start);
            // White space that does not fit can open the next segment, if there is one.
            let needed_end = next.map_or(end, |_| start + text[start..end].trim_end().len());
            let mut parts = self.parts(start..needed_end, max_chars);
            if let Some(last) = parts.last_mut() {
                last.end = limit(text, last.start..end, max_chars);
                start = last.end;
            }
            fragments.extend(self.numbered(parts, index.checked_sub(1)));
        }
        fragments
    }

    /// One fragment as several of at most `max_chars`.
    pub fn divide(&self, fragment: &Fragment, max_chars: usize) -> Vec<Fragment> {
        self.numbered(self.parts(fragment.bytes.clone(), max_chars), fragment.gap).collect()
    }

    fn numbered(
        &self,
        parts: Vec<Range<usize>>,
        mut gap: Option<usize>,
    ) -> impl Iterator<Item = Fragment> {
        parts.into_iter().map(move |bytes| Fragment {
            chars: self.text[bytes.clone()].chars().count(),
            bytes,
            gap: gap.take(),
        })
    }

    /// Divides at the places where a reader sees a break, and keeps a heading with some of its text.
    fn parts(&self, range: Range<usize>, max_chars: usize) -> Vec<Range<usize>> {
        if range.len() <= max_chars {
            return vec![range];
        }
        let span = self.spans.partition_point(|span| span.start < range.end).checked_sub(1);
        let body = span.map_or(0..0, |span| self.spans[span].body.clone());
        let after_headings =
            span.map(|span| &self.spans[span]).filter(|span| span.level > 0).map(|_| {
                // Markup may open the text, and must not count as some of it.
                let seen = |at: &usize| !self.read.visible.of(body.start..*at).trim().is_empty();
                (body.start..body.end).find(seen).unwrap_or(body.end)
            });
        divide(self.text, range, max_chars, &|at, next| {
            let place = match self.read.visible.before(at) {
                Some(seen) => place_between(seen, next),
                None => place_between(&self.text[..at], next).min(Place::Early),
            };
            match after_headings {
                Some(end) if at < end && place >= Place::Early => Place::Heading,
                Some(end) if at < end => Place::InHeading,
                _ => place,
            }
        })
    }
}

/// Divides text that has no markup.
pub(crate) fn divide_plain(text: &str, range: Range<usize>, max_chars: usize) -> Vec<Range<usize>> {
    divide(text, range, max_chars, &|at, next| place_between(&text[..at], next))
}

/// Judges the place before a grapheme, given where that is in the text.
type Judge<'a> = &'a dyn Fn(usize, &str) -> Place;

/// Divides `range` into parts of at most `max_chars`, of similar lengths, at the least harmful places.
fn divide(
    text: &str,
    mut range: Range<usize>,
    max_chars: usize,
    judge: Judge,
) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    let mut remaining = text[range.clone()].chars().count();
    while remaining > max_chars {
        let even_length = remaining.div_ceil(remaining.div_ceil(max_chars));
        let judge = &|at: usize, next: &str| judge(range.start + at, next);
        let end = range.start + first_part(&text[range.clone()], even_length, max_chars, judge);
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
fn first_part(text: &str, even_length: usize, max_chars: usize, judge: Judge) -> usize {
    // The character after the limit decides whether a grapheme ends there.
    let reach = &text[..limit(text, 0..text.len(), max_chars + 1)];
    let mut chars = 0;
    let places = reach.grapheme_indices(true).filter_map(|(at, grapheme)| {
        let length = chars;
        chars += grapheme.chars().count();
        let place = judge(at, grapheme);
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
        let before =
            before[before.floor_char_boundary(before.len().saturating_sub(64))..].trim_end();
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        // A full stop inside a sentence is mostly an abbreviation's.
        match word.ends_with('.') && !(word.len() > 5 && after.starts_with(char::is_uppercase)) {
            true => Place::Early,
            false if word.ends_with(ends_clause) => Place::Clause,
            false => Place::Word,
        }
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
    fn a_heading_keeps_some_of_its_text() {
        let code = "```\none two\n\nthree four\n```\n";
        assert_eq!(
            fragments(&format!("# Use\n\n{code}"), code.len()),
            ["# Use\n\n```\none two\n\n", "three four\n```\n"]
        );
        assert_eq!(
            fragments("Long title\n==========\n\nIt rains all day.", 32)[0],
            "Long title\n==========\n\nIt "
        );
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
