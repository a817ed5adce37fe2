//! The model-written sample, compiled in so that an installed binary has it.

use crate::datasets::Result;
use crate::{Document, Reader};

/// The name of the bundled sample.
pub const NAME: &str = "sample";

pub(crate) fn documents(
    reader: Reader,
    split: &str,
    limit: Option<usize>,
) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for (path, text) in dsgseg_data::SAMPLE {
        if let Some(name) = path.strip_prefix(split).and_then(|rest| rest.strip_prefix('/')) {
            documents.extend(reader.parse(text, name)?);
        }
    }
    documents.truncate(limit.unwrap_or(usize::MAX));
    Ok(documents)
}
