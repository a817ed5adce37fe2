//! The one interface to every kind of word vector.

use std::path::Path;

use rayon::prelude::*;

use crate::file::FileTable;
use crate::piece_table::{PieceRule, PieceTable};
use crate::settings::MAX_WIDTH;
use crate::source::VectorSource;
use crate::{Error, Result, VectorSettings, spelling};

/// The number of vectors that are scaled together.
const TOGETHER: usize = 8;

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

impl Vectors {
    /// Opens a source, downloading it and filling `cache` on first use.
    ///
    /// A saved model passes the rule that it was trained with. Without one, a word-piece table is
    /// reduced by its own principal components, and words are split as they are in running text.
    pub fn open(
        settings: &VectorSettings,
        stored: Option<PieceRule>,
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
        let table = match VectorSource::parse(&settings.source)? {
            VectorSource::Model(model) => {
                Table::Pieces(Box::new(PieceTable::open(model, width, stored, cache)?))
            }
            _ if stored.is_some() => {
                return Err(Error::Setting(format!(
                    "the model was trained on word pieces, so `{}` cannot supply its vectors; \
                     give the folder of the model that they came from",
                    settings.source
                )));
            }
            VectorSource::File(file) => {
                Table::File(FileTable::open(&file.fetch(cache)?, Some(width), cache)?)
            }
            VectorSource::Hashed => Table::Hashed,
        };
        Ok(Self { table, width, length })
    }

    /// Numbers in a vector.
    pub fn width(&self) -> usize {
        self.width
    }

    /// What a trained model must store to get the same word-piece vectors again.
    pub fn piece_rule(&self) -> Option<&PieceRule> {
        match &self.table {
            Table::Pieces(table) => Some(&table.rule),
            Table::File(_) | Table::Hashed => None,
        }
    }

    /// The vectors of `words`, as a row-major `[words.len(), width]` matrix.
    pub fn embed(&self, words: &[&str]) -> Result<Vec<f32>> {
        let mut matrix = vec![0.0; words.len() * self.width];
        let fill_each = |matrix: &mut [f32], fill: &(dyn Fn(&str, &mut [f32]) + Sync)| {
            let groups = matrix.par_chunks_mut(TOGETHER * self.width);
            groups.zip(words.par_chunks(TOGETHER)).for_each(|(rows, words)| {
                for (row, word) in rows.chunks_mut(self.width).zip(words) {
                    fill(word, row);
                }
                scale_to(self.length, rows, self.width);
            });
        };
        match &self.table {
            Table::File(table) => table.read(words, &mut matrix)?,
            Table::Pieces(table) => {
                fill_each(&mut matrix, &|word, row| table.add_pieces(word, row))
            }
            Table::Hashed => fill_each(&mut matrix, &spelling::fill_at_random),
        }
        Ok(matrix)
    }
}

/// Gives each of up to [`TOGETHER`] rows this length, unless it is all zeros.
fn scale_to(length: f32, rows: &mut [f32], width: usize) {
    // Each addition of one row's sum waits for the one before. The sums of several rows overlap.
    let mut squares = [0.0; TOGETHER];
    for column in 0..width {
        for (row, sum) in squares.iter_mut().enumerate() {
            *sum += rows.get(row * width + column).map_or(0.0, |value| value * value);
        }
    }
    for (row, square) in rows.chunks_mut(width).zip(squares).filter(|&(_, square)| square > 0.0) {
        let scale = length / square.sqrt();
        for value in row {
            *value *= scale;
        }
    }
}
