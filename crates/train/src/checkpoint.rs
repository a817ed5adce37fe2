//! All that training needs to go on after an interruption.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use dsgseg_io::Fingerprint;
use dsgseg_models::container::{Format, Reader, Writer};
use dsgseg_models::layers::{Generator, load_weights};
use dsgseg_models::{AugmentConfig, Context, Decay, Network, Pipeline};
use serde::{Deserialize, Serialize};
use tracing::{info, warn};

use crate::error::{Error, Result};
use crate::job::TrainingJob;
use crate::learner::Learner;
use crate::optimizer::StoredState;
use crate::schedule::is_over;
use crate::training::Epoch;

/// The checkpoint's name in a job's folder.
pub const CHECKPOINT_FILE: &str = "checkpoint.safetensors";
/// A second copy while training runs, so that one damaged file costs no finished epoch.
const SPARE_FILE: &str = "checkpoint-spare.safetensors";
/// Version 1 was written only between epochs, and has other names for the parameters.
const FORMAT: Format = Format { kind: "checkpoint", version: 2 };
/// The copies of the network. Any other prefix is a part of the optimiser's state.
const WEIGHT: &str = "weight/";
const AVERAGE: &str = "average/";
const BEST: &str = "best/";

pub(crate) struct Checkpoint {
    pub(crate) learner: Learner,
    /// The network of the best epoch so far; absent during the first.
    pub(crate) best: Option<Network>,
    pub(crate) epochs: Vec<Epoch>,
    /// How far the next epoch has come, if it has begun.
    pub(crate) unfinished: Option<UnfinishedEpoch>,
}

impl Checkpoint {
    /// The finished epochs, and the finished batches of the next one.
    fn progress(&self) -> (usize, usize) {
        (self.epochs.len(), self.unfinished.as_ref().map_or(0, |part| part.batches))
    }
}

/// The part of an epoch that has run. The order of its batches follows from the seed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct UnfinishedEpoch {
    pub(crate) batches: usize,
    /// The sum of those batches' losses.
    pub(crate) loss: f32,
    /// The same for each head, if there are several. Older checkpoints lack it.
    #[serde(default)]
    pub(crate) losses: BTreeMap<String, f32>,
    pub(crate) seconds: f64,
    /// The state of the generator of dropout masks after those batches.
    pub(crate) dropout: Generator,
}

#[derive(Serialize, Deserialize)]
struct Description {
    job: String,
    /// A digest of the training headings, if a topic head learns from them. Older checkpoints lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    headings: Option<String>,
    steps: usize,
    epochs: Vec<Epoch>,
    #[serde(default)]
    unfinished: Option<UnfinishedEpoch>,
    /// The optimiser's counts for each parameter. Version 1 has only `steps`, for all of them.
    #[serde(default)]
    counts: BTreeMap<String, BTreeMap<String, u64>>,
}

/// One job's checkpoint files.
pub(crate) struct Checkpoints {
    /// The checkpoint, its spare, and perhaps a portable copy.
    paths: Vec<PathBuf>,
    /// A digest of the settings, the seed and the data. It leaves out the settings for when to stop,
    /// so that a run can be given more epochs, unless its learning rate decays over them.
    job: String,
    headings: Option<String>,
    seed: u64,
}

impl Checkpoints {
    pub(crate) fn of(job: &TrainingJob<'_>, context: &Context) -> Result<Self> {
        let mut fingerprint = Fingerprint::new();
        for (key, value) in job.settings.identity() {
            match (key.as_str(), value.as_str()) {
                ("train.patience", _) => continue,
                ("train.epochs", _) if job.settings.train.decay == Decay::None => continue,
                ("vectors.source" | "bert.model", Some(source)) => {
                    fingerprint.add(dsgseg_embeddings::identity(source, &context.cache)?)
                }
                _ => fingerprint.add(&key).add(value.to_string()),
            };
        }
        fingerprint.add(job.seed.to_le_bytes());
        fingerprint.add(job.train.fingerprint()?).add(job.dev.fingerprint()?);
        if let Some(saved) = job.init {
            fingerprint.add(saved.fingerprint());
        }
        let mut paths = vec![job.folder.join(CHECKPOINT_FILE), job.folder.join(SPARE_FILE)];
        paths.extend(job.portable_checkpoint.map(Path::to_owned));
        Ok(Self {
            paths,
            headings: job.settings.reads_headings().then(|| job.train.headings_fingerprint()),
            job: fingerprint.hex(),
            seed: job.seed,
        })
    }

