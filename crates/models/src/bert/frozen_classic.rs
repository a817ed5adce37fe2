//! Frozen BERT, RoBERTa, XLM-R or DistilBERT on the host. It computes what `classic` does, without
//! tensors, and packs its weights straight from the checkpoint.

use dsgseg_embeddings::pretrained::{LazyRows, WeightFile};
use dsgseg_kernels::{FrozenLayer, FrozenLinear, FrozenNorm, Matrix, Products, add_scaled};
use rayon::prelude::*;

use super::classic::LayerNames;
use super::config::Pooling;
use super::loader::Result;
use super::shape::BertShape;

pub(super) struct FrozenClassic {
    pub(super) words: LazyRows,
    /// From the first position in use, each with the first token type added.
    positions: Vec<f32>,
    norm: FrozenNorm,
    layers: Vec<FrozenLayer>,
}

impl FrozenClassic {
    pub(super) fn load(shape: &BertShape, file: &WeightFile, products: Products) -> Result<Self> {
        let width = shape.hidden_size;
        let table = |name| format!("embeddings.{name}_embeddings.weight");
        let mut positions = file.tensor(&table("position"), &[shape.positions, width])?;
        positions.drain(..shape.first_position() * width);
        if let Some(count) = shape.token_types() {
            let types = file.tensor(&table("token_type"), &[count, width])?;
            positions.chunks_mut(width).for_each(|row| add_scaled(row, 1.0, &types));
        }
        let layers = (0..shape.layers).into_par_iter().map(|at| layer(at, shape, file, products));
        Ok(Self {
            words: file.lazy_rows(&table("word"), [shape.vocab_size, width])?,
            positions,
            norm: norm("embeddings.LayerNorm", shape, file)?,
            layers: layers.collect::<Result<_>>()?,
        })
    }

    /// The last `depth` of each sentence's pooled states, of which the first is its embedding.
    pub(super) fn pooled_states(
        &self,
        sentences: &[&[u32]],
        pooling: Pooling,
        depth: usize,
    ) -> Result<Vec<Vec<f32>>> {
        let lengths: Vec<usize> = sentences.iter().map(|ids| ids.len()).collect();
        let mut states = self.embed(sentences)?;
        let mut pooled = vec![Vec::new(); sentences.len()];
        for done in 0..=self.layers.len() {
            if done + depth > self.layers.len() {
                pool(&states, &lengths, pooling, &mut pooled);
            }
            if let Some(layer) = self.layers.get(done) {
                layer.forward(&mut states, &lengths);
            }
        }
        Ok(pooled)
    }

    fn embed(&self, sentences: &[&[u32]]) -> Result<Matrix> {
        let mut terms = Vec::new();
        for ids in sentences {
            for (&id, position) in ids.iter().zip(self.positions.chunks(self.norm.scale.len())) {
                terms.push([self.words.row(id as usize)?, position]);
            }
        }
        Ok(self.norm.of_sums(&terms))
    }
}

/// Appends each sentence's pooled state to its row of `pooled`.
fn pool(states: &Matrix, lengths: &[usize], pooling: Pooling, pooled: &mut [Vec<f32>]) {
    let mut start = 0;
    for (pooled, &length) in pooled.iter_mut().zip(lengths) {
        let count = match pooling {
            Pooling::Cls => 1,
            Pooling::Mean => length,
        };
        let mut mean = vec![0.0; states.shape()[1]];
        for token in start..start + count {
            add_scaled(&mut mean, 1.0 / count as f32, states.row(token));
        }
        pooled.extend(mean);
        start += length;
    }
}

fn layer(
    index: usize,
    shape: &BertShape,
    file: &WeightFile,
    products: Products,
) -> Result<FrozenLayer> {
    let (names, width, inner) =
        (LayerNames::of(index, shape), shape.hidden_size, shape.intermediate_size);
    // The layers of these names become one, with their outputs side by side.
    let linear = |names: &[String], [inputs, outputs]: [usize; 2]| -> Result<FrozenLinear> {
        let (mut weight, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            weight.extend(file.tensor(&format!("{name}.weight"), &[outputs, inputs])?);
            bias.extend(file.tensor(&format!("{name}.bias"), &[outputs])?);
        }
        Ok(FrozenLinear::new(&weight, bias, products))
    };
    Ok(FrozenLayer {
        joined: linear(&[names.query, names.key, names.value], [width, width])?,
        heads: shape.heads,
        attention_output: linear(&[names.attention_output], [width, width])?,
        attention_norm: norm(&names.attention_norm, shape, file)?,
        intermediate: linear(&[names.intermediate], [width, inner])?,
        output: linear(&[names.output], [inner, width])?,
        output_norm: norm(&names.output_norm, shape, file)?,
    })
}

fn norm(name: &str, shape: &BertShape, file: &WeightFile) -> Result<FrozenNorm> {
    let read = |part| file.tensor(&format!("{name}.{part}"), &[shape.hidden_size]);
    Ok(FrozenNorm { scale: read("weight")?, shift: read("bias")?, epsilon: shape.norm_epsilon })
}
