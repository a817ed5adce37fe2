//! What an encoder is given: documents as numbered words, in batches, and the [`Resources`] that it
//! is built from.

mod batch;
mod chunks;
mod excerpt;
mod lexicon;
mod resources;
mod statistics;

pub(crate) use batch::{Batch, WordVectors};
pub use chunks::{Window, chunks, windows};
pub use excerpt::Excerpt;
pub(crate) use lexicon::DocumentWords;
pub use lexicon::{Lexicon, NumberedDocument};
pub use resources::Resources;
pub use statistics::{Statistics, StatisticsRequest};
