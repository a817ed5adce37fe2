//! The training loop.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::path::Path;
use std::thread::{self, ScopedJoinHandle};
use std::time::Instant;

use burn::module::Module;
use dsgseg_io::Progress;
use dsgseg_models::{Network, Pipeline};
use rand::RngExt;
use rand::seq::SliceRandom;
use tracing::{info, warn};

use crate::checkpoint::Checkpoint;
use crate::description::UnfinishedEpoch;
use crate::dev::DevSet;
use crate::error::{Error, Result};
use crate::job::{Policy, TrainingJob};
use crate::job_key::JobKey;
use crate::learner::Learner;
use crate::loader::{Chunk, DataLoader};
use crate::losses::Losses;
use crate::schedule::{best_epoch, is_over};
use crate::seeds::{Purpose, stream};
use crate::training::Epoch;
use crate::{augment, history};

pub(crate) struct Trainer<'a> {
    pub(crate) job: &'a TrainingJob<'a>,
    pub(crate) key: &'a JobKey,
    pub(crate) pipeline: &'a Pipeline,
    pub(crate) policy: &'a Policy<'a>,
}

/// The weights that did best on dev.
pub(crate) struct Kept {
    pub(crate) network: Network,
    /// The epoch that they are from, which is number 0 for the starting weights.
    pub(crate) epoch: Epoch,
}

