//! An experiment's test sentences, for another system to cut.

use dsgseg_corpus::datasets::Library;
use serde_json::json;

use crate::corpora::Finder;
use crate::records::{Column, Store};
use crate::{Downloads, Experiment, Result, Setup};

/// A line of JSON for each test document, exactly as the experiment samples it, without its cuts.
pub fn export(experiment: &Experiment, setup: &Setup) -> Result<Vec<String>> {
    let (library, store) =
        (Library::new(setup.cache.clone(), setup.mirror.clone()), Store::new(&setup.store));
    let mut finder = Finder::new(experiment, &library, &store, Downloads::Allowed)?;
    finder.read_other_tests()?;
    let mut lines = Vec::new();
    for slice in finder.read_training_corpora()?.tests.into_iter().filter_map(|test| test.slice) {
        let dataset = Column::heading_of(slice.name());
        slice.open(&library)?.for_each(|_, document| {
            let sentences = Vec::from_iter(document.sentences.iter().map(|it| it.text()));
            let text = sentences.join("\n");
            lines.push(json!({"dataset": dataset, "document": document.id, "sentences": sentences, "text": text}).to_string());
        })?;
    }
    Ok(lines)
}
