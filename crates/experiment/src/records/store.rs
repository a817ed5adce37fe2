//! The folder of runs that experiments and processes share.

use std::path::{Path, PathBuf};

use dsgseg_corpus::{Document, Segmentation};
use dsgseg_io::Lock;

use crate::records::paths::Paths;
use crate::records::record::Failure;
use crate::records::test_set::{ExampleText, WholeText};
use crate::records::{Error, Evaluation, Id, Record, Result, TestSet, json, probabilities};

/// One plain folder for each run. Reading needs no lock, since files are replaced atomically;
/// writing a run needs its [`Claim`].
#[derive(Clone, Debug)]
pub struct Store {
    pub(crate) paths: Paths,
}

impl Store {
    /// The store at `root`. Nothing is created until something is written.
    pub fn new(root: &Path) -> Self {
        Self { paths: Paths::new(root) }
    }

    /// A run's folder, where the trainer keeps its checkpoint and model.
    pub fn folder(&self, run: &Id) -> PathBuf {
        self.paths.run(run)
    }

    /// The run's record, if it has finished. A damaged one is treated as absent, with a warning.
    pub fn record(&self, run: &Id) -> Result<Option<Record>> {
        json::read_if_intact(&self.paths.record(run))
    }

    /// Why the run's latest attempt failed, if it did.
    pub fn failure(&self, run: &Id) -> Result<Option<String>> {
        let failure: Option<Failure> = json::read_if_intact(&self.paths.failure(run))?;
        Ok(failure.map(|failure| failure.message))
    }

    /// Whether some process holds the run's claim now.
    pub fn is_running(&self, run: &Id) -> bool {
        Lock::is_held(&self.paths.run_lock(run))
    }

    /// Takes the right to write a run, waiting for any process that has it. That process may finish
    /// the run, so look for its record afterwards. Deletes the temporary files of a killed writer.
    pub fn claim(&self, run: &Id) -> Result<Claim> {
        let lock = Lock::wait_for(&self.paths.run_lock(run), || {})?;
        for folder in [self.folder(run), self.paths.probabilities_folder(run)] {
            dsgseg_io::remove_abandoned_writes(&folder);
        }
        Ok(Claim { _lock: lock, paths: self.paths.clone(), run: run.clone() })
    }

    /// Stores what the tables need of a test corpus, and its text.
    pub fn add_test_set(&self, documents: &[Document]) -> Result<TestSet> {
        let test_set = TestSet::of(documents);
        json::write(&self.paths.test_set(&test_set.id), &test_set)?;
        let text = |document: &Document| {
            document.sentences.iter().map(|sentence| sentence.text().to_owned()).collect()
        };
        if let Some(example) = test_set.example() {
            let sentences = text(&documents[example]);
            json::write(&self.paths.text(&test_set.id), &ExampleText { sentences })?;
        }
        let documents = documents.iter().map(|it| (it.id.clone(), text(it))).collect();
        json::write(&self.paths.whole_text(&test_set.id), &WholeText { documents })?;
        Ok(test_set)
    }
}

/// The sole right to write one run, until it is dropped.
#[derive(Debug)]
pub struct Claim {
    _lock: Lock,
    paths: Paths,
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
        let path = self.paths.probabilities(&self.run, &test_set.id);
        let scored: Vec<_> = (probabilities.iter())
            .map(|document| dsgseg_metrics::cut_above(document, 1.0))
            .collect();
        if let Some(misfit) = (test_set.misfit(&predicted)).or_else(|| test_set.misfit(&scored)) {
            return Err(Error::invalid(&path, misfit));
        }
        probabilities::write(&path, probabilities)?;
        let references: Vec<_> = test_set.references.iter().collect();
        let threshold_curve =
            dsgseg_metrics::threshold_curve(&references, probabilities, dsgseg_metrics::Metric::Pk)
                .into_iter()
                // The curve is only drawn, and further digits would only lengthen the record.
                .map(|(threshold, pk)| (threshold, (pk * 1e3).round() / 1e3))
                .collect();
        let ap = Some(dsgseg_metrics::AveragePrecision::of(&references, probabilities));
        Ok(Evaluation { threshold_curve, predicted, ap, invalid: None })
    }

    /// Marks the run finished, and forgets any earlier failure.
    pub fn finish(&self, record: &Record) -> Result<()> {
        json::write(&self.paths.record(&self.run), record)?;
        self.forget_failure()
    }

    /// Marks the run failed. The tables show the message.
    pub fn fail(&self, message: &str) -> Result<()> {
        let message = message.to_owned();
        json::write(&self.paths.failure(&self.run), &Failure { message })
    }

    /// Forgets an earlier failure, as a new attempt begins.
    pub fn forget_failure(&self) -> Result<()> {
        json::remove(&self.paths.failure(&self.run))
    }
}
