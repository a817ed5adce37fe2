//! Every dev and test gap's probability, kept so that a new metric needs no retraining.

use std::collections::HashMap;
use std::path::Path;

use dsgseg_corpus::Segmentation;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use crate::records::{Error, Result, TestSet, json};

/// Writes the documents' probabilities end to end as `probabilities`, and how many belong to
/// each document as `gaps`. The format is safetensors so that Python reads it in one line.
pub(crate) fn write(path: &Path, test_set: &TestSet, documents: &[Vec<f32>]) -> Result<()> {
    let uncut = |gaps: &Vec<f32>| Segmentation::from_gaps(gaps.iter().map(|_| false));
    if let Some(misfit) = test_set.misfit(&documents.iter().map(uncut).collect::<Vec<_>>()) {
        return Err(Error::invalid(path, misfit));
    }
    let (mut values, mut gaps) = (Vec::new(), Vec::new());
    for document in documents {
        values.extend(document.iter().flat_map(|probability| probability.to_le_bytes()));
        gaps.extend((document.len() as i64).to_le_bytes());
    }
    let invalid = |cause| Error::invalid(path, cause);
    let values = TensorView::new(Dtype::F32, vec![values.len() / 4], &values).map_err(invalid)?;
    let gaps = TensorView::new(Dtype::I64, vec![documents.len()], &gaps).map_err(invalid)?;
    let metadata = HashMap::from([("version".to_owned(), json::VERSION.to_string())]);
    let bytes = safetensors::serialize([("probabilities", values), ("gaps", gaps)], Some(metadata))
        .map_err(invalid)?;
    Ok(dsgseg_io::write(path, &bytes)?)
}

/// Reads what [`write`] wrote for `test_set`.
pub(crate) fn read(path: &Path, test_set: &TestSet) -> Result<Vec<Vec<f32>>> {
    let bytes = dsgseg_io::read(path)?;
    let tensor = SafeTensors::deserialize(&bytes).and_then(|file| file.tensor("probabilities"));
    let tensor = tensor.map_err(|cause| Error::invalid(path, cause))?;
    let mut values = tensor.data().as_chunks().0.iter().map(|&value| f32::from_le_bytes(value));
    let gaps = test_set.references.iter().map(|reference| reference.sentences().saturating_sub(1));
    if values.len() != gaps.clone().sum::<usize>() {
        return Err(Error::invalid(path, format!("does not fit test set {}", test_set.id)));
    }
    Ok(gaps.map(|count| values.by_ref().take(count).collect()).collect())
}
