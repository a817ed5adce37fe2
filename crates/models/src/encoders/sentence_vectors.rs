//! The vector that a frozen transformer gives each sentence: the cohesion of blocks of those vectors,
//! and a projection of the sentence's own.

use std::sync::Arc;

use burn::config::Config;
use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_kernels::{Activation, EncoderOutput, Matrix, concat_columns};
use garde::Validate;
use rayon::prelude::*;

use super::blocks::{CentredVectors, scale_to};
use super::features::{Features, PEAK_FEATURES};
use super::place::section_reach;
use super::sentence_encoder::SentenceEncoder;
use crate::bert::Bert;
use crate::error::Result;
use crate::inputs::{Batch, Excerpt, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, Linear, LinearConfig, SeededDropout};

/// The sizes, in sentences, of the blocks before and after a gap that are compared.
const BLOCKS: [(usize, usize); 8] =
    [(1, 1), (2, 2), (4, 4), (8, 8), (16, 16), (40, 40), (6, 1), (1, 6)];
/// For each pair of blocks, the cosine and the contrast, raw and as peaks.
const FEATURES: usize = BLOCKS.len() * 2 * (1 + PEAK_FEATURES);

/// The `sentence_vectors.*` settings. Those of `bert.*` choose the transformer.
#[derive(Config, Debug, PartialEq, Validate)]
pub struct SentenceVectorsConfig {
    /// The width of the layer that reads the cohesion.
    #[config(default = 64)]
    #[garde(range(min = 1, max = 4096))]
    pub cohesion: usize,
    /// The width of the vector's projection; 0 leaves it out.
    #[config(default = 64)]
    #[garde(range(max = 4096))]
    pub projection: usize,
    /// The dropout rate on the vector before its projection.
    #[config(default = 0.1)]
    #[garde(range(min = 0.0, max = 0.99))]
    pub dropout: f64,
}

#[derive(Module, Debug)]
pub(crate) struct SentenceVectors {
    cohesion: Linear,
    projection: Option<Linear>,
    dropout: f64,
    #[module(skip)]
    bert: Arc<Bert>,
}

/// A row for each sentence, as a matrix for one document or a tensor for a batch.
pub(crate) struct Rows<T> {
    cohesion: T,
    /// Present if there is a projection.
    vectors: Option<T>,
}

impl SentenceVectors {
    fn rows(&self, vectors: &Matrix, excerpt: Excerpt<'_>) -> Rows<Matrix> {
        let [sentences, width] = vectors.shape();
        let centred = CentredVectors::new(vectors.values().to_vec(), width);
        let (mut features, reach) = (Features::default(), section_reach(excerpt));
        for (before, after) in BLOCKS {
            let blocks = centred.compare(before, after);
            features.push_scaled(&blocks.cosines);
            features.push_valleys(&blocks.cosines, reach);
            features.push_peaks(&blocks.contrasts, reach);
            features.push(blocks.contrasts);
        }
        let vectors = self.projection.as_ref().map(|_| {
            let mut values = vectors.values().to_vec();
            for vector in values.chunks_mut(width) {
                // Each value is then about 0.5, whatever the checkpoint.
                scale_to(vector, (width as f32).sqrt() / 2.0);
            }
            Matrix::new(sentences, width, values)
        });
        Rows { cohesion: features.into_matrix(), vectors }
    }
}

impl SentenceEncoder for SentenceVectors {
    const USES_VECTORS: bool = false;

    type Config = SentenceVectorsConfig;
    type Input = Rows<Matrix>;
    type Collated = Rows<Tensor<2>>;

    fn new(config: &SentenceVectorsConfig, resources: &Resources, init: &Init) -> Result<Self> {
        let bert = resources.expect_bert().clone();
        let projection = LinearConfig::new(bert.shape().hidden_size, config.projection);
        Ok(Self {
            cohesion: LinearConfig::new(FEATURES, config.cohesion).init(init),
            projection: (config.projection > 0).then(|| projection.init(init)),
            dropout: config.dropout,
            bert,
        })
    }

    fn uses(config: &SentenceVectorsConfig, key: &str) -> bool {
        key != "sentence_vectors.dropout" || config.projection > 0
    }

    fn width(&self) -> usize {
        self.cohesion.outputs() + self.projection.as_ref().map_or(0, Linear::outputs)
    }

    fn prepare(
        &self,
        documents: &[NumberedDocument<'_>],
        _: &Lexicon,
    ) -> Result<Vec<Rows<Matrix>>> {
        let texts: Vec<_> = documents.iter().map(|document| document.excerpt.sentences).collect();
        let vectors = self.bert.sentence_vectors(&texts)?.into_par_iter().zip(documents);
        Ok(vectors.map(|(vectors, document)| self.rows(&vectors, document.excerpt)).collect())
    }

    fn collate(&self, batch: &Batch<'_>, documents: &[&Rows<Matrix>]) -> Rows<Tensor<2>> {
        let vectors = documents.iter().filter_map(|rows| rows.vectors.as_ref());
        Rows {
            cohesion: batch.stacked(documents.iter().map(|rows| &rows.cohesion)),
            vectors: self.projection.as_ref().map(|_| batch.stacked(vectors)),
        }
    }

    /// `tanh(W cohesion + b)`, beside `tanh(W′ dropout(vector) + b′)`.
    fn forward(&self, batch: Rows<Tensor<2>>, dropout: &mut SeededDropout) -> EncoderOutput {
        let mut rows = self.cohesion.forward(batch.cohesion, Activation::Tanh);
        if let Some((projection, vectors)) = self.projection.as_ref().zip(batch.vectors) {
            let vectors = dropout.apply(vectors, self.dropout);
            rows = concat_columns(rows, projection.forward(vectors, Activation::Tanh));
        }
        EncoderOutput::Dense(rows)
    }
}
