//! Page furniture in text from a PDF: page numbers, and running headers and footers.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use dsgseg_corpus::text::ends_sentence;

use super::lines::{columns, is_rule, lines};

/// Headers and footers are sought in this many lines on each side of a page break.
const REACH: usize = 2;
const MAX_HEADER_WIDTH: usize = 100;
/// A line that is this wide and has no final punctuation stops in mid-sentence.
const FULL_WIDTH: usize = 30;
/// A page has at least this many lines.
const MIN_PAGE_LINES: usize = 3;

/// The lines that are furniture, in order.
pub(super) fn furniture(text: &str) -> Vec<Range<usize>> {
    let is_sign =
        |line: Range<usize>| page_number(&text[line.clone()]).is_some() || is_rule(&text[line]);
    if !text.contains('\x0c') && !lines(text).any(is_sign) {
        return Vec::new();
    }
    let pages = Pages { text, lines: lines(text).filter(|line| !line.is_empty()).collect() };
    let mut found = pages.numbers();
    let is_page_rule =
        |&at: &usize| is_rule(pages.line(at)) && pages.is_open(at) && pages.goes_on(at);
    found.extend((0..pages.lines.len()).filter(is_page_rule));
    found.extend(pages.headers(&found));
    found.into_iter().map(|at| pages.lines[at].clone()).collect()
}

struct Pages<'a> {
    text: &'a str,
    /// Those that are not blank.
    lines: Vec<Range<usize>>,
}

impl Pages<'_> {
    /// The lines that are page numbers. Numbers that count up are judged together, since a chapter's
    /// number looks the same, but never interrupts a sentence.
    fn numbers(&self) -> BTreeSet<usize> {
        let mut series: Vec<(Vec<usize>, bool)> = Vec::new();
        let mut ending_in = HashMap::new();
        for at in 0..self.lines.len() {
            let Some((number, is_marked)) = page_number(self.line(at)) else { continue };
            let is_apart = |&place: &usize| {
                series[place].0.last().is_some_and(|last| at - last >= MIN_PAGE_LINES)
            };
            let place =
                ending_in.remove(&number.wrapping_sub(1)).filter(is_apart).unwrap_or(series.len());
            series.resize(series.len().max(place + 1), Default::default());
            ending_in.insert(number, place);
            series[place].0.push(at);
            series[place].1 |= is_marked
                || self.is_open(at) && (self.goes_on(at) || series[place].0.len() > 1)
                || self.follows_form_feed(at)
                || self.follows_form_feed(at + 1);
        }
        series.into_iter().filter(|(_, is_pages)| *is_pages).flat_map(|(lines, _)| lines).collect()
    }

    /// The lines that recur beside the page breaks, whatever numbers they hold.
    fn headers(&self, numbers: &BTreeSet<usize>) -> Vec<usize> {
        let count = self.lines.len();
        let feeds = Vec::from_iter((1..=count).filter(|&at| self.follows_form_feed(at)));
        let pages = feeds.len().max(numbers.len());
        let around = |(before, after): (usize, usize)| {
            before.saturating_sub(REACH)..count.min(after + REACH)
        };
        let breaks = (feeds.iter().chain([&0, &count]).map(|&at| (at, at)))
            .chain(numbers.iter().map(|&at| (at, at + 1)));
        let mut by_words = HashMap::<String, Vec<usize>>::new();
        for at in BTreeSet::from_iter(breaks.flat_map(around)) {
            let line = self.line(at);
            let words =
                String::from_iter(line.chars().filter(|c| c.is_alphabetic())).to_lowercase();
            let is_heading =
                ["", "chapter", "section", "part", "article"].contains(&words.as_str());
            if pages > 0 && !is_heading && columns(line) <= MAX_HEADER_WIDTH {
                by_words.entry(words).or_default().push(at);
            }
        }
        // A book's header changes with the chapter, so it need not be on most pages.
        let recurs = |lines: &Vec<usize>| match ends_sentence(self.line(lines[0]))
            || self.line(lines[0]).starts_with(char::is_lowercase)
                && self.line(lines[0]).contains(' ')
        {
            true => lines.len() >= 2 && (pages * 3 / 4..=pages + 1).contains(&lines.len()),
            false => lines.len() >= 3 || lines.len() == 2 && pages <= 4,
        };
        by_words.into_values().filter(recurs).flatten().collect()
    }

    fn line(&self, at: usize) -> &str {
        self.lines.get(at).map_or("", |line| &self.text[line.clone()])
    }

    /// Whether the line before this one stops in mid-sentence.
    fn is_open(&self, at: usize) -> bool {
        let before = self.line(at.wrapping_sub(1));
        columns(before) >= FULL_WIDTH
            && !ends_sentence(before)
            && !before.ends_with([':', '|', '>'])
    }

    /// Whether a line soon after this one, past any header, starts in mid-sentence.
    fn goes_on(&self, at: usize) -> bool {
        let reach = if is_rule(self.line(at)) { 1 } else { REACH };
        let is_underline = is_rule(self.line(at)) && self.between(at).matches('\n').count() < 2;
        !is_underline
            && (at + 1..=at + reach).any(|next| self.line(next).starts_with(char::is_lowercase))
    }

    fn follows_form_feed(&self, at: usize) -> bool {
        self.between(at).contains('\x0c')
    }

    /// The white space before a line, or at the end of the text.
    fn between(&self, at: usize) -> &str {
        let start = self.lines.get(at.wrapping_sub(1)).map_or(0, |line| line.end);
        &self.text[start..self.lines.get(at).map_or(self.text.len(), |line| line.start)]
    }
}

