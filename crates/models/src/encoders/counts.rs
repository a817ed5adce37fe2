//! The two encoders that count words: freq-sr, and latent-sr, which takes the counts' SVD.

use std::sync::Arc;

use burn::config::Config;
use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_embeddings::svd::latent_rows;
use dsgseg_graph::Csr;
use dsgseg_kernels::{EncoderOutput, Matrix};
use garde::Validate;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::sentence_encoder::SentenceEncoder;
use crate::error::{Error, Result};
use crate::inputs::{Batch, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, SeededDropout};

/// The `counts.*` settings.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct CountsConfig {
    /// How many of the commonest training words have a column.
    #[config(default = 10_000)]
    #[garde(range(min = 1, max = 1_000_000))]
    pub vocabulary: usize,
    /// How many components of the SVD latent-sr keeps.
    #[config(default = 300)]
    #[garde(range(min = 1, max = 4096))]
    pub components: usize,
}

/// `(column, count)` for each sentence.
type Rows = Vec<Vec<(u32, f32)>>;

#[derive(Module, Debug)]
pub(crate) struct WordCounts {
    #[module(skip)]
    columns: Arc<FxHashMap<String, u32>>,
    /// The column that counts all words outside the vocabulary.
    unknown: u32,
}

impl WordCounts {
    fn rows(&self, document: &NumberedDocument<'_>) -> Rows {
        let column = |word: &&str| self.columns.get(*word).copied().unwrap_or(self.unknown);
        let columns: Vec<u32> = document.spellings.iter().map(column).collect();
        let rows = document.text.words.sentences().map(|words| {
            let mut used: Vec<u32> = words.iter().map(|&word| columns[word as usize]).collect();
            used.sort_unstable();
            used.chunk_by(u32::eq).map(|run| (run[0], run.len() as f32)).collect()
        });
        rows.collect()
    }
}

impl SentenceEncoder for WordCounts {
    const USES_VECTORS: bool = false;

    type Config = CountsConfig;
    type Input = Rows;
    type Collated = Csr;

    fn new(config: &CountsConfig, resources: &Resources, _: &Init) -> Result<Self> {
        let words = resources.statistics.frequent_words.iter().take(config.vocabulary).cloned();
        Ok(Self { columns: Arc::new(words.zip(0..).collect()), unknown: config.vocabulary as u32 })
    }

    fn uses(_: &CountsConfig, key: &str) -> bool {
        key != "counts.components"
    }

    /// The paper has a column for padding too. It stays empty here, but it adds to the parameter count.
    fn width(&self) -> usize {
        self.unknown as usize + 2
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<Rows>> {
        Ok(documents.par_iter().map(|document| self.rows(document)).collect())
    }

    fn collate(&self, _: &Batch<'_>, inputs: &[&Rows]) -> Csr {
        let mut counts = Csr::new(self.width());
        for row in inputs.iter().copied().flatten() {
            counts.push_row(row.iter().copied());
        }
        counts
    }

    fn forward(&self, counts: Csr, _: &mut SeededDropout) -> EncoderOutput {
        EncoderOutput::Sparse(counts)
    }
}

#[derive(Module, Debug)]
pub(crate) struct Latent {
    counts: WordCounts,
    components: usize,
}

impl SentenceEncoder for Latent {
    const USES_VECTORS: bool = false;

    type Config = CountsConfig;
    type Input = Matrix;
    type Collated = Tensor<2>;

    fn new(config: &CountsConfig, resources: &Resources, init: &Init) -> Result<Self> {
        let counts = WordCounts::new(config, resources, init)?;
        Ok(Self { counts, components: config.components })
    }

    fn width(&self) -> usize {
        self.components
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<Matrix>> {
        // The decomposition takes cubic time and quadratic memory.
        const MOST_SENTENCES: usize = 5000;
        let longest =
            documents.iter().map(|document| document.excerpt.sentences.len()).max().unwrap_or(0);
        if longest > MOST_SENTENCES {
            return Err(Error::TooLong { sentences: longest, limit: MOST_SENTENCES });
        }
        let decompose = |document| {
            let rows = self.counts.rows(document);
            Matrix::new(rows.len(), self.components, latent_rows(&rows, self.components))
        };
        Ok(documents.par_iter().map(decompose).collect())
    }

    fn collate(&self, batch: &Batch<'_>, inputs: &[&Matrix]) -> Tensor<2> {
        batch.stacked(inputs.iter().copied())
    }

    fn forward(&self, rows: Tensor<2>, _: &mut SeededDropout) -> EncoderOutput {
        EncoderOutput::Dense(rows)
    }
}
