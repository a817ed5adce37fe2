//! An experiment's test sentences, for another system to cut.

use std::collections::BTreeSet;

use dsgseg_corpus::text::Sentence;
use serde_json::json;

use crate::corpora::Finder;
use crate::records::Column;
use crate::{Downloads, Experiment, Result, Setup};

/// A line of JSON for each test document, exactly as the experiment samples it, without its cuts.
/// `with_dev` adds the dev documents.
pub fn export(experiment: &Experiment, setup: &Setup, with_dev: bool) -> Result<Vec<String>> {
    let mut finder = Finder::new(experiment, setup, Downloads::Allowed)?;
    finder.read_other_tests()?;
    let corpora = finder.read_training_corpora()?;
    let mut slices: Vec<_> = corpora.tests.iter().filter_map(|test| test.slice.as_ref()).collect();
    // Under cross-validation, each dev document is another fold's test document.
    if with_dev && experiment.data.folds.is_none() {
        let training = corpora.training.iter().flat_map(|(_, folds)| folds);
        slices.extend(training.flat_map(|data| data.dev.slices()));
    }
    let (mut lines, mut seen) = (Vec::new(), BTreeSet::new());
    for slice in slices {
        slice.open(&setup.library(experiment.data.level))?.for_each(|_, document| {
            let sentences: Vec<&str> = document.sentences.iter().map(Sentence::text).collect();
            let line = json!({
                "dataset": Column::heading_of(slice.name()),
                "document": document.id,
                "sentences": sentences,
                "text": sentences.join("\n"),
            });
            if seen.insert((slice.name(), document.id.clone())) {
                lines.push(line.to_string());
            }
        })?;
    }
    Ok(lines)
}
