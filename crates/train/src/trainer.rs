//! The training loop.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::time::Instant;

use burn::module::Module;
use dsgseg_io::Progress;
use dsgseg_models::{Network, Pipeline};
use rand::RngExt;
use rand::seq::SliceRandom;
use tracing::info;

use crate::checkpoint::{Checkpoint, Checkpoints, UnfinishedEpoch};
use crate::dev::{DevScore, DevSet};
use crate::error::{Error, Result};
use crate::job::{Policy, TrainingJob};
use crate::learner::Learner;
use crate::loader::{Chunk, DataLoader};
use crate::losses::Losses;
use crate::schedule::{best_epoch, is_over};
use crate::seeds::{Purpose, stream};
use crate::training::Epoch;
use crate::{augment, history};

pub(crate) struct Trainer<'a> {
    pub(crate) job: &'a TrainingJob<'a>,
    pub(crate) pipeline: &'a Pipeline,
    pub(crate) checkpoints: &'a Checkpoints,
    pub(crate) policy: &'a Policy<'a>,
}

/// The mean losses of one pass over the training documents, and the time that it took.
struct TrainingPass {
    loss: f64,
    losses: BTreeMap<String, f64>,
    seconds: f64,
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
        let mut train = DataLoader::new(job.train, pipeline, network, policy.kept_words)?;
        // The dev set gets a smaller share of the memory, as it is usually about a tenth as large.
        let mut dev = DevSet::new(job.dev, pipeline, network, policy.kept_words / 6)?;
        let (parameters, documents) = (network.num_params(), job.train.entries().len());
        let how = if train.is_streamed() { ", streamed from disk" } else { "" };
        info!("training {parameters} parameters on {documents} documents{how}");

        while !is_over(&job.settings.train, &state.epochs) {
            let epoch = state.epochs.len() + 1;
            let TrainingPass { loss, losses, seconds } = self.run_epoch(&mut train, &mut state)?;
            let network = state.learner.for_scoring();
            let DevScore { threshold, pk, ap, augmented_pk: augmented_dev_pk, selected_score } =
                dev.score(&network)?.filter(|_| loss.is_finite()).ok_or(Error::Diverged(epoch))?;
            let dev_pk = Some(pk);
            let parts =
                Vec::from_iter(losses.iter().map(|(name, loss)| format!("{name} {loss:.4}")));
            let parts =
                if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(" + ")) };
            state.epochs.push(Epoch {
                epoch,
                loss,
                losses,
                dev_pk,
                dev_ap: Some(ap),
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
                "epoch {epoch}: loss {loss:.4}{parts}, dev Pk {pk:.2}{rule}, AP {ap:.2}{augmented}{selected}, {seconds:.1} s"
            );
        }
        Ok(state)
    }

    /// One pass over the training documents and this epoch's synthetic ones. It skips the batches
    /// that a checkpoint has already done.
    fn run_epoch(&self, train: &mut DataLoader, state: &mut Checkpoint) -> Result<TrainingPass> {
        let Self { job, pipeline, .. } = *self;
        let (epoch, mut since) = (state.epochs.len() + 1, Instant::now());
        let synthetic = augment::for_epoch(job.train, &job.settings.train.augment, job.seed, epoch);
        let chunks = self.epoch_order(train, train.chunks(&synthetic), epoch);
        let mut done = state.unfinished.take().unwrap_or_else(|| UnfinishedEpoch {
            batches: 0,
            loss: 0.0,
            losses: BTreeMap::new(),
            seconds: 0.0,
            dropout: stream(job.seed, Purpose::Dropout, epoch),
        });

        let size = job.settings.train.batch_size;
        let steps = chunks.len().div_ceil(size);
        let left = chunks.get(done.batches * size..).unwrap_or_default();
        let progress = Progress::items(&format!("epoch {epoch}"), left.len() as u64);
        let mut sums = Losses::upload(done.loss, &done.losses, &pipeline.device);
        // A checkpoint from an older release has only the total loss, so each head's share of it is
        // unknown for this epoch.
        let lacks_parts = done.batches > 0 && done.losses.is_empty();
        // The loader uses its copy of the network only to prepare inputs, never its weights.
        train.for_each_batch(left, size, state.learner.for_scoring(), |batch, lexicon| {
            let epochs_passed = state.epochs.len() as f64 + done.batches as f64 / steps as f64;
            sums.add(state.learner.step(batch, lexicon, &mut done.dropout, epochs_passed));
            if lacks_parts {
                sums.by_name.clear();
            }
            // With `train.average`, this updates the moving average of the weights.
            state.learner.update_average(steps);
            done.batches += 1;
            progress.advance(batch.len() as u64);
            if (self.policy.is_due)(since.elapsed()) {
                (done.loss, done.losses) = sums.download();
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
        let (total, by_name) = sums.download();
        let mean = |sum: f32| f64::from(sum) / steps as f64;
        Ok(TrainingPass {
            loss: mean(total),
            losses: by_name.into_iter().map(|(name, sum)| (name, mean(sum))).collect(),
            seconds: done.seconds + since.elapsed().as_secs_f64(),
        })
    }

    /// Each chunk as often as its weight says, shuffled.
    fn epoch_order<'c>(
        &self,
        train: &DataLoader,
        chunks: Vec<Chunk<'c>>,
        epoch: usize,
    ) -> Vec<Chunk<'c>> {
        let mut generator = stream(self.job.seed, Purpose::Weighting, epoch);
        let mut order = Vec::new();
        for chunk in &chunks {
            // A weight of 2.3 gives two copies, and a third with probability 0.3.
            let weight = train.weight(chunk);
            let has_extra = generator.random::<f64>() < weight.fract();
            order.extend(repeat_n(chunk.clone(), weight as usize + usize::from(has_extra)));
        }
        if order.is_empty() {
            // Small weights on a few documents may have drawn none.
            order.extend(chunks.into_iter().take(1));
        }
        order.shuffle(&mut stream(self.job.seed, Purpose::Shuffling, epoch));
        order
    }
}
