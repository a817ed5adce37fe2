//! Documents a second, measured as `reference/peer.py` measures them.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use dsgseg_corpus::Document;
use dsgseg_models::Statistics;
use serde::Serialize;

use crate::{
    Context, Error, Model, Result, Settings,
    engine::Engine,
    learner::{Learner, Snapshot, lessons},
    model::sentences_of,
    seeds::{Purpose, stream},
};

/// A model's size and speed.
#[derive(Clone, Debug, Serialize)]
pub struct Rates {
    /// Trained values.
    pub parameters: usize,
    /// Documents a second: reading, splitting into words, and building graphs or other inputs.
    pub prepare: f64,
    /// Documents a second: forward, backward and Adam. Zero for a baseline.
    pub train: f64,
    /// Documents a second: forward alone.
    pub score: f64,
    /// The most that the process has held, where the system tells.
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
    settings.vectors.source = "hashed".into();
    let engine =
        Engine::open(&settings, Statistics::of(&documents, &settings.architecture), None, context)?;
    let (mut lexicon, mut embedding) = (engine.lexicon(), Duration::ZERO);
    let (prepared, preparing) = timed(|| {
        engine.prepare_with(&sentences_of(&documents), &mut lexicon, |words| {
            let (vectors, time) = timed(|| engine.embed(words));
            embedding += time;
            vectors
        })
    });
    let (prepared, size) = (prepared?, settings.train.batch_size);

    let mut learner = Learner::new(Snapshot::start(engine.initial_weights(0)?, &engine), &engine);
    let (lessons, mut dropout) = (lessons(&prepared, &documents), stream(0, Purpose::Dropout, 0));
    let training = after_warming_up(&lessons, size, |lessons| {
        let losses =
            lessons.chunks(size).map(|batch| learner.step(&engine, batch, &lexicon, &mut dropout));
        // Reading the sum waits for a GPU to finish.
        black_box(losses.reduce(|sum, loss| sum + loss).map(|sum| sum.into_scalar::<f32>()));
    });
    let weights = learner.weights();
    let scoring = after_warming_up(&prepared.examples, size, |examples| {
        black_box(engine.score_batches(examples.chunks(size), &lexicon, &weights));
    });
    Ok(Rates {
        parameters: engine.network.parameter_count(),
        prepare: rate(reading + preparing - embedding),
        train: rate(training),
        score: rate(scoring),
        peak_memory_mb: peak_memory_mb(std::process::id()),
    })
}

/// A process's peak resident memory in MiB, on Linux.
pub fn peak_memory_mb(process: u32) -> Option<f64> {
    // In a PID namespace that kept the outer /proc, our own number names some other process.
    let entry = if process == std::process::id() { "self".to_owned() } else { process.to_string() };
    let status = std::fs::read_to_string(format!("/proc/{entry}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(line.trim().strip_suffix("kB")?.trim().parse::<f64>().ok()? / 1024.0)
}

fn after_warming_up<T>(items: &[T], batch_size: usize, mut pass: impl FnMut(&[T])) -> Duration {
    pass(&items[..batch_size.min(items.len())]);
    timed(|| pass(items)).1
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let started = Instant::now();
    (work(), started.elapsed())
}
