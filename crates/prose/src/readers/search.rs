//! Searching for closing marks in linear time.

use std::collections::HashMap;

/// Remembers where each mark comes next. So a long run of openers that nothing closes costs one search,
/// and not one each.
pub(super) struct Search<'a> {
    text: &'a str,
    /// For each mark, where the last search started and what it found.
    last: HashMap<String, (usize, Option<usize>)>,
}

impl<'a> Search<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, last: HashMap::new() }
    }

    /// Where `mark` next starts, at or after `from`.
    pub(super) fn next(&mut self, mark: &str, from: usize) -> Option<usize> {
        match self.last.get(mark) {
            Some(&(start, found)) if start <= from && found.is_none_or(|at| at >= from) => found,
            _ => {
                let found = self.text.get(from..)?.find(mark).map(|at| from + at);
                self.last.insert(mark.into(), (from, found));
                found
            }
        }
    }
}
