//! What the tables need to know of a test corpus, without its text.

use std::collections::BTreeMap;

use dsgseg_corpus::{Document, Heading, Segmentation, Stats};
use serde::{Deserialize, Serialize};

use crate::records::Id;

/// The length, in sentences, of the document in the paper's Table 4.
const IDEAL_EXAMPLE_SENTENCES: usize = 25;
/// The longest example, in sentences. A longer document cannot be read at a glance.
const MAX_EXAMPLE_SENTENCES: usize = 80;

/// A test corpus's documents by name and reference segmentation. It is stored once, whatever
/// the number of runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestSet {
    /// A hash of the documents' names, text and references.
    pub id: Id,
    /// The corpus's size.
    pub stats: Stats,
    /// The documents' names, in order.
    pub documents: Vec<String>,
    /// The true segment lengths of each document.
    pub references: Vec<Segmentation>,
    /// For each document, the level of each heading by its gap. It is empty in older files, and for
    /// a format that has no headings.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    levels: Vec<BTreeMap<usize, u32>>,
}

impl TestSet {
    /// Describes these documents.
    pub fn of(documents: &[Document]) -> Self {
        let mut levels = Vec::new();
        if documents.iter().any(|document| !document.headings.is_empty()) {
            for document in documents {
                levels
                    .push(headings(document).map(|(gap, heading)| (gap, heading.level)).collect());
            }
        }
        Self {
            id: Id::of_hash(&dsgseg_corpus::fingerprint(documents)),
            stats: Stats::of(documents),
            documents: documents.iter().map(|each| each.id.clone()).collect(),
            references: documents.iter().map(|each| each.reference.clone()).collect(),
            levels,
        }
    }

    /// The level of the heading at a document's gap, which counts from 0.
    pub fn level(&self, document: usize, gap: usize) -> Option<u32> {
        self.levels.get(document)?.get(&gap).copied()
    }

    /// The position of the document that reports show, if any is short enough.
    ///
    /// The choice looks at the references alone, so it cannot flatter a model.
    pub fn example(&self) -> Option<usize> {
        self.references
            .iter()
            .enumerate()
            .filter(|(_, reference)| reference.sentences() <= MAX_EXAMPLE_SENTENCES)
            .min_by_key(|(_, reference)| {
                let distance = reference.sentences().abs_diff(IDEAL_EXAMPLE_SENTENCES);
                (reference.segments() < 4, distance)
            })
            .map(|(position, _)| position)
    }

    /// Says how `predicted` fails to be one segmentation of each document, if it does.
    pub(crate) fn misfit(&self, predicted: &[Segmentation]) -> Option<String> {
        if predicted.len() != self.documents.len() {
            return Some(format!(
                "{} segmentations for the {} documents of test set {}",
                predicted.len(),
                self.documents.len(),
                self.id
            ));
        }
        (self.documents.iter().zip(&self.references).zip(predicted))
            .find(|((_, reference), predicted)| reference.sentences() != predicted.sentences())
            .map(|((name, reference), predicted)| {
                format!(
                    "document {name} has {} sentences, but its prediction covers {}",
                    reference.sentences(),
                    predicted.sentences()
                )
            })
    }
}

/// The words of a test set, for showing a model's errors. The corpora are not ours to publish, so
/// an output folder gets these only on request.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Text {
    /// The sentences of each document, by its name.
    pub documents: BTreeMap<String, Vec<String>>,
    /// The headings of each document that has any, by their gaps, which count from 0.
    #[serde(default)]
    pub headings: BTreeMap<String, BTreeMap<usize, String>>,
}

impl Text {
    pub(crate) fn of(documents: &[Document]) -> Self {
        let mut text = Self::default();
        for document in documents {
            let sentences = document.sentences.iter().map(|sentence| sentence.text().to_owned());
            text.documents.insert(document.id.clone(), sentences.collect());
            for (gap, heading) in headings(document) {
                let of_document = text.headings.entry(document.id.clone()).or_default();
                of_document.insert(gap, heading.title.clone());
            }
        }
        text
    }
}

/// Each gap that has a heading, with that heading.
fn headings(document: &Document) -> impl Iterator<Item = (usize, &Heading)> {
    let gaps = document.gap_headings().into_iter().enumerate();
    gaps.filter_map(|(gap, heading)| Some((gap, heading?)))
}
