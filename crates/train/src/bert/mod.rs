//! A BERT checkpoint from the model hub or a folder.

mod states;
#[cfg(test)]
mod tests;
mod weights;

use std::path::PathBuf;

use dsgseg_files::Fingerprint;
use dsgseg_kernels::{Matrix, upload};
use dsgseg_models::{BertConfig, BertShape, BertSource, FrozenBert, Parameter, Pieces, Pooling};
use dsgseg_records::StateCache;
use dsgseg_vectors::{Checkpoint, PieceTokenizer};

use crate::Context;
use states::States;

pub(crate) struct Bert {
    model: String,
    cache: PathBuf,
    shape: BertShape,
    tokenizer: PieceTokenizer,
    identity: String,
    /// Present when BERT is frozen.
    states: Option<States>,
}

/// Why a BERT checkpoint cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum BertError {
    /// Its `config.json` is damaged, or describes a model that is not BERT.
    #[error("{}: {cause}", path.display())]
    Config {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// It is not the one that a saved model was trained with.
    #[error("{0} has changed since the model was trained with it; restore it, or train again")]
    Changed(String),
    /// Its weights or tokenizer are missing or damaged.
    #[error(transparent)]
    Checkpoint(#[from] dsgseg_vectors::Error),
    /// A file could not be fetched.
    #[error(transparent)]
    Fetch(#[from] dsgseg_fetch::Error),
    /// A file could not be read.
    #[error(transparent)]
    Files(#[from] dsgseg_files::Error),
    /// The backend cannot run.
    #[error(transparent)]
    Backend(#[from] dsgseg_kernels::BackendError),
}

impl Bert {
    /// Loads the sizes and the tokenizer, and for frozen BERT the weights. A saved bert-tuned has
    /// weights of its own, and so needs no download of them.
    pub(crate) fn open(config: &BertConfig, context: &Context) -> Result<Self, BertError> {
        let (model, backend, cache) = (&config.model, context.backend, &*context.cache);
        let path = dsgseg_fetch::model_file(model, "config.json", cache)?;
        let unfit = |cause| BertError::Config { path: path.clone(), cause };
        let shape: BertShape = serde_json::from_str(&dsgseg_files::read_text(&path)?)
            .map_err(|error| unfit(error.to_string()))?;
        shape.check().map_err(unfit)?;
        let shape = shape.first_layers(config.layers);
        let tokenizer = PieceTokenizer::open(model, cache)?;
        if tokenizer.pieces() > shape.vocab_size {
            let (size, pieces) = (shape.vocab_size, tokenizer.pieces());
            return Err(unfit(format!(
                "vocab_size is {size}, but the tokenizer has {pieces} pieces"
            )));
        }

        let mut identity = Fingerprint::new();
        identity.add(tokenizer.identity()).add(shape.identity());
        let states = if config.frozen {
            let (checkpoint, device) = (Checkpoint::open(model, cache)?, backend.device()?);
            let network = FrozenBert::new(&shape, config.pooling, |parameter| {
                let weight = weights::read(&checkpoint, parameter)?;
                identity.add(weights::to_bytes(&weight));
                Ok::<_, BertError>(upload(weight, &device))
            })?;
            // The first release had no other pooling, and its stored states still serve.
            let mut states = identity.clone();
            if config.pooling == Pooling::Mean {
                states.add("mean");
            }
            Some(States::new(network, shape.state_width(), &states.hex(), backend, cache))
        } else {
            None
        };
        let (model, cache, identity) = (model.clone(), cache.to_owned(), identity.hex());
        Ok(Self { model, cache, shape, tokenizer, identity, states })
    }

    /// The first values of a pretrained parameter.
    pub(crate) fn initial(&self, parameter: &Parameter) -> Result<Matrix, BertError> {
        Ok(weights::read(&Checkpoint::open(&self.model, &self.cache)?, parameter)?)
    }

    /// A digest of all that a saved model still takes from the checkpoint.
    pub(crate) fn identity(&self) -> String {
        self.identity.clone()
    }

    /// Refuses a checkpoint other than the one whose identity a saved model holds.
    pub(crate) fn check_identity(&self, saved: Option<String>) -> Result<(), BertError> {
        match saved {
            Some(saved) if saved != self.identity => Err(BertError::Changed(self.model.clone())),
            _ => Ok(()),
        }
    }

    /// For frozen BERT, what the states of the documents prepared so far cost to store.
    pub(crate) fn state_cache(&self) -> Option<StateCache> {
        self.states.as_ref().map(States::cost)
    }

    fn frozen(&self) -> &States {
        self.states.as_ref().expect("only frozen BERT is asked for states")
    }
}

impl BertSource for Bert {
    fn shape(&self) -> &BertShape {
        &self.shape
    }

    fn pieces(&self, text: &str) -> Vec<u32> {
        self.tokenizer.sentence(text, self.shape.max_position_embeddings)
    }

    fn store_states(&self, documents: &[Pieces]) -> Result<(), dsgseg_models::Error> {
        self.frozen()
            .store(documents)
            .map_err(|error| dsgseg_models::Error(format!("cannot store BERT's states: {error}")))
    }

    fn states(&self, document: &Pieces) -> Matrix {
        self.frozen().read(document)
    }
}
