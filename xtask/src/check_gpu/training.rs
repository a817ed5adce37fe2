//! Trains a model on the backend, resumes it from its checkpoint, and moves it to the CPU.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use dsgseg_models::{Backend, Decay, MODEL_FILE, Model, SavedModel, Settings, sentences_of};
use dsgseg_train::{CHECKPOINT_FILE, Training, TrainingJob, fit};
use tempfile::TempDir;

use super::fixture::Fixture;
use super::gradients::relative_error;

const FIRST_EPOCHS: usize = 2;
const ALL_EPOCHS: usize = 4;

pub(super) struct Trained {
    /// The model after the first epochs.
    pub(super) model: SavedModel,
    /// The error in the later epochs' losses, against those of `ndarray` from the same checkpoint.
    pub(super) resumed: f64,
    /// The error in the final model's probabilities, against those that it gives on `ndarray`.
    pub(super) loaded: f64,
}

pub(super) fn check(fixture: &Fixture, settings: &Settings, backend: Backend) -> Result<Trained> {
    let (own_folder, cpu_folder) = (TempDir::new()?, TempDir::new()?);
    let (own_folder, cpu_folder) = (own_folder.path(), cpu_folder.path());
    let train = |backend, folder, epochs| train(fixture, settings, backend, folder, epochs);

    let (_, first) = train(backend, own_folder, FIRST_EPOCHS)?;
    let file = own_folder.join(MODEL_FILE);
    let model = SavedModel::open(fs::read(&file)?, &file)?;
    fs::copy(own_folder.join(CHECKPOINT_FILE), cpu_folder.join(CHECKPOINT_FILE))?;
    let (last_model, all) = train(backend, own_folder, ALL_EPOCHS)?;
    let (_, all_on_cpu) = train(Backend::Ndarray, cpu_folder, ALL_EPOCHS)?;
    // An epoch holds its seconds, so one that was trained again would not be equal.
    let is_resumed =
        |run: &Training| run.epochs.len() == ALL_EPOCHS && run.epochs.starts_with(&first.epochs);
    ensure!(is_resumed(&all) && is_resumed(&all_on_cpu), "it did not resume from its checkpoint");
    let (start, end) = (all.epochs[0].loss, all.epochs[ALL_EPOCHS - 1].loss);
    ensure!(end < start, "training took its loss from {start:.4} to {end:.4}");

    let probabilities = |model: &Model| -> Result<Vec<f32>> {
        let scores = model.score(&sentences_of(fixture.documents()))?;
        Ok(scores.into_iter().flat_map(|scores| scores.probabilities).collect())
    };
    let on_cpu = Model::load(own_folder, &fixture.context(Backend::Ndarray))?;
    Ok(Trained {
        model,
        resumed: relative_error(
            &losses_after(FIRST_EPOCHS, &all),
            &losses_after(FIRST_EPOCHS, &all_on_cpu),
            0.0,
        ),
        loaded: relative_error(&probabilities(&last_model)?, &probabilities(&on_cpu)?, 0.0),
    })
}

/// The error in the loss of a resumed second epoch, against that of an unbroken run on the same
/// backend. It is large if resuming changes the dropout masks.
pub(super) fn resumed_masks(
    fixture: &Fixture,
    settings: &Settings,
    backend: Backend,
) -> Result<f64> {
    let (stopped, unbroken) = (TempDir::new()?, TempDir::new()?);
    train(fixture, settings, backend, stopped.path(), 1)?;
    let (_, expected) = train(fixture, settings, backend, unbroken.path(), 2)?;
    let (_, resumed) = train(fixture, settings, backend, stopped.path(), 2)?;
    Ok(relative_error(&losses_after(1, &resumed), &losses_after(1, &expected), 0.0))
}

/// Trains in `folder`, from its checkpoint if it has one, until there are this many `epochs`.
fn train(
    fixture: &Fixture,
    settings: &Settings,
    backend: Backend,
    folder: &Path,
    epochs: usize,
) -> Result<(Model, Training)> {
    let mut settings = settings.clone();
    settings.train.epochs = epochs;
    // A rate that decays over the epochs would make a longer run a different job.
    settings.train.decay = Decay::None;
    let corpus = fixture.documents().to_vec().into();
    let job = TrainingJob {
        settings: &settings,
        seed: 0,
        train: &corpus,
        dev: &corpus,
        init: None,
        portable_checkpoint: None,
        replace: false,
        folder,
    };
    Ok(fit(&job, &fixture.context(backend))?)
}

fn losses_after(epochs: usize, run: &Training) -> Vec<f32> {
    run.epochs[epochs..].iter().map(|epoch| epoch.loss as f32).collect()
}
