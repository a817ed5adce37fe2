//! All that training needs to go on after an interruption.

use std::{
    fs,
    path::{Path, PathBuf},
};

use dsgseg_files::Fingerprint;
use dsgseg_kernels::Matrix;
use dsgseg_models::Generator;
use dsgseg_records::Epoch;
use serde::{Deserialize, Serialize};
use tracing::{info, warn};

use crate::{
    Context, Job, Result,
    container::{Format, Reader, Writer},
    engine::Engine,
    learner::{Learner, Snapshot},
};

/// The checkpoint's name in a job's folder.
pub const CHECKPOINT_FILE: &str = "checkpoint.safetensors";
/// A second copy while training runs, so that one damaged file costs no finished epoch.
const SPARE_FILE: &str = "checkpoint-spare.safetensors";
/// Version 1 was written only between epochs.
const FORMAT: Format = Format { kind: "checkpoint", version: 2 };

pub(crate) struct Checkpoint {
    pub(crate) learner: Learner,
    /// The weights of the best epoch so far; empty during the first.
    pub(crate) best: Vec<Matrix>,
    pub(crate) epochs: Vec<Epoch>,
    /// How far the next epoch has come, if it has begun.
    pub(crate) unfinished: Option<UnfinishedEpoch>,
}

/// The part of an epoch that has run. The order of its batches follows from the seed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct UnfinishedEpoch {
    pub(crate) batches: usize,
    /// The sum of those batches' losses.
    pub(crate) loss: f32,
    pub(crate) seconds: f64,
    pub(crate) dropout: Generator,
}

#[derive(Serialize, Deserialize)]
struct About {
    job: String,
    steps: usize,
    epochs: Vec<Epoch>,
    #[serde(default)]
    unfinished: Option<UnfinishedEpoch>,
}

/// One job's checkpoint files.
pub(crate) struct Checkpoints {
    paths: [PathBuf; 2],
    /// Of all that shapes an epoch. When to stop is left out, so a run can be given more epochs.
    job: String,
}

impl Checkpoints {
    pub(crate) fn of(job: &Job<'_>, context: &Context) -> Result<Self> {
        let mut fingerprint = Fingerprint::new();
        for (key, value) in job.settings.effective() {
            match (key.as_str(), value.as_str()) {
                ("train.epochs" | "train.patience", _) => continue,
                ("vectors.source" | "bert.model", Some(source)) => {
                    fingerprint.add(dsgseg_vectors::identity(source, &context.cache)?)
                }
                _ => fingerprint.add(&key).add(value.to_string()),
            };
        }
        fingerprint.add(job.seed.to_le_bytes());
        fingerprint
            .add(dsgseg_corpus::fingerprint(job.train))
            .add(dsgseg_corpus::fingerprint(job.dev));
        Ok(Self {
            paths: [CHECKPOINT_FILE, SPARE_FILE].map(|name| job.folder.join(name)),
            job: fingerprint.hex(),
        })
    }

    pub(crate) fn write(&self, checkpoint: &Checkpoint, engine: &Engine) -> Result<()> {
        let Snapshot { weights, means, squares, average, steps } = checkpoint.learner.snapshot();
        let (epochs, unfinished) = (checkpoint.epochs.clone(), checkpoint.unfinished.clone());
        let mut writer = Writer::new(&About { job: self.job.clone(), steps, epochs, unfinished });
        for (prefix, matrices) in
            [("weight/", weights), ("mean/", means), ("square/", squares), ("average/", average)]
        {
            writer.add_all(prefix, engine.network.parameters(), &matrices, false);
        }
        writer.add_all("best/", engine.network.parameters(), &checkpoint.best, false);
        let bytes = writer.finish(FORMAT);
        Ok(self.paths.iter().try_for_each(|path| dsgseg_files::write(path, &bytes))?)
    }

    /// The first copy that is whole and belongs to this job.
    pub(crate) fn read(&self, engine: &Engine) -> Result<Option<Checkpoint>> {
        for path in self.paths.iter().filter(|path| path.exists()) {
            match self.read_copy(path, engine) {
                Ok(Some(checkpoint)) => {
                    let epochs = checkpoint.epochs.len();
                    match &checkpoint.unfinished {
                        Some(part) => {
                            info!("resuming epoch {} after batch {}", epochs + 1, part.batches)
                        }
                        None => info!("resuming after epoch {epochs}"),
                    }
                    return Ok(Some(checkpoint));
                }
                Ok(None) => {
                    warn!(
                        "{} is from other settings or data, or from past the last epoch; starting afresh",
                        path.display()
                    );
                    break;
                }
                // Starting afresh would overwrite work that an upgrade can still use.
                Err(error @ crate::Error::Newer { .. }) => return Err(error),
                Err(error) => warn!("{error}; not using it"),
            }
        }
        Ok(None)
    }

    pub(crate) fn remove_spare(&self) {
        // It only takes up space, so failing to remove it is no reason to fail the run.
        let _ = fs::remove_file(&self.paths[1]);
    }

    fn read_copy(&self, path: &Path, engine: &Engine) -> Result<Option<Checkpoint>> {
        let bytes = dsgseg_files::read(path)?;
        let reader = Reader::open(&bytes, path, FORMAT)?;
        let About { job, steps, epochs, unfinished } = reader.about()?;
        let is_overrun = (0..epochs.len()).any(|end| engine.settings.train.is_over(&epochs[..end]));
        if job != self.job || is_overrun {
            return Ok(None);
        }
        let read = |prefix| reader.all(prefix, engine.network.parameters());
        let average = if engine.settings.train.average { read("average/")? } else { Vec::new() };
        let snapshot = Snapshot {
            weights: read("weight/")?,
            means: read("mean/")?,
            squares: read("square/")?,
            average,
            steps,
        };
        Ok(Some(Checkpoint {
            learner: Learner::new(snapshot, engine),
            best: if epochs.is_empty() { Vec::new() } else { read("best/")? },
            epochs,
            unfinished,
        }))
    }
}
