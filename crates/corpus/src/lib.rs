//! Internal to dsgseg: documents, segmentations and corpus readers.
//!
//! A [`Document`] is a list of sentences with its right [`Segmentation`]. [`read`] turns a file or a
//! folder into documents: it lists the files, tells each one's format (wiki, ref, chen or WikiSection),
//! and applies the paper's protocol, which drops prefaces and what is too short. [`find_splits`] spots
//! `train`, `dev` and `test`, and [`Stats`] counts what was read.
//!
//! This crate knows neither the network nor burn.

mod document;
mod document_file;
mod error;
mod formats;
mod listing;
mod protocol;
mod read;
mod segmentation;
mod splits;
mod stats;

pub use document::{Document, fingerprint};
pub use error::{Error, Result};
pub use listing::{CorpusFile, list_files};
pub use read::{parse, read, read_as};
pub use segmentation::Segmentation;
pub use splits::{Split, find_splits, has_unsplit_folder};
pub use stats::Stats;
