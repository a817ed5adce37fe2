//! Pairs a file's answers with reference documents by their names.

use std::collections::BTreeMap;
use std::path::Path;

use dsgseg_io::csv_field;
use unicode_normalization::UnicodeNormalization;

/// A document's dataset, which is empty if the file names none, and its name.
pub(super) type Key = (String, String);

pub(super) struct ByName<T> {
    pub(super) answers: BTreeMap<Key, T>,
    /// Document names by dataset and path suffix, without the extension: `a/b.txt` is under both
    /// `a/b` and `b`.
    by_ending: BTreeMap<Key, Vec<String>>,
}

impl<T> ByName<T> {
    pub(super) fn new() -> Self {
        Self { answers: BTreeMap::new(), by_ending: BTreeMap::new() }
    }

    /// Returns the earlier answer for this document, if there is one.
    pub(super) fn insert(&mut self, dataset: &str, name: &str, answer: T) -> Option<T> {
        let (dataset, name) = (normalised(dataset), normalised(name));
        let stem = stem(&name);
        for start in [0].into_iter().chain(stem.match_indices('/').map(|(at, _)| at + 1)) {
            let ending = (dataset.clone(), stem[start..].to_owned());
            self.by_ending.entry(ending).or_default().push(name.clone());
        }
        self.answers.insert((dataset, name), answer)
    }

    /// The key of the answer with exactly this name, or else of the only one whose path ends in it,
    /// ignoring extensions.
    pub(super) fn find(&self, dataset: &str, name: &str) -> Option<Key> {
        let (dataset, name) = (normalised(dataset), normalised(name));
        // Our CSV puts an apostrophe before a name that looks like a formula.
        let mut names = vec![name.clone(), csv_field(&name)];
        if let Some([only]) = self.by_ending.get(&(dataset.clone(), stem(&name))).map(Vec::as_slice)
        {
            names.push(only.clone());
        }
        names
            .into_iter()
            .map(|name| (dataset.clone(), name))
            .find(|key| self.answers.contains_key(key))
    }
}

/// macOS writes an accent in a file's name as a character of its own, and other systems do not.
pub(super) fn normalised(name: &str) -> String {
    name.trim().nfc().collect()
}

fn stem(name: &str) -> String {
    Path::new(&name.replace('\\', "/")).with_extension("").to_string_lossy().into_owned()
}
