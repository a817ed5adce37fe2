//! How a sentence is written: its punctuation, capitals and digits, which word vectors do not see.
//!
//! These mean much the same in any genre. A question often opens a topic, a colon never ends one, and
//! a line with no full stop is often an item of a list.

use burn::module::Module;
use dsgseg_corpus::text::{Sentence, ends_sentence};
use dsgseg_kernels::{Activation, LstmInput, Matrix};
use rayon::prelude::*;

use super::config::PlusConfig;
use crate::encoders::sentence_encoder::SentenceEncoder;
use crate::error::Result;
use crate::inputs::{Batch, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, Linear, LinearConfig, SeededDropout};

const FEATURES: usize = 10;
/// The features are multiplied by this, so that a rare mark weighs as much as the other encoders' inputs.
const SCALE: f32 = 3.0;
/// Quotation marks and brackets, which may stand before a sentence or after its last mark.
const PAIRED: &str = "\"'()[]“”‘’„«»「」『』（）";

#[derive(Module, Debug)]
pub(crate) struct Form {
    layer: Linear,
}

fn features(sentence: &Sentence) -> [f32; FEATURES] {
    let text = sentence.text();
    let is_paired = |c: char| !c.is_alphanumeric() && PAIRED.contains(c);
    let bare = text.trim_end_matches(is_paired);
    let (mut capitals, mut numbers) = (0.0, 0.0);
    // The first word has a capital whatever it is.
    for word in sentence.words().skip(1) {
        capitals += f32::from(word.starts_with(char::is_uppercase));
        numbers += f32::from(word.starts_with(char::is_numeric));
    }
    let words = sentence.word_count().max(1) as f32;
    [
        f32::from(bare.ends_with(['?', '？', '؟'])),
        f32::from(bare.ends_with(['!', '！'])),
        f32::from(bare.ends_with([':', '：'])),
        f32::from(!ends_sentence(text)),
        f32::from(bare.len() < text.len()),
        f32::from(text.starts_with(is_paired)),
        f32::from(text.starts_with(char::is_lowercase)),
        f32::from(text.starts_with(char::is_numeric)),
        (capitals / words).sqrt(),
        (numbers / words).sqrt(),
    ]
}

/// Each sentence's features, less their mean in the document. So the network sees how a sentence
/// differs from the others, and cannot tell a document's source by its style of writing.
fn centred(sentences: &[Sentence]) -> Matrix {
    let mut rows = Vec::from_iter(sentences.iter().map(features));
    for column in 0..FEATURES {
        let mean = rows.iter().map(|row| row[column]).sum::<f32>() / rows.len() as f32;
        rows.iter_mut().for_each(|row| row[column] = SCALE * (row[column] - mean));
    }
    Matrix::new(rows.len(), FEATURES, rows.into_flattened())
}

impl SentenceEncoder for Form {
    const USES_VECTORS: bool = false;

    type Config = PlusConfig;
    type Input = Matrix;

    fn new(config: &PlusConfig, _: &Resources, init: &Init) -> Result<Self> {
        Ok(Self { layer: LinearConfig::new(FEATURES, config.form).init(init) })
    }

    fn width(&self) -> usize {
        self.layer.outputs()
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<Matrix>> {
        Ok(documents.par_iter().map(|document| centred(document.sentences)).collect())
    }

    fn forward(&self, batch: &Batch<'_>, features: &[&Matrix], _: &mut SeededDropout) -> LstmInput {
        let features = batch.stacked(features.iter().copied());
        LstmInput::Dense(self.layer.forward(features, Activation::Tanh))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marks(text: &str) -> Vec<usize> {
        let found = features(&Sentence::new(text));
        (0..FEATURES).filter(|&column| found[column] > 0.0).collect()
    }

    #[test]
    fn a_mark_is_seen_behind_quotes_and_in_other_scripts() {
        assert!(marks("It rains.").is_empty());
        assert_eq!(marks("“Does it rain?”"), [0, 4, 5]);
        assert_eq!(marks("下雨了吗？"), [0]);
        assert_eq!(marks("Bring these:"), [2, 3]);
        assert_eq!(marks("boots from Oslo, size 9"), [3, 6, 8, 9]);
        assert_eq!(marks(""), [3]);
    }

    #[test]
    fn a_style_that_every_sentence_has_says_nothing() {
        let transcript = ["so we began", "then it rained"].map(Sentence::new);
        assert!(centred(&transcript).values().iter().all(|&value| value == 0.0));
    }
}
