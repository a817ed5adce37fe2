//! Reading an experiment's output folder.

use std::collections::BTreeMap;
use std::path::Path;

use dsgseg_corpus::Segmentation;
use dsgseg_metrics::MAX_SENTENCES;

use crate::records::{Error, Id, Manifest, Record, Result, Store, TestSet, Text, json};

/// An experiment's output folder in memory. Every prediction in it fits its test set.
#[derive(Debug)]
pub struct Output {
    /// The plan.
    pub manifest: Manifest,
    /// Each test set that the manifest names.
    pub test_sets: BTreeMap<Id, TestSet>,
    /// What became of each run that the manifest names.
    pub runs: BTreeMap<Id, Outcome>,
    /// The text of those test sets for which the folder holds it.
    pub texts: BTreeMap<Id, Text>,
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
        let (mut test_sets, mut texts) = (BTreeMap::new(), BTreeMap::new());
        for id in manifest.test_sets() {
            test_sets.insert(id.clone(), read_test_set(&copies, id)?);
            if let Some(text) = copies.text(id)? {
                texts.insert(id.clone(), text);
            }
        }
        check_folds(&manifest, &test_sets)
            .map_err(|cause| Error::invalid(&copies.manifest_file(), cause))?;
        let mut runs = BTreeMap::new();
        for run in manifest.runs() {
            let own: Vec<_> = manifest.test_sets_of(run).iter().map(|&id| &test_sets[id]).collect();
            runs.insert(run.id.clone(), read_outcome(&copies, &run.id, &own)?);
        }
        Ok(Self { manifest, test_sets, runs, texts })
    }
}

fn read_test_set(copies: &Store, id: &Id) -> Result<TestSet> {
    let path = copies.test_set_file(id);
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

/// Checks that the folds add up to their column and that each seed has every fold, because the
/// tables join each seed's folds.
fn check_folds(
    manifest: &Manifest,
    test_sets: &BTreeMap<Id, TestSet>,
) -> std::result::Result<(), String> {
    let count = manifest.folds();
    for column in manifest.columns.iter().filter(|column| !column.folds.is_empty()) {
        let joined = column.folds.iter().flat_map(|id| &test_sets[id].references);
        let whole = column.test_set().into_iter().flat_map(|id| &test_sets[id].references);
        if column.folds.len() != count || !joined.eq(whole) {
            return Err(format!("the folds of {} do not make up its test set", column.corpus));
        }
    }
    for row in &manifest.rows {
        for seed in row.runs.chunk_by(|a, b| a.seed == b.seed) {
            let folds: Vec<_> = seed.iter().map(|run| run.fold).collect();
            if folds != [None] && !folds.into_iter().eq((0..count).map(Some)) {
                return Err(format!("{} does not have one run for each seed and fold", row.label));
            }
        }
    }
    Ok(())
}

fn read_outcome(copies: &Store, run: &Id, test_sets: &[&TestSet]) -> Result<Outcome> {
    // A damaged record is an error here, unlike in the store: the tables would change without it.
    let path = copies.record_file(run);
    let record = Record::read(&path)?;
    let Some(record) = record.filter(|record| record.covers(test_sets.iter().map(|set| &set.id)))
    else {
        let failure = copies.failure(run)?;
        return Ok(failure.map_or(Outcome::NotRun, Outcome::Failed));
    };
    for test_set in test_sets {
        let evaluation = &record.evaluations[&test_set.id];
        if let Some(misfit) = test_set.misfit(&evaluation.predicted) {
            return Err(Error::invalid(&path, misfit));
        }
        let documents = test_set.documents.len();
        if evaluation.ap.as_ref().is_some_and(|ap| ap.influence.len() != documents) {
            let cause = format!("`ap` does not cover the {documents} documents of {}", test_set.id);
            return Err(Error::invalid(&path, cause));
        }
    }
    Ok(Outcome::Finished(Box::new(record)))
}
