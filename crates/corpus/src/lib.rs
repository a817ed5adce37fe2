//! Internal to dsgseg: documents, segmentations and corpus readers.
//!
//! A [`Document`] is a list of sentences with its right [`Segmentation`]. A [`Reader`] turns a file or
//! a folder into documents: it lists the files, tells each one's format (wiki, ref, chen or
//! WikiSection), and applies the paper's protocol, which drops prefaces and what is too short. For
//! training it makes a [`Corpus`], which leaves the text on disk until it is needed. [`find_splits`]
//! spots `train`, `dev` and `test`, [`Stats`] counts what was read, and [`overlap`] finds test
//! documents that are also trained on.
//!
//! This crate knows neither the network nor burn.

mod corpus;
mod document;
mod document_file;
mod error;
mod formats;
mod listing;
mod overlap;
mod protocol;
mod read;
mod segmentation;
mod splits;
mod stats;

pub use corpus::{Corpus, Entry};
pub use document::{Document, fingerprint};
pub use error::{Error, Result};
pub use formats::wiki::without_placeholders;
pub use listing::{CorpusFile, list_files};
pub use overlap::{overlap, overlap_warning};
pub use protocol::{MIN_SENTENCES, is_kept};
pub use read::Reader;
pub use segmentation::Segmentation;
pub use splits::{Split, find_splits, has_unsplit_folder};
pub use stats::Stats;
