//! The weights of a BERT-type model, read one tensor at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use dsgseg_io::Fingerprint;
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::pretrained::{Error, Result};

/// Far above the width of any published word-piece table.
const MAX_WIDTH: usize = 16_384;
const PIECES: &str = "embeddings.word_embeddings.weight";
/// BERT's header is 25 KB.
const MAX_HEADER: u64 = 16 << 20;

/// A model's `model.safetensors`, with tensors named as in a bare `BertModel` of `transformers`.
pub struct WeightFile {
    path: PathBuf,
    metadata: Metadata,
    data_start: u64,
    /// What a task's wrapper puts before every name, such as `bert.`.
    prefix: String,
    piece_shape: [usize; 2],
}

impl WeightFile {
    /// Reads the header.
    pub fn open(path: PathBuf) -> Result<Self> {
        let (metadata, data_start) = read_header(&path)?;
        let names = metadata.offset_keys();
        let table = names.iter().find_map(|name| {
            let shape = <[usize; 2]>::try_from(metadata.info(name)?.shape.as_slice()).ok()?;
            let is_usable = shape[0] > 0 && (1..=MAX_WIDTH).contains(&shape[1]);
            is_usable.then_some((name.strip_suffix(PIECES)?.to_owned(), shape))
        });
        let Some((prefix, piece_shape)) = table else {
            let cause = format!("not a BERT-type model: it has no table `{PIECES}`");
            return Err(Error::malformed(&path, cause));
        };
        Ok(Self { path, metadata, data_start, prefix, piece_shape })
    }

    /// Whether the file has this tensor.
    pub fn contains(&self, name: &str) -> bool {
        self.info(name).is_some()
    }

    /// A tensor's row-major values, which must be finite and have this `shape`.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let fault = |cause: String| Error::malformed(&self.path, format!("`{name}` {cause}"));
        let info = self.info(name).ok_or_else(|| fault("is missing".into()))?;
        if info.shape != shape {
            return Err(fault(format!("has shape {:?}, not {shape:?}", info.shape)));
        }
        let (start, end) = info.data_offsets;
        let mut bytes = vec![0; end - start];
        File::open(&self.path)
            .and_then(|mut file| {
                file.seek(SeekFrom::Start(self.data_start + start as u64))?;
                file.read_exact(&mut bytes)
            })
            .map_err(Error::reading(&self.path))?;
        let pairs = bytes.as_chunks().0.iter();
        let values: Vec<f32> = match info.dtype {
            Dtype::F32 => bytes.as_chunks().0.iter().map(|x| f32::from_le_bytes(*x)).collect(),
            Dtype::F16 => pairs.map(|x| f16::from_le_bytes(*x).to_f32()).collect(),
            Dtype::BF16 => pairs.map(|x| bf16::from_le_bytes(*x).to_f32()).collect(),
            other => return Err(fault(format!("is {other}, not F32, F16 or BF16"))),
        };
        if values.iter().any(|value| !value.is_finite()) {
            return Err(fault("holds a number that is not finite".into()));
        }
        Ok(values)
    }

    /// A digest of the whole file.
    pub fn identity(&self) -> Result<String> {
        let mut file = File::open(&self.path).map_err(Error::reading(&self.path))?;
        let (mut identity, mut part) = (Fingerprint::new(), Vec::new());
        loop {
            part.clear();
            let read = (&mut file).take(1 << 20).read_to_end(&mut part);
            if read.map_err(Error::reading(&self.path))? == 0 {
                return Ok(identity.hex());
            }
            identity.add(&part);
        }
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The number of word pieces, and their width.
    pub fn piece_shape(&self) -> [usize; 2] {
        self.piece_shape
    }

    /// The word-piece input embeddings.
    pub fn pieces(&self) -> Result<Vec<f32>> {
        self.tensor(PIECES, &self.piece_shape)
    }

    fn info(&self, name: &str) -> Option<&TensorInfo> {
        let name = format!("{}{name}", self.prefix);
        // Checkpoints converted from TensorFlow keep its names for a layer norm's parameters.
        let old_name = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        (self.metadata.info(&name)).or_else(|| self.metadata.info(&old_name))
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
