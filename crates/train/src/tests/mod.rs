//! Tests of whole models, and what they share.

mod bert;
mod cats;
mod corpora;
mod every_model;
mod faults;
mod folders;
mod losses;
mod naming;
mod options;
mod precision;
mod pytorch;
mod stored;
mod windows;

use std::path::Path;

use burn::module::{Module, Param};
use burn::optim::GradientsParams;
use burn::tensor::Tensor;
use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::text::Sentence;
use dsgseg_corpus::{Corpus, Document};
use dsgseg_models::layers::{
    SeededDropout, VisitNamed, Weight, Weights, draw_weights, visit_named,
};
use dsgseg_models::{
    Backend, Context, Lexicon, MODEL_NAMES, Model, Network, Pipeline, Prepared, Settings,
    Statistics, sentences_of,
};
use tempfile::TempDir;

use crate::batches::{LabelledBatch, labelled};
use crate::seeds::{Purpose, stream};
use crate::{Error, Training, TrainingJob, fit};

const TINY_BERT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../models/tests/fixtures/tiny-bert");
/// Stands for the manual's example encoder, which is no named model.
const EXAMPLE: &str = "example";
const TINY: &str = "vectors.source=hashed vectors.width=16 graph.width=16 counts.vocabulary=300 \
    counts.components=12 lstm.hidden=8 tree.width=8 tree.attention=4 example.width=16 head.hidden=12 train.epochs=2 \
    train.batch_size=2 train.rate=0.02 train.decay=none train.warmup_steps=0 bert.window=96 transformer.width=10";

fn trained_models() -> impl Iterator<Item = &'static str> {
    let named = MODEL_NAMES.iter().copied();
    named.filter(|name| Settings::preset(name).unwrap().is_trained()).chain([EXAMPLE])
}

/// A small version of `model` that needs no download.
fn tiny(model: &str, changes: &str) -> Settings {
    let (model, encoder) =
        if model == EXAMPLE { ("dsg-seg", "encoder=example") } else { (model, "") };
    let mut settings = Settings::preset(model).unwrap();
    settings.model.encoders.bert.model = TINY_BERT.into();
    settings.with(&format!("{TINY} {encoder} {changes}")).unwrap()
}

/// A folder to train in, with three documents of the bundled sample.
struct TestRun {
    folder: TempDir,
    context: Context,
    documents: Vec<Document>,
}

impl TestRun {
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
        let corpus = self.documents.clone().into();
        fit(&TrainingJob { seed, ..self.job(settings, &corpus, &corpus) }, &self.context)
    }

    /// As [`Self::fit`] with seed 0, but it may replace another job's work.
    fn refit(&self, settings: &Settings) -> (Model, Training) {
        let corpus = self.documents.clone().into();
        let job = TrainingJob { replace: true, ..self.job(settings, &corpus, &corpus) };
        fit(&job, &self.context).unwrap()
    }

    fn job<'a>(
        &'a self,
        settings: &'a Settings,
        train: &'a Corpus,
        dev: &'a Corpus,
    ) -> TrainingJob<'a> {
        TrainingJob {
            settings,
            seed: 0,
            train,
            dev,
            init: None,
            folder: self.path(),
            portable_checkpoint: None,
            replace: false,
        }
    }

    fn scores(&self, model: &Model) -> Vec<Vec<f32>> {
        let documents: Vec<&[Sentence]> =
            self.documents.iter().map(|d| d.sentences.as_slice()).collect();
        model.probabilities(&documents).unwrap()
    }
}

/// A pipeline and a network with its first weights.
fn untrained(
    settings: &Settings,
    documents: &[Document],
    context: &Context,
) -> (Pipeline, Network) {
    let statistics =
        Statistics::of(&documents.to_vec().into(), settings.statistics_request()).unwrap();
    let pipeline = Pipeline::new(settings, statistics, context).unwrap();
    let network = pipeline.network(stream(0, Purpose::Initialisation, 0)).unwrap();
    draw_weights(&network, &pipeline.device, 0);
    (pipeline, network)
}

/// [`logits_and_gradients_of`] documents that are not yet prepared.
fn logits_and_gradients(pipeline: &Pipeline, network: Network, documents: &[Document]) -> Weights {
    let mut lexicon = pipeline.lexicon();
    let prepared = pipeline.prepare(&network, &sentences_of(documents), &mut lexicon).unwrap();
    logits_and_gradients_of(network, (&prepared, documents), &lexicon)
}

/// Without dropout: the logits, the loss, and the gradient of each weight that has one, by name.
fn logits_and_gradients_of(
    network: Network,
    (prepared, documents): (&Prepared, &[Document]),
    lexicon: &Lexicon,
) -> Weights {
    struct Collect(GradientsParams, Weights);
    impl VisitNamed for Collect {
        fn visit<const D: usize>(&mut self, name: &str, param: &Param<Tensor<D>>) {
            let gradient = self.0.remove::<D>(param.id).map(Weight::of);
            self.1.extend(gradient.map(|gradient| (format!("gradient/{name}"), gradient)));
        }
    }
    let examples: Vec<_> = prepared.examples.iter().collect();
    let states = network.forward(network.collate(&examples, lexicon), &mut SeededDropout::off());
    let logits = network.boundary_logits(&states);
    // Freezing turns stock dropout off, and the gradients are then turned on again.
    let network = network.train().freeze().set_require_grad(true);
    let loss = LabelledBatch::collate(&labelled(prepared, documents), &network, lexicon)
        .losses(&network, &mut SeededDropout::off())
        .total;
    let gradients = GradientsParams::from_grads(loss.backward(), &network);
    let results =
        [("logits".into(), Weight::of(logits)), ("loss".into(), Weight::of(loss.unsqueeze::<2>()))];
    let mut collect = Collect(gradients, results.into());
    visit_named(&network, &mut collect);
    collect.1
}

/// The largest difference, and the largest expected value. A NaN is larger than any number.
fn compare(found: &Weight, expected: &Weight) -> (f32, f32) {
    assert_eq!(found.shape, expected.shape);
    let pairs = || found.values.iter().zip(&expected.values);
    let difference = pairs().map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp);
    (difference.unwrap(), pairs().map(|(_, b)| b.abs()).max_by(f32::total_cmp).unwrap())
}
