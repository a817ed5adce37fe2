//! The training loop.

use std::path::Path;
use std::time::{Duration, Instant};

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_files::Lock;
use dsgseg_inference::{
    Context, Decoder, MODEL_FILE, Model, Pipeline, Prepared, Settings, score, sentences_of,
};
use dsgseg_metrics::{Counts, best_threshold};
use dsgseg_models::{Lexicon, Statistics};
use dsgseg_progress::Progress;
use dsgseg_records::{Epoch, StateCache, Training};
use rand::seq::SliceRandom;
use tracing::info;

use crate::checkpoint::{Checkpoint, Checkpoints, UnfinishedEpoch};
use crate::learner::{Learner, labelled};
use crate::schedule::{best_epoch, is_over};
use crate::seeds::{Purpose, stream};
use crate::{Error, Result, augment, memory};

/// The weights, Adam's two moments and the best epoch are in memory, and twice more while a
/// checkpoint of them is written.
const COPIES_OF_THE_WEIGHTS: u64 = 12;
/// The most training that an interruption loses. Without checkpoints inside an epoch, one that is
/// longer than a cluster's time limit would never end.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(180);

/// One model to train.
pub struct TrainingJob<'a> {
    /// The model and its schedule.
    pub settings: &'a Settings,
    /// Seeds initialisation, shuffling and dropout.
    pub seed: u64,
    /// The documents to learn from.
    pub train: &'a [Document],
    /// The documents that choose the epoch and the threshold.
    pub dev: &'a [Document],
    /// Where the checkpoint and the model go.
    pub folder: &'a Path,
}

/// Trains until dev stops improving, and saves the best epoch as [`MODEL_FILE`].
///
/// It resumes from a checkpoint of the same job, with the result that an unbroken run would have
/// had. The last checkpoint is left for the caller to delete once its own results are safe.
pub fn fit(job: &TrainingJob<'_>, context: &Context) -> Result<(Model, Training)> {
    fit_saving_when(job, context, &|unsaved| unsaved >= BETWEEN_CHECKPOINTS)
}

/// After each batch, `is_due` says whether to write a checkpoint, given the time since the last.
pub(crate) fn fit_saving_when(
    job: &TrainingJob<'_>,
    context: &Context,
    is_due: &dyn Fn(Duration) -> bool,
) -> Result<(Model, Training)> {
    let cap = job.settings.train.documents;
    let job = &TrainingJob {
        train: job.train.get(..cap).filter(|_| cap > 0).unwrap_or(job.train),
        ..*job
    };
    // Pk has no window in fewer than three sentences, so every epoch would tie at zero.
    for (set, documents, sentences) in [("training", job.train, 2), ("dev", job.dev, 3)] {
        if documents.iter().all(|document| document.sentences.len() < sentences) {
            return Err(Error::NoDocuments { set, sentences });
        }
    }
    // Two processes in one folder would each replace the other's checkpoint and model.
    let lock = Lock::try_take(&job.folder.join(".training.lock"))?;
    let _lock = lock.ok_or_else(|| Error::Busy(job.folder.to_owned()))?;
    dsgseg_files::remove_abandoned_writes(job.folder);

    let statistics = Statistics::of(job.train, &job.settings.architecture);
    let pipeline = Pipeline::new(job.settings, statistics, context)?;
    let checkpoints = Checkpoints::of(job, context)?;
    let trainer = Trainer { job, pipeline: &pipeline, checkpoints: &checkpoints, is_due };
    let Checkpoint { best, epochs, .. } = trainer.train()?;

    let (kept, network) = best_epoch(&epochs).zip(best).expect("at least one epoch has run");
    let cost = pipeline.resources.bert.as_ref().and_then(|bert| bert.cache_cost());
    let training = Training {
        parameters: network.num_params(),
        documents: job.train.len(),
        batch_size: job.settings.train.batch_size,
        best_epoch: kept.epoch,
        threshold: kept.threshold,
        state_cache: cost
            .map(|cost| StateCache { bytes: cost.bytes, fill_seconds: cost.fill_seconds }),
        epochs,
    };
    let model = Model::save(&job.folder.join(MODEL_FILE), pipeline, network, training.threshold)?;
    checkpoints.remove_spare();
    Ok((model, training))
}

struct Trainer<'a> {
    job: &'a TrainingJob<'a>,
    pipeline: &'a Pipeline,
    checkpoints: &'a Checkpoints,
    is_due: &'a dyn Fn(Duration) -> bool,
}

