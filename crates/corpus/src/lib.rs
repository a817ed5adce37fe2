//! Internal to dsgseg: documents, segmentations and corpus readers.

mod document;
mod error;
mod formats;
mod listing;
mod protocol;
mod read;
mod segmentation;
mod sentence;
mod source;
mod split_sentences;
mod splits;
mod stats;

pub use document::{Document, fingerprint};
pub use error::{Error, Result};
pub use listing::{CorpusFile, list_files};
pub use read::{parse, read};
pub use segmentation::Segmentation;
pub use sentence::Sentence;
pub use split_sentences::{split_sentences, trimmed};
pub use splits::{Split, find_splits, has_unsplit_folder};
pub use stats::Stats;
