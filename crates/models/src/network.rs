//! Encoders side by side, a Bi-LSTM over their rows, then the heads.

use burn::module::Module;
use burn::tensor::Tensor;
use dsgseg_kernels::{LstmInput, concat_columns};

use crate::batch::Batch;
use crate::encoder::AnyInput;
use crate::encoders::Encoders;
use crate::heads::Heads;
use crate::layers::{BiLstm, Init, SeededDropout};
use crate::lexicon::DocumentWords;
use crate::{Architecture, Error, Labels, Lexicon, NumberedDocument, Resources, SentenceStates};

/// Every trained model is one of these.
#[derive(Module, Debug)]
pub struct Network {
    encoders: Encoders,
    context: BiLstm,
    heads: Heads,
}

/// A document that is ready for the network that prepared it.
pub struct Example {
    text: DocumentWords,
    /// One for each encoder.
    inputs: Vec<AnyInput>,
}

impl Network {
    /// The network that `architecture` describes. Its weights take no memory until they are drawn or
    /// loaded, unless they are pretrained.
    pub fn new(
        architecture: &Architecture,
        resources: &Resources,
        init: &Init,
    ) -> Result<Self, Error> {
        let encoders = Encoders::new(architecture, resources, init)?;
        let width = encoders.each().map(|encoder| encoder.width()).sum();
        let labels = resources.statistics.topics().len();
        let (context, heads) = architecture.head.init(width, labels, init);
        Ok(Self { encoders, context, heads })
    }

    /// Computes all that does not depend on the weights. Each document needs two sentences or more.
    pub fn prepare(
        &self,
        documents: Vec<NumberedDocument<'_>>,
        lexicon: &Lexicon,
    ) -> Result<Vec<Example>, Error> {
        let inputs = self
            .encoders
            .each()
            .map(|encoder| encoder.prepare(&documents, lexicon).map(Vec::into_iter));
        let mut inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        let examples = documents.into_iter().map(|document| Example {
            text: document.text,
            inputs: inputs.iter_mut().filter_map(Iterator::next).collect(),
        });
        Ok(examples.collect())
    }

    /// The state of every sentence of the examples, which is what the heads read.
    pub fn forward(
        &self,
        examples: &[&Example],
        lexicon: &Lexicon,
        dropout: &mut SeededDropout,
    ) -> SentenceStates {
        let documents = examples.iter().map(|example| &example.text).collect();
        let batch = Batch { documents, lexicon, device: self.heads.devices().remove(0) };
        let parts = self.encoders.each().enumerate().map(|(index, encoder)| {
            let inputs = Vec::from_iter(examples.iter().map(|example| &example.inputs[index]));
            encoder.forward(&batch, &inputs, dropout)
        });
        let sentences = parts.reduce(|left, right| match (left, right) {
            (LstmInput::Dense(left), LstmInput::Dense(right)) => {
                LstmInput::Dense(concat_columns(left, right))
            }
            _ => unreachable!("a sparse encoder stands alone"),
        });
        let lengths: Vec<usize> = examples.iter().map(|example| example.sentences()).collect();
        let rows =
            self.context.forward(sentences.expect("a network has an encoder"), &lengths, dropout);
        SentenceStates { rows, lengths }
    }

    /// `[gaps, 2]`, one document after another: the logits of going on and of a boundary.
    pub fn boundary_logits(&self, states: &SentenceStates) -> Tensor<2> {
        self.heads.boundary.forward(states)
    }

    /// `[sentences, labels + 1]`, if the network has a topic head.
    pub fn topic_logits(&self, states: &SentenceStates) -> Option<Tensor<2>> {
        self.heads.topic.as_ref().map(|head| head.forward(states))
    }

    /// Each head's name and loss, given the labels of each example.
    pub fn losses(
        &self,
        states: &SentenceStates,
        labels: &[&Labels],
    ) -> Vec<(&'static str, Tensor<1>)> {
        self.heads
            .each()
            .into_iter()
            .map(|(name, head)| (name, head.loss(states, labels)))
            .collect()
    }

    /// Whether the parameter of this name starts from BERT's checkpoint.
    pub fn is_pretrained(name: &str) -> bool {
        name.starts_with("encoders.bert.transformer.")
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
