//! An experiment's test sentences, for another system to cut.

use dsgseg_corpus::text::Sentence;
use serde_json::json;

use crate::corpora::Finder;
use crate::records::Column;
use crate::{Downloads, Experiment, Result, Setup};

/// A line of JSON for each test document, exactly as the experiment samples it, without its cuts.
pub fn export(experiment: &Experiment, setup: &Setup) -> Result<Vec<String>> {
    let mut finder = Finder::new(experiment, setup, Downloads::Allowed)?;
    finder.read_other_tests()?;
    let corpora = finder.read_training_corpora()?;
    let mut lines = Vec::new();
    for slice in corpora.tests.iter().filter_map(|test| test.slice.as_ref()) {
        slice.open(&setup.library())?.for_each(|_, document| {
            let sentences: Vec<&str> = document.sentences.iter().map(Sentence::text).collect();
            let line = json!({
                "dataset": Column::heading_of(slice.name()),
                "document": document.id,
                "sentences": sentences,
                "text": sentences.join("\n"),
            });
            lines.push(line.to_string());
        })?;
    }
    Ok(lines)
}
