//! A made-up experiment.
//!
//! Every document is two segments of three sentences, so k is 2 and it has four windows.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use dsgseg_corpus::text::Sentence;
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_experiment::records::{
    Column, ColumnData, Evaluation, Machine, Manifest, PlannedRun, Record, Row, RunKey, Store,
    TestSet,
};
use dsgseg_experiment::report::{self, TableName};
use dsgseg_train::{Epoch, Training};
use tempfile::TempDir;

/// Pk 0.
pub(crate) const RIGHT: &[usize] = &[3, 3];
/// Pk 25, from one needless cut.
pub(crate) const EAGER: &[usize] = &[3, 2, 1];
/// Pk 50.
pub(crate) const UNCUT: &[usize] = &[6];

pub(crate) const SENTENCE: &str = "Corpus text with <b>markup</b> & more.";
pub(crate) const SEVEN: [&str; 7] =
    ["wiki-standin/test", "choi", "clinical", "elements", "cities", "wiki-50", "manifesto"];

pub(crate) struct Lab {
    root: TempDir,
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Manifest,
    /// The settings of the runs that are planned from now on.
    pub(crate) settings: BTreeMap<String, serde_json::Value>,
    test_sets: Vec<TestSet>,
}

impl Lab {
    /// Each corpus has 24 documents, but for Manifesto's 6.
    pub(crate) fn new(corpora: &[&str]) -> Self {
        Self::with_document_names(corpora, |at| format!("1/3-{}/{at}.ref", [11, 5][at % 2]))
    }

    pub(crate) fn with_document_names(corpora: &[&str], name: fn(usize) -> String) -> Self {
        let root = tempfile::tempdir().unwrap();
        let mut lab = Self {
            folder: root.path().join("out"),
            root,
            manifest: Manifest {
                experiment: "quick".to_owned(),
                corpus: "a stand-in".to_owned(),
                vectors: "hashed".to_owned(),
                scale: "tiny".to_owned(),
                ..Manifest::default()
            },
            settings: BTreeMap::new(),
            test_sets: Vec::new(),
        };
        for &corpus in corpora {
            let document = |at| {
                Document::new(
                    name(at),
                    vec![Sentence::new(&format!("{SENTENCE} {corpus}")); 6],
                    lengths(RIGHT),
                )
            };
            let count = if corpus == "manifesto" { 6 } else { 24 };
            let documents: Vec<_> = (0..count).map(document).collect();
            let test_set = lab.store().add_test_set(&documents).unwrap();
            let data = ColumnData::Present {
                test_set: test_set.id.clone(),
                sampled_from: (corpus == "choi").then_some(920),
            };
            let corpus = corpus.to_owned();
            lab.manifest.columns.push(Column { corpus, data, folds: Vec::new() });
            lab.test_sets.push(test_set);
        }
        lab
    }

    pub(crate) fn store(&self) -> Store {
        Store::new(&self.root.path().join("store"))
    }

    /// Plans a run. A label such as `dsg-seg window=5` is a variant of its first word.
    pub(crate) fn plan(&mut self, label: &str, seed: Option<u64>) -> RunKey {
        let mut settings = self.settings.clone();
        settings.insert("label".to_owned(), label.into());
        let key = RunKey { settings, seed, ..RunKey::default() };
        let rows = &mut self.manifest.rows;
        if rows.iter().all(|row| row.label != label) {
            rows.push(Row {
                label: label.to_owned(),
                model: label.split(' ').next().unwrap().to_owned(),
                ..Row::default()
            });
        }
        let row = rows.iter_mut().find(|row| row.label == label).unwrap();
        row.runs.push(PlannedRun { seed, fold: None, id: key.id() });
        key
    }

    pub(crate) fn fail(&mut self, label: &str, seed: u64, message: &str) {
        let id = self.plan(label, Some(seed)).id();
        self.store().claim(&id).unwrap().fail(message).unwrap();
    }

    /// Finishes one run a prediction, with seeds from 0.
    pub(crate) fn seeds(&mut self, label: &str, predictions: &[&[usize]]) {
        for (seed, prediction) in (0..).zip(predictions) {
            self.run(label, Some(seed), &[prediction], |_| {});
        }
    }

    /// Finishes a run whose predictions repeat `cycle` over each corpus. With a seed, it was trained.
    pub(crate) fn run(
        &mut self,
        label: &str,
        seed: Option<u64>,
        cycle: &[&[usize]],
        edit: impl FnOnce(&mut Record),
    ) {
        let key = self.plan(label, seed);
        let claim = self.store().claim(&key.id()).unwrap();
        let evaluate = |test_set: &TestSet| {
            let predicted = cycle.iter().cycle().take(test_set.documents.len());
            let evaluation = Evaluation {
                threshold_curve: vec![(0.0, 50.0), (0.5, 20.0)],
                predicted: predicted.map(|each| lengths(each)).collect(),
                ap: None,
                invalid: None,
            };
            (test_set.id.clone(), evaluation)
        };
        let mut record = Record {
            model: label.to_owned(),
            key,
            commit: Some("0123abc".to_owned()),
            machine: Machine {
                backend: "ndarray".to_owned(),
                hardware: "Test CPU".to_owned(),
                threads: 2,
            },
            peak_memory_mb: Some(1500.0),
            cores_used: None,
            changed_machine: false,
            training: seed.map(training),
            evaluations: self.test_sets.iter().map(evaluate).collect(),
        };
        edit(&mut record);
        claim.finish(&record).unwrap();
    }

    pub(crate) fn copy_text(&self) {
        self.store().copy_text(&self.manifest, &self.folder).unwrap();
    }

    pub(crate) fn lack(&mut self, corpus: &str, reason: &str) {
        let data = ColumnData::Unavailable { reason: reason.to_owned() };
        self.manifest.columns.push(Column { corpus: corpus.to_owned(), data, folds: Vec::new() });
    }

    /// Publishes and reports, and returns what the terminal shows.
    pub(crate) fn report(&self) -> String {
        self.report_with(&[])
    }

    pub(crate) fn report_with(&self, extras: &[TableName]) -> String {
        self.store().publisher().unwrap().publish(&self.manifest, &self.folder).unwrap();
        report::write(&self.folder, extras).unwrap()
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }
}

/// Three epochs, of which the median takes 10 + 2 × `seed` seconds.
fn training(seed: u64) -> Training {
    let epoch = |(epoch, seconds): (usize, f64)| Epoch {
        epoch,
        losses: Default::default(),
        loss: 1.0 / epoch as f64,
        dev_pk: Some(30.0 - epoch as f64),
        augmented_dev_pk: None,
        dev_ap: None,
        selected_score: None,
        threshold: Some(0.5),
        seconds: seconds + 2.0 * seed as f64,
    };
    Training {
        parameters: 1_234_567,
        documents: 100,
        batch_size: 8,
        epochs: (1..).zip([90.0, 10.0, 9.0]).map(epoch).collect(),
        best_epoch: 3,
        dev_pk: None,
        threshold: Some(0.5),
        state_cache: None,
    }
}

fn lengths(lengths: &[usize]) -> Segmentation {
    Segmentation::from_lengths(lengths.to_vec()).unwrap()
}
