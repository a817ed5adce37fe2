//! The training loop.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use burn::tensor::Tensor;
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_files::Progress;
use dsgseg_kernels::download;
use dsgseg_metrics::{Counts, best_threshold};
use dsgseg_models::{Lexicon, Statistics};
use dsgseg_records::{Epoch, Training};
use rand::seq::SliceRandom;
use tracing::info;

use crate::{
    Context, Error, MODEL_FILE, Model, Result, Settings, augment,
    checkpoint::{Checkpoint, Checkpoints, UnfinishedEpoch},
    engine::{Engine, Prepared},
    learner::{Learner, Snapshot, lessons},
    model::sentences_of,
    saved,
    schedule::best_epoch,
    seeds::{Purpose, stream},
    settings::Decoder,
};

/// The most training that an interruption loses. Without checkpoints inside an epoch, one that is
/// longer than a cluster's time limit would never end.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(180);

/// One model to train.
pub struct Job<'a> {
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
pub fn fit(job: &Job<'_>, context: &Context) -> Result<(Model, Training)> {
    fit_saving_when(job, context, &|unsaved| unsaved >= BETWEEN_CHECKPOINTS)
}

/// After each batch, `is_due` says whether to write a checkpoint, given the time since the last.
pub(crate) fn fit_saving_when(
    job: &Job<'_>,
    context: &Context,
    is_due: &dyn Fn(Duration) -> bool,
) -> Result<(Model, Training)> {
    let cap = job.settings.train.documents;
    let job = &Job { train: job.train.get(..cap).filter(|_| cap > 0).unwrap_or(job.train), ..*job };
    // Pk has no window in fewer than three sentences, so every epoch would tie at zero.
    for (set, documents, sentences) in [("training", job.train, 2), ("dev", job.dev, 3)] {
        if documents.iter().all(|document| document.sentences.len() < sentences) {
            return Err(Error::NoDocuments { set, sentences });
        }
    }
    let statistics = Statistics::of(job.train, &job.settings.architecture);
    let engine = Engine::open(job.settings, statistics, None, context)?;
    let checkpoints = Checkpoints::of(job, context)?;
    let Checkpoint { best, epochs, .. } =
        Trainer { job, engine: &engine, checkpoints: &checkpoints, is_due }.train()?;

    let kept = best_epoch(&epochs).expect("at least one epoch has run");
    let training = Training {
        parameters: engine.network.parameter_count(),
        documents: job.train.len(),
        batch_size: job.settings.train.batch_size,
        best_epoch: kept.epoch,
        threshold: kept.threshold,
        state_cache: engine.bert.as_ref().and_then(|bert| bert.state_cache()),
        epochs,
    };
    let weights = saved::write(&job.folder.join(MODEL_FILE), &engine, best, training.threshold)?;
    checkpoints.remove_spare();
    Ok((Model::trained(engine, weights, training.threshold), training))
}

struct Trainer<'a> {
    job: &'a Job<'a>,
    engine: &'a Engine,
    checkpoints: &'a Checkpoints,
    is_due: &'a dyn Fn(Duration) -> bool,
}

impl Trainer<'_> {
    fn train(&self) -> Result<Checkpoint> {
        let Self { job, engine, checkpoints, .. } = *self;
        let schedule = &job.settings.train;
        let mut state = match checkpoints.read(engine)? {
            Some(state) => state,
            None => {
                let learner = Learner::new(
                    Snapshot::start(engine.initial_weights(job.seed)?, engine),
                    engine,
                );
                Checkpoint { learner, best: Vec::new(), epochs: Vec::new(), unfinished: None }
            }
        };
        if schedule.is_over(&state.epochs) {
            return Ok(state);
        }

        let mut lexicon = engine.lexicon();
        let train = engine.prepare(&sentences_of(job.train), &mut lexicon)?;
        let dev_documents =
            [job.dev.to_vec(), augment::for_dev(job.dev, &job.settings.augment)].concat();
        let dev = engine.prepare(&sentences_of(&dev_documents), &mut lexicon)?;
        let references: Vec<_> = dev_documents.iter().map(|document| &document.reference).collect();
        info!(
            "training {} parameters on {} documents",
            engine.network.parameter_count(),
            job.train.len()
        );

        while !schedule.is_over(&state.epochs) {
            let epoch = state.epochs.len() + 1;
            let (loss, seconds) = self.run_epoch(&train, &mut lexicon, &mut state)?;
            let weights = state.learner.weights();
            let probabilities = engine.score(&dev, &lexicon, &weights);
            if !loss.is_finite()
                || probabilities.iter().flatten().any(|probability| probability.is_nan())
            {
                return Err(Error::Diverged(epoch));
            }
            let (threshold, dev_pk) = grade(job.settings.decoder, &references, &probabilities)?;
            state.epochs.push(Epoch { epoch, loss, dev_pk, threshold, seconds });
            if best_epoch(&state.epochs).is_some_and(|best| best.epoch == epoch) {
                state.best = weights.into_iter().map(download).collect();
            }
            checkpoints.write(&state, engine)?;
            let rule =
                threshold.map(|value| format!(" at threshold {value:.2}")).unwrap_or_default();
            info!("epoch {epoch}: loss {loss:.4}, dev Pk {dev_pk:.2}{rule}, {seconds:.1} s");
        }
        Ok(state)
    }

    /// What is left of one pass over the training documents and this epoch's made-up ones. Returns the
    /// whole pass's mean loss and its seconds.
    fn run_epoch(
        &self,
        train: &Prepared,
        lexicon: &mut Lexicon,
        state: &mut Checkpoint,
    ) -> Result<(f64, f64)> {
        let Self { job, engine, .. } = *self;
        let (epoch, mut since) = (state.epochs.len() + 1, Instant::now());
        let extra_documents = augment::for_epoch(job.train, &job.settings.augment, job.seed, epoch);
        let extra = engine.prepare(&sentences_of(&extra_documents), lexicon)?;
        let mut all = [lessons(train, job.train), lessons(&extra, &extra_documents)].concat();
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
        let mut loss = Tensor::<1>::full([1], done.loss, &engine.device);
        for batch in batches {
            loss = loss + state.learner.step(engine, batch, lexicon, &mut done.dropout);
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
                self.checkpoints.write(state, engine)?;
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
