//! Topic segmentation: cut a document where its subject changes.
//!
//! ```no_run
//! use dsgseg::{Options, Segmenter};
//!
//! let text = std::fs::read_to_string("notes.md")?;
//! let segmenter = Segmenter::new()?;
//! for segment in segmenter.segment(&text, &Options::new().max_chars(2000))?.segments() {
//!     println!("{:?} {}", segment.byte_range(), segment.title());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Segmenter`] holds a model. Make one and share it between threads. [`Options`] says how a
//! text is written and what limits its segments must keep. The segments' texts, joined, are always
//! exactly the input. Where the result is not what was asked for, a [`Note`] says why.
//!
//! A [`Folder`] lists the documents in a folder, a [`Source`] reads one, and [`ChunkIds`] names its
//! segments for a vector store.
//!
//! The default feature `cli` builds the `dsgseg` command. A library that leaves it out, with
//! `default-features = false`, does without the corpora and the training loop too.

#![warn(missing_docs)]

mod builder;
mod chunking;
#[cfg(feature = "cli")]
mod cli;
mod convert;
mod cutter;
mod error;
mod folder;
mod formats;
mod ids;
mod included;
mod keywords;
mod model;
mod note;
mod options;
mod outline;
mod program;
mod scorers;
mod scores;
mod segmented;
mod segmenter;
mod source;
mod structure;
mod table;
mod titles;
mod tokens;
mod vocabulary;
mod words;

pub use builder::Builder;
// The command lives in this crate so that it shares the library's private parts. It is not part of the API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{run_command, run_command_on};
#[doc(inline)]
pub use dsgseg_prose::Markup as Layout;
pub use error::Error;
pub use folder::Folder;
pub use ids::ChunkIds;
pub use note::Note;
pub use options::Options;
pub use segmented::{Gap, Segment, Segmented};
pub use segmenter::Segmenter;
pub use source::Source;
