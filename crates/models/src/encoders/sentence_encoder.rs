//! What a sentence encoder provides.

use std::any::Any;

use dsgseg_kernels::LstmInput;

use crate::batch::Batch;
use crate::layers::SeededDropout;
use crate::{Error, Lexicon, NumberedDocument};

/// Turns each sentence of a document into one row.
pub(crate) trait Encoder {
    /// Raise this when a change to the code changes what the encoder learns. It then enters the
    /// names of its runs, so that the store does not pass off old runs as the new code's.
    const REVISION: u32 = 1;

    /// What is computed once for a document, whatever the weights.
    type Input: Send + Sync + 'static;

    /// The width of a row.
    fn width(&self) -> usize;

    /// One input for each document.
    fn prepare(
        &self,
        documents: &[NumberedDocument<'_>],
        lexicon: &Lexicon,
    ) -> Result<Vec<Self::Input>, Error>;

    /// `[sentences, width]`, one document after another. `inputs` are those of the batch's documents.
    fn forward(
        &self,
        batch: &Batch<'_>,
        inputs: &[&Self::Input],
        dropout: &mut SeededDropout,
    ) -> LstmInput;
}

pub(crate) type AnyInput = Box<dyn Any + Send + Sync>;

/// An [`Encoder`] with its input type hidden, so that a network can loop over any mix of them.
pub(crate) trait AnyEncoder {
    fn width(&self) -> usize;
    fn prepare(
        &self,
        documents: &[NumberedDocument<'_>],
        lexicon: &Lexicon,
    ) -> Result<Vec<AnyInput>, Error>;
    fn forward(
        &self,
        batch: &Batch<'_>,
        inputs: &[&AnyInput],
        dropout: &mut SeededDropout,
    ) -> LstmInput;
}

impl<E: Encoder> AnyEncoder for E {
    fn width(&self) -> usize {
        Encoder::width(self)
    }

    fn prepare(
        &self,
        documents: &[NumberedDocument<'_>],
        lexicon: &Lexicon,
    ) -> Result<Vec<AnyInput>, Error> {
        let inputs = Encoder::prepare(self, documents, lexicon)?;
        Ok(inputs.into_iter().map(|input| Box::new(input) as AnyInput).collect())
    }

    fn forward(
        &self,
        batch: &Batch<'_>,
        inputs: &[&AnyInput],
        dropout: &mut SeededDropout,
    ) -> LstmInput {
        let typed = inputs.iter().map(|input| {
            input.downcast_ref().expect("an example goes to the network that prepared it")
        });
        Encoder::forward(self, batch, &Vec::from_iter(typed), dropout)
    }
}
