//! Every test gap's probability, kept so that a new metric needs no retraining.

use std::collections::HashMap;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::TensorView;

use crate::records::{Error, Result, json};

/// Writes the documents' probabilities end to end as `probabilities`, and how many belong to
/// each document as `gaps`. The format is safetensors so that Python reads it in one line.
pub(crate) fn write(path: &Path, documents: &[Vec<f32>]) -> Result<()> {
    let values: Vec<u8> =
        (documents.iter().flatten()).flat_map(|probability| probability.to_le_bytes()).collect();
    let gaps: Vec<u8> =
        (documents.iter()).flat_map(|document| (document.len() as i64).to_le_bytes()).collect();
    let invalid = |cause| Error::invalid(path, cause);
    let values = TensorView::new(Dtype::F32, vec![values.len() / 4], &values).map_err(invalid)?;
    let gaps = TensorView::new(Dtype::I64, vec![documents.len()], &gaps).map_err(invalid)?;
    let metadata = HashMap::from([("version".to_owned(), json::VERSION.to_string())]);
    let bytes = safetensors::serialize([("probabilities", values), ("gaps", gaps)], Some(metadata))
        .map_err(invalid)?;
    Ok(dsgseg_io::write(path, &bytes)?)
}
