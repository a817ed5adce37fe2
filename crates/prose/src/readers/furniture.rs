//! Page furniture in text from a PDF: page numbers, and running headers and footers.
//!
//! A line is furniture only if it repeats at page breaks, with nothing changing but the page's number.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use dsgseg_corpus::text::ends_sentence;

use super::lines::{columns, is_rule, lines};
use super::page_number::page_number;

/// Furniture is sought in this many lines at each end of a page, besides the page's number.
const REACH: usize = 2;
const MAX_HEADER_WIDTH: usize = 100;
/// A line that is this wide and has no final punctuation stops in mid-sentence.
const FULL_WIDTH: usize = 30;
/// Where only bare numbers mark the pages, a page has at least this many bytes. The numbers of a
/// list or a table are closer together.
const MIN_PAGE_BYTES: usize = 300;

/// The lines that are furniture, in order.
pub(super) fn furniture(text: &str) -> Vec<Range<usize>> {
    let is_sign =
        |line: &str| page_number(line).is_some_and(|number| number.is_alone) || is_rule(line);
    let has_feeds = text.contains('\x0c');
    if !has_feeds && !lines(text).any(|line| is_sign(&text[line])) {
        return Vec::new();
    }
    let book = Book { text, lines: lines(text).filter(|line| !line.is_empty()).collect() };
    let (pages, mut found) = if has_feeds {
        (book.pages_between_feeds(), BTreeSet::new())
    } else {
        book.pages_between_numbers()
    };
    found.extend(book.numbered(&pages));
    found.extend(book.repeated(&pages, &found));
    found.extend((0..book.lines.len()).filter(|&at| book.is_page_rule(at)));
    found.into_iter().map(|at| book.lines[at].clone()).collect()
}

struct Book<'a> {
    text: &'a str,
    /// Those that are not blank. Everything here counts in these lines.
    lines: Vec<Range<usize>>,
}

