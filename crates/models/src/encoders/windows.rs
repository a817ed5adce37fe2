//! The encoder of `cross-segment`: a pretrained transformer that reads neighbouring sentences together.

use std::sync::Arc;

use burn::module::Module;
use dsgseg_graph::Csr;
use dsgseg_kernels::{
    Activation, EncoderOutput, Sparse, concat_columns, group_max, sparse_product,
};
use rayon::prelude::*;

use super::sentence_encoder::SentenceEncoder;
use crate::bert::{self, Bert, BertConfig, PretrainedTransformer};
use crate::error::Result;
use crate::inputs::{Batch, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, Linear, LinearConfig, SeededDropout};

/// A sentence is cut after this many tokens, counting the `[CLS]` that marks its start.
const SENTENCE_TOKENS: usize = 64;
/// The widths of the two parts of a sentence's row.
const SUMMARY_WIDTH: usize = 96;
const POOLED_WIDTH: usize = 128;

#[derive(Module, Debug)]
pub(crate) struct SentenceWindows {
    transformer: PretrainedTransformer,
    /// Reads the state of a sentence's first word piece, beside the mean state of all its pieces.
    summary: Linear,
    /// Reads the state of each piece, before the maximum over the sentence is taken.
    pieces: Linear,
    #[module(skip)]
    bert: Arc<Bert>,
    window: usize,
}

/// A document's tokens, packed into windows of whole sentences.
#[derive(Debug, PartialEq)]
pub(crate) struct Windows {
    windows: Vec<Vec<u32>>,
    /// Each sentence's number of tokens, with its marker.
    sentence_lengths: Vec<usize>,
}

/// The windows of a batch. Each matrix has a row for every sentence and a column for every token.
pub(crate) struct JoinedWindows {
    windows: Vec<Vec<u32>>,
    firsts: Sparse,
    means: Sparse,
    pieces: Sparse,
}

impl Windows {
    /// Each window takes sentences in order until the next would make it longer than `size`.
    fn pack(sentences: impl Iterator<Item = Vec<u32>>, size: usize) -> Self {
        let (mut windows, mut sentence_lengths) = (Vec::<Vec<u32>>::new(), Vec::new());
        for mut sentence in sentences {
            sentence.truncate(SENTENCE_TOKENS.min(size));
            sentence_lengths.push(sentence.len());
            match windows.last_mut() {
                Some(window) if window.len() + sentence.len() <= size => window.extend(sentence),
                _ => windows.push(sentence),
            }
        }
        Self { windows, sentence_lengths }
    }
}

impl SentenceEncoder for SentenceWindows {
    const USES_VECTORS: bool = false;

    type Config = BertConfig;
    type Input = Windows;
    type Collated = JoinedWindows;

    fn new(config: &BertConfig, resources: &Resources, init: &Init) -> Result<Self> {
        let bert = resources.expect_bert().clone();
        let (width, most) = (bert.shape().hidden_size, bert.shape().max_tokens());
        if config.window > most {
            let (model, window) = (config.model.clone(), config.window);
            return Err(bert::Error::Window { model, window, most }.into());
        }
        Ok(Self {
            transformer: bert.init(init)?,
            summary: LinearConfig::new(2 * width, SUMMARY_WIDTH).init(init),
            pieces: LinearConfig::new(width, POOLED_WIDTH).init(init),
            window: config.window,
            bert,
        })
    }

    fn uses(config: &BertConfig, key: &str) -> bool {
        match key {
            "bert.frozen" | "bert.max_words" | "bert.pooling" | "bert.standardise"
            | "bert.int8" => false,
            "bert.layers" => !config.embeddings_only,
            _ => true,
        }
    }

    fn width(&self) -> usize {
        SUMMARY_WIDTH + POOLED_WIDTH
    }

    fn prepare(&self, documents: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<Windows>> {
        let pack = |document: &NumberedDocument<'_>| {
            let sentences = document.excerpt.sentences.iter().map(|sentence| {
                let mut tokens = self.bert.tokenize(sentence.text());
                // This is `[SEP]`. The next sentence's `[CLS]` already shows where this one ends.
                tokens.pop();
                tokens
            });
            Windows::pack(sentences, self.window)
        };
        Ok(documents.par_iter().map(pack).collect())
    }

    fn collate(&self, batch: &Batch<'_>, inputs: &[&Windows]) -> JoinedWindows {
        // The rows of each sentence's pieces. A sentence with none is represented by its marker.
        let (mut pieces, mut count) = (Vec::new(), 0);
        for &length in inputs.iter().flat_map(|document| &document.sentence_lengths) {
            let first = if length > 1 { count + 1 } else { count };
            count += length;
            pieces.push(first..count);
        }
        let mut means = Csr::new(count);
        for rows in &pieces {
            means.push_row(rows.clone().map(|row| (row as u32, (rows.len() as f32).recip())));
        }
        JoinedWindows {
            windows: inputs.iter().flat_map(|document| &document.windows).cloned().collect(),
            firsts: batch.sparse(Csr::selection(count, pieces.iter().map(|rows| rows.start))),
            means: batch.sparse(means),
            pieces: batch.sparse(Csr::groups(count, pieces)),
        }
    }

    /// `tanh(summary([first piece, mean of the pieces]))`, beside the maximum over the pieces of
    /// `relu(pieces(piece))`.
    fn forward(&self, batch: JoinedWindows, dropout: &mut SeededDropout) -> EncoderOutput {
        let windows: Vec<&[u32]> = batch.windows.iter().map(Vec::as_slice).collect();
        let tokens = self.transformer.token_states(&windows, dropout);
        let firsts = sparse_product(batch.firsts, tokens.clone());
        let means = sparse_product(batch.means, tokens.clone());
        let summary = self.summary.forward(concat_columns(firsts, means), Activation::Tanh);
        let pooled = group_max(batch.pieces, self.pieces.forward(tokens, Activation::Relu));
        EncoderOutput::Dense(concat_columns(summary, pooled))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_hold_whole_sentences_and_only_a_long_sentence_is_cut() {
        let pack = |lengths: &[usize], size| {
            Windows::pack(lengths.iter().map(|&length| vec![length as u32; length]), size)
        };
        let Windows { windows, sentence_lengths } = pack(&[2, 3, 1, 9, 4], 5);
        assert_eq!(windows, [&[2, 2, 3, 3, 3][..], &[1], &[9; 5], &[4; 4]]);
        assert_eq!(sentence_lengths, [2, 3, 1, 5, 4]);
        assert_eq!(pack(&[100, 3], 192).sentence_lengths, [SENTENCE_TOKENS, 3]);
    }
}
