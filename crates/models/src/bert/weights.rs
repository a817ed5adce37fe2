//! A checkpoint's tensors as the parameters of a [`BertModel`](super::BertModel).

use dsgseg_embeddings::pretrained::{Error, WeightFile};

use crate::layers::Weight;

/// The parameter that has this `name` in the module. Ours are all matrices.
pub(crate) fn read(file: &WeightFile, name: &str, shape: &[usize]) -> Result<Weight, Error> {
    // Neither of these spellings can be a Rust field's.
    let name = &name.replace("self_attention", "self").replace("layer_norm", "LayerNorm");
    let [rows, columns] = [shape[0], shape[1]];
    let values = if name.starts_with("pooler.") && !file.contains(name) {
        // Masked language models are saved without it, and nothing reads it.
        vec![0.0; rows * columns]
    } else if name.ends_with("_embeddings.weight") {
        file.tensor(name, &[rows, columns])?
    } else if name.ends_with(".bias") || name.contains("LayerNorm") {
        file.tensor(name, &[columns])?
    } else {
        // PyTorch stores a linear layer as [outputs, inputs].
        let stored = file.tensor(name, &[columns, rows])?;
        (0..rows).flat_map(|row| stored[row..].iter().step_by(rows).copied()).collect()
    };
    Ok(Weight { shape: shape.to_vec(), values })
}
