//! BERT's layers, over sentences packed end to end.

use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Activation, add_layer_norm, attention, concat_columns, gelu, sparse_product};

use super::{BertShape, Pooling};
use crate::{
    Init, Pass,
    layers::Linear,
    layout::{Layout, Slot},
};

/// Each parameter has its name in `transformers`, after `bert.`.
pub(super) struct Transformer {
    /// The tables of word pieces, positions and token types.
    embeddings: [Slot; 3],
    norm: Norm,
    layers: Vec<Layer>,
    shape: BertShape,
    pooling: Pooling,
}

struct Layer {
    query_key_value: [Linear; 3],
    attended: Residual,
    widen: Linear,
    narrow: Residual,
}

/// `norm(residual + dropout(dense(input)))`.
struct Residual {
    dense: Linear,
    norm: Norm,
}

/// A layer norm's scale and shift.
struct Norm([Slot; 2]);

impl Transformer {
    pub(super) fn new(shape: &BertShape, pooling: Pooling, layout: &mut Layout) -> Self {
        let hidden = shape.hidden_size;
        let tables = [
            ("word", shape.vocab_size),
            ("position", shape.max_position_embeddings),
            ("token_type", shape.type_vocab_size),
        ];
        let embeddings = tables.map(|(table, rows)| {
            let name = format!("bert.embeddings.{table}_embeddings.weight");
            layout.declare(name, [rows, hidden], Init::Pretrained)
        });
        let norm = Norm::new(layout, "bert.embeddings", hidden);
        let layers = (0..shape.num_hidden_layers)
            .map(|layer| Layer::new(layout, &format!("bert.encoder.layer.{layer}"), shape))
            .collect();
        // Nothing reads the pooler, but the paper's parameter count includes it.
        pretrained(layout, "bert.pooler.dense", [hidden, hidden]);
        Self { embeddings, norm, layers, shape: shape.clone(), pooling }
    }

    /// `[sentences, depth × hidden]`: each sentence's pooled embedding, then its state after each
    /// layer.
    pub(super) fn forward(&self, sentences: &[&[u32]], pass: &mut Pass<'_>) -> Tensor<2> {
        let lengths: Vec<usize> = sentences.iter().map(|pieces| pieces.len()).collect();
        let pool = |states: &Tensor<2>| sparse_product(self.pooler(&lengths), states.clone());

        let mut states = self.embed(sentences, pass);
        let mut pooled = pool(&states);
        let mut all = pooled.clone();
        for (index, layer) in self.layers.iter().enumerate() {
            if self.pooling == Pooling::Cls && index + 1 == self.layers.len() {
                // No later layer attends to the other tokens, so their last states are not computed.
                pooled = layer.forward(pooled, states.clone(), &lengths, &self.shape, pass);
            } else {
                states = layer.forward(states.clone(), states, &lengths, &self.shape, pass);
                pooled = pool(&states);
            }
            all = concat_columns(all, pooled.clone());
        }
        all
    }

    /// `[sentences, tokens]`: each token's weight in its sentence's state.
    fn pooler(&self, lengths: &[usize]) -> Csr {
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

    fn embed(&self, sentences: &[&[u32]], pass: &mut Pass<'_>) -> Tensor<2> {
        let [words, positions, types] = self.embeddings.map(|table| pass.weight(table));
        let words = pick(words, sentences.iter().copied().flatten().map(|&piece| piece as usize));
        // Every token has the first type.
        let positions = positions + pick(types, [0]);
        let positions = pick(positions, sentences.iter().flat_map(|pieces| 0..pieces.len()));
        let states = self.norm.forward([words, positions], &self.shape, pass);
        pass.dropout(states, self.shape.hidden_dropout_prob)
    }
}

impl Layer {
    fn new(layout: &mut Layout, name: &str, shape: &BertShape) -> Self {
        let (hidden, wide) = (shape.hidden_size, shape.intermediate_size);
        Self {
            query_key_value: ["query", "key", "value"].map(|part| {
                pretrained(layout, &format!("{name}.attention.self.{part}"), [hidden, hidden])
            }),
            attended: Residual::new(layout, &format!("{name}.attention.output"), [hidden, hidden]),
            widen: pretrained(layout, &format!("{name}.intermediate.dense"), [hidden, wide]),
            narrow: Residual::new(layout, &format!("{name}.output"), [wide, hidden]),
        }
    }

    /// The next states of the `wanted` rows, which are all of `tokens` or one of each sentence.
    fn forward(
        &self,
        wanted: Tensor<2>,
        tokens: Tensor<2>,
        lengths: &[usize],
        shape: &BertShape,
        pass: &mut Pass<'_>,
    ) -> Tensor<2> {
        let [query, key, value] = &self.query_key_value;
        let projected = [(query, &wanted), (key, &tokens), (value, &tokens)]
            .map(|(layer, input)| layer.forward(input.clone(), Activation::None, pass));
        let dropout = pass.draw_dropout(shape.attention_probs_dropout_prob);
        let context = attention(projected, lengths, shape.num_attention_heads, dropout);
        let states = self.attended.forward(context, wanted, shape, pass);
        let wide = gelu(self.widen.forward(states.clone(), Activation::None, pass));
        self.narrow.forward(wide, states, shape, pass)
    }
}

impl Residual {
    fn new(layout: &mut Layout, name: &str, shape: [usize; 2]) -> Self {
        let dense = pretrained(layout, &format!("{name}.dense"), shape);
        Self { dense, norm: Norm::new(layout, name, shape[1]) }
    }

    fn forward(
        &self,
        input: Tensor<2>,
        residual: Tensor<2>,
        shape: &BertShape,
        pass: &mut Pass<'_>,
    ) -> Tensor<2> {
        let change = self.dense.forward(input, Activation::None, pass);
        let change = pass.dropout(change, shape.hidden_dropout_prob);
        self.norm.forward([change, residual], shape, pass)
    }
}

impl Norm {
    fn new(layout: &mut Layout, name: &str, width: usize) -> Self {
        Self(["weight", "bias"].map(|part| {
            layout.declare(format!("{name}.LayerNorm.{part}"), [1, width], Init::Pretrained)
        }))
    }

    fn forward(&self, terms: [Tensor<2>; 2], shape: &BertShape, pass: &Pass<'_>) -> Tensor<2> {
        add_layer_norm(terms, self.0.map(|slot| pass.weight(slot)), shape.layer_norm_eps)
    }
}

fn pretrained(layout: &mut Layout, name: &str, shape: [usize; 2]) -> Linear {
    Linear::with_init(layout, name, shape, [Init::Pretrained; 2])
}

fn pick(matrix: Tensor<2>, rows: impl IntoIterator<Item = usize>) -> Tensor<2> {
    sparse_product(Csr::selection(matrix.dims()[0], rows), matrix)
}
