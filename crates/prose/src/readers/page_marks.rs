//! Where pages start: at form feeds, or at the lines that converters of PDFs write in their place.

use super::is_in;
use super::lines::lines;
use crate::visible::Visible;

const WORDS: &str = "page pagebreak break new start begin end of number";

/// Whether a line is only a mark such as `--- Page 3 ---`, `<!-- PageBreak -->` or `{2}------`.
pub(super) fn is_page_mark(line: &str) -> bool {
    let is_framed = line.len() <= 100
        && ["--", "==", ">", "]"].iter().any(|end| line.ends_with(end))
        && line.starts_with(['-', '=', '<', '{', '[']);
    if !is_framed {
        return false;
    }
    let line = line.to_lowercase();
    let mut words = line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    (line.contains("page") || line.starts_with('{'))
        && (number_in(&line).is_some() || line.contains("break"))
        && words.all(|word| is_in(WORDS, word))
}

fn number_in(mark: &str) -> Option<usize> {
    let digits = mark.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?;
    digits.parse::<u16>().ok().map(usize::from)
}

/// The byte at which each page starts, and its number from 1. There are none in a text without pages.
pub(crate) fn page_starts(text: &str, visible: &Visible) -> Vec<(usize, usize)> {
    let (mut starts, mut counts_from_zero) = (Vec::<(usize, usize)>::new(), false);
    starts.extend(text.match_indices('\x0c').map(|(at, _)| at + 1).zip(2..));
    let has_feeds = !starts.is_empty();
    for line in lines(text).take_while(|_| !has_feeds) {
        let mark = &text[line.clone()];
        // A mark that is seen, as in a listing, is only quoted.
        if !is_page_mark(mark) || !visible.of(line.clone()).trim().is_empty() {
            continue;
        }
        counts_from_zero |= mark.starts_with('{') || number_in(mark) == Some(0);
        let page = match number_in(mark) {
            Some(number) => {
                let page = if counts_from_zero { number + 1 } else { number };
                if mark.to_lowercase().contains("end") { page + 1 } else { page }
            }
            None => starts.last().map_or(2, |(_, page)| page + 1),
        };
        starts.push((line.start, page));
    }
    if let Some(&(_, page)) = starts.first() {
        starts.insert(0, (0, page.max(2) - 1));
    }
    starts
}
