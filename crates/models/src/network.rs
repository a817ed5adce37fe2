//! Encoders side by side, then the head.

use burn::tensor::Tensor;
use dsgseg_kernels::{LstmInput, concat_columns};

use crate::{
    Architecture, Error, Lexicon, Parameter, Pass, Resources, Source,
    encoder::{AnyEncoder, AnyInput},
    head::Head,
    layout::Layout,
    lexicon::Text,
};

/// A trained model's structure.
pub struct Network {
    encoders: Vec<Box<dyn AnyEncoder>>,
    head: Head,
    parameters: Vec<Parameter>,
}

/// A document that is ready for the network that prepared it.
pub struct Example {
    text: Text,
    inputs: Vec<AnyInput>,
}

impl Network {
    /// Declares the layers. Nothing large is allocated.
    pub fn new(architecture: &Architecture, resources: &Resources) -> Result<Self, Error> {
        let mut layout = Layout::default();
        let encoders = architecture.encoders(resources, &mut layout)?;
        let width = encoders.iter().map(|encoder| encoder.width()).sum();
        let head = Head::new(&architecture.head, width, &mut layout);
        Ok(Self { encoders, head, parameters: layout.0 })
    }

    /// Every weight, in the order that a [`Pass`] takes them.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// The number of trained values.
    pub fn parameter_count(&self) -> usize {
        self.parameters.iter().map(|parameter| parameter.shape[0] * parameter.shape[1]).sum()
    }

    /// Computes all that does not depend on the weights. Each document needs two sentences or more.
    pub fn prepare(
        &self,
        documents: Vec<Source<'_>>,
        lexicon: &Lexicon,
    ) -> Result<Vec<Example>, Error> {
        let inputs = self
            .encoders
            .iter()
            .map(|encoder| encoder.prepare(&documents, lexicon).map(Vec::into_iter));
        let mut inputs = inputs.collect::<Result<Vec<_>, _>>()?;
        let examples = documents.into_iter().map(|source| Example {
            text: source.text,
            inputs: inputs.iter_mut().filter_map(Iterator::next).collect(),
        });
        Ok(examples.collect())
    }

    /// `[gaps, 2]`, one document after another: the logits of going on and of a boundary.
    pub fn logits(&self, batch: &[&Example], pass: &mut Pass<'_>) -> Tensor<2> {
        let parts = self.encoders.iter().enumerate().map(|(index, encoder)| {
            let inputs = batch.iter().map(|example| (&example.text, &example.inputs[index]));
            encoder.forward(&inputs.collect::<Vec<_>>(), pass)
        });
        let sentences = parts.reduce(|left, right| match (left, right) {
            (LstmInput::Dense(left), LstmInput::Dense(right)) => {
                LstmInput::Dense(concat_columns(left, right))
            }
            _ => unreachable!("a sparse encoder stands alone"),
        });
        let lengths: Vec<usize> = batch.iter().map(|example| example.sentences()).collect();
        self.head.forward(sentences.expect("a network has an encoder"), &lengths, pass)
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
