//! The one interface to every kind of word vector.

use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::file::FileTable;
use crate::pieces::PieceTable;
use crate::source::{STAND_IN, Source};
use crate::{Error, Projection, Result, spelling};

/// The widest vectors that are read. Published ones are at most a few thousand wide.
pub(crate) const MAX_WIDTH: usize = 16_384;

/// A frozen vector for every word.
pub struct Vectors {
    table: Table,
    width: usize,
    length: f32,
}

enum Table {
    File(FileTable),
    Pieces(Box<PieceTable>),
    Hashed,
}

/// Which vectors to use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VectorSettings {
    /// `minilm`, `google-news`, `hashed`, a vector file, or a BERT-type model's folder or hub name.
    pub source: String,
    /// Numbers in a vector. A file must have exactly this many; word pieces are reduced to it.
    pub width: usize,
    /// The length that word-piece and hashed vectors are scaled to. A file's are left as they are.
    pub length: f64,
}

impl Default for VectorSettings {
    fn default() -> Self {
        Self { source: STAND_IN.to_owned(), width: 300, length: 3.0 }
    }
}

impl Vectors {
    /// Opens a source, downloading it and filling `cache` on first use.
    ///
    /// A saved model passes the `projection` that it was trained with; without one, a word-piece
    /// table is reduced by its own principal components.
    pub fn open(
        settings: &VectorSettings,
        projection: Option<Projection>,
        cache: &Path,
    ) -> Result<Self> {
        let (width, length) = (settings.width, settings.length as f32);
        if !(1..=MAX_WIDTH).contains(&width) {
            return Err(Error::Setting(format!(
                "vectors.width must be from 1 to {MAX_WIDTH}, not {width}"
            )));
        }
        if !(length.is_finite() && length > 0.0) {
            return Err(Error::Setting(format!(
                "vectors.length must be a positive number, not {length}"
            )));
        }
        let table = match Source::parse(&settings.source)? {
            Source::Model(model) => {
                Table::Pieces(Box::new(PieceTable::open(model, width, projection, cache)?))
            }
            _ if projection.is_some() => {
                return Err(Error::Setting(format!(
                    "the model was trained on word pieces, so `{}` cannot supply its vectors; \
                     give the folder of the model that they came from",
                    settings.source
                )));
            }
            Source::File(file) => {
                Table::File(FileTable::open(&file.fetch(cache)?, Some(width), cache)?)
            }
            Source::Hashed => Table::Hashed,
        };
        Ok(Self { table, width, length })
    }

    /// Numbers in a vector.
    pub fn width(&self) -> usize {
        self.width
    }

    /// What a trained model must store to get the same word-piece vectors again.
    pub fn projection(&self) -> Option<&Projection> {
        match &self.table {
            Table::Pieces(table) => Some(table.projection()),
            Table::File(_) | Table::Hashed => None,
        }
    }

    /// The vectors of `words`, as a row-major `[words.len(), width]` matrix.
    pub fn embed(&self, words: &[&str]) -> Result<Vec<f32>> {
        let mut matrix = vec![0.0; words.len() * self.width];
        let rows = matrix.par_chunks_mut(self.width).zip(words);
        rows.try_for_each(|(row, word)| {
            match &self.table {
                Table::File(table) => return table.read(word, row),
                Table::Pieces(table) => table.add_pieces(word, row),
                Table::Hashed => spelling::fill_at_random(word, row),
            }
            scale_to(self.length, row);
            Ok(())
        })?;
        Ok(matrix)
    }
}

fn scale_to(length: f32, row: &mut [f32]) {
    let norm = row.iter().map(|value| value * value).sum::<f32>().sqrt();
    if norm > 0.0 {
        let scale = length / norm;
        row.iter_mut().for_each(|value| *value *= scale);
    }
}
