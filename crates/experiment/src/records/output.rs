//! Reading an experiment's output folder.

use std::collections::BTreeMap;
use std::path::Path;

use dsgseg_corpus::Segmentation;
use dsgseg_metrics::MAX_SENTENCES;

use crate::records::paths::Paths;
use crate::records::test_set::{ExampleText, WholeText};
use crate::records::{Error, Id, Manifest, Record, Result, Store, TestSet, json};

/// An experiment's output folder in memory. Every prediction in it fits its test set.
#[derive(Debug)]
pub struct Output {
    /// The plan.
    pub manifest: Manifest,
    /// Each test set that the manifest names.
    pub test_sets: BTreeMap<Id, TestSet>,
    /// What became of each run that the manifest names.
    pub runs: BTreeMap<Id, Outcome>,
    /// The sentences of each test set's example document, where the folder may and does hold them.
    pub example_texts: BTreeMap<Id, Vec<String>>,
    /// The same for all of its documents, by name.
    pub texts: BTreeMap<Id, BTreeMap<String, Vec<String>>>,
}

/// What became of a planned run.
#[derive(Debug)]
pub enum Outcome {
    /// It has predictions for every test set of the experiment.
    Finished(Box<Record>),
    /// Its latest attempt ended with this message.
    Failed(String),
    /// It has not started or not ended.
    NotRun,
}

impl Output {
    /// Reads and checks what [`crate::records::Publisher::publish`] wrote.
    pub fn read(folder: &Path) -> Result<Self> {
        let manifest = Manifest::read(folder)?.ok_or_else(|| Error::NoManifest(folder.into()))?;
        let copies = Store::new(folder);
        let mut test_sets = BTreeMap::new();
        let (mut example_texts, mut texts) = (BTreeMap::new(), BTreeMap::new());
        for id in manifest.test_sets() {
            test_sets.insert(id.clone(), read_test_set(&copies.paths, id)?);
            if copies.paths.may_hold_text() {
                let example: Option<ExampleText> = json::read_if_present(&copies.paths.text(id))?;
                example_texts.extend(example.map(|text| (id.clone(), text.sentences)));
                let whole: Option<WholeText> = json::read_if_intact(&copies.paths.whole_text(id))?;
                texts.extend(whole.map(|text| (id.clone(), text.documents)));
            }
        }
        let runs = (manifest.runs())
            .map(|run| Ok((run.clone(), read_outcome(&copies, run, &test_sets)?)))
            .collect::<Result<_>>()?;
        Ok(Self { manifest, test_sets, runs, example_texts, texts })
    }
}

fn read_test_set(paths: &Paths, id: &Id) -> Result<TestSet> {
    let path = paths.test_set(id);
    let test_set: TestSet = json::read(&path)?;
    if test_set.id != *id {
        let cause = format!("holds test set {}", test_set.id);
        return Err(Error::invalid(&path, cause));
    }
    let sentences: usize = test_set.references.iter().map(Segmentation::sentences).sum();
    if sentences > MAX_SENTENCES {
        let cause = format!("has {sentences} sentences, and the limit is {MAX_SENTENCES}");
        return Err(Error::invalid(&path, cause));
    }
    match test_set.misfit(&test_set.references) {
        Some(misfit) => Err(Error::invalid(&path, misfit)),
        None => Ok(test_set),
    }
}

fn read_outcome(copies: &Store, run: &Id, test_sets: &BTreeMap<Id, TestSet>) -> Result<Outcome> {
    // Unlike the store's, a damaged record here is an error: the tables would change without it.
    let record: Option<Record> = json::read_if_present(&copies.paths.record(run))?;
    let Some(mut record) = record.filter(|record| record.covers(test_sets.keys())) else {
        let failure = copies.failure(run)?;
        return Ok(failure.map_or(Outcome::NotRun, Outcome::Failed));
    };
    record.migrate();
    let misfit = (test_sets.iter())
        .find_map(|(id, test_set)| test_set.misfit(&record.evaluations[id].predicted));
    match misfit {
        Some(misfit) => Err(Error::invalid(&copies.paths.record(run), misfit)),
        None => Ok(Outcome::Finished(Box::new(record))),
    }
}
