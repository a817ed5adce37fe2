//! What the tables need to know of a test corpus, without its text.

use std::collections::BTreeMap;

use dsgseg_corpus::{Document, Segmentation, Stats};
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
}

impl TestSet {
    /// Describes these documents.
    pub fn of(documents: &[Document]) -> Self {
        Self {
            id: Id::of_hash(&dsgseg_corpus::fingerprint(documents)),
            stats: Stats::of(documents),
            documents: documents.iter().map(|each| each.id.clone()).collect(),
            references: documents.iter().map(|each| each.reference.clone()).collect(),
        }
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

/// The sentences of a test set's [example](TestSet::example).
#[derive(Serialize, Deserialize)]
pub(crate) struct ExampleText {
    pub(crate) sentences: Vec<String>,
}

/// The sentences of all of a test set's documents by name, for showing a model's errors.
#[derive(Serialize, Deserialize)]
pub(crate) struct WholeText {
    pub(crate) documents: BTreeMap<String, Vec<String>>,
}
