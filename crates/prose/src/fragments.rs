//! Dividing a sentence that is too long.

use std::ops::Range;

use crate::Prose;
use crate::divide::{CutPoint, cut_point, divide, limit};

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
                Some(seen) => cut_point(seen, next),
                None => cut_point(&self.text[..at], next).min(CutPoint::Early),
            };
            match after_headings {
                Some(end) if at < end && place >= CutPoint::Early => CutPoint::Heading,
                Some(end) if at < end => CutPoint::InHeading,
                _ => place,
            }
        })
    }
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
