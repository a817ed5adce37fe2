//! What a sentence encoder provides.

use std::any::Any;

use dsgseg_kernels::LstmInput;

use crate::{Error, Lexicon, Pass, Source, lexicon::Text};

/// Turns each sentence of a document into one row for the head.
pub(crate) trait Encoder: Send + Sync + 'static {
    /// What is computed once for a document, whatever the weights.
    type Input: Send + Sync + 'static;

    /// The width of a row.
    fn width(&self) -> usize;

    /// One input for each document.
    fn prepare(
        &self,
        documents: &[Source<'_>],
        lexicon: &Lexicon,
    ) -> Result<Vec<Self::Input>, Error>;

    /// `[sentences, width]`, one document after another.
    fn forward(&self, batch: &[(&Text, &Self::Input)], pass: &mut Pass<'_>) -> LstmInput;
}

pub(crate) type AnyInput = Box<dyn Any + Send + Sync>;

/// An [`Encoder`] with its input type hidden, so that a network can hold any mix of them.
pub(crate) trait AnyEncoder: Send + Sync {
    fn width(&self) -> usize;
    fn prepare(&self, documents: &[Source<'_>], lexicon: &Lexicon) -> Result<Vec<AnyInput>, Error>;
    fn forward(&self, batch: &[(&Text, &AnyInput)], pass: &mut Pass<'_>) -> LstmInput;
}

impl<E: Encoder> AnyEncoder for E {
    fn width(&self) -> usize {
        Encoder::width(self)
    }

    fn prepare(&self, documents: &[Source<'_>], lexicon: &Lexicon) -> Result<Vec<AnyInput>, Error> {
        let inputs = Encoder::prepare(self, documents, lexicon)?;
        Ok(inputs.into_iter().map(|input| Box::new(input) as AnyInput).collect())
    }

    fn forward(&self, batch: &[(&Text, &AnyInput)], pass: &mut Pass<'_>) -> LstmInput {
        let typed = batch.iter().map(|&(text, input)| {
            (text, input.downcast_ref().expect("an example goes to the network that prepared it"))
        });
        Encoder::forward(self, &typed.collect::<Vec<_>>(), pass)
    }
}
