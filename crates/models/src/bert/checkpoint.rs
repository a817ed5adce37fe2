//! An open checkpoint: its sizes, its tokenizer and its weights.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use dsgseg_corpus::text::Sentence;
use dsgseg_embeddings::hub;
use dsgseg_embeddings::pretrained::{Tokenizer, WeightFile};
use dsgseg_io::Fingerprint;
use dsgseg_kernels::{Backend, Matrix, Precision};

use super::config::{BertConfig, Tuning};
use super::config_json;
use super::error::Error;
use super::frozen::{Frozen, load_modules};
use super::loader::Loader;
use super::shape::BertShape;
use super::states::{FrozenStates, StateCache, TokenIds};
use super::transformer::PretrainedTransformer;
use super::vectors::SentenceVectors;
use crate::layers::Init;

/// A checkpoint of BERT or of one of its relatives.
pub struct Bert {
    config: BertConfig,
    shape: BertShape,
    tokenizer: Tokenizer,
    /// Absent for a saved model that has its own copy of every weight.
    weights: Option<WeightFile>,
    identity: String,
    /// Present when the transformer is frozen.
    frozen: Option<(FrozenStates, SentenceVectors)>,
}

/// Refuses a checkpoint whose architecture is not supported. It downloads only `config.json`.
pub fn check_bert_config(model: &str, cache: &Path) -> Result<(), Error> {
    read_shape(&hub::file(model, hub::CONFIG, cache)?).map(drop)
}

fn read_shape(path: &Path) -> Result<BertShape, Error> {
    parse_shape(&dsgseg_io::read_text(path)?, path)
}

fn parse_shape(text: &str, path: &Path) -> Result<BertShape, Error> {
    config_json::parse(text).map_err(|cause| Error::Config { path: path.to_owned(), cause })
}

impl Bert {
    /// Finds or downloads the files, and checks them against each other. `is_saved` says that a saved
    /// model will supply the trained weights. A frozen transformer keeps its states under `cache`.
    /// `config_text` takes the place of the checkpoint's `config.json`.
    pub(crate) fn open(
        config: &BertConfig,
        is_saved: bool,
        config_text: Option<&str>,
        backend: Backend,
        precision: Precision,
        cache: &Path,
    ) -> Result<Self, Error> {
        // The small files come first, so that an unusable checkpoint costs no large download.
        let path = match config_text {
            Some(_) => Path::new(&config.model).join(hub::CONFIG),
            None => hub::file(&config.model, hub::CONFIG, cache)?,
        };
        let mut shape = match config_text {
            Some(text) => parse_shape(text, &path)?,
            None => read_shape(&path)?,
        };
        let tokenizer = hub::tokenizer(&config.model, cache)?;
        check_tokenizer(&tokenizer, &shape)
            .map_err(|cause| Error::Config { path, cause: cause.into() })?;
        shape.layers = config.layers_in_use(shape.layers);
        let tuning = config.tuning();
        let needs_weights = !is_saved || tuning != Tuning::Whole;
        let weights = needs_weights.then(|| hub::weights(&config.model, cache)).transpose()?;

        let mut identity = Fingerprint::new();
        identity.add(tokenizer.identity()).add(shape.identity());
        let (identity, frozen) = match (&weights, tuning) {
            (Some(file), Tuning::Frozen) => {
                let identity = file.remembered(&identity.hex(), cache, || {
                    let digest = Some(&mut identity);
                    load_modules(&shape, file, Backend::Ndarray, precision, digest)?;
                    Ok::<_, Error>(identity.hex())
                })?;
                let model = Frozen::load(config, &shape, (file, &identity), backend, precision)?;
                let model = Arc::new(model);
                let vectors = SentenceVectors::new(Arc::clone(&model), config.max_words, cache);
                (identity, Some((FrozenStates::new(model, cache), vectors)))
            }
            (Some(file), Tuning::Adapters { .. }) => {
                (identity.add(file.remembered("bytes", cache, || file.identity())?).hex(), None)
            }
            _ => (identity.hex(), None),
        };
        Ok(Self { config: config.clone(), shape, tokenizer, weights, identity, frozen })
    }

