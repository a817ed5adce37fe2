//! One safetensors file, which holds all of a model's weights or a part of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use safetensors::tensor::{Metadata, TensorInfo};
use serde::Deserialize;

use super::error::{Error, Result};

/// BERT's header is 25 KB.
const MAX_HEADER: u64 = 16 << 20;

pub(super) struct Shard {
    pub(super) path: PathBuf,
    pub(super) metadata: Metadata,
    data_start: u64,
}

impl Shard {
    /// Reads the header.
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let (metadata, data_start) = read_header(&path)?;
        Ok(Self { path, metadata, data_start })
    }

    /// The bytes of one of its tensors.
    pub(super) fn read(&self, tensor: &TensorInfo) -> Result<Vec<u8>> {
        let (start, end) = tensor.data_offsets;
        let mut bytes = vec![0; end - start];
        File::open(&self.path)
            .and_then(|mut file| {
                file.seek(SeekFrom::Start(self.data_start + start as u64))?;
                file.read_exact(&mut bytes)
            })
            .map_err(Error::reading(&self.path))?;
        Ok(bytes)
    }
}

/// The files that a `model.safetensors.index.json` names, in order.
pub(crate) fn shard_names(index: &Path) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }
    let Index { weight_map } = serde_json::from_str(&dsgseg_io::read_text(index)?)
        .map_err(|cause| Error::unparsable(index, "an index of shards", cause))?;
    let names = BTreeSet::from_iter(weight_map.into_values());
    // A name becomes part of a path and of an address, so it must not lead anywhere else.
    let is_plain = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    match names.iter().find(|name| !is_plain(name)) {
        Some(name) => Err(Error::malformed(index, format!("{name:?} is not a plain file name"))),
        None if names.is_empty() => Err(Error::malformed(index, "it names no shard")),
        None => Ok(names),
    }
}

/// The header and where the data starts. `safetensors` itself reads only whole files in memory.
fn read_header(path: &Path) -> Result<(Metadata, u64)> {
    const EXPECTED: &str = "a whole safetensors file";
    let damaged = |cause: &str| Error::unparsable(path, EXPECTED, cause);
    let mut file = File::open(path).map_err(Error::reading(path))?;
    let file_size = file.metadata().map_err(Error::reading(path))?.len();
    let mut size = [0; 8];
    file.read_exact(&mut size).map_err(|_| damaged("it is too short"))?;
    let size = u64::from_le_bytes(size);
    if size > MAX_HEADER.min(file_size - 8) {
        return Err(damaged("it has no header"));
    }
    let mut header = vec![0; size as usize];
    file.read_exact(&mut header).map_err(Error::reading(path))?;
    let metadata: Metadata = serde_json::from_slice(&header)
        .map_err(|error| Error::unparsable(path, EXPECTED, error))?;
    let data_start = 8 + size;
    if metadata.data_len() as u64 != file_size - data_start {
        return Err(damaged("its size is not what its header says"));
    }
    Ok((metadata, data_start))
}