    pub(crate) fn write(
        &self,
        Checkpoint { learner, best, epochs, unfinished }: &Checkpoint,
    ) -> Result<()> {
        let states = Vec::from_iter(learner.optimizer.stored());
        let mut writer = Writer::new(&Description {
            job: self.job.clone(),
            headings: self.headings.clone(),
            steps: learner.steps,
            epochs: epochs.clone(),
            unfinished: unfinished.clone(),
            counts: states
                .iter()
                .map(|(name, state)| (name.to_string(), state.counts.clone()))
                .collect(),
        });
        for (name, state) in states {
            state
                .tensors
                .into_iter()
                .for_each(|(part, tensor)| writer.add(format!("{part}/{name}"), tensor, false));
        }
        for (prefix, network) in [
            (WEIGHT, Some(learner.network())),
            (AVERAGE, learner.average.as_ref()),
            (BEST, best.as_ref()),
        ] {
            network.into_iter().for_each(|network| writer.add_network(prefix, network, false));
        }
        let bytes = writer.finish(FORMAT);
        Ok(self.paths.iter().try_for_each(|path| dsgseg_io::write(path, &bytes))?)
    }

    /// Of the copies that are whole and belong to this job, the one that has come furthest. They
    /// differ if another machine has continued from the portable copy. `network` gives the shapes.
    pub(crate) fn read(
        &self,
        network: &Network,
        pipeline: &Pipeline,
    ) -> Result<Option<Checkpoint>> {
        let mut furthest: Option<Checkpoint> = None;
        for path in self.paths.iter().filter(|path| path.exists()) {
            match self.read_copy(path, network, pipeline) {
                Ok(Some(copy)) => {
                    if furthest.as_ref().is_none_or(|other| other.progress() < copy.progress()) {
                        furthest = Some(copy);
                    }
                }
                Ok(None) => warn!(
                    "{} is from other settings or data, or from past the last epoch; not using it",
                    path.display()
                ),
                Err(error @ Error::Model(dsgseg_models::Error::Damaged { .. })) => {
                    warn!("{error}; not using it");
                }
                // Starting afresh would overwrite work that an upgrade or a second try can still use.
                Err(error) => return Err(error),
            }
        }
        match furthest.as_ref().map(Checkpoint::progress) {
            Some((epochs, 0)) => info!("resuming after epoch {epochs}"),
            Some((epochs, batches)) => info!("resuming epoch {} after batch {batches}", epochs + 1),
            None => {}
        }
        Ok(furthest)
    }

    pub(crate) fn remove_spare(&self) {
        // It only takes up space, so failing to remove it is no reason to fail the run.
        let _ = fs::remove_file(&self.paths[1]);
    }

    fn read_copy(
        &self,
        path: &Path,
        network: &Network,
        pipeline: &Pipeline,
    ) -> Result<Option<Checkpoint>> {
        let bytes = dsgseg_io::read(path)?;
        let reader = Reader::open(&bytes, path, FORMAT)?;
        let Description { job, headings, steps, mut epochs, unfinished, mut counts } =
            reader.about()?;
        if pipeline.settings.train.augment != AugmentConfig::new() {
            epochs.iter_mut().for_each(Epoch::rename_augmented);
        }
        let config = &pipeline.settings.train;
        let is_overrun = (0..epochs.len()).any(|end| is_over(config, &epochs[..end]));
        let has_other_headings = headings.is_some() && headings != self.headings;
        if job != self.job || has_other_headings || is_overrun {
            return Ok(None);
        }

        let prefixes =
            reader.names().into_iter().filter_map(|name| Some(&name[..=name.find('/')?]));
        let parts = BTreeSet::from_iter(
            prefixes.filter(|prefix| ![WEIGHT, AVERAGE, BEST].contains(prefix)),
        );
        let mut states = Vec::new();
        let current = load_weights(network.clone(), |name, shape| {
            let shared_counts =
                (reader.version() == 1).then(|| [("steps".to_owned(), steps as u64)].into());
            if let Some(counts) = shared_counts.or(counts.remove(name)) {
                let mut state = StoredState { counts, ..StoredState::default() };
                for part in &parts {
                    state.tensors.insert(
                        part.trim_end_matches('/').into(),
                        reader.parameter(part, name, shape)?,
                    );
                }
                states.push((name.to_owned(), shape.len(), state));
            }
            reader.parameter(WEIGHT, name, shape)
        })?;
        let mut learner = Learner::resume(current, pipeline, self.seed);
        for (name, rank, state) in states {
            learner.optimizer.restore(&name, rank, state, &pipeline.device);
        }
        let copy = |prefix, is_stored: bool| {
            is_stored.then(|| reader.network(prefix, network.clone())).transpose()
        };
        (learner.average, learner.steps) = (copy(AVERAGE, config.average)?, steps);
        Ok(Some(Checkpoint { learner, best: copy(BEST, !epochs.is_empty())?, epochs, unfinished }))
    }
}
