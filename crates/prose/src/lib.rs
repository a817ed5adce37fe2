//! Sentences, and the places where a cut may fall, in text as people write it.
//!
//! A reader for each [`Markup`] finds blocks; [`Prose`] splits them into sentences whose spans
//! tile the text. A place where a cut is forbidden is simply not a gap: a code block is one
//! sentence, and a heading shares the span of the sentence after it. Only [`Prose::fragments`] goes
//! inside a span, and only to meet a size limit.

mod block;
mod fragments;
mod markdown;
mod markup;
mod plain;
mod prose;
mod span;

pub use fragments::Fragment;
pub use markup::Markup;
pub use prose::Prose;
