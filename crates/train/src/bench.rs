//! Documents a second, measured as `reference/peer.py` measures them.

use std::hint::black_box;
use std::time::{Duration, Instant};

use burn::module::Module;
use dsgseg_corpus::Document;
use dsgseg_models::{Context, Model, Pipeline, Settings, Statistics, score_batches, sentences_of};
use serde::Serialize;

use crate::batches::{labelled, visit_batches};
use crate::error::{Error, Result};
use crate::learner::Learner;
use crate::memory::{check_fits, peak_memory_mb};
use crate::seeds::{Purpose, stream};

/// A model's size and speed.
#[derive(Clone, Debug, Serialize)]
pub struct Rates {
    /// The number of trained parameters.
    pub parameters: usize,
    /// Documents a second: reading, splitting into words, and building graphs or other inputs.
    pub prepare: f64,
    /// Documents a second: forward, backward and Adam. Zero for a baseline.
    pub train: f64,
    /// Documents a second: forward alone.
    pub score: f64,
    /// The process's peak memory, on systems that report it.
    pub peak_memory_mb: Option<f64>,
}

/// Times `read` and preparation, then one pass of training and one of scoring, each after one batch
/// to warm up. As in the peer, word vectors are random and making them is not timed.
pub fn bench(
    settings: &Settings,
    context: &Context,
    read: impl FnOnce() -> Vec<Document>,
) -> Result<Rates> {
    let (documents, reading) = timed(read);
    let rate = |time: Duration| documents.len() as f64 / time.as_secs_f64();
    if documents.iter().all(|document| document.sentences.len() < 2) {
        return Err(Error::NoDocuments { set: "benchmark", sentences: 2 });
    }
    if let Some(baseline) = Model::baseline(settings, 0) {
        let score = rate(timed(|| black_box(baseline.predict(&documents))).1);
        return Ok(Rates {
            parameters: 0,
            prepare: rate(reading),
            train: 0.0,
            score,
            peak_memory_mb: peak_memory_mb(std::process::id()),
        });
    }

    let mut settings = settings.clone();
    settings.model.vectors.source = "hashed".into();
    let statistics = Statistics::of(&documents.clone().into(), settings.statistics_request())?;
    let pipeline = Pipeline::new(&settings, statistics, context)?;
    let network = pipeline.network(stream(0, Purpose::Initialisation, 0))?;
    let parameters = network.num_params();
    // The weights, their gradients and Adam's two moments.
    check_fits(parameters, 4)?;
    let (mut lexicon, mut embedding) = (pipeline.lexicon(), Duration::ZERO);
    let (prepared, preparing) = timed(|| {
        pipeline.prepare_with(&network, &sentences_of(&documents), &mut lexicon, |words| {
            let (vectors, time) = timed(|| pipeline.embed(words));
            embedding += time;
            vectors
        })
    });
    let (prepared, size) = (prepared?, settings.train.batch_size);

    let (mut learner, mut dropout) =
        (Learner::start(network, &pipeline, 0), stream(0, Purpose::Dropout, 0));
    let training = after_warming_up(&labelled(&prepared, &documents), size, |examples| {
        let mut last = None;
        visit_batches(examples, size, &learner.network().clone(), &lexicon, |batch| {
            last = Some(learner.step(batch, &mut dropout, 0.0));
            Ok(())
        })?;
        // Reading a loss waits for a GPU to finish.
        black_box(last.map(|losses| losses.download()));
        Ok(())
    })?;
    let network = learner.for_scoring();
    let scoring = after_warming_up(&prepared.examples, size, |examples| {
        black_box(score_batches(&network, examples.chunks(size), &lexicon));
        Ok(())
    })?;
    Ok(Rates {
        parameters,
        prepare: rate(reading + preparing - embedding),
        train: rate(training),
        score: rate(scoring),
        peak_memory_mb: peak_memory_mb(std::process::id()),
    })
}

fn after_warming_up<T>(
    items: &[T],
    batch_size: usize,
    mut pass: impl FnMut(&[T]) -> Result<()>,
) -> Result<Duration> {
    pass(&items[..batch_size.min(items.len())])?;
    let (result, time) = timed(|| pass(items));
    result.map(|()| time)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}
