//! The metrics, and the named corpora.

use std::path::PathBuf;

use dsgseg_corpus::Segmentation;
use dsgseg_corpus::datasets::{Library, choose_mirror};
use dsgseg_metrics::Counts;
use pyo3::prelude::*;

use crate::{DataError, OptionError, worker};

/// The metrics take memory for each sentence.
const MAX_SENTENCES: usize = 100_000_000;

/// Pk, WindowDiff, Boundary Similarity and F1 of some documents together, from 0 to 1.
#[pyfunction]
pub(crate) fn scores(pairs: Vec<(Vec<usize>, Vec<usize>)>) -> PyResult<[f64; 4]> {
    let refuse = |cause: &dyn ToString| OptionError::new_err(cause.to_string());
    let segmentation =
        |lengths: Vec<usize>| match lengths.iter().copied().fold(0, usize::saturating_add) {
            ..=MAX_SENTENCES => Segmentation::from_lengths(lengths).map_err(|error| refuse(&error)),
            _ => Err(refuse(&format!("a document may have at most {MAX_SENTENCES} sentences"))),
        };
    let mut total = Counts::default();
    for (reference, predicted) in pairs {
        total = total
            + Counts::of(&segmentation(reference)?, &segmentation(predicted)?)
                .map_err(|error| refuse(&error))?;
    }
    Ok([total.pk(), total.windowdiff(), total.boundary_similarity(), total.f1()]
        .map(|percent| percent / 100.0))
}

#[derive(IntoPyObject)]
pub(crate) struct Document {
    id: String,
    sentences: Vec<String>,
    lengths: Vec<usize>,
    titles: Vec<String>,
}

#[pyfunction]
pub(crate) fn load_corpus(
    py: Python,
    name: String,
    mirror: Option<PathBuf>,
    limit: Option<usize>,
) -> PyResult<Vec<Document>> {
    let plain = |document: dsgseg_corpus::Document| Document {
        sentences: document.sentences.iter().map(|sentence| sentence.text().to_owned()).collect(),
        lengths: document.reference.lengths().to_vec(),
        id: document.id,
        titles: document.titles,
    };
    worker::run(py, move |_| {
        let loaded = choose_mirror(mirror.as_deref())
            .and_then(|mirror| Library::new(dsgseg_io::cache_dir(), mirror).load(&name, limit));
        Ok(loaded
            .map_err(|error| DataError::new_err(error.to_string()))?
            .into_iter()
            .map(plain)
            .collect())
    })
}
