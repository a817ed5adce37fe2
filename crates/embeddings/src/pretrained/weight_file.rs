//! The weights of a BERT-type model, read one tensor at a time.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use dsgseg_io::Fingerprint;
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::TensorInfo;

use super::shard::Shard;
use crate::settings::MAX_WIDTH;
use crate::{Error, Result};

/// The name of the word-piece table in most models, and its name in ModernBERT.
const PIECES: [&str; 2] = ["embeddings.word_embeddings.weight", "embeddings.tok_embeddings.weight"];

/// A model's `model.safetensors`, or all of its shards. Tensors are named as in `transformers`' bare
/// model, such as `BertModel`.
pub struct WeightFile {
    /// The one with the word-piece table is first.
    shards: Vec<Shard>,
    /// What a task's wrapper puts before every name, such as `bert.`.
    prefix: String,
    piece_name: &'static str,
    piece_shape: [usize; 2],
}

impl WeightFile {
    /// Reads the header of a single file.
    pub fn open(path: PathBuf) -> Result<Self> {
        Self::open_shards(&path.clone(), vec![path])
    }

    /// Reads the header of each shard. `origin` names them together in an error.
    pub(crate) fn open_shards(origin: &Path, paths: Vec<PathBuf>) -> Result<Self> {
        Self::new(origin, paths.into_iter().map(Shard::open).collect::<Result<_>>()?)
    }

    /// Reads the header of a file that ends after its word-piece table.
    pub(crate) fn open_start(path: PathBuf) -> Result<Self> {
        Self::new(&path.clone(), vec![Shard::open_start(path)?])
    }

    fn new(origin: &Path, mut shards: Vec<Shard>) -> Result<Self> {
        for index in 0..shards.len() {
            if let Some((prefix, piece_name, piece_shape)) = find_piece_table(&shards[index]) {
                shards.swap(0, index);
                return Ok(Self { shards, prefix, piece_name, piece_shape });
            }
        }
        let cause = format!("not a BERT-type model: it has no table `{}`", PIECES[0]);
        Err(Error::malformed(origin, cause))
    }

    /// Whether the file has this tensor.
    pub fn contains(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// A tensor's row-major values, which must be finite and have this `shape`.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let missing = || Error::malformed(self.path(), format!("`{name}` is missing"));
        let (shard, info) = self.find(name).ok_or_else(missing)?;
        let fault = |cause: String| Error::malformed(&shard.path, format!("`{name}` {cause}"));
        if info.shape != shape {
            return Err(fault(format!("has shape {:?}, not {shape:?}", info.shape)));
        }
        let bytes = shard.read(info)?;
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

    /// A digest of every byte of every shard.
    pub fn identity(&self) -> Result<String> {
        let (mut identity, mut part) = (Fingerprint::new(), Vec::new());
        for Shard { path, .. } in &self.shards {
            let mut file = File::open(path).map_err(Error::reading(path))?;
            loop {
                part.clear();
                (&mut file).take(1 << 20).read_to_end(&mut part).map_err(Error::reading(path))?;
                if part.is_empty() {
                    break;
                }
                identity.add(&part);
            }
        }
        Ok(identity.hex())
    }

    /// The file that holds the word-piece table.
    pub fn path(&self) -> &Path {
        &self.shards[0].path
    }

    /// The number of word pieces, and their width.
    pub fn piece_shape(&self) -> [usize; 2] {
        self.piece_shape
    }

    /// The word-piece input embeddings.
    pub fn pieces(&self) -> Result<Vec<f32>> {
        self.tensor(self.piece_name, &self.piece_shape)
    }

    fn find(&self, name: &str) -> Option<(&Shard, &TensorInfo)> {
        let name = format!("{}{name}", self.prefix);
        // Checkpoints converted from TensorFlow keep its names for a layer norm's parameters.
        let old_name = name
            .replace("LayerNorm.weight", "LayerNorm.gamma")
            .replace("LayerNorm.bias", "LayerNorm.beta");
        self.shards.iter().find_map(|shard| {
            Some((shard, shard.metadata.info(&name).or_else(|| shard.metadata.info(&old_name))?))
        })
    }
}

/// If this shard has the word-piece table: the prefix of its name, the rest of it, and its shape.
fn find_piece_table(shard: &Shard) -> Option<(String, &'static str, [usize; 2])> {
    shard.metadata.offset_keys().iter().find_map(|name| {
        let piece_name = PIECES.into_iter().find(|table| name.ends_with(table))?;
        let shape = <[usize; 2]>::try_from(shard.metadata.info(name)?.shape.as_slice()).ok()?;
        let is_usable = shape[0] > 0 && (1..=MAX_WIDTH).contains(&shape[1]);
        is_usable.then_some((name.strip_suffix(piece_name)?.to_owned(), piece_name, shape))
    })
}
