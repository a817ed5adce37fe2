//! How strongly the text on the two sides of a gap hangs together, through one tanh layer.
//!
//! These features compare words with each other and never name one, so they carry over to subjects
//! that the training documents lack.

mod meaning;
mod overlap;

use std::sync::Arc;

use burn::module::Module;
use dsgseg_corpus::text::term;
use dsgseg_graph::Words;
use dsgseg_kernels::{Activation, LstmInput, Matrix};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::batch::Batch;
use crate::encoder::Encoder;
use crate::layers::{Init, Linear, LinearConfig, SeededDropout};
use crate::{Error, Lexicon, NumberedDocument, Statistics};

/// Sentences on each side of a gap.
const BLOCKS: [usize; 6] = [1, 2, 3, 5, 8, 16];
/// How far from a sentence its terms are looked for.
const REACHES: [usize; 3] = [3, 10, usize::MAX];
/// Overlaps as they are and as z-scores, the sentence's length, and the blocks' likeness in meaning.
const FEATURES: usize = 2 * (BLOCKS.len() + 2 * REACHES.len()) + 1 + BLOCKS.len();
/// Brings cosines and shares to about the spread of the z-scores.
const SCALE: f32 = 3.0;

#[derive(Module, Debug)]
pub(crate) struct Cohesion {
    layer: Linear,
    #[module(skip)]
    idf: Arc<FxHashMap<String, f32>>,
    unseen_idf: f32,
}

impl Cohesion {
    pub(crate) fn new(width: usize, statistics: &Statistics, init: &Init) -> Self {
        let idf = |count: u32| (statistics.documents as f32 / (1.0 + count as f32)).ln().max(0.0);
        Self {
            layer: LinearConfig::new(FEATURES, width).init(init),
            idf: Arc::new(
                statistics.terms.iter().map(|(term, count)| (term.clone(), idf(*count))).collect(),
            ),
            unseen_idf: idf(0),
        }
    }

    /// One row for the gap after each sentence.
    fn features(&self, document: &NumberedDocument<'_>, lexicon: &Lexicon) -> Matrix {
        let text = &document.text;
        let terms: Vec<String> = document.spellings.iter().map(|word| term(word)).collect();
        let (numbered, distinct) = Words::number(
            text.words.sentences().map(|words| words.iter().map(|&word| &terms[word as usize])),
        );
        let idf =
            distinct.iter().map(|&term| self.idf.get(term).copied().unwrap_or(self.unseen_idf));
        let terms = overlap::Terms::new(&numbered, idf.collect());

        let mut overlaps: Vec<Vec<f32>> =
            BLOCKS.iter().map(|&size| terms.block_likeness(size)).collect();
        overlaps.extend(REACHES.iter().flat_map(|&reach| terms.recurring_shares(reach)));
        let mut columns: Vec<Vec<f32>> = overlaps.iter().map(|column| z_scores(column)).collect();
        columns.push(text.words.sentences().map(|words| (words.len() as f32).ln() - 3.0).collect());
        let scaled = overlaps.into_iter().chain(meaning::block_likeness(text, lexicon, BLOCKS));
        columns
            .extend(scaled.map(|column| column.into_iter().map(|value| SCALE * value).collect()));

        let sentences = text.words.sentences().len();
        let values = (0..sentences).flat_map(|row| columns.iter().map(move |column| column[row]));
        Matrix::new(sentences, FEATURES, values.collect())
    }
}

fn z_scores(values: &[f32]) -> Vec<f32> {
    let count = values.len() as f32;
    let mean = values.iter().sum::<f32>() / count;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt();
    // The constant keeps a document with next to no overlap from magnifying its noise.
    values.iter().map(|value| ((value - mean) / (deviation + 0.02)).clamp(-4.0, 4.0)).collect()
}

impl Encoder for Cohesion {
    type Input = Matrix;

    fn width(&self) -> usize {
        self.layer.outputs()
    }

    fn prepare(
        &self,
        documents: &[NumberedDocument<'_>],
        lexicon: &Lexicon,
    ) -> Result<Vec<Matrix>, Error> {
        Ok(documents.par_iter().map(|document| self.features(document, lexicon)).collect())
    }

    fn forward(&self, batch: &Batch<'_>, features: &[&Matrix], _: &mut SeededDropout) -> LstmInput {
        LstmInput::Dense(
            self.layer.forward(batch.stacked(features.iter().copied()), Activation::Tanh),
        )
    }
}
