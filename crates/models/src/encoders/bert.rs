//! BERT as a sentence encoder: a trained mix of a sentence's states in all its layers.

use std::sync::Arc;

use burn::module::{Module, Param};
use burn::tensor::{Tensor, activation};
use dsgseg_corpus::text::Sentence;
use dsgseg_graph::Csr;
use dsgseg_kernels::{EncoderOutput, Matrix, Resident, scale_rows, sparse_product};
use rayon::prelude::*;

use super::sentence_encoder::SentenceEncoder;
use crate::bert::{Bert, BertConfig, Moments, PretrainedTransformer, TokenIds};
use crate::error::Result;
use crate::inputs::{Batch, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, SeededDropout};

#[derive(Module, Debug)]
pub(crate) struct BertSentences {
    /// Present when BERT's weights are trained.
    transformer: Option<PretrainedTransformer>,
    /// A logit for each layer. Their softmax gives each layer's share of the mix.
    mix: Param<Tensor<2>>,
    #[module(skip)]
    bert: Arc<Bert>,
    #[module(skip)]
    moments: Option<Moments>,
    #[module(skip)]
    config: BertConfig,
}

pub(crate) struct Tokenized {
    ids: TokenIds,
    /// Frozen BERT's states, once a step has read them.
    states: Resident,
}

#[allow(clippy::large_enum_variant, reason = "a batch holds only one")]
pub(crate) enum BertBatch {
    /// Each sentence's tokens, for a BERT that is trained.
    Tokens(TokenIds),
    /// Each sentence's states, for one that is frozen.
    States(Tensor<2>),
}

impl BertSentences {
    fn frozen_states(&self, documents: &[&TokenIds]) -> Vec<Matrix> {
        let states = self.bert.states(documents);
        match &self.moments {
            Some(moments) => states.iter().map(|document| moments.standardise(document)).collect(),
            None => states,
        }
    }

    /// The documents' frozen states, if the device keeps all of them from epoch to epoch.
    fn resident_states(&self, batch: &Batch<'_>, documents: &[&Tokenized]) -> Option<Tensor<2>> {
        let mut parts = Vec::new();
        for Tokenized { ids, states } in documents {
            let values = ids.len() * self.bert.shape().state_width();
            parts.push(states.get(&batch.device, values, || self.frozen_states(&[ids]).remove(0))?);
        }
        Some(batch.adopt(Tensor::cat(parts, 0)))
    }
}

impl SentenceEncoder for BertSentences {
    const USES_VECTORS: bool = false;

    type Config = BertConfig;
    type Input = Tokenized;
    type Collated = BertBatch;

    fn new(config: &BertConfig, resources: &Resources, init: &Init) -> Result<Self> {
        let bert = resources.expect_bert().clone();
        Ok(Self {
            transformer: (!config.frozen).then(|| bert.init(init)).transpose()?,
            mix: init.uniform([bert.shape().depth(), 1], 0.0),
            moments: resources.statistics.bert_states.clone(),
            config: config.clone(),
            bert,
        })
    }

    fn uses(config: &BertConfig, key: &str) -> bool {
        match key {
            "bert.window" | "bert.embeddings_only" => false,
            "bert.rate" | "bert.rank" => !config.frozen,
            "bert.standardise" | "bert.int8" => config.frozen,
            _ => true,
        }
    }

    fn width(&self) -> usize {
        self.bert.shape().hidden_size
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<Tokenized>> {
        let documents: Vec<TokenIds> = documents
            .par_iter()
            .map(|document| tokenize(&self.bert, document.excerpt.sentences, self.config.max_words))
            .collect();
        if self.transformer.is_none() {
            self.bert.store_states(&documents)?;
        }
        Ok(documents
            .into_iter()
            .map(|ids| Tokenized { ids, states: Resident::default() })
            .collect())
    }

    fn collate(&self, batch: &Batch<'_>, inputs: &[&Tokenized]) -> BertBatch {
        let documents: Vec<&TokenIds> = inputs.iter().map(|document| &document.ids).collect();
        if self.transformer.is_some() {
            return BertBatch::Tokens(documents.into_iter().flatten().cloned().collect());
        }
        if batch.is_training()
            && let Some(states) = self.resident_states(batch, inputs)
        {
            return BertBatch::States(states);
        }
        BertBatch::States(batch.stacked(&self.frozen_states(&documents)))
    }

    /// `Σ softmax(mix)ₗ × stateₗ` over the embeddings and every layer.
    fn forward(&self, batch: BertBatch, dropout: &mut SeededDropout) -> EncoderOutput {
        let states = match batch {
            BertBatch::Tokens(sentences) => {
                let transformer =
                    self.transformer.as_ref().expect("only a trained BERT gets tokens");
                let sentences: Vec<&[u32]> = sentences.iter().map(Vec::as_slice).collect();
                transformer.pooled_states(&sentences, self.config.pooling, dropout)
            }
            BertBatch::States(states) => states,
        };
        let (sentences, depth) = (states.dims()[0], self.bert.shape().depth());
        let shares = activation::softmax(self.mix.val(), 0);
        let shares =
            sparse_product(Csr::selection(depth, (0..sentences).flat_map(|_| 0..depth)), shares);
        let scaled = scale_rows(states.reshape([sentences * depth, self.width()]), shares);
        EncoderOutput::Dense(sparse_product(Csr::runs(&vec![depth; sentences]), scaled))
    }
}

/// The mean and deviation of frozen BERT's states in these documents, for `bert.standardise`.
pub(crate) fn measure_bert_states(
    bert: &Bert,
    documents: &[&[Sentence]],
    max_words: usize,
) -> Result<Moments> {
    let documents: Vec<TokenIds> =
        documents.par_iter().map(|sentences| tokenize(bert, sentences, max_words)).collect();
    bert.store_states(&documents)?;
    let states = documents.iter().flat_map(|ids| bert.states(&[ids]));
    Ok(Moments::of(states, bert.shape().state_width()))
}

fn tokenize(bert: &Bert, sentences: &[Sentence], max_words: usize) -> TokenIds {
    sentences.iter().map(|sentence| bert.tokenize(first_words(sentence, max_words))).collect()
}

/// The sentence's text up to the end of its first `limit` words, with its punctuation, which BERT reads.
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
