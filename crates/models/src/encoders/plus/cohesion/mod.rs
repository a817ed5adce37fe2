//! Lexical cohesion: how alike the text is on the two sides of a gap. A tanh layer reads the features.
//!
//! The features say how much the two sides share, and not which words they share. So they work on
//! subjects that the training documents lack.

mod overlap;
mod terms;

use std::sync::Arc;

use burn::module::Module;
use burn::tensor::Tensor;
use compact_str::CompactString;
use dsgseg_kernels::{Activation, EncoderOutput, Matrix, add_scaled, vectorised};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::overlap::Terms;
use self::terms::TermTable;
use crate::encoders::blocks::CentredVectors;
use crate::encoders::features::{Features, PEAK_FEATURES, z_scores};
use crate::encoders::place::{PLACE_FEATURES, push_place, section_reach};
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

/// With `plus.long_range`: the widest block, and those of [`BLOCKS`] whose peaks are features too.
const WIDEST_BLOCK: usize = 40;
const PEAK_BLOCKS: [usize; 3] = [3, 8, 16];
/// The overlap, cosine and contrast of those blocks as peaks, and those of the widest raw.
const LONG_RANGE_FEATURES: usize =
    3 * ((PEAK_BLOCKS.len() + 1) * PEAK_FEATURES + 1) + PLACE_FEATURES;

#[derive(Module, Debug)]
pub(crate) struct Cohesion {
    layer: Linear,
    #[module(skip)]
    idf: Arc<FxHashMap<CompactString, f32>>,
    unseen_idf: f32,
    long_range: bool,
}

impl Cohesion {
    /// One row for the gap after each sentence.
    fn features(
        &self,
        document: &NumberedDocument,
        table: &TermTable,
        lexicon: &Lexicon,
    ) -> Matrix {
        let text = &document.text;
        let (term_of_word, idf) = table.of(text);
        let term = |word: &u32| term_of_word[*word as usize];
        let terms = Terms::new(text.words.sentences().map(|words| words.iter().map(term)), idf);
        let mut overlaps = Vec::from(BLOCKS.map(|size| terms.block_similarity(size)));
        overlaps.extend(REACHES.iter().flat_map(|&reach| terms.recurring_shares(reach)));

        // Vectors see related words even if no term is repeated.
        let vectors = CentredVectors::new(summed_vectors(text, lexicon), lexicon.width());
        let meanings = BLOCKS.map(|size| vectors.compare(size, size));

        let mut features = Features::default();
        for overlap in &overlaps {
            features.push(z_scores(overlap));
        }
        features
            .push(text.words.sentences().map(|words| (words.len() as f32).ln() - 3.0).collect());
        for column in overlaps.iter().chain(meanings.iter().map(|blocks| &blocks.cosines)) {
            features.push_scaled(column);
        }
        if !self.long_range {
            return features.into_matrix();
        }

        push_place(&mut features, document.excerpt);
        let wide_overlap = terms.block_similarity(WIDEST_BLOCK);
        let wide_meaning = vectors.compare(WIDEST_BLOCK, WIDEST_BLOCK);
        features.push_scaled(&wide_overlap);
        features.push_scaled(&wide_meaning.cosines);
        features.push(wide_meaning.contrasts.clone());
        let narrower = (0..BLOCKS.len()).filter(|&index| PEAK_BLOCKS.contains(&BLOCKS[index]));
        let narrower = narrower.map(|index| (&overlaps[index], &meanings[index]));
        let reach = section_reach(document.excerpt);
        for (overlap, meaning) in narrower.chain([(&wide_overlap, &wide_meaning)]) {
            features.push_valleys(overlap, reach);
            features.push_valleys(&meaning.cosines, reach);
            features.push_peaks(&meaning.contrasts, reach);
        }
        features.into_matrix()
    }
}

/// The sum of each sentence's word vectors, one sentence after another.
fn summed_vectors(text: &DocumentWords, lexicon: &Lexicon) -> Vec<f32> {
    let mut sums = vec![0.0; text.words.sentences().len() * lexicon.width()];
    vectorised(
        #[inline(always)]
        || {
            for (sum, words) in sums.chunks_mut(lexicon.width()).zip(text.words.sentences()) {
                for entry in text.entries_of(words) {
                    add_scaled(sum, 1.0, lexicon.vector(entry));
                }
            }
        },
    );
    sums
}

impl SentenceEncoder for Cohesion {
    type Config = PlusConfig;
    type Input = Matrix;
    type Collated = Tensor<2>;

    fn new(config: &PlusConfig, resources: &Resources, init: &Init) -> Result<Self> {
        let statistics = &resources.statistics;
        let idf = |count: u32| (statistics.documents as f32 / (1.0 + count as f32)).ln().max(0.0);
        let terms = statistics.terms.iter().map(|(term, count)| (term.into(), idf(*count)));
        let features = FEATURES + if config.long_range { LONG_RANGE_FEATURES } else { 0 };
        Ok(Self {
            layer: LinearConfig::new(features, config.cohesion).init(init),
            idf: Arc::new(terms.collect()),
            unseen_idf: idf(0),
            long_range: config.long_range,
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
        let features = |document: &NumberedDocument| self.features(document, &table, lexicon);
        Ok(documents.par_iter().map(features).collect())
    }

    fn collate(&self, batch: &Batch<'_>, features: &[&Matrix]) -> Tensor<2> {
        batch.stacked(features.iter().copied())
    }

    fn forward(&self, features: Tensor<2>, _: &mut SeededDropout) -> EncoderOutput {
        EncoderOutput::Dense(self.layer.forward(features, Activation::Tanh))
    }
}
