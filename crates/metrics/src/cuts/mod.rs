//! Files of predicted cuts, ours and other systems'.
//!
//! [`Cuts::read`] takes segment lengths as JSON or JSON Lines, the JSON of `dsgseg segment`, and the
//! CSV that [`predictions_csv`] writes. [`Cuts::take`] then finds the cuts for a reference document by
//! its name. Where the file has segments as text, `align.rs` moves their cuts to the reference's gaps.
//! [`Probabilities`] are read and found in the same way.
//!
//! This module knows no model.

mod align;
mod json;
mod names;
mod predictions;
mod probabilities;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use dsgseg_corpus::{Document, Segmentation};
use dsgseg_io::Encoding;
pub use predictions::predictions_csv;
pub use probabilities::Probabilities;

use self::names::{ByName, normalised};
use crate::MAX_SENTENCES;

/// Why cuts could not be read, or do not fit their documents.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file could not be read as text.
    #[error(transparent)]
    File(#[from] dsgseg_io::Error),
    /// Its content is wrong.
    #[error("{}{cause}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The rest of the sentence.
        cause: String,
    },
}

impl Error {
    fn invalid(path: &Path, cause: String) -> Self {
        Self::Invalid { path: path.into(), cause }
    }
}

/// One system's cuts of some documents.
pub struct Cuts {
    origin: PathBuf,
    documents: ByName<Segments>,
}

enum Segments {
    Lengths(Segmentation),
    Texts(Vec<String>),
}

/// One document of a file.
struct Named {
    /// Empty if the file names none.
    dataset: String,
    name: String,
    segments: Segments,
}

impl Cuts {
    /// `None` if the file is in none of these formats, and so may be a corpus.
    pub fn read(path: &Path, encoding: Option<&'static Encoding>) -> Result<Option<Self>, Error> {
        let text = dsgseg_io::read_text_as(path, encoding)?;
        let parsed = json::parse(&text).or_else(|| predictions::parse(&text));
        match parsed.or_else(|| stray_start(&text).map(Err)) {
            None => Ok(None),
            Some(Ok(named)) => Self::new(path, named).map(Some),
            // A corpus may happen to start with a brace, but only a corpus has separator lines.
            Some(Err(_)) if text.contains("\n========") => Ok(None),
            Some(Err(cause)) => Err(Error::invalid(path, format!(": {cause}"))),
        }
    }

    /// Reads the valid answers in a file and skips the garbled ones. A document that is answered
    /// twice is skipped too.
    pub fn read_valid(path: &Path) -> Result<Self, Error> {
        let text = dsgseg_io::read_text(path)?;
        let mut named = predictions::parse_valid(&text).unwrap_or_else(|| json::parse_valid(&text));
        if let (true, Some(cause)) = (named.is_empty(), stray_start(&text)) {
            return Err(Error::invalid(path, format!(": {cause}")));
        }
        let key = |each: &Named| (normalised(&each.dataset), normalised(&each.name));
        let mut answers = BTreeMap::<_, usize>::new();
        for each in &named {
            *answers.entry(key(each)).or_default() += 1;
        }
        named.retain(|each| match &each.segments {
            Segments::Lengths(cuts) if cuts.sentences() > MAX_SENTENCES => false,
            _ => answers[&key(each)] == 1,
        });
        Self::new(path, named)
    }

    /// A corpus's reference cuts, taken as a system's predictions.
    pub fn of(origin: &Path, documents: Vec<Document>) -> Result<Self, Error> {
        let named = |document: Document| Named {
            dataset: String::new(),
            name: document.id,
            segments: Segments::Lengths(document.reference),
        };
        Self::new(origin, documents.into_iter().map(named).collect())
    }

