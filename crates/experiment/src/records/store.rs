//! The folder of runs that experiments and processes share.

use std::path::{Path, PathBuf};

use dsgseg_corpus::{Document, Segmentation};
use dsgseg_io::Lock;
use dsgseg_metrics::{AveragePrecision, Metric, threshold_curve};
use serde::{Deserialize, Serialize};

use crate::records::record::Failure;
use crate::records::{Error, Evaluation, Id, Record, Result, TestSet, Text, json, probabilities};

/// One plain folder for each run. Reading needs no lock, since files are replaced atomically;
/// writing a run needs its [`Claim`]. An output folder keeps its copies in the same layout.
#[derive(Clone, Debug)]
pub struct Store {
    pub(super) root: PathBuf,
}

/// A trained run's predictions for one of its dev sets.
#[derive(Debug)]
pub struct DevPredictions {
    /// The dev set's name, such as `sample/dev`.
    pub dataset: String,
    /// Its documents.
    pub test_set: TestSet,
    /// The probabilities of each document's gaps.
    pub probabilities: Vec<Vec<f32>>,
    /// Each document's cuts.
    pub predicted: Vec<Segmentation>,
}

/// The file that lists a run's dev sets. Their probabilities are kept like a test set's.
#[derive(Default, Serialize, Deserialize)]
struct DevFile {
    sets: Vec<DevSet>,
}

#[derive(Serialize, Deserialize)]
struct DevSet {
    dataset: String,
    test_set: TestSet,
    predicted: Vec<Segmentation>,
}

impl Store {
    /// The store at `root`. Nothing is created until something is written.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    /// A run's folder, where the trainer keeps its checkpoint and model.
    pub fn folder(&self, run: &Id) -> PathBuf {
        self.root.join(format!("runs/{run}"))
    }

    /// The run's record, if it has finished. A damaged one is treated as absent, with a warning.
    pub fn record(&self, run: &Id) -> Result<Option<Record>> {
        json::absent_if_damaged(Record::read(&self.record_file(run)))
    }

    /// Why the run's latest attempt failed, if it did.
    pub fn failure(&self, run: &Id) -> Result<Option<String>> {
        let failure: Option<Failure> = json::read_if_intact(&self.failure_file(run))?;
        Ok(failure.map(|failure| failure.message))
    }

    /// A run's probability for each gap of each document, if the store has them.
    pub fn probabilities(&self, run: &Id, test_set: &TestSet) -> Result<Option<Vec<Vec<f32>>>> {
        let path = self.probabilities_file(run, &test_set.id);
        path.is_file().then(|| probabilities::read(&path, test_set)).transpose()
    }

    /// A run's predictions on dev. Older runs, and those that were not trained, have none.
    pub fn dev_predictions(&self, run: &Id) -> Result<Vec<DevPredictions>> {
        let path = self.dev_file(run);
        let file: DevFile = json::read_if_present(&path)?.unwrap_or_default();
        let mut predictions = Vec::new();
        for DevSet { dataset, test_set, predicted } in file.sets {
            if let Some(misfit) = test_set.misfit(&predicted) {
                return Err(Error::invalid(&path, misfit));
            }
            let probabilities =
                probabilities::read(&self.probabilities_file(run, &test_set.id), &test_set)?;
            predictions.push(DevPredictions { dataset, test_set, probabilities, predicted });
        }
        Ok(predictions)
    }

    /// A test set's sentences and headings, if this folder has them.
    pub fn text(&self, test_set: &Id) -> Result<Option<Text>> {
        json::read_if_intact(&self.text_file(test_set))
    }

    /// Whether some process holds the run's claim now.
    pub fn is_running(&self, run: &Id) -> bool {
        Lock::is_held(&self.folder(run).join("lock"))
    }

    /// Takes the right to write a run, waiting for any process that has it. That process may finish
    /// the run, so look for its record afterwards. Deletes the temporary files of a killed writer.
    pub fn claim(&self, run: &Id) -> Result<Claim> {
        let folder = self.folder(run);
        let lock = Lock::wait_for(&folder.join("lock"), || {})?;
        dsgseg_io::remove_abandoned_writes(&folder);
        dsgseg_io::remove_abandoned_writes(&folder.join("probabilities"));
        Ok(Claim { _lock: lock, store: self.clone(), run: run.clone() })
    }