impl Book<'_> {
    /// The lines of each page. A blank page has none, but has a number.
    fn pages_between_feeds(&self) -> Vec<Range<usize>> {
        let feeds = (0..=self.lines.len())
            .flat_map(|at| std::iter::repeat_n(at, self.space_before(at).matches('\x0c').count()));
        self.pages_ending_at(feeds)
    }

    /// The pages of a text with no form feeds, and the lines that number them.
    fn pages_between_numbers(&self) -> (Vec<Range<usize>>, BTreeSet<usize>) {
        // Each series holds lines that are written alike and whose numbers count up.
        let (mut series, mut awaited) = (Vec::<Vec<usize>>::new(), HashMap::new());
        for at in 0..self.lines.len() {
            let Some(found) = page_number(self.line(at)).filter(|found| found.is_alone) else {
                continue;
            };
            let is_a_page_on = |&place: &usize| {
                let last = series[place][series[place].len() - 1];
                found.is_marked || self.lines[at].start - self.lines[last].end >= MIN_PAGE_BYTES
            };
            let place = awaited.remove(&(found.frame, found.number)).filter(is_a_page_on);
            let place = place.unwrap_or(series.len());
            series.resize(series.len().max(place + 1), Vec::new());
            series[place].push(at);
            awaited.insert((found.frame, found.number + 1), place);
        }
        // Chapters' numbers count up too, but they never interrupt a sentence.
        let is_of_pages = |at: &usize| {
            page_number(self.line(*at)).is_some_and(|number| number.is_marked)
                || self.interrupts(*at)
        };
        series.retain(|lines| lines.len() > 1 && lines.iter().any(is_of_pages));
        let numbers = BTreeSet::from_iter(series.into_iter().flatten());
        (self.pages_ending_at(numbers.iter().map(|at| at + 1)), numbers)
    }

    fn pages_ending_at(&self, ends: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
        let mut start = 0;
        let mut pages: Vec<_> = ends.map(|end| std::mem::replace(&mut start, end)..end).collect();
        pages.extend((start < self.lines.len()).then_some(start..self.lines.len()));
        pages
    }

    /// The lines at the ends of pages that are alike but for a number that rises with the page.
    fn numbered(&self, pages: &[Range<usize>]) -> Vec<usize> {
        let mut series = HashMap::<_, Vec<(usize, usize)>>::new();
        for (place, page) in pages.iter().enumerate() {
            for at in ends_of(page.clone(), REACH + 1) {
                let Some(found) = page_number(self.line(at)) else { continue };
                let offset = found.number as isize - (place + 1) as isize;
                // Among other words, a number may as well be an invoice's, unless it is the page's own.
                if found.is_alone || found.is_marked || offset == 0 {
                    series.entry((found.frame, offset)).or_default().push((place, at));
                }
            }
        }
        series.retain(|(frame, offset), lines| {
            let (first, last) = (lines[0].0, lines[lines.len() - 1].0);
            match page_count(lines) {
                // In one or two pages a number has no room to repeat, so it must be the page's own.
                1 => {
                    let closes_only_page = pages.len() == 1
                        && lines[0].1 + 1 == self.lines.len()
                        && self.space_before(self.lines.len()).contains('\x0c');
                    *frame == ["", ""] && *offset == 0 && (pages.len() == 2 || closes_only_page)
                }
                // Books put the number in one place on left-hand pages, and in another on the right.
                count => last - first < 2 * count && (count > 2 || pages.len() <= 5),
            }
        });
        series.into_values().flatten().map(|(_, at)| at).collect()
    }

    /// The lines that stand unchanged at the ends of neighbouring pages.
    fn repeated(&self, pages: &[Range<usize>], numbers: &BTreeSet<usize>) -> Vec<usize> {
        let mut places = HashMap::<&str, Vec<(usize, usize)>>::new();
        for (place, page) in pages.iter().enumerate() {
            let rest: Vec<_> =
                ends_of(page.clone(), REACH + 2).filter(|at| !numbers.contains(at)).collect();
            for at in ends_of(0..rest.len(), REACH).map(|index| rest[index]) {
                if columns(self.line(at)) <= MAX_HEADER_WIDTH {
                    places.entry(self.line(at)).or_default().push((place, at));
                }
            }
        }
        // A line that also comes with other figures, or inside the pages, is part of the text.
        let without_figures = |line: &str| line.replace(char::is_numeric, "");
        let mut counts = HashMap::<String, usize>::from_iter(
            places.keys().map(|line| (without_figures(line), 0)),
        );
        for at in (0..self.lines.len()).filter(|at| !numbers.contains(at)) {
            counts.entry(without_figures(self.line(at))).and_modify(|count| *count += 1);
        }

        let mut found = Vec::new();
        for (line, places) in places {
            // The title page may hold the header's words once more.
            let spare = usize::from(!line.contains(char::is_numeric));
            if counts[&without_figures(line)] > places.len() + spare
                || !line.contains(char::is_alphabetic)
            {
                continue;
            }
            let is_everywhere =
                page_count(&places) > 1 && 4 * page_count(&places) + 2 >= 3 * pages.len();
            if is_everywhere {
                // A first line that is spaced otherwise than its repeats is the title.
                let is_title =
                    places[0].1 == 0 && self.space_before(1) != self.space_before(places[1].1 + 1);
                found.extend(places.iter().skip(is_title.into()).map(|&(_, at)| at));
            } else if !ends_sentence(line) {
                // A chapter's header, or the title of a few slides. It stays where it first stands.
                let runs = places.chunk_by(|a, b| b.0 - a.0 <= 2).filter(|run| page_count(run) > 2);
                found.extend(runs.flat_map(|run| &run[1..]).map(|&(_, at)| at));
            }
        }
        found
    }

    /// Whether this is a row such as `-----` in the middle of a sentence, and no underline.
    fn is_page_rule(&self, at: usize) -> bool {
        is_rule(self.line(at))
            && self.space_before(at).matches('\n').count() > 1
            && self.follows_open_sentence(at)
            && self.line(at + 1).starts_with(char::is_lowercase)
    }

    /// Whether a sentence stops before this line and goes on after it, past any header.
    fn interrupts(&self, at: usize) -> bool {
        self.follows_open_sentence(at)
            && (at + 1..=at + REACH).any(|next| self.line(next).starts_with(char::is_lowercase))
    }

    fn follows_open_sentence(&self, at: usize) -> bool {
        let before = self.line(at.wrapping_sub(1));
        columns(before) >= FULL_WIDTH
            && !ends_sentence(before)
            && !before.ends_with([':', '|', '>'])
    }

    fn line(&self, at: usize) -> &str {
        self.lines.get(at).map_or("", |line| &self.text[line.clone()])
    }

    /// The white space before a line, or at the end of the text.
    fn space_before(&self, at: usize) -> &str {
        let start = self.lines.get(at.wrapping_sub(1)).map_or(0, |line| line.end);
        &self.text[start..self.lines.get(at).map_or(self.text.len(), |line| line.start)]
    }
}

/// On how many pages these lines stand. Each comes after its page's place, in order.
fn page_count(lines: &[(usize, usize)]) -> usize {
    lines.chunk_by(|a, b| a.0 == b.0).count()
}

/// The first and the last `count` of a range, each once.
fn ends_of(range: Range<usize>, count: usize) -> impl Iterator<Item = usize> {
    let head_end = range.end.min(range.start + count);
    (range.start..head_end).chain(head_end.max(range.end.saturating_sub(count))..range.end)
}

#[cfg(test)]
mod tests;
