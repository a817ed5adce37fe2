//! Internal to dsgseg: sentences, and the places where a cut may fall, in text as people write it.
//!
//! Each [`Markup`] has a reader in `readers/`, and all give the same thing: blocks with their spans,
//! and the text that a person would see. The readers of HTML, Markdown, reStructuredText, LaTeX and
//! wikitext get there by way of one tree of elements. Two views are made of the blocks.
//!
//! [`Prose`] is for cutting. Its sentences' spans tile the text, and a place where a cut is forbidden
//! is simply not a gap: a code block is one sentence, and a heading shares the span of the sentence
//! after it. Only [`Prose::fragments`] goes inside a span, and only to meet a size limit.
//! [`Prose::content`] and [`Prose::places`] then describe the stretches between the cuts.
//!
//! An [`outline`] is for importing: the headings and the sentences, without any markup.
//!
//! This crate knows no scores.

mod block;
mod content;
mod detect;
mod divide;
mod encoding;
mod fragments;
mod grain;
#[cfg(feature = "import")]
pub mod import;
mod location;
mod markup;
mod names;
mod outline;
mod prose;
mod readers;
mod speakers;
mod visible;

pub use block::Break;
pub use encoding::declared_encoding;
pub use fragments::Fragment;
pub use location::Location;
pub use markup::Markup;
pub use outline::{Part, outline};
pub use prose::Prose;
pub use readers::wikitext::Wiki;
pub use readers::{LatexFile, LatexInput};
