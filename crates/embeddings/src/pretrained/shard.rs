//! One safetensors file, which holds all of a model's weights or a part of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use serde::Deserialize;

use crate::{Error, Result};

/// BERT's header is 25 KB.
const MAX_HEADER: u64 = 16 << 20;
const EXPECTED: &str = "a whole safetensors file";

pub(super) struct Shard {
    pub(super) path: PathBuf,
    pub(super) metadata: Metadata,
    pub(super) data_start: u64,
}

impl Shard {
    /// Reads the header of a whole file.
    pub(super) fn open(path: PathBuf) -> Result<Self> {
        let shard = Self::open_start(path)?;
        let size = shard.path.metadata().map_err(Error::reading(&shard.path))?.len();
        if shard.metadata.data_len() as u64 != size - shard.data_start {
            let cause = "its size is not what its header says";
            return Err(Error::unparsable(&shard.path, EXPECTED, cause));
        }
        Ok(shard)
    }

    /// Reads the header of a file that may lack its later tensors. `safetensors` itself reads only
    /// whole files in memory.
    pub(super) fn open_start(path: PathBuf) -> Result<Self> {
        let damaged = |cause: &str| Error::unparsable(&path, EXPECTED, cause);
        let mut file = File::open(&path).map_err(Error::reading(&path))?;
        let mut size = [0; 8];
        file.read_exact(&mut size).map_err(|_| damaged("it is too short"))?;
        let size = u64::from_le_bytes(size);
        if size > MAX_HEADER {
            return Err(damaged("it has no header"));
        }
        let mut header = vec![0; size as usize];
        file.read_exact(&mut header).map_err(|_| damaged("it is too short"))?;
        let metadata =
            serde_json::from_slice(&header).map_err(|cause| damaged(&cause.to_string()))?;
        Ok(Self { path, metadata, data_start: 8 + size })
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

/// The numbers in some bytes of a tensor, which must be finite. `name` and `path` are for an error.
pub(super) fn decode(bytes: &[u8], dtype: Dtype, name: &str, path: &Path) -> Result<Vec<f32>> {
    let fault = |cause: &str| Error::malformed(path, format!("`{name}` {cause}"));
    let pairs = bytes.as_chunks().0.iter();
    let values: Vec<f32> = match dtype {
        Dtype::F32 => bytes.as_chunks().0.iter().map(|x| f32::from_le_bytes(*x)).collect(),
        Dtype::F16 => pairs.map(|x| f16::from_le_bytes(*x).to_f32()).collect(),
        Dtype::BF16 => pairs.map(|x| bf16::from_le_bytes(*x).to_f32()).collect(),
        other => return Err(fault(&format!("is {other}, not F32, F16 or BF16"))),
    };
    // A search that could stop early would not be vectorised.
    let is_finite = values.iter().fold(true, |so_far, value| so_far & value.is_finite());
    if is_finite { Ok(values) } else { Err(fault("holds a number that is not finite")) }
}

/// The files that a `model.safetensors.index.json` names, in order.
pub(crate) fn shard_names(index: &Path) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }
    let Index { weight_map } = serde_json::from_str(&dsgseg_io::read_text(index)?)
        .map_err(|cause| Error::unparsable(index, "an index of shards", cause))?;
    let names: BTreeSet<String> = weight_map.into_values().collect();
    match names.iter().find(|name| !is_plain_name(name)) {
        Some(name) => Err(Error::malformed(index, format!("{name:?} is not a plain file name"))),
        None if names.is_empty() => Err(Error::malformed(index, "it names no shard")),
        None => Ok(names),
    }
}

/// Whether a name can be part of a path or an address without leading anywhere else.
pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}
