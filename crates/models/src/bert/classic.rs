//! The layers of BERT, which RoBERTa, XLM-R and DistilBERT share.
//!
//! The fields have the names of BERT's in `transformers`, and saved models store the weights by them.

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Sequences, attention, gelu, sparse_product};

use super::config::Tuning;
use super::loader::{Loader, Result};
use super::shape::{BertShape, Family};
use crate::layers::{LayerNorm, Parameter, Projection, SeededDropout};

#[derive(Module, Debug)]
pub(crate) struct BertModel {
    pub(super) embeddings: BertEmbeddings,
    pub(super) encoder: BertEncoder,
    /// Nothing reads BERT's pooler, but the paper's parameter count includes it.
    pooler: Option<Dense>,
}

#[derive(Module, Debug)]
pub(super) struct BertEmbeddings {
    word_embeddings: Embedding,
    position_embeddings: Embedding,
    token_type_embeddings: Option<Embedding>,
    layer_norm: LayerNorm,
    first_position: usize,
    dropout: f64,
}

#[derive(Module, Debug)]
pub(super) struct BertEncoder {
    pub(super) layer: Vec<BertLayer>,
}

#[derive(Module, Debug)]
pub(super) struct BertLayer {
    attention: BertAttention,
    intermediate: Dense,
    output: BertOutput,
}

#[derive(Module, Debug)]
struct BertAttention {
    self_attention: BertSelfAttention,
    output: BertOutput,
}

#[derive(Module, Debug)]
struct BertSelfAttention {
    query: Projection,
    key: Projection,
    value: Projection,
    heads: usize,
    dropout: f64,
}

#[derive(Module, Debug)]
struct BertOutput {
    dense: Projection,
    layer_norm: LayerNorm,
    dropout: f64,
}

#[derive(Module, Debug)]
struct Dense {
    dense: Projection,
}

#[derive(Module, Debug)]
struct Embedding {
    weight: Parameter,
}

impl BertModel {
    /// Saved frozen models hold a digest of the weights in this order of loading, so keep the order.
    pub(super) fn load(shape: &BertShape, loader: &mut Loader) -> Result<Self> {
        let embeddings = BertEmbeddings::load(shape, loader)?;
        let layers = (0..shape.layers).map(|index| BertLayer::load(index, shape, loader));
        let encoder = BertEncoder { layer: layers.collect::<Result<_>>()? };
        let pooler = match shape.family {
            Family::Bert { .. } if !matches!(loader.tuning, Tuning::Adapters { .. }) => {
                Some(Dense { dense: loader.projection("pooler.dense", [shape.hidden_size; 2])? })
            }
            _ => None,
        };
        Ok(Self { embeddings, encoder, pooler })
    }
}

impl BertEmbeddings {
    fn load(shape: &BertShape, loader: &mut Loader) -> Result<Self> {
        let width = shape.hidden_size;
        let mut table = |name: &str, rows| {
            let weight = loader.table(&format!("embeddings.{name}_embeddings"), [rows, width]);
            weight.map(|weight| Embedding { weight })
        };
        Ok(Self {
            word_embeddings: table("word", shape.vocab_size)?,
            position_embeddings: table("position", shape.positions)?,
            token_type_embeddings: match shape.family {
                Family::Bert { token_types } | Family::Roberta { token_types, .. } => {
                    Some(table("token_type", token_types)?)
                }
                _ => None,
            },
            layer_norm: loader.layer_norm(
                "embeddings.LayerNorm",
                width,
                shape.norm_epsilon,
                true,
            )?,
            first_position: shape.first_position(),
            dropout: shape.hidden_dropout,
        })
    }

