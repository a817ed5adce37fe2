//! BERT as a sentence encoder: a trained mix of a sentence's states in all its layers.

mod frozen;
mod shape;
mod transformer;

use std::sync::Arc;

use burn::tensor::activation;
use dsgseg_corpus::Sentence;
use dsgseg_graph::Csr;
use dsgseg_kernels::{LstmInput, Matrix, scale_rows, sparse_product};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Init, Lexicon, Pass, Resources, Source,
    encoder::Encoder,
    layout::{Layout, Slot},
    lexicon::Text,
};
pub use frozen::FrozenBert;
pub use shape::BertShape;
use transformer::Transformer;

/// The `bert.*` settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BertConfig {
    /// A hub name or a folder.
    pub model: String,
    /// Whether BERT's own weights stay as they are.
    pub frozen: bool,
    /// How many of the checkpoint's layers are used, from the first; 0 uses all.
    pub layers: usize,
    /// Longer sentences are cut.
    pub max_words: usize,
    /// How a layer's states become one for the sentence.
    pub pooling: Pooling,
    /// The learning rate of BERT's own weights.
    pub rate: f64,
}

/// How a layer's states of a sentence's word pieces become one state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pooling {
    /// The state of `[CLS]`, as in the paper.
    Cls,
    /// The mean over the pieces. In early layers `[CLS]` is nearly the same for every sentence, so
    /// a model cut down to those layers learns only from this.
    Mean,
}

impl Default for BertConfig {
    fn default() -> Self {
        Self {
            model: "google-bert/bert-base-cased".into(),
            frozen: true,
            layers: 0,
            max_words: 64,
            pooling: Pooling::Cls,
            rate: 0.001,
        }
    }
}

/// A document's word pieces, sentence by sentence.
pub type Pieces = Vec<Vec<u32>>;

/// A pretrained checkpoint, which the caller reads.
pub trait BertSource: Send + Sync {
    /// Its sizes.
    fn shape(&self) -> &BertShape;

    /// `[CLS]`, as many of the text's pieces as the model has positions for, and `[SEP]`.
    fn pieces(&self, text: &str) -> Vec<u32>;

    /// Frozen BERT only: computes the documents' states ahead of their use.
    fn store_states(&self, documents: &[Pieces]) -> Result<(), Error>;

    /// Frozen BERT only: a document's [`FrozenBert::states`]. They are asked for batch by batch,
    /// because a corpus's run to gigabytes.
    fn states(&self, document: &Pieces) -> Matrix;
}

pub(crate) struct Bert {
    source: Arc<dyn BertSource>,
    /// Present when BERT's weights are trained.
    tuned: Option<Transformer>,
    /// The logit of each layer's share.
    mix: Slot,
    max_words: usize,
}

impl Bert {
    pub(crate) fn new(
        config: &BertConfig,
        resources: &Resources,
        layout: &mut Layout,
    ) -> Result<Self, Error> {
        let source = resources.bert.clone();
        let source =
            source.ok_or_else(|| Error(format!("{} has not been loaded", config.model)))?;
        let tuned =
            (!config.frozen).then(|| Transformer::new(source.shape(), config.pooling, layout));
        let mix =
            layout.declare("bert.mix".into(), [source.shape().depth(), 1], Init::Uniform(0.0));
        Ok(Self { source, tuned, mix, max_words: config.max_words })
    }
}

impl Encoder for Bert {
    type Input = Pieces;

    fn width(&self) -> usize {
        self.source.shape().hidden_size
    }

    fn prepare(&self, documents: &[Source<'_>], _: &Lexicon) -> Result<Vec<Pieces>, Error> {
        let split = |sentence| self.source.pieces(first_words(sentence, self.max_words));
        let documents: Vec<Pieces> = documents
            .par_iter()
            .map(|source| source.sentences.iter().map(split).collect())
            .collect();
        if self.tuned.is_none() {
            self.source.store_states(&documents)?;
        }
        Ok(documents)
    }

    /// `Σ softmax(mix)ₗ × stateₗ` over the embeddings and every layer.
    fn forward(&self, batch: &[(&Text, &Pieces)], pass: &mut Pass<'_>) -> LstmInput {
        let documents = batch.iter().map(|&(_, pieces)| pieces);
        let states = match &self.tuned {
            Some(transformer) => {
                let sentences: Vec<&[u32]> = documents.flatten().map(Vec::as_slice).collect();
                transformer.forward(&sentences, pass)
            }
            None => {
                let states: Vec<Matrix> =
                    documents.map(|pieces| self.source.states(pieces)).collect();
                pass.stacked(states.iter())
            }
        };
        let (sentences, depth) = (states.dims()[0], self.source.shape().depth());
        let shares = activation::softmax(pass.weight(self.mix), 0);
        let shares =
            sparse_product(Csr::selection(depth, (0..sentences).flat_map(|_| 0..depth)), shares);
        let scaled = scale_rows(states.reshape([sentences * depth, self.width()]), shares);
        LstmInput::Dense(sparse_product(Csr::runs(&vec![depth; sentences]), scaled))
    }
}

/// The text before the first word past `limit`. BERT reads punctuation, so that is kept.
fn first_words(sentence: &Sentence, limit: usize) -> &str {
    let text = sentence.text();
    let first_cut = sentence.words().nth(limit);
    first_cut.map_or(text, |word| &text[..word.as_ptr().addr() - text.as_ptr().addr()])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Architecture, EncoderKind, Network};

    /// Sizes alone are enough to declare a network.
    impl BertSource for BertShape {
        fn shape(&self) -> &BertShape {
            self
        }

        fn pieces(&self, _: &str) -> Vec<u32> {
            unreachable!()
        }

        fn store_states(&self, _: &[Pieces]) -> Result<(), Error> {
            unreachable!()
        }

        fn states(&self, _: &Pieces) -> Matrix {
            unreachable!()
        }
    }

    #[test]
    fn bert_base_cased_gives_the_papers_parameter_counts() {
        let shape = BertShape { vocab_size: 28_996, ..BertShape::default() };
        let resources = Resources { bert: Some(Arc::new(shape)), ..Resources::default() };
        for (frozen, count) in [(true, 3_679_247), (false, 111_989_519)] {
            let bert = BertConfig { frozen, ..BertConfig::default() };
            let architecture =
                Architecture { encoder: EncoderKind::Bert, bert, ..Architecture::default() };
            assert_eq!(Network::new(&architecture, &resources).unwrap().parameter_count(), count);
        }
    }

    #[test]
    fn a_long_sentence_is_cut_between_words() {
        let sentence = Sentence::new("Zoë's café, reopened.");
        assert_eq!(first_words(&sentence, 3), "Zoë's café, ");
        assert_eq!(first_words(&sentence, 4), sentence.text());
    }
}
