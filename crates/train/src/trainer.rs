//! The training loop.

use std::iter::repeat_n;
use std::time::Instant;

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_io::Progress;
use dsgseg_models::{Network, Pipeline};
use rand::RngExt;
use rand::seq::SliceRandom;
use tracing::info;

use crate::checkpoint::{Checkpoint, Checkpoints, UnfinishedEpoch};
use crate::dev::{DevScore, DevSet};
use crate::feed::{Chunk, Feed};
use crate::fit::Policy;
use crate::learner::Learner;
use crate::schedule::{best_epoch, is_over};
use crate::seeds::{Purpose, stream};
use crate::{Epoch, Error, Result, TrainingJob, augment, history};

pub(crate) struct Trainer<'a> {
    pub(crate) job: &'a TrainingJob<'a>,
    pub(crate) pipeline: &'a Pipeline,
    pub(crate) checkpoints: &'a Checkpoints,
    pub(crate) policy: &'a Policy<'a>,
}

impl Trainer<'_> {
    /// Trains from the checkpoint if there is one, and otherwise from `network`.
    pub(crate) fn train(&self, network: Network) -> Result<Checkpoint> {
        let Self { job, pipeline, checkpoints, policy } = *self;
        let mut state = checkpoints.read(&network, pipeline)?.unwrap_or_else(|| Checkpoint {
            learner: Learner::start(network, pipeline, job.seed),
            best: None,
            epochs: Vec::new(),
            unfinished: None,
        });
        history::write(job.folder, &state.epochs)?;
        if is_over(&job.settings.train, &state.epochs) {
            return Ok(state);
        }

        let network = state.learner.network();
        let mut train = Feed::new(job.train, pipeline, network, policy.kept_words)?;
        let mut dev = DevSet::new(job.dev, pipeline, network, policy.kept_words / 6)?;
        let (parameters, documents) = (network.num_params(), job.train.entries().len());
        let how = if train.is_streamed() { ", streamed from disk" } else { "" };
        info!("training {parameters} parameters on {documents} documents{how}");

        while !is_over(&job.settings.train, &state.epochs) {
            let epoch = state.epochs.len() + 1;
            let (loss, seconds) = self.run_epoch(&mut train, &mut state)?;
            let network = state.learner.for_scoring();
            let DevScore { threshold, pk, augmented_pk: augmented_dev_pk, selected_score } =
                dev.score(&network)?.filter(|_| loss.is_finite()).ok_or(Error::Diverged(epoch))?;
            let dev_pk = Some(pk);
            state.epochs.push(Epoch {
                epoch,
                loss,
                dev_pk,
                augmented_dev_pk,
                selected_score,
                threshold,
                seconds,
            });
            if best_epoch(&job.settings.train, &state.epochs)
                .is_some_and(|best| best.epoch == epoch)
            {
                state.best = Some(network);
            }
            checkpoints.write(&state)?;
            history::write(job.folder, &state.epochs)?;
            let rule = threshold.map(|it| format!(" at threshold {it:.2}")).unwrap_or_default();
            let augmented =
                augmented_dev_pk.map(|pk| format!(", augmented Pk {pk:.2}")).unwrap_or_default();
            let selected = selected_score
                .map(|score| format!(", dev {:?} {score:.4}", job.settings.train.select))
                .unwrap_or_default();
            info!(
                "epoch {epoch}: loss {loss:.4}, dev Pk {pk:.2}{rule}{augmented}{selected}, {seconds:.1} s"
            );
        }
        Ok(state)
    }

    /// What is left of one pass over the training documents and this epoch's made-up ones. Returns
    /// the whole pass's mean loss and its seconds.
    fn run_epoch(&self, train: &mut Feed, state: &mut Checkpoint) -> Result<(f64, f64)> {
        let Self { job, pipeline, .. } = *self;
        let (epoch, mut since) = (state.epochs.len() + 1, Instant::now());
        let made_up = augment::for_epoch(job.train, &job.settings.augment, job.seed, epoch);
        let chunks = self.in_order(train, train.chunks(&made_up), epoch);
        let mut done = state.unfinished.take().unwrap_or_else(|| UnfinishedEpoch {
            batches: 0,
            loss: 0.0,
            seconds: 0.0,
            dropout: stream(job.seed, Purpose::Dropout, epoch),
        });

        let size = job.settings.train.batch_size;
        let steps = chunks.len().div_ceil(size);
        let left = chunks.get(done.batches * size..).unwrap_or_default();
        let progress = Progress::items(&format!("epoch {epoch}"), left.len() as u64);
        let mut loss = Tensor::<1>::full([1], done.loss, &pipeline.device);
        train.for_each_batch(left, size, state.learner.for_scoring(), |batch, lexicon| {
            let passed = state.epochs.len() as f64 + done.batches as f64 / steps as f64;
            loss = loss.clone() + state.learner.step(batch, lexicon, &mut done.dropout, passed);
            state.learner.update_average(steps);
            done.batches += 1;
            progress.advance(batch.len() as u64);
            if (self.policy.is_due)(since.elapsed()) {
                done.loss = loss.clone().into_scalar();
                if !done.loss.is_finite() {
                    return Err(Error::Diverged(epoch));
                }
                done.seconds += since.elapsed().as_secs_f64();
                state.unfinished = Some(done.clone());
                self.checkpoints.write(state)?;
                (state.unfinished, since) = (None, Instant::now());
            }
            Ok(())
        })?;
        let mean = f64::from(loss.into_scalar::<f32>()) / steps as f64;
        Ok((mean, done.seconds + since.elapsed().as_secs_f64()))
    }

    /// Each chunk as often as its weight says, shuffled.
    fn in_order<'c>(&self, train: &Feed, chunks: Vec<Chunk<'c>>, epoch: usize) -> Vec<Chunk<'c>> {
        let mut generator = stream(self.job.seed, Purpose::Weighting, epoch);
        let mut copies = |chunk: &Chunk<'c>| {
            let weight = train.weight(chunk);
            let times = weight as usize + usize::from(generator.random::<f64>() < weight.fract());
            repeat_n(chunk.clone(), times)
        };
        let mut order = Vec::from_iter(chunks.iter().flat_map(&mut copies));
        if order.is_empty() {
            // Small weights on a few documents may have drawn none.
            order.extend(chunks.into_iter().take(1));
        }
        order.shuffle(&mut stream(self.job.seed, Purpose::Shuffling, epoch));
        order
    }
}
