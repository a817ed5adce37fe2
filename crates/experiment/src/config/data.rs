//! The `[data]` table: which documents and vectors an experiment may use.

use super::entry::Entry;
use crate::Result;
use crate::names::Named;

const KEYS: &[&str] = &[
    "corpus",
    "train_documents",
    "dev_documents",
    "folds",
    "level",
    "score_on",
    "tests",
    "test_documents",
    "test_sentences",
    "vectors",
];

#[derive(Clone, Debug, Default)]
pub(crate) struct DataSettings {
    /// Training corpora in order of preference. Each may be a sum of several.
    pub(crate) corpus: Vec<Named>,
    /// Where `corpus` was last set, if anywhere.
    pub(super) corpus_origin: Option<String>,
    pub(crate) train_documents: Option<usize>,
    pub(crate) dev_documents: Option<usize>,
    /// The number of folds, if the training corpora are cross-validated.
    pub(crate) folds: Option<usize>,
    /// The deepest heading that starts a segment.
    pub(crate) level: Option<u32>,
    /// Whether the training corpora are scored on their dev splits instead of their test splits.
    pub(crate) scores_dev: bool,
    /// Test sets besides the training corpus's own. Each may be a glob.
    pub(crate) tests: Vec<Named>,
    pub(crate) test_documents: Option<usize>,
    pub(crate) test_sentences: Option<usize>,
    /// Vector sources in order of preference; with none, each model keeps its own.
    pub(crate) vectors: Vec<Named>,
}

impl DataSettings {
    /// Applies an entry whose key is below `data.`.
    pub(super) fn set(&mut self, entry: &Entry) -> Result<()> {
        match entry.key.as_str() {
            "corpus" => {
                self.corpus = entry.names()?;
                self.corpus_origin = Some(entry.origin.clone());
            }
            "train_documents" => self.train_documents = cap(entry)?,
            "dev_documents" => self.dev_documents = cap(entry)?,
            "folds" => match entry.parse() {
                Ok(0) => self.folds = None,
                Ok(count @ 2..=100) => self.folds = Some(count),
                _ => return Err(entry.expected("a whole number from 2 to 100, or 0 for none")),
            },
            "level" => match entry.parse() {
                Ok(level @ 1..) => self.level = Some(level),
                _ => {
                    return Err(entry.expected("a heading's level: 2 is a section, 3 a subsection"));
                }
            },
            "score_on" => match entry.text()? {
                split @ ("dev" | "test") => self.scores_dev = split == "dev",
                _ => return Err(entry.expected("\"dev\" or \"test\"")),
            },
            "tests" => self.tests = entry.names()?,
            "test_documents" => self.test_documents = cap(entry)?,
            "test_sentences" => self.test_sentences = cap(entry)?,
            "vectors" => self.vectors = entry.not_empty()?.names()?,
            key => return Err(entry.refuse(super::unknown("data key", key, KEYS))),
        }
        Ok(())
    }
}

/// A positive number, or `None` for `"all"`, which lifts an inherited cap.
fn cap(entry: &Entry) -> Result<Option<usize>> {
    match entry.parse() {
        Ok(count @ 1..) => Ok(Some(count)),
        _ if entry.value.as_str() == Some("all") => Ok(None),
        _ => Err(entry.expected("a positive whole number or \"all\"")),
    }
}