impl Trainer<'_> {
    fn train(&self) -> Result<Checkpoint> {
        let Self { job, pipeline, checkpoints, .. } = *self;
        let mut state = self.first_state()?;
        if is_over(&job.settings.train, &state.epochs) {
            return Ok(state);
        }

        let (mut lexicon, network) = (pipeline.lexicon(), state.learner.network());
        let train = pipeline.prepare(network, &sentences_of(job.train), &mut lexicon)?;
        let dev_documents =
            [job.dev.to_vec(), augment::for_dev(job.dev, &job.settings.augment)].concat();
        let dev = pipeline.prepare(network, &sentences_of(&dev_documents), &mut lexicon)?;
        let references: Vec<_> = dev_documents.iter().map(|document| &document.reference).collect();
        info!("training {} parameters on {} documents", network.num_params(), job.train.len());

        while !is_over(&job.settings.train, &state.epochs) {
            let epoch = state.epochs.len() + 1;
            let (loss, seconds) = self.run_epoch(&train, &mut lexicon, &mut state)?;
            let network = state.learner.for_scoring();
            let probabilities = score(&network, &dev, &lexicon);
            if !loss.is_finite()
                || probabilities.iter().flatten().any(|probability| probability.is_nan())
            {
                return Err(Error::Diverged(epoch));
            }
            let (threshold, dev_pk) = grade(job.settings.decoder, &references, &probabilities)?;
            state.epochs.push(Epoch { epoch, loss, dev_pk, threshold, seconds });
            if best_epoch(&state.epochs).is_some_and(|best| best.epoch == epoch) {
                state.best = Some(network);
            }
            checkpoints.write(&state)?;
            let rule =
                threshold.map(|value| format!(" at threshold {value:.2}")).unwrap_or_default();
            info!("epoch {epoch}: loss {loss:.4}, dev Pk {dev_pk:.2}{rule}, {seconds:.1} s");
        }
        Ok(state)
    }

    /// The checkpoint's state if there is one, and otherwise a new network's.
    fn first_state(&self) -> Result<Checkpoint> {
        let Self { job, pipeline, .. } = *self;
        let network = pipeline.network(stream(job.seed, Purpose::Initialisation, 0))?;
        memory::check_fits(network.num_params(), COPIES_OF_THE_WEIGHTS)?;
        Ok(self.checkpoints.read(&network, pipeline)?.unwrap_or_else(|| Checkpoint {
            learner: Learner::start(network, pipeline, job.seed),
            best: None,
            epochs: Vec::new(),
            unfinished: None,
        }))
    }

    /// What is left of one pass over the training documents and this epoch's made-up ones. Returns
    /// the whole pass's mean loss and its seconds.
    fn run_epoch(
        &self,
        train: &Prepared,
        lexicon: &mut Lexicon,
        state: &mut Checkpoint,
    ) -> Result<(f64, f64)> {
        let Self { job, pipeline, .. } = *self;
        let (epoch, mut since) = (state.epochs.len() + 1, Instant::now());
        let extra_documents = augment::for_epoch(job.train, &job.settings.augment, job.seed, epoch);
        let extra =
            pipeline.prepare(state.learner.network(), &sentences_of(&extra_documents), lexicon)?;
        let mut all = [labelled(train, job.train), labelled(&extra, &extra_documents)].concat();
        all.shuffle(&mut stream(job.seed, Purpose::Shuffling, epoch));
        let mut done = state.unfinished.take().unwrap_or_else(|| UnfinishedEpoch {
            batches: 0,
            loss: 0.0,
            seconds: 0.0,
            dropout: stream(job.seed, Purpose::Dropout, epoch),
        });

        let batches = all.chunks(job.settings.train.batch_size);
        let (steps, batches) = (batches.len(), batches.skip(done.batches));
        let left: usize = batches.clone().map(<[_]>::len).sum();
        let progress = Progress::items(&format!("epoch {epoch}"), left as u64);
        let mut loss = Tensor::<1>::full([1], done.loss, &pipeline.device);
        for batch in batches {
            let passed = state.epochs.len() as f64 + done.batches as f64 / steps as f64;
            loss = loss + state.learner.step(batch, lexicon, &mut done.dropout, passed);
            state.learner.update_average(steps);
            done.batches += 1;
            progress.advance(batch.len() as u64);
            if (self.is_due)(since.elapsed()) {
                done.loss = loss.clone().into_scalar();
                if !done.loss.is_finite() {
                    return Err(Error::Diverged(epoch));
                }
                done.seconds += since.elapsed().as_secs_f64();
                state.unfinished = Some(done.clone());
                self.checkpoints.write(state)?;
                (state.unfinished, since) = (None, Instant::now());
            }
        }
        let mean = f64::from(loss.into_scalar::<f32>()) / steps as f64;
        Ok((mean, done.seconds + since.elapsed().as_secs_f64()))
    }
}

/// The best threshold, if the decoder has one, and the Pk that it gives.
fn grade(
    decoder: Decoder,
    references: &[&Segmentation],
    probabilities: &[Vec<f32>],
) -> Result<(Option<f32>, f64)> {
    if decoder == Decoder::Threshold {
        let (threshold, pk) = best_threshold(references, probabilities);
        return Ok((Some(threshold), pk));
    }
    let documents = references.iter().zip(probabilities).filter(|(_, gaps)| !gaps.is_empty());
    let counts = documents
        .map(|(reference, gaps)| Counts::of(reference, &dsgseg_decode::least_expected_pk(gaps)));
    Ok((None, counts.sum::<Result<Counts, _>>()?.pk()))
}
