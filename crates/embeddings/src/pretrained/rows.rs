//! A table of which only the rows in use are read. A short text needs a few hundred word pieces of
//! the tens of thousands that make up half of a small model.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use safetensors::Dtype;
use safetensors::tensor::TensorInfo;

use super::shard::{Shard, decode};
use crate::{Error, Result};

/// A matrix in a weight file. Each row is read once, when it is first asked for.
pub struct LazyRows {
    name: String,
    path: PathBuf,
    /// It stays open, so the rows come from one version even if the file is replaced.
    file: Mutex<File>,
    start: u64,
    row_bytes: usize,
    dtype: Dtype,
    rows: Vec<OnceLock<Box<[f32]>>>,
}

impl LazyRows {
    pub(super) fn open(name: &str, shard: &Shard, tensor: &TensorInfo) -> Result<Self> {
        let ((start, end), height) = (tensor.data_offsets, tensor.shape[0]);
        Ok(Self {
            name: name.to_owned(),
            path: shard.path.clone(),
            file: Mutex::new(File::open(&shard.path).map_err(Error::reading(&shard.path))?),
            start: shard.data_start + start as u64,
            row_bytes: (end - start) / height.max(1),
            dtype: tensor.dtype,
            rows: vec![OnceLock::new(); height],
        })
    }

    /// One row, which the table must have.
    pub fn row(&self, row: usize) -> Result<&[f32]> {
        if let Some(values) = self.rows[row].get() {
            return Ok(values);
        }
        let mut bytes = vec![0; self.row_bytes];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.start + (row * self.row_bytes) as u64))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(Error::reading(&self.path))?;
        let values = decode(&bytes, self.dtype, &self.name, &self.path)?;
        Ok(self.rows[row].get_or_init(|| values.into()))
    }
}
