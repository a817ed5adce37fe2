//! BERT's layers, over sentences packed end to end. The names are those of `transformers`.

use burn::module::{Module, Param};
use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, add_layer_norm, attention, concat_columns, gelu, sparse_product};

use super::config::Pooling;
use super::shape::BertShape;
use crate::layers::{Init, Linear, SeededDropout};

/// The transformer. Its weights are zero until they are loaded.
#[derive(Module, Debug)]
pub(crate) struct BertModel {
    embeddings: BertEmbeddings,
    encoder: BertEncoder,
    /// Nothing reads it, but the paper's parameter count includes it.
    pooler: BertPooler,
    #[module(skip)]
    pooling: Pooling,
}

#[derive(Module, Debug)]
struct BertEmbeddings {
    word_embeddings: Embedding,
    position_embeddings: Embedding,
    token_type_embeddings: Embedding,
    layer_norm: LayerNorm,
    dropout: f64,
}

#[derive(Module, Debug)]
struct BertEncoder {
    layer: Vec<BertLayer>,
}

#[derive(Module, Debug)]
struct BertLayer {
    attention: BertAttention,
    intermediate: BertIntermediate,
    output: BertOutput,
}

#[derive(Module, Debug)]
struct BertAttention {
    self_attention: BertSelfAttention,
    output: BertOutput,
}

#[derive(Module, Debug)]
struct BertSelfAttention {
    query: Linear,
    key: Linear,
    value: Linear,
    heads: usize,
    dropout: f64,
}

#[derive(Module, Debug)]
struct BertIntermediate {
    dense: Linear,
}

#[derive(Module, Debug)]
struct BertOutput {
    dense: Linear,
    layer_norm: LayerNorm,
    dropout: f64,
}

#[derive(Module, Debug)]
struct BertPooler {
    dense: Linear,
}

#[derive(Module, Debug)]
struct Embedding {
    weight: Param<Tensor<2>>,
}

#[derive(Module, Debug)]
struct LayerNorm {
    weight: Param<Tensor<2>>,
    bias: Param<Tensor<2>>,
    epsilon: f32,
}

impl BertShape {
    /// A transformer of this shape.
    pub(crate) fn init(&self, pooling: Pooling, init: &Init) -> BertModel {
        let (hidden, dropout) = (self.hidden_size, self.hidden_dropout_prob);
        let linear = |inputs, outputs| Linear {
            weight: init.zeros([inputs, outputs]),
            bias: init.zeros([1, outputs]),
            precision: init.precision(),
        };
        let embedding = |rows| Embedding { weight: init.zeros([rows, hidden]) };
        let layer_norm = || LayerNorm {
            weight: init.zeros([1, hidden]),
            bias: init.zeros([1, hidden]),
            epsilon: self.layer_norm_eps,
        };
        let output = |inputs| BertOutput {
            dense: linear(inputs, hidden),
            layer_norm: layer_norm(),
            dropout,
        };
        let layer = |_| BertLayer {
            attention: BertAttention {
                self_attention: BertSelfAttention {
                    query: linear(hidden, hidden),
                    key: linear(hidden, hidden),
                    value: linear(hidden, hidden),
                    heads: self.num_attention_heads,
                    dropout: self.attention_probs_dropout_prob,
                },
                output: output(hidden),
            },
            intermediate: BertIntermediate { dense: linear(hidden, self.intermediate_size) },
            output: output(self.intermediate_size),
        };
        BertModel {
            embeddings: BertEmbeddings {
                word_embeddings: embedding(self.vocab_size),
                position_embeddings: embedding(self.max_position_embeddings),
                token_type_embeddings: embedding(self.type_vocab_size),
                layer_norm: layer_norm(),
                dropout,
            },
            encoder: BertEncoder { layer: (0..self.num_hidden_layers).map(layer).collect() },
            pooler: BertPooler { dense: linear(hidden, hidden) },
            pooling,
        }
    }
}

