//! Lexical cohesion: how alike the text is on the two sides of a gap. A tanh layer reads the features.
//!
//! The features say how much the two sides share, and not which words they share. So they work on
//! subjects that the training documents lack.

mod meaning;
mod overlap;
mod terms;

use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;
use compact_str::CompactString;
use dsgseg_kernels::{Activation, EncoderOutput, Matrix};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::meaning::SentenceVectors;
use self::overlap::Terms;
use self::terms::TermTable;
use crate::encoders::plus::config::PlusConfig;
use crate::encoders::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, DocumentWords, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, Linear, LinearConfig, SeededDropout};

/// The sizes, in sentences, of the blocks that are compared across a gap.
const BLOCKS: [usize; 6] = [1, 2, 3, 5, 8, 16];
/// How many sentences before and after a sentence are searched for its terms.
const REACHES: [usize; 3] = [3, 10, usize::MAX];
/// Each overlap of terms, raw and as a z-score; the sentence's length; each block size's cosine of
/// word vectors.
const FEATURES: usize = 2 * (BLOCKS.len() + 2 * REACHES.len()) + 1 + BLOCKS.len();
/// Cosines and shares are multiplied by this, so that they vary about as much as the z-scores.
const SCALE: f32 = 3.0;

#[derive(Module, Debug)]
pub(crate) struct Cohesion {
    layer: Linear,
    #[module(skip)]
    idf: Arc<FxHashMap<CompactString, f32>>,
    unseen_idf: f32,
}

impl Cohesion {
    /// One row for the gap after each sentence.
    fn features(&self, text: &DocumentWords, table: &TermTable, lexicon: &Lexicon) -> Matrix {
        let (term_of_word, idf) = table.of(text);
        let term = |word: &u32| term_of_word[*word as usize];
        let terms = Terms::new(text.words.sentences().map(|words| words.iter().map(term)), idf);
        let mut overlaps = Vec::from(BLOCKS.map(|size| terms.block_similarity(size)));
        overlaps.extend(REACHES.iter().flat_map(|&reach| terms.recurring_shares(reach)));

        let vectors = SentenceVectors::new(text, lexicon);
        let meanings = BLOCKS.map(|size| vectors.block_similarity(size));

        let mut columns: Vec<_> = overlaps.iter().map(|column| z_scores(column)).collect();
        columns.push(text.words.sentences().map(|words| (words.len() as f32).ln() - 3.0).collect());
        for column in overlaps.into_iter().chain(meanings) {
            columns.push(column.into_iter().map(|value| SCALE * value).collect());
        }

        let sentences = text.words.sentences().len();
        let mut values = Vec::with_capacity(sentences * FEATURES);
        for row in 0..sentences {
            values.extend(columns.iter().map(|column| column[row]));
        }
        Matrix::new(sentences, FEATURES, values)
    }
}

fn z_scores(values: &[f32]) -> Vec<f32> {
    let count = values.len() as f32;
    let mean = values.iter().sum::<f32>() / count;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt();
    // Without the 0.02, a document with almost no overlap would have its noise magnified.
    values.iter().map(|value| ((value - mean) / (deviation + 0.02)).clamp(-4.0, 4.0)).collect()
}

impl SentenceEncoder for Cohesion {
    type Config = PlusConfig;
    type Input = Matrix;
    type Collated = Tensor<2>;

    fn new(config: &PlusConfig, resources: &Resources, init: &Init) -> Result<Self> {
        let statistics = &resources.statistics;
        let idf = |count: u32| (statistics.documents as f32 / (1.0 + count as f32)).ln().max(0.0);
        let terms = statistics.terms.iter().map(|(term, count)| (term.into(), idf(*count)));
        Ok(Self {
            layer: LinearConfig::new(FEATURES, config.cohesion).init(init),
            idf: Arc::new(terms.collect()),
            unseen_idf: idf(0),
        })
    }

    fn width(&self) -> usize {
        self.layer.outputs()
    }

    fn prepare(
        &self,
        documents: &[NumberedDocument<'_>],
        lexicon: &Lexicon,
    ) -> Result<Vec<Matrix>> {
        let idf = |term: &str| self.idf.get(term).copied().unwrap_or(self.unseen_idf);
        let table = TermTable::new(documents, lexicon, idf);
        let features = |document: &NumberedDocument| self.features(&document.text, &table, lexicon);
        Ok(documents.par_iter().map(features).collect())
    }

    fn collate(&self, batch: &Batch<'_>, features: &[&Matrix]) -> Tensor<2> {
        batch.stacked(features.iter().copied())
    }

    fn forward(&self, features: Tensor<2>, _: &mut SeededDropout) -> EncoderOutput {
        EncoderOutput::Dense(self.layer.forward(features, Activation::Tanh))
    }
}