impl Trainer<'_> {
    /// Trains from the checkpoint if there is one, and otherwise from `network`.
    pub(crate) fn train(
        &self,
        network: Network,
        checkpoint: Option<&Path>,
    ) -> Result<(Kept, Vec<Epoch>)> {
        let Self { job, key, pipeline, policy } = *self;
        let config = &job.settings.train;
        let learner = Learner::start(network, pipeline, job.seed);
        let network = learner.for_scoring();
        let mut train = DataLoader::new(job.train, pipeline, &network, policy.kept_words)?;
        // The dev set gets a smaller share of the memory, as it is usually about a tenth as large.
        let mut dev = DevSet::new(job.dev, pipeline, &network, policy.kept_words / 6)?;
        let (parameters, documents) = (network.num_params(), job.train.entries().len());
        let how = if train.is_streamed() { ", streamed from disk" } else { "" };
        info!("training {parameters} parameters on {documents} documents{how}");

        let mut state = Checkpoint { learner, best: None, epochs: Vec::new(), unfinished: None };
        if let Some(path) = checkpoint {
            state = Checkpoint::read(path, job, key, pipeline, &network)?;
            let finished = state.epochs.len();
            match &state.unfinished {
                Some(part) => info!("resuming epoch {} after batch {}", finished + 1, part.batches),
                None => info!("resuming after epoch {finished}"),
            }
            history::write(job.folder, &state.epochs)?;
        }
        let mut start = None;
        // The optimiser copies weights that have a second owner, so they are kept only if needed.
        if let Some(network) = config.keep_start.then_some(network) {
            let epoch = dev.score(&network, Epoch::default())?;
            info!("starting weights: {}", epoch.dev_summary(config.select));
            start = Some(Kept { network, epoch });
        }

        while !is_over(config, &state.epochs) {
            let trained = self.run_epoch(&mut train, &mut state)?;
            let network = state.learner.for_scoring();
            let epoch = dev.score(&network, trained)?;
            state.epochs.push(epoch.clone());
            if best_epoch(config, &state.epochs) == Some(&epoch) {
                state.best = Some(network);
            }
            // This one is waited for, so that an epoch that has been reported is never lost.
            state.clone().write(job, key)?;
            history::write(job.folder, &state.epochs)?;
            info!("{}", epoch.summary(config.select));
        }

        let best = Kept {
            network: state.best.expect("at least one epoch has run"),
            epoch: best_epoch(config, &state.epochs).expect("at least one epoch has run").clone(),
        };
        // Unlike the epochs, these two are compared by Pk on the real documents. A model is tuned for
        // those, and may well get worse on synthetic ones.
        let cost = |kept: &Kept| match kept.epoch.selected_score {
            Some(score) => Some(config.select.as_cost(score)),
            None => kept.epoch.dev_pk,
        };
        match start {
            Some(start) if cost(&start) < cost(&best) => {
                warn!("training made the model worse on dev, so the starting weights are kept");
                Ok((start, state.epochs))
            }
            _ => Ok((best, state.epochs)),
        }
    }

    /// One pass over the training documents and this epoch's synthetic ones. It skips the batches
    /// that a checkpoint has already done. The result has no dev scores yet.
    fn run_epoch(&self, train: &mut DataLoader, state: &mut Checkpoint) -> Result<Epoch> {
        let Self { job, key, pipeline, policy } = *self;
        let (epoch, mut since) = (state.epochs.len() + 1, Instant::now());
        let synthetic = augment::for_epoch(job.train, &job.settings.train.augment, job.seed, epoch);
        let chunks = self.epoch_order(train, train.chunks(&synthetic), epoch);
        let mut done = state.unfinished.take().unwrap_or_else(|| UnfinishedEpoch {
            batches: 0,
            loss: 0.0,
            losses: BTreeMap::new(),
            batches_without_losses: 0,
            seconds: 0.0,
            dropout: stream(job.seed, Purpose::Dropout, epoch),
        });

        let size = job.settings.train.batch_size;
        let steps = chunks.len().div_ceil(size);
        let left = chunks.get(done.batches * size..).unwrap_or_default();
        let progress = Progress::items(&format!("epoch {epoch}"), left.len() as u64);
        let mut sums = Losses::upload(done.loss, &done.losses, &pipeline.device);
        let network = state.learner.network().clone();
        thread::scope(|scope| {
            // A large model's checkpoint takes many seconds to write, so training goes on meanwhile.
            let mut writing = None;
            train.for_each_batch(left, size, &network, |batch| {
                let epochs_passed = state.epochs.len() as f64 + done.batches as f64 / steps as f64;
                let examples = batch.labels.len();
                sums.add(state.learner.step(batch, &mut done.dropout, epochs_passed));
                state.learner.update_average(steps);
                done.batches += 1;
                progress.advance(examples as u64);
                if (policy.is_due)(since.elapsed()) {
                    (done.loss, done.losses) = sums.download();
                    if !done.loss.is_finite() {
                        return Err(Error::Diverged(epoch));
                    }
                    done.seconds += since.elapsed().as_secs_f64();
                    wait_for(writing.take())?;
                    let copy = Checkpoint { unfinished: Some(done.clone()), ..state.clone() };
                    writing = Some(scope.spawn(move || copy.write(job, key)));
                    since = Instant::now();
                }
                Ok(())
            })?;
            wait_for(writing)
        })?;

        let (total, by_name) = sums.download();
        if !total.is_finite() {
            return Err(Error::Diverged(epoch));
        }
        let summed = (steps - done.batches_without_losses) as f64;
        Ok(Epoch {
            epoch,
            loss: f64::from(total) / steps as f64,
            losses: by_name
                .into_iter()
                .map(|(name, sum)| (name, f64::from(sum) / summed))
                .collect(),
            seconds: done.seconds + since.elapsed().as_secs_f64(),
            ..Epoch::default()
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
            order.extend(repeat_n(chunk.clone(), weight as usize));
            if generator.random::<f64>() < weight.fract() {
                order.push(chunk.clone());
            }
        }
        if order.is_empty() {
            // Small weights on a few documents may have drawn none.
            order.extend(chunks.into_iter().take(1));
        }
        order.shuffle(&mut stream(self.job.seed, Purpose::Shuffling, epoch));
        order
    }
}

fn wait_for(writing: Option<ScopedJoinHandle<'_, Result<()>>>) -> Result<()> {
    match writing {
        Some(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        None => Ok(()),
    }
}
