//! A checkpoint's tensors as our matrices.

use dsgseg_kernels::Matrix;
use dsgseg_models::Parameter;
use dsgseg_vectors::{Checkpoint, Error};

pub(super) fn read(checkpoint: &Checkpoint, parameter: &Parameter) -> Result<Matrix, Error> {
    let name = parameter.name.trim_start_matches("bert.");
    let [rows, columns] = parameter.shape;
    let values = if name.starts_with("pooler.") && !checkpoint.contains(name) {
        // Masked language models are saved without it, and nothing reads it.
        vec![0.0; rows * columns]
    } else if name.ends_with("_embeddings.weight") {
        checkpoint.tensor(name, &[rows, columns])?
    } else if name.ends_with(".bias") || name.contains("LayerNorm") {
        checkpoint.tensor(name, &[columns])?
    } else {
        // PyTorch stores a linear layer as [outputs, inputs].
        let stored = checkpoint.tensor(name, &[columns, rows])?;
        return Ok(Matrix::from_rows(rows, columns, |row, line| {
            for (column, value) in line.iter_mut().enumerate() {
                *value = stored[column * rows + row];
            }
        }));
    };
    Ok(Matrix::new(rows, columns, values))
}

pub(super) fn to_bytes(weight: &Matrix) -> Vec<u8> {
    weight.values().iter().flat_map(|value| value.to_le_bytes()).collect()
}
