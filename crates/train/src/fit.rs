//! From a job to its saved model.

use std::borrow::Cow;
use std::time::Duration;

use burn::module::Module;
use dsgseg_corpus::{Corpus, Entry};
use dsgseg_io::Lock;
use dsgseg_metrics::Counts;
use dsgseg_models::{Context, MODEL_FILE, Model, Network, Pipeline, Statistics, Subset};
use rand::seq::SliceRandom;

use crate::error::{Error, Result};
use crate::job::{Policy, TrainingJob};
use crate::job_key::JobKey;
use crate::migration::SPARE_FILE;
use crate::seeds::{Purpose, stream};
use crate::trainer::{Kept, Trainer};
use crate::training::Training;
use crate::{folder, memory};

/// The weights, Adam's two moments and the best epoch are in memory, and twice more while a
/// checkpoint of them is written. Training goes on meanwhile, with its gradients and the loader's copy.
const COPIES_OF_THE_WEIGHTS: u64 = 14;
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
    let key = JobKey::of(job, context)?;
    let checkpoint = folder::inspect(job, &key)?;

    let (pipeline, network) = first_network(job, context)?;
    let parameters = network.num_params();
    memory::check_fits(parameters, COPIES_OF_THE_WEIGHTS)?;
    let trainer = Trainer { job, key: &key, pipeline: &pipeline, policy };
    let (Kept { network, epoch: kept }, epochs) = trainer.train(network, checkpoint.as_deref())?;

    let state_cache = pipeline.resources.bert.as_ref().and_then(|bert| bert.cache_cost());
    let mut trained_on = job.init.map(|saved| saved.trained_on().clone()).unwrap_or_default();
    if kept.epoch > 0 {
        trained_on = trained_on.with(job.train);
    }
    let path = job.folder.join(MODEL_FILE);
    let model = Model::save(&path, pipeline, network, kept.threshold, &trained_on, &key)?;
    // It only takes up space, so failing to remove it is no reason to fail the run.
    let _ = std::fs::remove_file(job.folder.join(SPARE_FILE));

    let dev_pk = match kept.dev_pk {
        Some(pk) if !job.settings.train.save.half => pk,
        // Rounding the weights can move a few cuts, and this figure must be the one that `eval` gives.
        _ => pk_of(&model, job.dev)?,
    };
    let training = Training {
        parameters,
        documents: job.train.entries().len(),
        batch_size: job.settings.train.batch_size,
        epochs,
        best_epoch: kept.epoch,
        dev_pk: Some(dev_pk),
        threshold: kept.threshold,
        state_cache,
    };
    Ok((model, training))
}

/// The training documents that `train.documents` leaves.
fn subset<'a>(job: &TrainingJob<'a>) -> Cow<'a, Corpus> {
    let config = &job.settings.train;
    let mut entries: Vec<&Entry> = job.train.entries().iter().collect();
    if config.documents == 0 || config.documents >= entries.len() {
        return Cow::Borrowed(job.train);
    }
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
        let (pipeline, network) = saved.restore(job.settings, statistics, context)?;
        pipeline.keep_bert_states();
        return Ok((pipeline, network));
    }
    let statistics = Statistics::of(job.train, job.settings.statistics_request())?;
    let mut pipeline = Pipeline::new(job.settings, statistics, context)?;
    pipeline.keep_bert_states();
    if job.settings.model.bert().is_some_and(|bert| bert.standardise) {
        // A sample of 1,000 documents gives the same means as the whole set, and fits in memory.
        let entries = job.train.entries();
        let sample: Corpus =
            entries.iter().step_by(entries.len().div_ceil(1000)).cloned().collect();
        pipeline.measure_bert_states(&sample.load()?)?;
    }
    let network = pipeline.network(stream(job.seed, Purpose::Initialisation, 0))?;
    Ok((pipeline, network))
}

fn pk_of(model: &Model, corpus: &Corpus) -> Result<f64> {
    let mut total = Counts::default();
    for entries in corpus.entries().chunks(512) {
        let documents = entries.iter().cloned().collect::<Corpus>().load()?;
        for (document, prediction) in documents.iter().zip(model.predict(&documents)?) {
            total = total + Counts::of(&document.reference, &prediction.segmentation)?;
        }
    }
    Ok(total.pk())
}
