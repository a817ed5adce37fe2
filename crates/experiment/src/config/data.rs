//! The `[data]` table: which documents and vectors an experiment may use.

use super::entry::Entry;
use crate::Result;
use crate::names::Named;

const KEYS: &[&str] = &[
    "corpus",
    "train_documents",
    "dev_documents",
    "folds",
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
    pub(crate) train_documents: Option<usize>,
    pub(crate) dev_documents: Option<usize>,
    /// The number of folds, if the training corpora are cross-validated.
    pub(crate) folds: Option<usize>,
    /// Whether the training corpora are scored on their dev splits instead of their test splits.
    pub(crate) scores_dev: bool,
    /// Test sets besides the training corpus's own.
    pub(crate) tests: Vec<Named>,
    pub(crate) test_documents: Option<usize>,
    pub(crate) test_sentences: Option<usize>,
    /// Vector sources in order of preference; with none, each model keeps its own.
    pub(crate) vectors: Vec<Named>,
}

impl DataSettings {
    /// Applies an entry whose key is below `data.`.
    pub(super) fn set(&mut self, entry: &Entry) -> Result<()> {
        let named = |name| Named { name, origin: entry.origin.clone() };
        let names = || Ok::<_, crate::Error>(entry.names()?.into_iter().map(named).collect());
        match entry.key.as_str() {
            "corpus" => self.corpus = entry.not_empty(names()?)?,
            "train_documents" => self.train_documents = entry.cap()?,
            "dev_documents" => self.dev_documents = entry.cap()?,
            "folds" => match entry.value.as_integer() {
                Some(0) => self.folds = None,
                Some(count @ 2..=100) => self.folds = Some(count as usize),
                _ => return Err(entry.expected("a whole number from 2 to 100, or 0 for none")),
            },
            "score_on" => match entry.text()? {
                split @ ("dev" | "test") => self.scores_dev = split == "dev",
                _ => return Err(entry.expected("\"dev\" or \"test\"")),
            },
            "tests" => self.tests = names()?,
            "test_documents" => self.test_documents = entry.cap()?,
            "test_sentences" => self.test_sentences = entry.cap()?,
            "vectors" => self.vectors = entry.not_empty(names()?)?,
            key => return Err(entry.refuse(super::unknown("data key", key, KEYS.iter().copied()))),
        }
        Ok(())
    }
}
