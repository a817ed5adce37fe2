//! From a job to its saved model.

use std::borrow::Cow;
use std::time::Duration;

use burn::module::Module;
use dsgseg_corpus::Corpus;
use dsgseg_io::Lock;
use dsgseg_metrics::Counts;
use dsgseg_models::{
    Context, MODEL_FILE, Model, Network, Pipeline, SavedModel, Statistics, Subset,
};
use rand::seq::SliceRandom;

use crate::checkpoint::{Checkpoint, Checkpoints};
use crate::error::{Error, Result};
use crate::job::{Policy, TrainingJob};
use crate::schedule::best_epoch;
use crate::seeds::{Purpose, stream};
use crate::trainer::Trainer;
use crate::training::{StateCache, Training};
use crate::{history, memory};

/// The weights, Adam's two moments and the best epoch are in memory, and twice more while a
/// checkpoint of them is written.
const COPIES_OF_THE_WEIGHTS: u64 = 12;
/// The most training time that an interruption loses. Checkpoints are written inside epochs too,
/// because an epoch that is longer than a cluster's time limit would otherwise never end.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(180);
/// A training set of up to this many words is prepared once and kept. WIKI-10K is just within it.
pub const KEPT_WORDS: usize = 12_000_000;

/// Trains until dev stops improving, and saves the best epoch as [`MODEL_FILE`].
///
/// It resumes from a checkpoint of the same job, with the result that an unbroken run would have
/// had. The last checkpoint is left for the caller to delete once its own results are safe.
pub fn fit(job: &TrainingJob<'_>, context: &Context) -> Result<(Model, Training)> {
    let is_due = &|unsaved| unsaved >= BETWEEN_CHECKPOINTS;
    fit_by(job, context, &Policy { is_due, kept_words: KEPT_WORDS })
}

pub(crate) fn fit_by(
    job: &TrainingJob<'_>,
    context: &Context,
    policy: &Policy,
) -> Result<(Model, Training)> {
    let job = &TrainingJob { train: &subset(job), ..*job };
    // Pk has no window in fewer than three sentences, so every epoch would tie at zero.
    for (set, corpus, sentences) in [("training", job.train, 2), ("dev", job.dev, 3)] {
        if corpus.entries().iter().all(|entry| entry.reference.sentences() < sentences) {
            return Err(Error::NoDocuments { set, sentences });
        }
    }
    // Two processes in one folder would each replace the other's checkpoint and model.
    let lock = Lock::try_take(&job.folder.join(".training.lock"))?;
    let _lock = lock.ok_or_else(|| Error::Busy(job.folder.to_owned()))?;
    dsgseg_io::remove_abandoned_writes(job.folder);
    history::refuse_foreign(job.folder)?;

    let (pipeline, network) = first_network(job, context)?;
    memory::check_fits(network.num_params(), COPIES_OF_THE_WEIGHTS)?;
    let checkpoints = Checkpoints::of(job, context)?;
    let trainer = Trainer { job, pipeline: &pipeline, checkpoints: &checkpoints, policy };
    let Checkpoint { best, epochs, .. } = trainer.train(network)?;

    let (kept, network) =
        best_epoch(&job.settings.train, &epochs).zip(best).expect("at least one epoch has run");
    let cost = pipeline.resources.bert.as_ref().and_then(|bert| bert.cache_cost());
    let parameters = network.num_params();
    let earlier = job.init.map(SavedModel::trained_on).cloned().unwrap_or_default();
    let trained_on = earlier.with(job.train);
    let path = job.folder.join(MODEL_FILE);
    let model = Model::save(&path, pipeline, network, kept.threshold, &trained_on)?;
    // Rounding the weights can move a few cuts, and this figure must be the one that `eval` gives.
    let dev_pk = kept.dev_pk.filter(|_| !job.settings.train.save.half);
    let training = Training {
        parameters,
        documents: job.train.entries().len(),
        batch_size: job.settings.train.batch_size,
        best_epoch: kept.epoch,
        dev_pk: Some(dev_pk.map_or_else(|| pk_of(&model, job.dev), Ok)?),
        threshold: kept.threshold,
        state_cache: cost
            .map(|cost| StateCache { bytes: cost.bytes, fill_seconds: cost.fill_seconds }),
        epochs,
    };
    checkpoints.remove_spare();
    Ok((model, training))
}

/// The training documents that `train.documents` leaves.
fn subset<'a>(job: &TrainingJob<'a>) -> Cow<'a, Corpus> {
    let (config, entries) = (&job.settings.train, job.train.entries());
    if !(1..entries.len()).contains(&config.documents) {
        return Cow::Borrowed(job.train);
    }
    let mut entries = Vec::from_iter(entries);
    if config.subset == Subset::Seeded {
        entries.shuffle(&mut stream(job.seed, Purpose::Subset, 0));
    }
    Cow::Owned(entries.into_iter().take(config.documents).cloned().collect())
}

fn first_network(job: &TrainingJob, context: &Context) -> Result<(Pipeline, Network)> {
    if let Some(saved) = job.init {
        // The weights were learnt with these counts, so the new corpus does not replace them.
        let mut statistics = saved.statistics.clone();
        statistics.add_languages_of(job.train)?;
        return Ok(saved.restore(job.settings, statistics, context)?);
    }
    let statistics = Statistics::of(job.train, job.settings.statistics_request())?;
    let mut pipeline = Pipeline::new(job.settings, statistics, context)?;
    if job.settings.model.bert().is_some_and(|bert| bert.standardise) {
        // A sample of 1,000 documents gives the same means as the whole set, and fits in memory.
        let entries = job.train.entries();
        let sample = entries.iter().step_by(entries.len().div_ceil(1000).max(1)).cloned();
        pipeline.measure_bert_states(&Corpus::from_iter(sample).load()?)?;
    }
    let network = pipeline.network(stream(job.seed, Purpose::Initialisation, 0))?;
    Ok((pipeline, network))
}

fn pk_of(model: &Model, corpus: &Corpus) -> Result<f64> {
    let mut total = Counts::default();
    for entries in corpus.entries().chunks(512) {
        let documents = Corpus::from_iter(entries.iter().cloned()).load()?;
        for (document, prediction) in documents.iter().zip(model.predict(&documents)?) {
            total = total + Counts::of(&document.reference, &prediction.segmentation)?;
        }
    }
    Ok(total.pk())
}