    /// `dropout(norm(word + position + type))`, as `[tokens, hidden]`.
    pub(super) fn forward(&self, sequences: &[&[u32]], dropout: &mut SeededDropout) -> Tensor<2> {
        let ids = sequences.iter().copied().flatten().map(|&id| id as usize);
        let words = rows_of(self.word_embeddings.weight.val(), ids);
        let mut table = self.position_embeddings.weight.val();
        if let Some(types) = &self.token_type_embeddings {
            // Every token has the first type.
            table = table + rows_of(types.weight.val(), [0]);
        }
        let first = self.first_position;
        let positions = rows_of(table, sequences.iter().flat_map(|ids| first..first + ids.len()));
        dropout.apply(self.layer_norm.of_sum([words, positions]), self.dropout)
    }
}

impl BertLayer {
    fn load(index: usize, shape: &BertShape, loader: &mut Loader) -> Result<Self> {
        let is_distilled = matches!(shape.family, Family::DistilBert);
        let name = |in_bert: &str, in_distilbert: &str| {
            if is_distilled {
                format!("transformer.layer.{index}.{in_distilbert}")
            } else {
                format!("encoder.layer.{index}.{in_bert}")
            }
        };
        let BertShape { hidden_size: width, intermediate_size: inner, norm_epsilon, .. } = *shape;
        let mut square = |in_bert, other| loader.projection(&name(in_bert, other), [width, width]);
        let self_attention = BertSelfAttention {
            query: square("attention.self.query", "attention.q_lin")?,
            key: square("attention.self.key", "attention.k_lin")?,
            value: square("attention.self.value", "attention.v_lin")?,
            heads: shape.heads,
            dropout: shape.attention_dropout,
        };
        let norm = name("attention.output.LayerNorm", "sa_layer_norm");
        let output = BertOutput {
            dense: square("attention.output.dense", "attention.out_lin")?,
            layer_norm: loader.layer_norm(&norm, width, norm_epsilon, true)?,
            dropout: if is_distilled { 0.0 } else { shape.hidden_dropout },
        };
        let norm = name("output.LayerNorm", "output_layer_norm");
        Ok(Self {
            attention: BertAttention { self_attention, output },
            intermediate: Dense {
                dense: loader
                    .projection(&name("intermediate.dense", "ffn.lin1"), [width, inner])?,
            },
            output: BertOutput {
                dense: loader.projection(&name("output.dense", "ffn.lin2"), [inner, width])?,
                layer_norm: loader.layer_norm(&norm, width, norm_epsilon, true)?,
                dropout: shape.hidden_dropout,
            },
        })
    }

    /// The next states of the `wanted` rows, which are either all of `tokens` or one row of each
    /// sequence.
    pub(super) fn forward(
        &self,
        wanted: Tensor<2>,
        tokens: Tensor<2>,
        sequences: &Sequences,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let context = self.attention.self_attention.forward(&wanted, &tokens, sequences, dropout);
        let states = self.attention.output.forward(context, wanted, dropout);
        let intermediate = gelu(self.intermediate.dense.forward(states.clone()));
        self.output.forward(intermediate, states, dropout)
    }
}

impl BertSelfAttention {
    /// `dropout(softmax(Q Kᵀ / √d)) V` for each head, within each sequence.
    fn forward(
        &self,
        wanted: &Tensor<2>,
        tokens: &Tensor<2>,
        sequences: &Sequences,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let query = self.query.forward(wanted.clone());
        let key = self.key.forward(tokens.clone());
        let value = self.value.forward(tokens.clone());
        let mask = dropout.draw(self.dropout);
        attention([query, key, value], sequences, self.heads, mask, self.query.precision)
    }
}

impl BertOutput {
    /// `norm(residual + dropout(dense(input)))`
    fn forward(
        &self,
        input: Tensor<2>,
        residual: Tensor<2>,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let change = dropout.apply(self.dense.forward(input), self.dropout);
        self.layer_norm.of_sum([change, residual])
    }
}

fn rows_of(matrix: Tensor<2>, rows: impl IntoIterator<Item = usize>) -> Tensor<2> {
    sparse_product(Csr::selection(matrix.dims()[0], rows), matrix)
}
