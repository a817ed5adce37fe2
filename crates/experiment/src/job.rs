//! One run, from its data to its record.

use std::collections::BTreeMap;
use std::path::PathBuf;

use dsgseg_corpus::Document;
use dsgseg_corpus::datasets::Library;
use dsgseg_metrics::cuts::Cuts;
use dsgseg_models::{Backend, Context, Model, Prediction, Settings};
use dsgseg_train::CHECKPOINT_FILE;
use serde::{Deserialize, Serialize};

use crate::corpora::{Slice, TrainingData};
use crate::external::{External, SAVED};
use crate::records::{Claim, Column, Id, Record, RunKey, Store, TestSet};
use crate::{Error, Result, machine};

/// All that a process needs to carry out one run, without the experiment file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// The row and the seed, for messages.
    pub(crate) title: String,
    pub(crate) preset: String,
    pub(crate) key: RunKey,
    /// Unlike the key's settings, these say where the vectors are on this machine.
    pub(crate) settings: BTreeMap<String, serde_json::Value>,
    /// The training and dev sets, for a model that trains.
    pub(crate) training: Option<TrainingData>,
    /// For a row that is only scored.
    pub(crate) external: Option<External>,
    pub(crate) tests: Vec<(Id, Slice)>,
    /// An estimate of the bytes that the run needs.
    pub(crate) memory: u64,
    pub(crate) backend: Backend,
    pub(crate) store: PathBuf,
    pub(crate) cache: PathBuf,
    pub(crate) mirror: Option<PathBuf>,
    pub(crate) commit: Option<String>,
}

/// What makes a run's predictions.
enum System {
    Model(Model),
    Cuts(Cuts),
}

impl System {
    fn predict(&mut self, dataset: &str, documents: &[Document]) -> Result<Vec<Prediction>> {
        let cuts = match self {
            Self::Model(model) => return Ok(model.predict(documents)?),
            Self::Cuts(cuts) => cuts,
        };
        let predict = |document| {
            let segmentation = cuts.take(dataset, document)?;
            let probabilities = segmentation.gaps().into_iter().map(f32::from).collect();
            Ok(Prediction { probabilities, segmentation, topics: Vec::new() })
        };
        documents.iter().map(predict).collect()
    }
}

impl Job {
    /// Trains or resumes, scores each test set and stores the record. Does only what is missing,
    /// and waits if another process has the run.
    pub(crate) fn run(&self) -> Result<()> {
        let (store, id) = (Store::new(&self.store), self.key.id());
        if store.is_running(&id) {
            tracing::info!("{}: waiting for the process that has this run", self.title);
        }
        let claim = store.claim(&id)?;
        let earlier = store.record(&id)?;
        if earlier.as_ref().is_some_and(|record| record.covers(self.tests.iter().map(|(id, _)| id)))
        {
            return Ok(());
        }
        claim.forget_failure()?;

        let library = Library::new(self.cache.clone(), self.mirror.clone());
        let folder = store.folder(&id);
        let (mut system, mut record) = self.system(earlier, &library, &folder)?;
        self.score(&mut system, &mut record, &library, &claim)?;
        record.peak_memory_mb =
            record.peak_memory_mb.or_else(|| dsgseg_train::peak_memory_mb(std::process::id()));
        claim.finish(&record)?;
        // Only now: until the record is stored, the checkpoint is what spares training again.
        let _ = std::fs::remove_file(folder.join(CHECKPOINT_FILE));
        Ok(())
    }

    /// The run's model or cuts, and its record so far.
    fn system(
        &self,
        earlier: Option<Record>,
        library: &Library,
        folder: &std::path::Path,
    ) -> Result<(System, Record)> {
        let settings = Settings::from_effective(&self.settings)
            .map_err(|error| Error::Worker(error.to_string()))?;
        let seed = self.key.seed.unwrap_or_default();
        let context = Context { backend: self.backend, cache: self.cache.clone() };
        let fresh = |training| Record {
            model: self.preset.clone(),
            key: self.key.clone(),
            commit: self.commit.clone(),
            machine: machine::describe(self.backend),
            peak_memory_mb: None,
            cores_used: None,
            training,
            evaluations: BTreeMap::new(),
        };

        if let Some(external) = &self.external {
            let file = external.unchanged()?;
            let unknown = || {
                Error::Data(format!(
                    "{} are neither JSON nor the CSV of `--predictions`",
                    external.description
                ))
            };
            let system = match external.kind == SAVED {
                true => System::Model(Model::load(file, &context)?),
                false => System::Cuts(Cuts::read(file, None)?.ok_or_else(unknown)?),
            };
            return Ok((system, earlier.unwrap_or_else(|| fresh(None))));
        }
        if let Some(model) = Model::baseline(&settings, seed) {
            return Ok((System::Model(model), earlier.unwrap_or_else(|| fresh(None))));
        }
        if let Some(record) = earlier {
            match Model::load(folder, &context) {
                Ok(model) => return Ok((System::Model(model), record)),
                Err(error) => tracing::warn!("{}: training again, since {error}", self.title),
            }
        }
        let Some(TrainingData { train, dev, .. }) = &self.training else {
            return Err(Error::Worker(format!("{} has no training data", self.title)));
        };
        let (train, dev) = (train.open(library)?, dev.open(library)?);
        let job = dsgseg_train::TrainingJob {
            settings: &settings,
            seed,
            train: &train,
            dev: &dev,
            init: None,
            portable_checkpoint: None,
            folder,
        };
        let (fitted, cores_used) = machine::with_cores_used(|| dsgseg_train::fit(&job, &context));
        let (model, training) = fitted?;
        Ok((System::Model(model), Record { cores_used, ..fresh(Some(training)) }))
    }

    fn score(
        &self,
        system: &mut System,
        record: &mut Record,
        library: &Library,
        claim: &Claim,
    ) -> Result<()> {
        for (id, slice) in &self.tests {
            if record.covers([id]) {
                continue;
            }
            let documents = slice.open(library)?.load()?;
            let (probabilities, predicted): (Vec<_>, Vec<_>) =
                (system.predict(Column::heading_of(slice.name()), &documents)?.into_iter())
                    .map(|prediction| (prediction.probabilities, prediction.segmentation))
                    .unzip();
            let evaluation = claim.evaluate(&TestSet::of(&documents), &probabilities, predicted)?;
            record.evaluations.insert(id.clone(), evaluation);
        }
        Ok(())
    }

    /// An error's text without this machine's folders, since failures are committed too.
    pub(crate) fn without_folders(&self, message: &str) -> String {
        let folders = [(&self.store, "STORE"), (&self.cache, "CACHE")];
        let message = self
            .external
            .iter()
            .filter_map(|it| it.file.parent())
            .fold(message.to_owned(), |text, folder| {
                text.replace(&*folder.join("").to_string_lossy(), "")
            });
        folders
            .iter()
            .fold(message, |text, (folder, name)| text.replace(&*folder.to_string_lossy(), name))
    }
}
