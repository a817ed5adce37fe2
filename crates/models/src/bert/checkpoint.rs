//! A BERT checkpoint in use.

use std::fmt;
use std::path::{Path, PathBuf};

use dsgseg_embeddings::hub;
use dsgseg_embeddings::pretrained::{Tokenizer, WeightFile};
use dsgseg_io::Fingerprint;
use dsgseg_kernels::{Backend, Matrix, Precision};
use rand::SeedableRng;

use super::config::{BertConfig, Pooling};
use super::error::Error;
use super::model::BertModel;
use super::shape::BertShape;
use super::states::{CacheCost, StateCache, TokenIds};
use super::weights;
use crate::layers::{Generator, Init, load_weights};

/// The parts of a checkpoint.
struct BertFiles {
    /// Its `config.json`.
    config: PathBuf,
    /// Its tokenizer.
    tokenizer: Tokenizer,
    /// Frozen BERT always needs them. A tuned one that has been saved has weights of its own.
    weights: Option<WeightFile>,
}

/// A checkpoint's sizes, tokenizer and weights.
pub struct Bert {
    config: BertConfig,
    shape: BertShape,
    files: BertFiles,
    identity: String,
    /// Present when BERT is frozen.
    states: Option<StateCache>,
}

impl Bert {
    /// Checks the files against each other. If BERT is frozen, it loads the weights too, and keeps
    /// its states under `cache`.
    pub(crate) fn open(
        config: &BertConfig,
        needs_weights: bool,
        backend: Backend,
        precision: Precision,
        cache: &Path,
    ) -> Result<Self, Error> {
        let files = BertFiles {
            config: hub::file(&config.model, hub::CONFIG, cache)?,
            tokenizer: hub::tokenizer(&config.model, cache)?,
            weights: needs_weights.then(|| hub::weights(&config.model, cache)).transpose()?,
        };
        let shape = read_shape(&files)?.first_layers(config.layers);
        let mut identity = Fingerprint::new();
        identity.add(files.tokenizer.identity()).add(shape.identity());
        let states = match files.weights.as_ref().filter(|_| config.frozen) {
            Some(file) => {
                // Every weight is loaded, so this generator is never used.
                let init = Init::new(&backend.device()?, Generator::seed_from_u64(0))
                    .with_precision(precision);
                let model = load_weights(shape.init(config.pooling, &init), |name, shape| {
                    weights::read(file, name, shape).inspect(|weight| {
                        identity.add(Vec::from_iter(
                            weight.values.iter().flat_map(|x| x.to_le_bytes()),
                        ));
                    })
                })?;
                let mut key = identity.clone();
                key.add([u8::from(config.pooling == Pooling::Mean)]);
                // Each precision has its own states. Leaving float32 out keeps older caches in use.
                if precision != Precision::F32 {
                    key.add(precision.to_string());
                }
                Some(StateCache::new(model, shape.state_width(), &key.hex(), backend, cache))
            }
            None => None,
        };
        Ok(Self { config: config.clone(), shape, files, identity: identity.hex(), states })
    }

    /// Its sizes.
    pub(crate) fn shape(&self) -> &BertShape {
        &self.shape
    }

    /// `[CLS]`, as many of the text's pieces as the model has positions for, and `[SEP]`.
    pub(crate) fn tokenize(&self, text: &str) -> Vec<u32> {
        self.files.tokenizer.sentence(text, self.shape.max_position_embeddings)
    }

    /// The transformer, for tuning. It starts from the pretrained weights if those were given.
    pub(crate) fn init(&self, init: &Init) -> Result<BertModel, Error> {
        let model = self.shape.init(self.config.pooling, init);
        match &self.files.weights {
            Some(file) => Ok(load_weights(model, |name, shape| weights::read(file, name, shape))?),
            None => Ok(model),
        }
    }

    /// A digest of all that a saved model still takes from the checkpoint.
    pub(crate) fn identity(&self) -> &str {
        &self.identity
    }

    /// Refuses a checkpoint other than the one whose identity a saved model holds.
    pub(crate) fn check_identity(&self, saved: &str) -> Result<(), Error> {
        if saved == self.identity { Ok(()) } else { Err(Error::Changed(self.config.model.clone())) }
    }

    /// Frozen BERT only: computes the documents' states ahead of their use.
    pub(crate) fn store_states(&self, documents: &[TokenIds]) -> Result<(), Error> {
        self.frozen().store(documents).map_err(Error::States)
    }

    /// Frozen BERT only: what [`BertModel::forward`] gives for a document. States are read batch by
    /// batch, because a corpus's run to gigabytes.
    pub(crate) fn states(&self, document: &TokenIds) -> Matrix {
        self.frozen().read(document)
    }

    /// For frozen BERT, what the states of the documents so far cost to store.
    pub fn cache_cost(&self) -> Option<CacheCost> {
        self.states.as_ref().map(StateCache::cost)
    }

    fn frozen(&self) -> &StateCache {
        self.states.as_ref().expect("only frozen BERT is asked for states")
    }
}

impl fmt::Debug for Bert {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Bert").field("model", &self.config.model).finish_non_exhaustive()
    }
}

fn read_shape(BertFiles { config, tokenizer, .. }: &BertFiles) -> Result<BertShape, Error> {
    let unfit = |cause| Error::Config { path: config.clone(), cause };
    let shape: BertShape = serde_json::from_str(&dsgseg_io::read_text(config)?)
        .map_err(|cause| unfit(cause.into()))?;
    shape.check().map_err(|cause| unfit(cause.into()))?;
    let (size, pieces) = (shape.vocab_size, tokenizer.vocabulary_size());
    if pieces > size {
        return Err(unfit(
            format!("vocab_size is {size}, but the tokenizer has {pieces} pieces").into(),
        ));
    }
    match tokenizer.sentence("", shape.max_position_embeddings).len() {
        2 => Ok(shape),
        _ => Err(unfit(
            "the tokenizer beside it does not put [CLS] and [SEP] around a sentence".into(),
        )),
    }
}
