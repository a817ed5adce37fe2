//! BERT as a sentence encoder: a trained mix of a sentence's states in all its layers.

use std::sync::Arc;

use burn::module::{Module, Param};
use burn::tensor::{Tensor, activation};
use dsgseg_bert::{Bert, BertConfig, BertModel, TokenIds};
use dsgseg_kernels::{LstmInput, scale_rows, sparse_product};
use dsgseg_layers::{Init, SeededDropout};
use dsgseg_sparse::Csr;
use dsgseg_text::Sentence;
use rayon::prelude::*;

use crate::batch::Batch;
use crate::encoder::Encoder;
use crate::{Error, Lexicon, NumberedDocument, Resources};

#[derive(Module, Debug)]
pub(crate) struct BertSentences {
    /// Present when BERT's weights are trained.
    transformer: Option<BertModel>,
    /// The logit of each layer's share.
    mix: Param<Tensor<2>>,
    #[module(skip)]
    bert: Arc<Bert>,
    max_words: usize,
}

impl BertSentences {
    pub(crate) fn new(
        config: &BertConfig,
        resources: &Resources,
        init: &Init,
    ) -> Result<Self, Error> {
        let bert =
            resources.bert.clone().expect("the resources hold the BERT that the settings name");
        Ok(Self {
            transformer: (!config.frozen).then(|| bert.init(init)).transpose()?,
            mix: init.uniform([bert.shape().depth(), 1], 0.0),
            max_words: config.max_words,
            bert,
        })
    }
}

impl Encoder for BertSentences {
    type Input = TokenIds;

    fn width(&self) -> usize {
        self.bert.shape().hidden_size
    }

    fn prepare(
        &self,
        documents: &[NumberedDocument<'_>],
        _: &Lexicon,
    ) -> Result<Vec<TokenIds>, Error> {
        let tokenize = |sentence| self.bert.tokenize(first_words(sentence, self.max_words));
        let documents: Vec<TokenIds> = documents
            .par_iter()
            .map(|document| document.sentences.iter().map(tokenize).collect())
            .collect();
        if self.transformer.is_none() {
            self.bert.store_states(&documents)?;
        }
        Ok(documents)
    }

    /// `Σ softmax(mix)ₗ × stateₗ` over the embeddings and every layer.
    fn forward(
        &self,
        batch: &Batch<'_>,
        inputs: &[&TokenIds],
        dropout: &mut SeededDropout,
    ) -> LstmInput {
        let states = match &self.transformer {
            Some(transformer) => {
                let sentences = inputs.iter().copied().flatten().map(Vec::as_slice);
                transformer.forward(&Vec::from_iter(sentences), dropout)
            }
            None => batch.stacked(&Vec::from_iter(inputs.iter().map(|ids| self.bert.states(ids)))),
        };
        let (sentences, depth) = (states.dims()[0], self.bert.shape().depth());
        let shares = activation::softmax(self.mix.val(), 0);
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

    #[test]
    fn a_long_sentence_is_cut_between_words() {
        let sentence = Sentence::new("Zoë's café, reopened.");
        assert_eq!(first_words(&sentence, 3), "Zoë's café, ");
        assert_eq!(first_words(&sentence, 4), sentence.text());
    }
}
