//! ModernBERT: rotary positions, a norm before each sublayer, and local attention in most layers.

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_graph::Csr;
use dsgseg_kernels::{Sequences, sparse_product};

use super::loader::{Loader, Result};
use super::shape::{BertShape, LayerAttention, ModernShape};
use crate::layers::{
    GatedFeedForward, LayerNorm, Parameter, RotaryAttention, SeededDropout, TransformerLayer,
};

#[derive(Module, Debug)]
pub(crate) struct ModernBertModel {
    embeddings: Parameter,
    embedding_norm: LayerNorm,
    embedding_dropout: f64,
    pub(super) layers: Vec<TransformerLayer>,
    /// It follows the last layer in use, and is absent if none is.
    final_norm: Option<LayerNorm>,
}

impl ModernBertModel {
    /// Saved frozen models hold a digest of the weights in this order of loading, so keep the order.
    pub(super) fn load(
        shape: &BertShape,
        modern: &ModernShape,
        loader: &mut Loader,
    ) -> Result<Self> {
        let (width, inner) = (shape.hidden_size, shape.intermediate_size);
        let norm = |loader: &mut Loader, name: &str| {
            loader.layer_norm(name, width, shape.norm_epsilon, modern.norm_bias)
        };
        let embeddings = loader.table("embeddings.tok_embeddings", [shape.vocab_size, width])?;
        let embedding_norm = norm(loader, "embeddings.norm")?;
        let mut layers = Vec::new();
        for index in 0..shape.layers {
            let LayerAttention { reach, rotary_base } = modern.attention[index];
            let name = |part: &str| format!("layers.{index}.{part}");
            let attention_norm =
                (index > 0).then(|| norm(loader, &name("attn_norm"))).transpose()?;
            let has_bias = modern.attention_bias;
            let [query, key, value] =
                loader.projections(&name("attn.Wqkv"), [width; 2], has_bias)?;
            let [output] = loader.projections(&name("attn.Wo"), [width; 2], has_bias)?;
            let (heads, dropout) = (shape.heads, shape.attention_dropout);
            let attention =
                RotaryAttention { query, key, value, output, heads, rotary_base, reach, dropout };

            let feed_forward_norm = norm(loader, &name("mlp_norm"))?;
            let [input, gate] =
                loader.projections(&name("mlp.Wi"), [width, inner], modern.mlp_bias)?;
            let [output] = loader.projections(&name("mlp.Wo"), [inner, width], modern.mlp_bias)?;
            let feed_forward =
                GatedFeedForward { input, gate, output, dropout: shape.hidden_dropout };
            layers.push(TransformerLayer {
                attention_norm,
                attention,
                feed_forward_norm,
                feed_forward,
            });
        }
        let final_norm = (shape.layers > 0).then(|| norm(loader, "final_norm")).transpose()?;
        let embedding_dropout = modern.embedding_dropout;
        Ok(Self { embeddings, embedding_norm, embedding_dropout, layers, final_norm })
    }

    /// `dropout(norm(token))`, as `[tokens, hidden]`. Positions enter only through attention.
    pub(super) fn embed(&self, sequences: &[&[u32]], dropout: &mut SeededDropout) -> Tensor<2> {
        let ids = sequences.iter().copied().flatten().map(|&id| id as usize);
        let table = self.embeddings.val();
        let tokens = sparse_product(Csr::selection(table.dims()[0], ids), table);
        dropout.apply(self.embedding_norm.forward(tokens), self.embedding_dropout)
    }

    /// The states after the layer of this index.
    pub(super) fn layer(
        &self,
        index: usize,
        states: Tensor<2>,
        sequences: &Sequences,
        dropout: &mut SeededDropout,
    ) -> Tensor<2> {
        let states = self.layers[index].forward(states, sequences, dropout);
        match &self.final_norm {
            Some(norm) if index + 1 == self.layers.len() => norm.forward(states),
            _ => states,
        }
    }
}