    fn new(origin: &Path, named: Vec<Named>) -> Result<Self, Error> {
        let mut cuts = Self { origin: origin.into(), documents: ByName::new() };
        let mut sentences = 0;
        for Named { dataset, name, segments } in named {
            if let Segments::Lengths(lengths) = &segments {
                sentences += lengths.sentences() as u64;
            }
            if cuts.documents.insert(&dataset, &name, segments).is_some() {
                return Err(cuts.invalid(format!(" has two documents called {name}")));
            }
        }
        if cuts.documents.answers.is_empty() {
            return Err(cuts.invalid(" lists no document".into()));
        }
        if sentences > MAX_SENTENCES as u64 {
            return Err(cuts.invalid(format!(
                " lists {sentences} sentences, and the limit is {MAX_SENTENCES}"
            )));
        }
        Ok(cuts)
    }

    /// The names of the documents that have not been taken.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.documents.answers.keys().map(|(_, name)| name.as_str())
    }

    /// The datasets that the file names.
    pub fn datasets(&self) -> Vec<String> {
        let mut datasets: Vec<String> =
            self.documents.answers.keys().map(|(dataset, _)| dataset.clone()).collect();
        datasets.dedup();
        datasets
    }

    /// The documents as references, which have no text.
    pub fn into_documents(self) -> Result<Vec<Document>, Error> {
        let refuse = self.invalid(" has segments as text, so it can only be the hypothesis".into());
        let documents =
            self.documents.answers.into_iter().map(|((_, id), segments)| match segments {
                Segments::Lengths(reference) => Some(Document::new(id, Vec::new(), reference)),
                Segments::Texts(_) => None,
            });
        documents.collect::<Option<_>>().ok_or(refuse)
    }

    /// Removes and returns the cuts for `reference`. They are those with its exact name, or else
    /// the only ones whose path ends in its name, ignoring extensions. Cuts that name no dataset
    /// match any `dataset`.
    pub fn take(&mut self, dataset: &str, reference: &Document) -> Result<Segmentation, Error> {
        let id = &reference.id;
        let key = self.documents.find(dataset, id).or_else(|| self.documents.find("", id));
        if let Some(segments) = key.and_then(|key| self.documents.answers.remove(&key)) {
            return self.fit(segments, reference);
        }
        let place = if dataset.is_empty() { String::new() } else { format!(" of {dataset}") };
        Err(self.invalid(format!(" has no document {id}{place}")))
    }

    /// Removes the cuts of the only document, whatever its name.
    pub fn take_only(&mut self, reference: &Document) -> Result<Segmentation, Error> {
        match self.documents.answers.pop_first() {
            Some((_, segments)) => self.fit(segments, reference),
            None => self.take("", reference),
        }
    }

    fn fit(&self, segments: Segments, reference: &Document) -> Result<Segmentation, Error> {
        let refuse = |cause: String| self.invalid(format!(": document {}: {cause}", reference.id));
        let cuts = match segments {
            Segments::Lengths(lengths) => lengths,
            Segments::Texts(texts) => align::cuts(&texts, &reference.sentences).map_err(refuse)?,
        };
        match (reference.reference.sentences(), cuts.sentences()) {
            (reference, predicted) if reference == predicted => Ok(cuts),
            (reference, predicted) => {
                Err(refuse(crate::Error::Lengths { reference, predicted }.to_string()))
            }
        }
    }

    fn invalid(&self, cause: String) -> Error {
        Error::invalid(&self.origin, cause)
    }
}

/// The error for a file whose cuts follow something else, such as a line of a log.
fn stray_start(text: &str) -> Option<String> {
    /// Only the start is searched, since the file may be a large corpus.
    const LINES: usize = 100;
    let first = text.lines().position(|line| !line.trim().is_empty())?;
    let mut offset = 0;
    for (index, line) in text.split_inclusive('\n').enumerate().take(LINES) {
        let opens_json = line.starts_with(['{', '[']) && json::parse(&text[offset..]).is_some();
        if index > first && (opens_json || predictions::is_header(line)) {
            let (stray, start) = (first + 1, index + 1);
            return Some(format!(
                "line {stray} is not part of the cuts, which start on line {start}"
            ));
        }
        offset += line.len();
    }
    None
}

/// NumPy and pandas write a whole number as `4.0` once it has passed through a column of floats.
fn as_count(number: f64) -> Option<usize> {
    (number >= 0.0 && number.fract() == 0.0).then_some(number as usize)
}
