//! A number in a line that could be the page's.

use super::is_in;

/// "Page", and its abbreviation, in some languages.
const PAGE: &str = "page p pg seite s página pagina pág strona стр страница 第";
/// The word before the number of pages.
const OF: &str = "of von de sur di van из 页";
const MAX_LINE: usize = 120;

#[derive(Clone, Copy)]
pub(super) struct PageNumber<'a> {
    pub(super) number: usize,
    /// The rest of the line, before and after the number.
    pub(super) frame: [&'a str; 2],
    /// Whether a word such as "page", dashes or a wide gap say that it is a page's.
    pub(super) is_marked: bool,
    /// Whether the line is only the number, as `12`, `- 12 -`, `12 / 30` and `Page 12 of 30` are.
    pub(super) is_alone: bool,
}

/// The number after a word such as "page", or else one that ends or starts the line.
pub(super) fn page_number(line: &str) -> Option<PageNumber<'_>> {
    if line.len() > MAX_LINE {
        return None;
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let starts = line.match_indices(is_digit).filter(|&(at, _)| !line[..at].ends_with(is_digit));
    let found = starts.filter_map(|(at, _)| {
        let (before, after) = (&line[..at], line[at..].trim_start_matches(is_digit));
        in_frame(before, line[at..line.len() - after.len()].parse().ok()?, after)
    });
    // In `Page 3 of 9` both numbers may fit, and the first must win. `max_by_key` would take the last.
    found.rev().max_by_key(|number| (number.is_alone, number.is_marked))
}

fn in_frame<'a>(before: &'a str, number: usize, after: &'a str) -> Option<PageNumber<'a>> {
    let words =
        |text: &'a str| text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let last_word = before.trim_end_matches([' ', '.', ':']).rsplit([' ', '[', '(']).next()?;
    let is_named = is_in(PAGE, &last_word.to_lowercase());
    let is_dashed = [before, after].iter().all(|side| matches!(side.trim(), "-" | "–" | "—"));
    let total = after.trim_end_matches([']', ')']).trim_end_matches(|c: char| c.is_ascii_digit());
    let before_total = total.trim().trim_start_matches('/').to_lowercase();
    let is_last = is_in(OF, &before_total) || before_total.is_empty() && total != " ";
    let is_alone =
        is_dashed || is_last && (before.is_empty() || is_named && words(before).count() == 1);

    let gaps = ["  ", "\t", "| ", " |", "· ", " ·", "• ", " •"];
    let is_apart = after.is_empty() && gaps.iter().any(|gap| before.ends_with(gap))
        || before.is_empty() && gaps.iter().any(|gap| after.starts_with(gap));
    let is_at_end =
        after.is_empty() && before.ends_with(' ') || before.is_empty() && after.starts_with(' ');
    // One word and a number make a heading, such as "Question 2".
    let header_words = words(before).count() + words(after).count();
    let is_in_header = is_named
        || is_apart && header_words > 0
        || is_at_end && header_words > 1 && !before.ends_with(": ");
    // Larger numbers are more often years.
    let is_small = number < 1000 || is_named && number < 100_000;
    ((is_alone || is_in_header) && is_small).then_some(PageNumber {
        number,
        frame: [before.trim_end(), after.trim_start()],
        is_marked: is_named || is_dashed || is_apart,
        is_alone,
    })
}
