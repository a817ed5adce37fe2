//! The weights of a BERT-type model, read one tensor at a time.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use dsgseg_io::{Fingerprint, seal, unseal};
use safetensors::tensor::TensorInfo;

use super::rows::LazyRows;
use super::shard::{Shard, decode};
use crate::settings::MAX_WIDTH;
use crate::{Error, Result, cache};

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
        let (shard, info) = self.find_with_shape(name, shape)?;
        decode(&shard.read(info)?, info.dtype, name, &shard.path)
    }

    /// A matrix of this `shape`, whose rows are read as they are needed.
    pub fn lazy_rows(&self, name: &str, shape: [usize; 2]) -> Result<LazyRows> {
        let (shard, info) = self.find_with_shape(name, &shape)?;
        LazyRows::open(name, shard, info)
    }

    /// What `digest` gives for these weights. The cache remembers it under `name` until a shard's size
    /// or time of change is another, so that a start need not read every weight.
    pub fn remembered<E: From<Error>>(
        &self,
        name: &str,
        cache: &Path,
        digest: impl FnOnce() -> std::result::Result<String, E>,
    ) -> std::result::Result<String, E> {
        let mut key = cache::place(self.path())?;
        for shard in &self.shards {
            key.add(cache::stamp(&shard.path)?);
        }
        let entry = cache::entry(cache, "digest", key.add(name));
        let known = std::fs::read(&entry).ok().and_then(unseal);
        if let Some(known) = known.and_then(|bytes| String::from_utf8(bytes).ok()) {
            return Ok(known);
        }
        let digest = digest()?;
        // With a read-only cache, the weights are simply read each time.
        let _ = dsgseg_io::write(&entry, &seal(digest.clone().into_bytes()));
        Ok(digest)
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

    fn find_with_shape(&self, name: &str, shape: &[usize]) -> Result<(&Shard, &TensorInfo)> {
        let missing = || Error::malformed(self.path(), format!("`{name}` is missing"));
        let (shard, info) = self.find(name).ok_or_else(missing)?;
        if info.shape != shape {
            let cause = format!("`{name}` has shape {:?}, not {shape:?}", info.shape);
            return Err(Error::malformed(&shard.path, cause));
        }
        Ok((shard, info))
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
