//! Whose work a job's folder holds. Training resumes its own, and replaces no other unless told to.

use std::path::{Path, PathBuf};

use dsgseg_models::{MODEL_FILE, SavedModel};
use tracing::warn;

use crate::checkpoint::CHECKPOINT_FILE;
use crate::description::Description;
use crate::error::{Error, Result};
use crate::history::HISTORY_FILE;
use crate::job::TrainingJob;
use crate::job_key::JobKey;
use crate::migration::SPARE_FILE;
use crate::schedule::is_over;

/// A message names at most this many differences between two jobs.
const MOST_DIFFERENCES: usize = 5;

/// The checkpoint to resume, if there is one. It is an error if training would replace anything else.
pub(crate) fn inspect(job: &TrainingJob<'_>, key: &JobKey) -> Result<Option<PathBuf>> {
    let mut copies = vec![job.folder.join(CHECKPOINT_FILE), job.folder.join(SPARE_FILE)];
    copies.extend(job.portable_checkpoint.map(Path::to_owned));
    let (mut usable, mut unusable) = (Vec::new(), Vec::new());
    for path in copies.into_iter().filter(|path| path.exists()) {
        match progress_of(&path, job, key) {
            Ok(progress) => usable.push((progress, path)),
            Err(error) => unusable.push(as_obstacle(error)?),
        }
    }
    // The copies differ if another machine has continued from the portable one.
    let furthest = usable.into_iter().max().map(|(_, path)| path);
    for obstacle in unusable {
        // A copy that cannot be used is no loss beside one that can.
        refuse_unless(job.replace || furthest.is_some(), obstacle)?;
    }

    let (model, history) = (job.folder.join(MODEL_FILE), job.folder.join(HISTORY_FILE));
    if model.exists() {
        if let Err(error) = check_model(&model, job, key, furthest.is_some()) {
            refuse_unless(job.replace, as_obstacle(error)?)?;
        }
    } else if history.exists() && furthest.is_none() {
        refuse_unless(job.replace, format!("{} is not from this job", history.display()))?;
    }
    Ok(furthest)
}

/// The finished epochs and batches of a checkpoint that this job can resume.
fn progress_of(path: &Path, job: &TrainingJob<'_>, key: &JobKey) -> Result<(usize, usize)> {
    let config = &job.settings.train;
    let stored = Description::read(path, job, key)?;
    let Some(stored_key) = stored.key else {
        return Err(occupied(
            path,
            "is from an earlier release's job, with another setting, seed or corpus",
        ));
    };
    check_same(path, &stored_key.for_resuming(config), &key.clone().for_resuming(config))?;
    if (0..stored.epochs.len()).any(|end| is_over(config, &stored.epochs[..end])) {
        return Err(occupied(
            path,
            "has gone on for longer than `train.epochs` and `train.patience` allow",
        ));
    }
    Ok((stored.epochs.len(), stored.unfinished.map_or(0, |epoch| epoch.batches)))
}

/// A finished model may be replaced by the same job, or by one that goes on from its checkpoint.
fn check_model(path: &Path, job: &TrainingJob<'_>, key: &JobKey, is_resumed: bool) -> Result<()> {
    let saved = SavedModel::open(dsgseg_io::read(path)?, path)?;
    let Ok(stored) = serde_json::from_value::<JobKey>(saved.job.clone()) else {
        check_same(path, &key.with_settings(&saved.settings), key)?;
        return Err(occupied(path, "is a finished model, which does not say its seed or its data"));
    };
    if is_resumed {
        let config = &job.settings.train;
        check_same(path, &stored.for_resuming(config), &key.clone().for_resuming(config))
    } else {
        check_same(path, &stored, key)
    }
}

fn check_same(path: &Path, stored: &JobKey, wanted: &JobKey) -> Result<()> {
    let mut differences = stored.differences(wanted);
    if differences.is_empty() {
        return Ok(());
    }
    if differences.len() > MOST_DIFFERENCES {
        differences.truncate(MOST_DIFFERENCES);
        differences.push("and more".to_owned());
    }
    Err(occupied(path, &format!("is from another job, {}", differences.join("; "))))
}

fn occupied(path: &Path, reason: &str) -> Error {
    Error::Occupied(format!("{} {reason}", path.display()))
}

/// The message for a file that is in the way. Any other error stays one, even if the job may replace
/// files, because an upgrade or a second try could still use the file.
fn as_obstacle(error: Error) -> Result<String> {
    match error {
        Error::Occupied(message) => Ok(message),
        Error::Model(error @ dsgseg_models::Error::Damaged { .. }) => Ok(error.to_string()),
        error => Err(error),
    }
}

fn refuse_unless(may_replace: bool, obstacle: String) -> Result<()> {
    if !may_replace {
        return Err(Error::Occupied(obstacle));
    }
    warn!("{obstacle}; it will be replaced");
    Ok(())
}
