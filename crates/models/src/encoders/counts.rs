//! The two encoders that count words: freq-sr, and latent-sr, which takes the counts' SVD.

use dsgseg_graph::Csr;
use dsgseg_kernels::{LstmInput, Matrix};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Error, Lexicon, Pass, Source, Statistics, encoder::Encoder, lexicon::Text};

/// The `counts.*` settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountsConfig {
    /// How many of the commonest training words have a column.
    pub vocabulary: usize,
    /// How many components of the SVD latent-sr keeps.
    pub components: usize,
}

impl Default for CountsConfig {
    fn default() -> Self {
        Self { vocabulary: 10_000, components: 300 }
    }
}

/// `(column, count)` for each sentence.
type Rows = Vec<Vec<(u32, f32)>>;

pub(crate) struct Counts {
    columns: FxHashMap<String, u32>,
    /// The column of every other word.
    unknown: u32,
}

impl Counts {
    pub(crate) fn new(config: &CountsConfig, statistics: &Statistics) -> Self {
        let words = statistics.frequent_words.iter().take(config.vocabulary).cloned();
        Self { columns: words.zip(0..).collect(), unknown: config.vocabulary as u32 }
    }

    fn rows(&self, source: &Source<'_>) -> Rows {
        let column = |word: &&str| self.columns.get(*word).copied().unwrap_or(self.unknown);
        let columns: Vec<u32> = source.spellings.iter().map(column).collect();
        let rows = source.text.words.sentences().map(|words| {
            let mut used: Vec<u32> = words.iter().map(|&word| columns[word as usize]).collect();
            used.sort_unstable();
            used.chunk_by(u32::eq).map(|run| (run[0], run.len() as f32)).collect()
        });
        rows.collect()
    }
}

impl Encoder for Counts {
    type Input = Rows;

    /// The paper's vocabulary has PAD as well as UNK, though nothing is padded here.
    fn width(&self) -> usize {
        self.unknown as usize + 2
    }

    fn prepare(&self, documents: &[Source<'_>], _: &Lexicon) -> Result<Vec<Rows>, Error> {
        Ok(documents.par_iter().map(|source| self.rows(source)).collect())
    }

    fn forward(&self, batch: &[(&Text, &Rows)], _: &mut Pass<'_>) -> LstmInput {
        let mut counts = Csr::new(self.width());
        batch
            .iter()
            .flat_map(|&(_, rows)| rows)
            .for_each(|row| counts.push_row(row.iter().copied()));
        LstmInput::Sparse(counts)
    }
}

pub(crate) struct Latent {
    counts: Counts,
    components: usize,
}

impl Latent {
    pub(crate) fn new(config: &CountsConfig, statistics: &Statistics) -> Self {
        Self { counts: Counts::new(config, statistics), components: config.components }
    }
}

impl Encoder for Latent {
    type Input = Matrix;

    fn width(&self) -> usize {
        self.components
    }

    fn prepare(&self, documents: &[Source<'_>], _: &Lexicon) -> Result<Vec<Matrix>, Error> {
        // The decomposition takes cubic time and quadratic memory.
        const MOST_SENTENCES: usize = 5000;
        if let Some(long) = documents.iter().find(|source| source.sentences.len() > MOST_SENTENCES)
        {
            return Err(Error(format!(
                "latent-sr takes at most {MOST_SENTENCES} sentences at once, and a document has {}; \
                 set head.max_sentences to cut it into pieces",
                long.sentences.len()
            )));
        }
        let decompose = |source| {
            let rows = self.counts.rows(source);
            Matrix::new(
                rows.len(),
                self.components,
                dsgseg_vectors::latent_rows(&rows, self.components),
            )
        };
        Ok(documents.par_iter().map(decompose).collect())
    }

    fn forward(&self, batch: &[(&Text, &Matrix)], pass: &mut Pass<'_>) -> LstmInput {
        LstmInput::Dense(pass.stacked(batch.iter().map(|&(_, rows)| rows)))
    }
}