    /// Its sizes, with only the layers that are in use.
    pub(crate) fn shape(&self) -> &BertShape {
        &self.shape
    }

    /// `[CLS]`, as many of the text's pieces as the model has positions for, and `[SEP]`.
    pub(crate) fn tokenize(&self, text: &str) -> Vec<u32> {
        self.tokenizer.sentence(text, self.shape.max_tokens())
    }

    /// The transformer, for training.
    pub(crate) fn init(&self, init: &Init) -> Result<PretrainedTransformer, Error> {
        let (file, tuning) = (self.weights.as_ref(), self.config.tuning());
        let init = &init.with_rate(self.config.rate_of_weights());
        let mut loader = Loader { file, tuning, init, digest: None };
        Ok(PretrainedTransformer::load(&self.shape, &mut loader)?)
    }

    /// A digest of all that a saved model still takes from the checkpoint.
    pub(crate) fn identity(&self) -> &str {
        &self.identity
    }

    /// Refuses a checkpoint other than the one whose identity a saved model holds.
    pub(crate) fn check_identity(&self, saved: &str) -> Result<(), Error> {
        if saved == self.identity { Ok(()) } else { Err(Error::Changed(self.config.model.clone())) }
    }

    /// From now on, a frozen transformer writes the states and the sentence vectors that it computes
    /// to the cache.
    pub(crate) fn keep_states(&self) {
        if let Some((states, vectors)) = &self.frozen {
            states.keep();
            vectors.keep();
        }
    }

    /// For a frozen transformer, before [`Self::states`]: if it keeps its states, writes those of the
    /// documents to the cache.
    pub(crate) fn store_states(&self, documents: &[TokenIds]) -> Result<(), Error> {
        self.frozen().0.store(documents)
    }

    /// For a frozen transformer: what [`PretrainedTransformer::pooled_states`] gives for each document.
    /// They are read or computed for each batch, because the states of a corpus take gigabytes.
    pub(crate) fn states(&self, documents: &[&TokenIds]) -> Vec<Matrix> {
        self.frozen().0.get(documents)
    }

    /// For a frozen transformer: each document's `[sentences, hidden]`. A row is the pooled state, after
    /// the last layer in use, of a sentence's first `bert.max_words` tokens with the special ones. It
    /// depends on nothing but the sentence's text.
    pub(crate) fn sentence_vectors(&self, documents: &[&[Sentence]]) -> Result<Vec<Matrix>, Error> {
        self.frozen().1.get(documents, &self.tokenizer)
    }

    /// For a frozen transformer: what it cost to store the states or vectors of the documents so far.
    pub fn cache_cost(&self) -> Option<StateCache> {
        let (states, vectors) = self.frozen.as_ref()?;
        let (states, vectors) = (states.cost(), vectors.cost());
        let fill_seconds = states.fill_seconds + vectors.fill_seconds;
        Some(StateCache { bytes: states.bytes + vectors.bytes, fill_seconds })
    }

    fn frozen(&self) -> &(FrozenStates, SentenceVectors) {
        self.frozen.as_ref().expect("only a frozen transformer is asked for states")
    }
}

impl fmt::Debug for Bert {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Bert").field("model", &self.config.model).finish_non_exhaustive()
    }
}

fn check_tokenizer(tokenizer: &Tokenizer, shape: &BertShape) -> Result<(), String> {
    let (size, pieces) = (shape.vocab_size, tokenizer.vocabulary_size());
    if pieces > size {
        return Err(format!("vocab_size is {size}, but the tokenizer has {pieces} pieces"));
    }
    if tokenizer.added() != 2 {
        return Err("the tokenizer beside it does not put [CLS] and [SEP] around a sentence".into());
    }
    Ok(())
}