    /// Stores what the tables need of a test corpus, and its text.
    pub fn add_test_set(&self, documents: &[Document]) -> Result<TestSet> {
        let test_set = TestSet::of(documents);
        json::write(&self.test_set_file(&test_set.id), &test_set)?;
        json::write(&self.text_file(&test_set.id), &Text::of(documents))?;
        Ok(test_set)
    }

    pub(super) fn manifest_file(&self) -> PathBuf {
        self.root.join("manifest.json")
    }

    pub(super) fn record_file(&self, run: &Id) -> PathBuf {
        self.folder(run).join("record.json")
    }

    pub(super) fn failure_file(&self, run: &Id) -> PathBuf {
        self.folder(run).join("failure.json")
    }

    fn dev_file(&self, run: &Id) -> PathBuf {
        self.folder(run).join("dev.json")
    }

    fn probabilities_file(&self, run: &Id, test_set: &Id) -> PathBuf {
        self.folder(run).join(format!("probabilities/{test_set}.safetensors"))
    }

    pub(super) fn test_set_file(&self, test_set: &Id) -> PathBuf {
        self.root.join(format!("test-sets/{test_set}.json"))
    }

    pub(super) fn text_file(&self, test_set: &Id) -> PathBuf {
        self.root.join(format!("text/{test_set}-all.json"))
    }

    /// In an output folder, where unfinished runs keep their checkpoints.
    pub(super) fn checkpoints(&self) -> PathBuf {
        self.root.join("checkpoints")
    }
}

/// The sole right to write one run, until it is dropped.
#[derive(Debug)]
pub struct Claim {
    _lock: Lock,
    store: Store,
    run: Id,
}

impl Claim {
    /// Saves the probabilities of a test set's gaps, and returns the part that goes in the record.
    pub fn evaluate(
        &self,
        test_set: &TestSet,
        probabilities: &[Vec<f32>],
        predicted: Vec<Segmentation>,
    ) -> Result<Evaluation> {
        let path = self.store.probabilities_file(&self.run, &test_set.id);
        if let Some(misfit) = test_set.misfit(&predicted) {
            return Err(Error::invalid(&path, misfit));
        }
        probabilities::write(&path, test_set, probabilities)?;
        let references: Vec<_> = test_set.references.iter().collect();
        let mut threshold_curve = threshold_curve(&references, probabilities, Metric::Pk);
        // The curve is only drawn, and further digits would only lengthen the record.
        for (_, pk) in &mut threshold_curve {
            *pk = (*pk * 1e3).round() / 1e3;
        }
        let ap = Some(AveragePrecision::of(&references, probabilities));
        Ok(Evaluation { threshold_curve, predicted, ap, invalid: None })
    }

    /// Saves the run's predictions for all of its dev sets.
    pub fn save_dev(&self, predictions: Vec<DevPredictions>) -> Result<()> {
        let mut file = DevFile::default();
        for DevPredictions { dataset, test_set, probabilities, predicted } in predictions {
            let path = self.store.probabilities_file(&self.run, &test_set.id);
            probabilities::write(&path, &test_set, &probabilities)?;
            file.sets.push(DevSet { dataset, test_set, predicted });
        }
        json::write(&self.store.dev_file(&self.run), &file)
    }

    /// Marks the run finished, and forgets any earlier failure.
    pub fn finish(&self, record: &Record) -> Result<()> {
        json::write(&self.store.record_file(&self.run), record)?;
        self.forget_failure()
    }

    /// Marks the run failed. The tables show the message.
    pub fn fail(&self, message: &str) -> Result<()> {
        let message = message.to_owned();
        json::write(&self.store.failure_file(&self.run), &Failure { message })
    }

    /// Forgets an earlier failure, as a new attempt begins.
    pub fn forget_failure(&self) -> Result<()> {
        json::remove(&self.store.failure_file(&self.run))
    }
}