impl BertModel {
    /// `[sentences, (1 + layers) × hidden]`: each sentence's pooled embedding, then its pooled state
    /// after each layer.
    pub(crate) fn forward(&self, sentences: &[&[u32]], dropout: &mut SeededDropout) -> Tensor<2> {
        let lengths: Vec<usize> = sentences.iter().map(|ids| ids.len()).collect();
        let pool =
            |states: &Tensor<2>| sparse_product(self.pooling_weights(&lengths), states.clone());

        let mut states = self.embeddings.forward(sentences, dropout);
        let mut pooled = pool(&states);
        let mut all = pooled.clone();
        for (index, layer) in self.encoder.layer.iter().enumerate() {
            if self.pooling == Pooling::Cls && index + 1 == self.encoder.layer.len() {
                // No later layer attends to the other tokens, so their last states are not computed.
                pooled = layer.forward(pooled, states.clone(), &lengths, dropout);
            } else {
                states = layer.forward(states.clone(), states, &lengths, dropout);
                pooled = pool(&states);
            }
            all = concat_columns(all, pooled.clone());
        }
        all
    }

    /// `[sentences, tokens]`: each token's weight in its sentence's state.
    fn pooling_weights(&self, lengths: &[usize]) -> Csr {
        match self.pooling {
            Pooling::Mean => Csr::means(lengths),
            Pooling::Cls => {
                let starts = lengths.iter().scan(0, |end, length| {
                    *end += length;
                    Some(*end - length)
                });
                Csr::selection(lengths.iter().sum(), starts)
            }
        }
    }
}

impl BertEmbeddings {
    /// `dropout(norm(word + position + type))`, as `[tokens, hidden]`.
    fn forward(&self, sentences: &[&[u32]], dropout: &mut SeededDropout) -> Tensor<2> {
        let ids = sentences.iter().copied().flatten().map(|&id| id as usize);
        let words = rows_of(self.word_embeddings.weight.val(), ids);
        // Every token has the first type.
        let positions = self.position_embeddings.weight.val()
            + rows_of(self.token_type_embeddings.weight.val(), [0]);
        let positions = rows_of(positions, sentences.iter().flat_map(|ids| 0..ids.len()));
        dropout.apply(self.layer_norm.forward([words, positions]), self.dropout)
    }
}

impl BertLayer {
    /// The next states of the `wanted` rows, which are all of `tokens` or one of each sentence.
    fn forward(
        &self,
        wanted: Tensor<2>,
        tokens: Tensor<2>,
        lengths: &[usize],
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let context = self.attention.self_attention.forward(&wanted, &tokens, lengths, dropout);
        let states = self.attention.output.forward(context, wanted, dropout);
        let intermediate = gelu(self.intermediate.dense.forward(states.clone(), Activation::None));
        self.output.forward(intermediate, states, dropout)
    }
}

impl BertSelfAttention {
    /// `dropout(softmax(Q Kᵀ / √d)) V` for each head, within each sentence.
    fn forward(
        &self,
        wanted: &Tensor<2>,
        tokens: &Tensor<2>,
        lengths: &[usize],
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let projected = [(&self.query, wanted), (&self.key, tokens), (&self.value, tokens)]
            .map(|(layer, input)| layer.forward(input.clone(), Activation::None));
        attention(projected, lengths, self.heads, dropout.draw(self.dropout), self.query.precision)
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
        let change = dropout.apply(self.dense.forward(input, Activation::None), self.dropout);
        self.layer_norm.forward([change, residual])
    }
}

impl LayerNorm {
    /// The norm of the two terms' sum.
    fn forward(&self, terms: [Tensor<2>; 2]) -> Tensor<2> {
        add_layer_norm(terms, [self.weight.val(), self.bias.val()], self.epsilon)
    }
}

fn rows_of(matrix: Tensor<2>, rows: impl IntoIterator<Item = usize>) -> Tensor<2> {
    sparse_product(Csr::selection(matrix.dims()[0], rows), matrix)
}