/// The number on a line such as `12`, `- 12 -`, `12 / 30` or `Page 12 of 30`, and whether more than
/// the number says that it is a page's.
fn page_number(line: &str) -> Option<(usize, bool)> {
    const WORDS: [&str; 8] = ["page", "p", "of", "seite", "von", "página", "de", "sur"];
    if line.len() > 24
        || line.ends_with(['.', ':'])
        || line.contains(|c: char| !c.is_alphanumeric() && !" -–—/.[]".contains(c))
    {
        return None;
    }
    let parts = line.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let (numbers, words): (Vec<_>, Vec<_>) =
        parts.partition(|part| part.bytes().all(|it| it.is_ascii_digit()));
    let is_known = words.iter().all(|word| WORDS.contains(&word.to_lowercase().as_str()));
    let is_total = numbers.len() == 2 && (!words.is_empty() || line.contains('/'));
    let is_dashed = line.starts_with(['-', '–', '—']) && line.ends_with(['-', '–', '—']);
    let is_bare = words.is_empty() && !is_total && !is_dashed;
    let is_page = is_known && (numbers.len() == 1 || is_total) && (!is_bare || numbers[0] == line);
    Some((
        numbers.first().filter(|it| is_page && it.len() <= 4)?.parse().ok()?,
        !words.is_empty() || is_dashed,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        furniture(text).into_iter().map(|line| &text[line]).collect()
    }

    #[test]
    fn numbers_and_headers_are_found_with_or_without_form_feeds() {
        for feed in ["", "\x0c"] {
            let page = |(number, name)| {
                format!(
                    "Notes 199{number}\nsails to {name}.\nIt is {name}.\nThe ferry from {name} leaves at six and\n\n{number}\n{feed}"
                )
            };
            let text = String::from_iter((1..).zip(["Skye", "Mull"]).map(page));
            assert_eq!(found(&text), ["Notes 1991", "1", "Notes 1992", "2"]);
        }
        assert_eq!(
            found("It rains.\n\nPage 3 of 9\n\nIt snows.\n- 4 -\n"),
            ["Page 3 of 9", "- 4 -"]
        );
    }

    #[test]
    fn chapter_numbers_and_underlines_are_no_furniture() {
        assert!(found("1\n\nIt rains.\nIt snows.\n\n2\n\nIt thaws.\n- 3\n").is_empty());
        assert!(found("Why the ferry leaves at six each day\n-----\nferries are slow.").is_empty());
    }
}
