//! The trait that each encoder's file implements.

use dsgseg_kernels::EncoderOutput;

use crate::error::Result;
use crate::inputs::{Batch, Lexicon, NumberedDocument, Resources};
use crate::layers::{Init, SeededDropout};

/// Turns each sentence of a document into one row of numbers.
pub(crate) trait SentenceEncoder: Sized {
    /// Raise this when a change to the code changes what the encoder learns. The revision then
    /// becomes part of its runs' names, so old runs are not taken for runs of the new code.
    const REVISION: u32 = 0;

    /// Whether the encoder reads word vectors. A model that reads none does not download them.
    const USES_VECTORS: bool = true;

    /// The encoder's section of the settings.
    type Config;

    /// What [`Self::prepare`] computes for one document.
    type Input: Send + Sync;

    /// What [`Self::collate`] computes for one batch.
    type Collated: Send;

    /// The encoder, with its first weights from `init`.
    fn new(config: &Self::Config, resources: &Resources, init: &Init) -> Result<Self>;

    /// Whether this key of its own section, such as `graph.width`, can change the encoder. A key
    /// that cannot is left out of its runs' names.
    fn uses(_config: &Self::Config, _key: &str) -> bool {
        true
    }

    /// The width of a row.
    fn width(&self) -> usize;

    /// Does the work that does not depend on the weights, such as building a graph. It gives one
    /// input for each document. An encoder that needs only the batch's words leaves it out.
    fn prepare(&self, _: &[NumberedDocument<'_>], _: &Lexicon) -> Result<Vec<Self::Input>> {
        Ok(Vec::new())
    }

    /// Joins a batch's documents and puts them on the device. `inputs` has what `prepare` gave for each.
    /// In training this runs a step ahead, on the loader's thread, so it must read no weights.
    fn collate(&self, batch: &Batch<'_>, inputs: &[&Self::Input]) -> Self::Collated;

    /// `[sentences, width]`, one document after another.
    fn forward(&self, batch: Self::Collated, dropout: &mut SeededDropout) -> EncoderOutput;
}
