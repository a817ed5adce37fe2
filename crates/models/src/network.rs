//! The network: sentence encoders side by side, a Bi-LSTM or a transformer over their rows, then the heads.

use std::collections::HashMap;
use std::sync::Arc;

use burn::module::{Module, ParamId};
use burn::tensor::Tensor;
use dsgseg_kernels::{EncoderOutput, concat_columns};

use crate::encoders::{Encoder, EncoderBatch, EncoderInput};
use crate::error::{Error, Result};
use crate::heads::{CoherenceHead, ContextLayers, Heads, Labels, SentenceStates};
use crate::inputs::{Batch, DocumentWords, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, SeededDropout};
use crate::settings::ModelConfig;

/// The weights of a trained model, of any kind.
#[derive(Module, Debug)]
pub struct Network {
    /// Each gives a row for every sentence. The paper's models have one, and dsg-seg-plus has four.
    encoders: Vec<Encoder>,
    /// Reads a document's rows in order, so that a sentence's state depends on its neighbours.
    context: ContextLayers,
    heads: Heads,
    #[module(skip)]
    rates: Arc<HashMap<ParamId, f64>>,
}

/// A document that is ready for the network that prepared it.
pub struct Example {
    text: DocumentWords,
    /// What each encoder has prepared, if anything.
    inputs: Vec<Option<EncoderInput>>,
}

/// Examples joined into the input of one forward pass.
pub struct CollatedBatch {
    /// One for each encoder.
    inputs: Vec<EncoderBatch>,
    /// Each example's number of sentences.
    lengths: Vec<usize>,
}

impl Network {
    /// The network that `config` describes. Its weights take no memory until they are drawn or
    /// loaded, unless they are pretrained.
    pub fn new(config: &ModelConfig, resources: &Resources, init: &Init) -> Result<Self> {
        let main = config.encoder().ok_or(Error::Baseline)?;
        let encoders = config.encoders.init(main, resources, init)?;
        let width = encoders.iter().map(Encoder::width).sum();
        let topics = resources.statistics.topics().len();
        let (context, heads) = config.head.init(width, topics, init);
        Ok(Self { encoders, context, heads, rates: Arc::new(init.rates()) })
    }

    /// The learning rates of the parameters that have their own, such as a pretrained transformer's.
    pub fn own_rates(&self) -> Arc<HashMap<ParamId, f64>> {
        Arc::clone(&self.rates)
    }

    /// The width of the main encoder's rows, which are the first columns that the context layers read.
    pub(crate) fn main_width(&self) -> usize {
        self.encoders[0].width()
    }

    /// Computes all that does not depend on the weights. Each document needs two sentences or more.
    pub fn prepare(
        &self,
        documents: Vec<NumberedDocument<'_>>,
        lexicon: &Lexicon,
    ) -> Result<Vec<Example>> {
        let mut by_encoder = Vec::new();
        for encoder in &self.encoders {
            by_encoder.push(encoder.prepare(&documents, lexicon)?.into_iter());
        }
        let mut examples = Vec::new();
        for document in documents {
            let inputs = by_encoder.iter_mut().map(Iterator::next).collect();
            examples.push(Example { text: document.text, inputs });
        }
        Ok(examples)
    }

    /// Joins the examples and puts them on the device. It reads no weights, so an older copy of the
    /// network can do this on another thread. A batch for training needs a copy in training mode.
    pub fn collate(&self, examples: &[&Example], lexicon: &Lexicon) -> CollatedBatch {
        let documents = examples.iter().map(|example| &example.text).collect();
        let batch = Batch { documents, lexicon, device: self.heads.devices().remove(0) };
        let mut inputs = Vec::new();
        for (index, encoder) in self.encoders.iter().enumerate() {
            let prepared = examples.iter().filter_map(|example| example.inputs[index].as_ref());
            inputs.push(encoder.collate(&batch, prepared));
        }
        let lengths = examples.iter().map(|example| example.sentences()).collect();
        CollatedBatch { inputs, lengths }
    }

    /// The state of every sentence of the batch, which is what the heads read.
    pub fn forward(&self, batch: CollatedBatch, dropout: &mut SeededDropout) -> SentenceStates {
        let sentences = self.encode(batch.inputs, dropout);
        self.context.forward(sentences, &batch.lengths, dropout)
    }

    /// The encoders' rows for every sentence of a batch, side by side.
    fn encode(&self, inputs: Vec<EncoderBatch>, dropout: &mut SeededDropout) -> EncoderOutput {
        let mut parts = Vec::new();
        for (encoder, input) in self.encoders.iter().zip(inputs) {
            parts.push(encoder.forward(input, dropout));
        }
        parts.into_iter().reduce(side_by_side).expect("a network has an encoder")
    }

    /// `[gaps, 2]`, one document after another: the logits of no boundary and of a boundary.
    pub fn boundary_logits(&self, states: &SentenceStates) -> Tensor<2> {
        self.heads.boundary.forward(states)
    }

    /// The same for a boundary of any level, if the network has a head for subsections.
    pub fn subsection_logits(&self, states: &SentenceStates) -> Option<Tensor<2>> {
        self.heads.subsection.as_ref().map(|head| head.forward(states))
    }

    /// `[sentences, labels + 1]`, if the network has a topic head.
    pub fn topic_logits(&self, states: &SentenceStates) -> Option<Tensor<2>> {
        self.heads.topic.as_ref().map(|head| head.forward(states))
    }

    /// The name and the loss of each head, given the labels of each example. Each loss is a scalar
    /// that is already weighted, so training minimises their plain sum.
    pub fn losses(
        &self,
        CollatedBatch { inputs, lengths }: CollatedBatch,
        labels: &[&Labels],
        dropout: &mut SeededDropout,
    ) -> Vec<(&'static str, Tensor<1>)> {
        let Heads { boundary, subsection, topic, coherence } = &self.heads;
        let sentences = self.encode(inputs, dropout);
        let corrupted = coherence
            .as_ref()
            .map(|_| CoherenceHead::corrupt(&sentences, &lengths, dropout.seed()));
        let states = self.context.forward(sentences, &lengths, dropout);

        let sections = labels.iter().map(|labels| labels.boundaries.as_slice());
        let mut losses = vec![("boundary", boundary.loss(&states, sections))];
        if let Some(subsection) = subsection {
            let subsections = labels.iter().map(|labels| labels.subsections.as_slice());
            losses.push(("subsection", subsection.loss(&states, subsections)));
        }
        if let Some(topic) = topic {
            losses.push(("topic", topic.loss(&states, labels)));
        }
        if let (Some(coherence), Some(corrupted)) = (coherence, corrupted) {
            let corrupted = self.context.forward(corrupted, &lengths, dropout);
            losses.push(("coherence", coherence.loss(&states, &corrupted)));
        }
        losses
    }
}

fn side_by_side(left: EncoderOutput, right: EncoderOutput) -> EncoderOutput {
    match (left, right) {
        (EncoderOutput::Dense(left), EncoderOutput::Dense(right)) => {
            EncoderOutput::Dense(concat_columns(left, right))
        }
        _ => unreachable!("an encoder with sparse rows is a network's only encoder"),
    }
}

impl Example {
    /// The number of sentences.
    pub fn sentences(&self) -> usize {
        self.text.words.sentences().len()
    }

    /// The number of words, with repeats.
    pub fn words(&self) -> usize {
        self.text.words.sentences().map(<[u32]>::len).sum()
    }
}
