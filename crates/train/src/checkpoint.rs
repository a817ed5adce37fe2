//! All that training needs to go on after an interruption.

use std::collections::BTreeSet;
use std::path::Path;

use dsgseg_models::container::{Format, Reader, Writer};
use dsgseg_models::layers::load_weights;
use dsgseg_models::{Network, Pipeline};

use crate::description::{Description, UnfinishedEpoch};
use crate::error::Result;
use crate::job::TrainingJob;
use crate::job_key::JobKey;
use crate::learner::Learner;
use crate::migration::{counts_of_version_1, migrate_checkpoint};
use crate::optimizer::StoredState;
use crate::training::Epoch;

/// The checkpoint's name in a job's folder.
pub const CHECKPOINT_FILE: &str = "checkpoint.safetensors";
const FORMAT: Format = Format { kind: "checkpoint", version: 3 };
/// The copies of the network. Any other prefix is a part of the optimiser's state.
const WEIGHT: &str = "weight/";
const AVERAGE: &str = "average/";
const BEST: &str = "best/";

#[derive(Clone)]
pub(crate) struct Checkpoint {
    pub(crate) learner: Learner,
    /// The network of the best epoch so far; absent during the first.
    pub(crate) best: Option<Network>,
    pub(crate) epochs: Vec<Epoch>,
    /// How far the next epoch has come, if it has begun.
    pub(crate) unfinished: Option<UnfinishedEpoch>,
}

impl Description {
    /// Checks the file. `job` and `key` serve to recognise an older checkpoint's digest.
    pub(crate) fn read(path: &Path, job: &TrainingJob<'_>, key: &JobKey) -> Result<Self> {
        Self::of(&Reader::open(&dsgseg_io::read(path)?, path, FORMAT)?, job, key)
    }

    fn of(reader: &Reader<'_>, job: &TrainingJob<'_>, key: &JobKey) -> Result<Self> {
        let mut description = reader.about()?;
        if reader.version() < FORMAT.version {
            migrate_checkpoint(&mut description, reader, job, key)?;
        }
        Ok(description)
    }
}

impl Checkpoint {
    /// Replaces the job's checkpoint, and its portable copy.
    pub(crate) fn write(self, job: &TrainingJob<'_>, key: &JobKey) -> Result<()> {
        let states: Vec<(&str, StoredState)> = self.learner.optimizer.stored().collect();
        let counts = states.iter().map(|(name, state)| (name.to_string(), state.counts.clone()));
        let mut writer = Writer::new(&Description {
            key: Some(key.clone()),
            steps: self.learner.steps,
            epochs: self.epochs.clone(),
            unfinished: self.unfinished.clone(),
            counts: counts.collect(),
        });
        for (name, state) in states {
            for (part, tensor) in state.tensors {
                writer.add(format!("{part}/{name}"), tensor, false);
            }
        }
        writer.add_network(WEIGHT, self.learner.network(), false);
        if let Some(average) = &self.learner.average {
            writer.add_network(AVERAGE, average, false);
        }
        if let Some(best) = &self.best {
            writer.add_network(BEST, best, false);
        }
        // If training has gone on meanwhile, this frees the old weights.
        drop(self);

        let bytes = writer.finish(FORMAT);
        dsgseg_io::write(&job.folder.join(CHECKPOINT_FILE), &bytes)?;
        if let Some(path) = job.portable_checkpoint {
            dsgseg_io::write(path, &bytes)?;
        }
        Ok(())
    }

    /// Reads a checkpoint of this job. `network` gives the shapes.
    pub(crate) fn read(
        path: &Path,
        job: &TrainingJob<'_>,
        key: &JobKey,
        pipeline: &Pipeline,
        network: &Network,
    ) -> Result<Self> {
        let bytes = dsgseg_io::read(path)?;
        let reader = Reader::open(&bytes, path, FORMAT)?;
        let Description { steps, epochs, unfinished, mut counts, .. } =
            Description::of(&reader, job, key)?;
        if reader.version() == 1 {
            counts = counts_of_version_1(network, steps);
        }

        let names = reader.names().into_iter();
        let prefixes = names.filter_map(|name| Some(&name[..=name.find('/')?]));
        let parts: BTreeSet<&str> =
            prefixes.filter(|prefix| ![WEIGHT, AVERAGE, BEST].contains(prefix)).collect();
        let mut states = Vec::new();
        let current = load_weights(network.clone(), |name, shape| {
            if let Some(counts) = counts.remove(name) {
                let mut state = StoredState { counts, ..StoredState::default() };
                for part in &parts {
                    let tensor = reader.parameter(part, name, shape)?;
                    state.tensors.insert(part.trim_end_matches('/').to_owned(), tensor);
                }
                states.push((name.to_owned(), shape.len(), state));
            }
            reader.parameter(WEIGHT, name, shape)
        })?;

        let mut learner = Learner::resume(current, pipeline, job.seed);
        learner.steps = steps;
        for (name, rank, state) in states {
            learner.optimizer.restore(&name, rank, state, &pipeline.device);
        }
        if job.settings.train.average {
            learner.average = Some(reader.network(AVERAGE, network.clone())?);
        }
        let mut best = None;
        if !epochs.is_empty() {
            best = Some(reader.network(BEST, network.clone())?);
        }
        Ok(Self { learner, best, epochs, unfinished })
    }
}
