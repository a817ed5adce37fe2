//! A sentence's first two words, which often signal a new topic. The graph loses word order.

use dsgseg_kernels::{Activation, LstmInput, Matrix};

use crate::{
    Error, Lexicon, Pass, Source, encoder::Encoder, layers::Linear, layout::Layout, lexicon::Text,
};

const WORDS: usize = 2;
const DROPOUT: f64 = 0.3;

pub(crate) struct CueWords(Linear);

impl CueWords {
    pub(crate) fn new([inputs, outputs]: [usize; 2], layout: &mut Layout) -> Self {
        Self(Linear::new(layout, "cue_words", [WORDS * inputs, outputs]))
    }
}

impl Encoder for CueWords {
    type Input = ();

    fn width(&self) -> usize {
        self.0.outputs
    }

    fn prepare(&self, documents: &[Source<'_>], _: &Lexicon) -> Result<Vec<()>, Error> {
        Ok(vec![(); documents.len()])
    }

    fn forward(&self, batch: &[(&Text, &())], pass: &mut Pass<'_>) -> LstmInput {
        let sentences: Vec<(&Text, &[u32])> =
            Text::sentences(batch.iter().map(|&(text, ())| text)).collect();
        let lexicon = pass.lexicon;
        let cues = Matrix::from_rows(sentences.len(), WORDS * lexicon.width(), |row, line| {
            let (text, words) = sentences[row];
            line.fill(0.0);
            for (part, entry) in line.chunks_mut(lexicon.width()).zip(text.entries_of(words)) {
                part.copy_from_slice(lexicon.vector(entry));
            }
        });
        let cues = pass.dropout(pass.constant(cues), DROPOUT);
        LstmInput::Dense(self.0.forward(cues, Activation::Tanh, pass))
    }
}
