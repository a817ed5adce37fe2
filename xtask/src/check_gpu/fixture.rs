//! The documents and models that are checked. All of them are inside the binary, so that a copy of
//! it works with no checkout and no network.

use std::fs;

use anyhow::Result;
use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_models::{Backend, Context, MODEL_NAMES, Precision, Settings};
use tempfile::TempDir;

macro_rules! tiny_bert_file {
    ($name:literal) => {
        include_bytes!(concat!("../../../crates/models/tests/fixtures/tiny-bert/", $name))
    };
}

// A BERT with two layers of width 16 and random weights.
const TINY_CONFIG: &[u8] = tiny_bert_file!("config.json");
const TINY_VOCABULARY: &[u8] = tiny_bert_file!("vocab.txt");
pub(super) const TINY_WEIGHTS: &[u8] = tiny_bert_file!("model.safetensors");

/// The manual's example encoder, which is made of stock burn layers. It is not a named model.
const EXAMPLE: &str = "example";

/// Makes any model small and quick to train. Only ndarray has 8-bit products, so they are off.
const NARROW: &str = "
    vectors.width=16 graph.width=16 counts.vocabulary=300 counts.components=12 lstm.hidden=8
    tree.width=8 tree.attention=4 example.width=16 head.hidden=12
    transformer.width=10 train.batch_size=2 train.rate=0.01 train.warmup_steps=0 bert.int8=false";

const NO_DROPOUT: &str = "
    graph.dropout=0 plus.dropout=0 transformer.dropout=0 example.dropout=0 head.dropout=0
    sentence_vectors.dropout=0";

/// Six documents of the sample have about as many words as one Wikipedia article.
const DOCUMENTS_AN_ARTICLE: usize = 6;

/// Every model that has weights to train.
pub(super) fn models() -> Vec<&'static str> {
    let is_trained = |name: &&str| Settings::preset(name).is_ok_and(|preset| preset.is_trained());
    MODEL_NAMES.iter().copied().filter(is_trained).chain([EXAMPLE]).collect()
}

pub(super) struct Fixture {
    /// Holds the tiny BERT, with and without dropout, and the cache.
    folder: TempDir,
    sample: Vec<Document>,
}

impl Fixture {
    pub(super) fn new() -> Result<Self> {
        let folder = TempDir::new()?;
        for (name, dropout) in [("bert", 0.1), ("bert-without-dropout", 0.0)] {
            let mut config: serde_json::Value = serde_json::from_slice(TINY_CONFIG)?;
            config["hidden_dropout_prob"] = dropout.into();
            config["attention_probs_dropout_prob"] = dropout.into();
            let bert = folder.path().join(name);
            fs::create_dir(&bert)?;
            fs::write(bert.join("config.json"), config.to_string())?;
            fs::write(bert.join("vocab.txt"), TINY_VOCABULARY)?;
            fs::write(bert.join("model.safetensors"), TINY_WEIGHTS)?;
        }
        let sample = Library::new(folder.path().join("cache"), None).load("sample/train", None)?;
        Ok(Self { folder, sample })
    }

    pub(super) fn context(&self, backend: Backend) -> Context {
        Context { backend, cache: self.folder.path().join("cache") }
    }

    /// The short documents that results are compared on.
    pub(super) fn documents(&self) -> &[Document] {
        &self.sample[..3]
    }

    /// Documents of a realistic length to time, each joined from several of the sample.
    pub(super) fn articles(&self, count: usize) -> Vec<Document> {
        let article = |number: usize| {
            let (mut sentences, mut gaps) = (Vec::new(), Vec::new());
            for part in self.sample.iter().cycle().skip(number).take(DOCUMENTS_AN_ARTICLE) {
                gaps.extend((!sentences.is_empty()).then_some(true));
                gaps.extend(part.reference.gaps());
                sentences.extend_from_slice(&part.sentences);
            }
            let (id, reference) = (number.to_string(), Segmentation::from_gaps(gaps));
            Document::new(id, sentences, reference)
        };
        (0..count).map(article).collect()
    }

    /// The model as it is named, but in float32, with hashed word vectors and the tiny BERT.
    pub(super) fn full_width(&self, model: &str) -> Result<Settings> {
        let mut settings = match model {
            EXAMPLE => Settings::default().with("encoder=example")?,
            _ => Settings::preset(model)?,
        };
        settings.model.precision = Precision::F32;
        settings.model.vectors.source = "hashed".into();
        settings.model.encoders.bert.model = self.folder.path().join("bert").display().to_string();
        // The tiny BERT has no more positions than this.
        settings.model.encoders.bert.window = 128;
        Ok(settings)
    }

    pub(super) fn narrow(&self, model: &str) -> Result<Settings> {
        Ok(self.full_width(model)?.with(NARROW)?)
    }

    /// The narrow model in the form that backends are compared in, since each draws its own masks.
    pub(super) fn without_dropout(&self, model: &str) -> Result<Settings> {
        let mut settings = self.narrow(model)?.with(NO_DROPOUT)?;
        let bert = self.folder.path().join("bert-without-dropout");
        settings.model.encoders.bert.model = bert.display().to_string();
        Ok(settings)
    }
}
