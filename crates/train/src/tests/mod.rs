//! Tests of whole models, and what they share.

#[cfg(feature = "tch")]
mod backends;
mod every_model;
mod faults;
mod pytorch;
mod stored;

use std::path::Path;

use crate::{Backend, Context, Error, Job, MODEL_NAMES, Model, Settings, fit, parse_assignment};
use dsgseg_corpus::{Document, Sentence};
use dsgseg_datasets::Library;
use dsgseg_kernels::{Matrix, download, upload};
use dsgseg_models::{Lexicon, Pass};
use dsgseg_records::Training;
use tempfile::TempDir;

use crate::{
    engine::{Engine, Prepared},
    learner::{differentiate, lessons},
};

const TINY: &str = "vectors.source=hashed vectors.width=16 graph.width=16 counts.vocabulary=300 \
    counts.components=12 lstm.hidden=8 tree.width=8 tree.attention=4 head.hidden=12 train.epochs=2 \
    train.batch_size=2 train.rate=0.02";

fn trained_models() -> impl Iterator<Item = &'static str> {
    MODEL_NAMES.iter().copied().filter(|name| Settings::preset(name).unwrap().is_trained())
}

/// A small version of `model` that needs no download.
fn tiny(model: &str, changes: &str) -> Settings {
    let mut settings = Settings::preset(model).unwrap();
    let bert = concat!("bert.model=", env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tiny-bert");
    for change in TINY.split_whitespace().chain([bert]).chain(changes.split_whitespace()) {
        let (key, value) = parse_assignment(change).unwrap();
        settings.set(&key, &value).unwrap();
    }
    settings
}

/// A folder to train in, with three documents of the bundled sample.
struct Workshop {
    folder: TempDir,
    context: Context,
    documents: Vec<Document>,
}

impl Workshop {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let context = Context { backend: Backend::Ndarray, cache: folder.path().join("cache") };
        let documents =
            Library::new(context.cache.clone(), None).load("sample/train", Some(3)).unwrap();
        Self { folder, context, documents }
    }

    fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Dev is the training set, so the kept epoch is the one that fits it best.
    fn fit(&self, settings: &Settings, seed: u64) -> Result<(Model, Training), Error> {
        let (train, dev) = (&self.documents, &self.documents);
        fit(&Job { settings, seed, train, dev, folder: self.path() }, &self.context)
    }

    fn scores(&self, model: &Model) -> Vec<Vec<f32>> {
        let documents: Vec<&[Sentence]> =
            self.documents.iter().map(|d| d.sentences.as_slice()).collect();
        model.probabilities(&documents).unwrap()
    }
}

/// Without dropout: the logits, the loss, and the gradient of each weight that has one, by name.
fn logits_and_gradients(
    engine: &Engine,
    weights: Vec<Matrix>,
    (prepared, documents): (&Prepared, &[Document]),
    lexicon: &Lexicon,
) -> Vec<(String, Matrix)> {
    let weights: Vec<_> =
        weights.into_iter().map(|weight| upload(weight, &engine.device)).collect();
    let examples: Vec<_> = prepared.examples.iter().collect();
    let logits = engine.network.logits(&examples, &mut Pass::new(&weights, lexicon, None));
    let (loss, gradients) =
        differentiate(engine, weights, &lessons(prepared, documents), lexicon, None);
    let gradients = engine.network.parameters().iter().zip(gradients);
    let gradients = gradients
        .filter_map(|(parameter, found)| Some((format!("gradient/{}", parameter.name), found?)));
    let results = [("logits".into(), logits), ("loss".into(), loss.unsqueeze())];
    results.into_iter().chain(gradients).map(|(name, found)| (name, download(found))).collect()
}

/// The largest difference, and the largest expected value. A NaN is larger than any number.
fn compare(found: &Matrix, expected: &Matrix) -> (f32, f32) {
    assert_eq!(found.shape(), expected.shape());
    let pairs = || found.values().iter().zip(expected.values());
    let difference = pairs().map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp);
    (difference.unwrap(), pairs().map(|(_, b)| b.abs()).max_by(f32::total_cmp).unwrap())
}
