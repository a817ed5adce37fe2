//! A pretrained model's word-piece embeddings, narrowed by PCA and cached.

use std::fs;
use std::path::Path;

use dsgseg_io::{seal, unseal};
use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::pretrained::{Tokenizer, WeightFile};
use crate::svd::Projection;
use crate::{Error, Result, cache};

/// Bytes in a half-precision number.
const HALF: usize = size_of::<f16>();

/// How a model's word pieces become a word's vector.
#[derive(Clone, Debug, PartialEq)]
pub struct PieceRule {
    /// What narrows each piece.
    pub projection: Projection,
    /// Whether a space goes before the word, so that RoBERTa gives `Ġglacier` and not `gl ac ier`.
    pub leading_space: bool,
}

pub(crate) struct PieceTable {
    tokenizer: Tokenizer,
    pub(crate) rule: PieceRule,
    /// `[pieces, width]` in little-endian half precision, exactly as cached, so that a cold cache
    /// and a warm one give the same vectors.
    rows: Vec<u8>,
}

impl PieceTable {
    pub(crate) fn open(
        model: &str,
        width: usize,
        stored: Option<PieceRule>,
        cache: &Path,
    ) -> Result<Self> {
        let (projection, leading_space) =
            stored.map(|rule| (rule.projection, rule.leading_space)).unzip();
        let weights = crate::hub::piece_table(model, cache)?;
        // Load the tokenizer and the table in parallel: they are most of the time for a short text.
        let (tokenizer, reduced) = std::thread::scope(|scope| {
            let tokenizer = scope.spawn(|| {
                let tokenizer = crate::hub::tokenizer(model, cache);
                tokenizer.map(|tokenizer| (tokenizer.vocabulary_size(), tokenizer))
            });
            let reduced = Self::reduce(&weights, model, width, projection, cache);
            (tokenizer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), reduced)
        });
        let (size, tokenizer) = tokenizer?;
        let [pieces, _] = weights.piece_shape();
        if size > pieces {
            let cause =
                format!("it has {pieces} word pieces, but the tokenizer beside it has {size}");
            return Err(Error::malformed(weights.path(), cause));
        }
        let (projection, rows) = reduced?;
        let leading_space = leading_space.unwrap_or_else(|| tokenizer.needs_leading_space());
        Ok(Self { tokenizer, rule: PieceRule { projection, leading_space }, rows })
    }

    /// The projection to `width`, and the projected table as half-precision bytes.
    fn reduce(
        weights: &WeightFile,
        model: &str,
        width: usize,
        projection: Option<Projection>,
        cache: &Path,
    ) -> Result<(Projection, Vec<u8>)> {
        let [pieces, hidden] = weights.piece_shape();
        if width > hidden {
            return Err(Error::Setting(format!(
                "vectors.width is {width}, but the word pieces of {model} are only {hidden} wide"
            )));
        }

        let mut key = cache::place(weights.path())?;
        key.add(cache::stamp(weights.path())?).add(width.to_string());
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
                    Ok(to_bytes(&Projection::fit(&weights.pieces()?, hidden, width)))
                })?;
                let mut mean: Vec<f32> = cache::floats(&bytes).collect();
                Projection { axes: mean.split_off(hidden), mean }
            }
        };

        let entry = cache::entry(cache, "pieces", key.add(to_bytes(&projection)));
        let rows = cached(&entry, pieces * width * HALF, || {
            let reduced = projection.apply(&weights.pieces()?).into_iter();
            Ok(reduced.flat_map(|x| f16::from_f32(x).to_le_bytes()).collect())
        })?;
        Ok((projection, rows))
    }

    /// Adds the vectors of the word's pieces to `sum`. Scaled to a fixed length, their sum and
    /// their mean are the same vector.
    pub(crate) fn add_pieces(&self, word: &str, sum: &mut [f32]) {
        /// So many numbers are converted at once, which needs no allocation.
        const PART: usize = 64;
        let size = sum.len() * HALF;
        let (mut halves, mut floats) = ([f16::ZERO; PART], [0.0; PART]);
        let pieces = if self.rule.leading_space {
            self.tokenizer.word(&format!(" {word}"))
        } else {
            self.tokenizer.word(word)
        };
        for piece in pieces {
            let (row, _) = self.rows[piece as usize * size..][..size].as_chunks();
            for (sums, bytes) in sum.chunks_mut(PART).zip(row.chunks(PART)) {
                for (half, bytes) in halves.iter_mut().zip(bytes) {
                    *half = f16::from_le_bytes(*bytes);
                }
                halves.convert_to_f32_slice(&mut floats);
                sums.iter_mut().zip(floats).for_each(|(sum, value)| *sum += value);
            }
        }
    }
}

fn to_bytes(projection: &Projection) -> Vec<u8> {
    [cache::to_bytes(&projection.mean), cache::to_bytes(&projection.axes)].concat()
}

/// The `size` bytes at `entry`, made afresh if they are missing or damaged.
fn cached(entry: &Path, size: usize, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    match fs::read(entry).map(unseal) {
        Ok(Some(bytes)) if bytes.len() == size => return Ok(bytes),
        Ok(_) => tracing::warn!("{} is damaged, so it is rebuilt", entry.display()),
        Err(_) => {}
    }
    let bytes = make()?;
    dsgseg_io::remove_abandoned_writes(entry.parent().unwrap_or(entry));
    // A read-only cache costs a second on each start, which is no reason to fail.
    if let Err(error) = dsgseg_io::write(entry, &seal(bytes.clone())) {
        tracing::warn!("the word-piece table will be rebuilt next time: {error}");
    }
    Ok(bytes)
}
