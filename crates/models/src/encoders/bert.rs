//! BERT as a sentence encoder: a trained mix of a sentence's states in all its layers.

use std::sync::Arc;

use burn::module::{Module, Param};
use burn::tensor::{Tensor, activation};
use dsgseg_corpus::text::Sentence;
use dsgseg_graph::Csr;
use dsgseg_kernels::{LstmInput, scale_rows, sparse_product};
use rayon::prelude::*;

use crate::batch::Batch;
use crate::bert::{Bert, BertConfig, BertModel, Moments, TokenIds};
use crate::encoder::Encoder;
use crate::layers::{Init, SeededDropout};
use crate::{Error, Lexicon, NumberedDocument, Resources};

#[derive(Module, Debug)]
pub(crate) struct BertSentences {
    /// Present when BERT's weights are trained.
    transformer: Option<BertModel>,
    /// The logit of each layer's share.
    mix: Param<Tensor<2>>,
    #[module(skip)]
    bert: Arc<Bert>,
    #[module(skip)]
    moments: Option<Moments>,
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
            moments: resources.statistics.bert_states.clone(),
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
        let documents: Vec<TokenIds> = documents
            .par_iter()
            .map(|document| tokenize(&self.bert, document.sentences, self.max_words))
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
            None => {
                let states = inputs.iter().map(|ids| match &self.moments {
                    Some(moments) => moments.standardise(&self.bert.states(ids)),
                    None => self.bert.states(ids),
                });
                batch.stacked(&Vec::from_iter(states))
            }
        };
        let (sentences, depth) = (states.dims()[0], self.bert.shape().depth());
        let shares = activation::softmax(self.mix.val(), 0);
        let shares =
            sparse_product(Csr::selection(depth, (0..sentences).flat_map(|_| 0..depth)), shares);
        let scaled = scale_rows(states.reshape([sentences * depth, self.width()]), shares);
        LstmInput::Dense(sparse_product(Csr::runs(&vec![depth; sentences]), scaled))
    }
}

impl Resources {
    /// Finds the mean and deviation of frozen BERT's states in these documents. Networks that are made
    /// afterwards standardise by them.
    pub fn measure_bert_states(
        &mut self,
        documents: &[&[Sentence]],
        config: &BertConfig,
    ) -> Result<(), Error> {
        let bert = self.bert.as_ref().expect("the resources hold the BERT that the settings name");
        let documents = documents.par_iter().map(|all| tokenize(bert, all, config.max_words));
        let documents: Vec<TokenIds> = documents.collect();
        bert.store_states(&documents)?;
        let states = documents.iter().map(|ids| bert.states(ids));
        let moments = Moments::of(states, bert.shape().state_width());
        Arc::make_mut(&mut self.statistics).bert_states = Some(moments);
        Ok(())
    }
}

fn tokenize(bert: &Bert, sentences: &[Sentence], max_words: usize) -> TokenIds {
    sentences.iter().map(|sentence| bert.tokenize(first_words(sentence, max_words))).collect()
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
