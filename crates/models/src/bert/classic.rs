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
            token_type_embeddings: shape
                .token_types()
                .map(|count| table("token_type", count))
                .transpose()?,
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

/// What a checkpoint calls the parts of a layer.
pub(super) struct LayerNames {
    pub(super) query: String,
    pub(super) key: String,
    pub(super) value: String,
    pub(super) attention_output: String,
    pub(super) attention_norm: String,
    pub(super) intermediate: String,
    pub(super) output: String,
    pub(super) output_norm: String,
}

impl LayerNames {
    pub(super) fn of(index: usize, shape: &BertShape) -> Self {
        let name = |in_bert: &str, in_distilbert: &str| match shape.family {
            Family::DistilBert => format!("transformer.layer.{index}.{in_distilbert}"),
            _ => format!("encoder.layer.{index}.{in_bert}"),
        };
        Self {
            query: name("attention.self.query", "attention.q_lin"),
            key: name("attention.self.key", "attention.k_lin"),
            value: name("attention.self.value", "attention.v_lin"),
            attention_output: name("attention.output.dense", "attention.out_lin"),
            attention_norm: name("attention.output.LayerNorm", "sa_layer_norm"),
            intermediate: name("intermediate.dense", "ffn.lin1"),
            output: name("output.dense", "ffn.lin2"),
            output_norm: name("output.LayerNorm", "output_layer_norm"),
        }
    }
}

impl BertLayer {
    fn load(index: usize, shape: &BertShape, loader: &mut Loader) -> Result<Self> {
        let names = LayerNames::of(index, shape);
        let BertShape { hidden_size: width, intermediate_size: inner, norm_epsilon, .. } = *shape;
        let mut square = |name| loader.projection(name, [width, width]);
        let self_attention = BertSelfAttention {
            query: square(&names.query)?,
            key: square(&names.key)?,
            value: square(&names.value)?,
            heads: shape.heads,
            dropout: shape.attention_dropout,
        };
        let is_distilled = matches!(shape.family, Family::DistilBert);
        let output = BertOutput {
            dense: square(&names.attention_output)?,
            layer_norm: loader.layer_norm(&names.attention_norm, width, norm_epsilon, true)?,
            dropout: if is_distilled { 0.0 } else { shape.hidden_dropout },
        };
        Ok(Self {
            attention: BertAttention { self_attention, output },
            intermediate: Dense { dense: loader.projection(&names.intermediate, [width, inner])? },
            output: BertOutput {
                dense: loader.projection(&names.output, [inner, width])?,
                layer_norm: loader.layer_norm(&names.output_norm, width, norm_epsilon, true)?,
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
