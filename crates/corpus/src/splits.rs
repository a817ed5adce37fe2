//! Recognising a corpus's train, dev and test splits by their names.

use std::fs;
use std::path::{Path, PathBuf};

/// What a part of a corpus is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Split {
    /// Fitting weights.
    Train,
    /// Choosing the epoch and the threshold.
    Dev,
    /// Reporting a score.
    Test,
}

impl Split {
    /// The split that a folder or a JSON file is named for, as `dev` and `en_city_test.json` are.
    pub(crate) fn named(name: &str, is_folder: bool) -> Option<Self> {
        let stem = match name.rsplit_once('.') {
            _ if is_folder => name,
            Some((stem, extension)) if extension.eq_ignore_ascii_case("json") => stem,
            _ => return None,
        };
        Self::of_word(stem.rsplit(['_', '-', '.', ' ']).next()?)
    }

    /// The split that a word such as `dev` or `Validation` means.
    pub fn of_word(word: &str) -> Option<Self> {
        match word.to_ascii_lowercase().as_str() {
            "train" | "training" => Some(Self::Train),
            "dev" | "val" | "valid" | "validation" => Some(Self::Dev),
            "test" => Some(Self::Test),
            _ => None,
        }
    }
}

/// The entries of a folder that are named for a split, sorted. Empty if the path is not a folder.
pub fn find_splits(folder: &Path) -> Vec<(Split, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut splits: Vec<_> = entries
        .filter_map(|entry| {
            let name =
                entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'))?;
            let is_folder = !entry.file_type().ok()?.is_file() && entry.path().is_dir();
            Some((Split::named(&name, is_folder)?, entry.path()))
        })
        .collect();
    splits.sort();
    splits
}
