//! The reduced word-piece table and its cache.

use std::fs;
use std::path::Path;

use half::f16;
use half::slice::HalfFloatSliceExt;

use super::{Checkpoint, PieceTokenizer, Projection};
use crate::{Error, Result, cache};

/// Bytes in a half-precision number.
const HALF: usize = size_of::<f16>();

pub(crate) struct PieceTable {
    tokenizer: PieceTokenizer,
    projection: Projection,
    /// `[pieces, width]` in little-endian half precision, exactly as cached, so that a cold cache
    /// and a warm one give the same vectors.
    rows: Vec<u8>,
}

impl PieceTable {
    pub(crate) fn open(
        model: &str,
        width: usize,
        projection: Option<Projection>,
        cache: &Path,
    ) -> Result<Self> {
        let checkpoint = Checkpoint::open(model, cache)?;
        let tokenizer = PieceTokenizer::open(model, cache)?;
        let [pieces, hidden] = checkpoint.piece_shape();
        if tokenizer.pieces() > pieces {
            let cause = format!(
                "it has {pieces} word pieces, but the tokenizer beside it has {}",
                tokenizer.pieces()
            );
            return Err(Error::malformed(checkpoint.path(), cause));
        }
        if width > hidden {
            return Err(Error::Setting(format!(
                "vectors.width is {width}, but the word pieces of {model} are only {hidden} wide"
            )));
        }

        let mut key = cache::place(checkpoint.path())?;
        key.add(cache::stamp(checkpoint.path())?).add(width.to_string());
        let projection = match projection {
            Some(stored) if stored.fits(hidden, width) => stored,
            Some(stored) => {
                return Err(Error::Setting(format!(
                    "the stored projection is for word pieces {} wide, and cannot reduce those of \
                     {model} ({hidden} wide) to {width}",
                    stored.mean.len()
                )));
            }
            None => {
                let entry = cache::entry(cache, "projection", &key);
                let bytes = cached(&entry, hidden * (1 + width) * size_of::<f32>(), || {
                    Ok(Projection::fit(&checkpoint.pieces()?, hidden, width).to_bytes())
                })?;
                Projection::from_bytes(&bytes, hidden)
            }
        };

        let entry = cache::entry(cache, "pieces", key.add(projection.to_bytes()));
        let rows = cached(&entry, pieces * width * HALF, || {
            let reduced = projection.apply(&checkpoint.pieces()?).into_iter();
            Ok(reduced.flat_map(|x| f16::from_f32(x).to_le_bytes()).collect())
        })?;
        Ok(Self { tokenizer, projection, rows })
    }

    pub(crate) fn projection(&self) -> &Projection {
        &self.projection
    }

    /// Adds the vectors of the word's pieces to `sum`. Scaled to a fixed length, their sum and
    /// their mean are the same vector.
    pub(crate) fn add_pieces(&self, word: &str, sum: &mut [f32]) {
        let size = sum.len() * HALF;
        let mut halves = Vec::with_capacity(sum.len());
        let mut floats = vec![0.0; sum.len()];
        for piece in self.tokenizer.word(word) {
            let (row, _) = self.rows[piece as usize * size..][..size].as_chunks();
            halves.clear();
            halves.extend(row.iter().map(|bytes| f16::from_le_bytes(*bytes)));
            halves.convert_to_f32_slice(&mut floats);
            sum.iter_mut().zip(&floats).for_each(|(sum, x)| *sum += x);
        }
    }
}

/// The `size` bytes at `entry`, made afresh if they are missing or cut short.
fn cached(entry: &Path, size: usize, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    if let Some(bytes) = fs::read(entry).ok().filter(|bytes| bytes.len() == size) {
        return Ok(bytes);
    }
    let bytes = make()?;
    // A read-only cache costs a second on each start, which is no reason to fail.
    if let Err(error) = dsgseg_files::write(entry, &bytes) {
        tracing::warn!("the word-piece table will be rebuilt next time: {error}");
    }
    Ok(bytes)
}
