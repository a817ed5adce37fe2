//! A pretrained transformer of any architecture, over token sequences that lie end to end.

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Sequences, Sparse, concat_columns, sparse_product};

use super::classic::BertModel;
use super::config::Pooling;
use super::loader::{Loader, Result};
use super::modern::ModernBertModel;
use super::shape::{BertShape, Family};
use crate::layers::SeededDropout;

#[derive(Module, Debug)]
#[allow(clippy::large_enum_variant, reason = "a network holds only one")]
pub(crate) enum PretrainedTransformer {
    /// BERT, RoBERTa, XLM-R or DistilBERT.
    Classic(BertModel),
    Modern(ModernBertModel),
}

impl PretrainedTransformer {
    pub(super) fn load(shape: &BertShape, loader: &mut Loader) -> Result<Self> {
        match &shape.family {
            Family::ModernBert(modern) => {
                ModernBertModel::load(shape, modern, loader).map(Self::Modern)
            }
            Family::Bert { .. } | Family::Roberta { .. } | Family::DistilBert => {
                BertModel::load(shape, loader).map(Self::Classic)
            }
        }
    }

    /// `[sentences, (1 + layers) × hidden]`: each sentence's pooled embedding, and then its pooled
    /// state after each layer.
    pub(crate) fn pooled_states(
        &self,
        sentences: &[&[u32]],
        pooling: Pooling,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let sequences = sequences_of(sentences);
        let mut states = self.embed(sentences, dropout);
        let weights =
            Sparse::upload(pooling_weights(pooling, sequences.lengths()), &states.device());
        let pool = |states: &Tensor<2>| sparse_product(weights.clone(), states.clone());

        let mut pooled = pool(&states);
        let mut all = pooled.clone();
        for index in 0..self.layers() {
            pooled = match self {
                // No later layer reads the other tokens, so the last layer computes only `[CLS]`.
                Self::Classic(model) if pooling == Pooling::Cls && index + 1 == self.layers() => {
                    model.encoder.layer[index].forward(pooled, states.clone(), &sequences, dropout)
                }
                _ => {
                    states = self.layer(index, states, &sequences, dropout);
                    pool(&states)
                }
            };
            all = concat_columns(all, pooled.clone());
        }
        all
    }

    /// `[tokens, hidden]`: each token's state after the last layer.
    pub(crate) fn token_states(&self, ids: &[&[u32]], dropout: &mut SeededDropout) -> Tensor<2> {
        let sequences = sequences_of(ids);
        let mut states = self.embed(ids, dropout);
        for index in 0..self.layers() {
            states = self.layer(index, states, &sequences, dropout);
        }
        states
    }

    fn layers(&self) -> usize {
        match self {
            Self::Classic(model) => model.encoder.layer.len(),
            Self::Modern(model) => model.layers.len(),
        }
    }

    fn embed(&self, sequences: &[&[u32]], dropout: &mut SeededDropout) -> Tensor<2> {
        match self {
            Self::Classic(model) => model.embeddings.forward(sequences, dropout),
            Self::Modern(model) => model.embed(sequences, dropout),
        }
    }

    fn layer(
        &self,
        index: usize,
        states: Tensor<2>,
        sequences: &Sequences,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        match self {
            Self::Classic(model) => {
                model.encoder.layer[index].forward(states.clone(), states, sequences, dropout)
            }
            Self::Modern(model) => model.layer(index, states, sequences, dropout),
        }
    }
}

fn sequences_of(ids: &[&[u32]]) -> Sequences {
    let lengths: Vec<usize> = ids.iter().map(|sequence| sequence.len()).collect();
    Sequences::new(&lengths)
}

/// `[sentences, tokens]`: each token's weight in its sentence's state.
fn pooling_weights(pooling: Pooling, lengths: &[usize]) -> Csr {
    match pooling {
        Pooling::Mean => Csr::means(lengths),
        Pooling::Cls => {
            let (mut firsts, mut tokens) = (Vec::new(), 0);
            for length in lengths {
                firsts.push(tokens);
                tokens += length;
            }
            Csr::selection(tokens, firsts)
        }
    }
}
