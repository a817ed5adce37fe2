//! Internal to dsgseg: words, sentences, documents and their formats.
//!
//! - **Takes in** corpus files and folders, or a corpus's name.
//! - **Gives out** [`Document`]s: lists of sentences, each list with its reference [`Segmentation`].
//! - **Must not know** models or burn. It uses the network only under the feature `datasets`.
//!
//! A [`Reader`] lists the files, recognises each one's format (wiki, ref, chen or WikiSection), and
//! applies the paper's protocol, which drops prefaces and whatever is too short. For training it makes
//! a [`Corpus`], which leaves the text on disk until it is needed. [`find_splits`] finds `train`, `dev`
//! and `test`, [`Stats`] counts what was read, and [`overlap`] finds test documents that are also
//! trained on.
//!
//! [`text`] says what a word and a sentence are, and `datasets` finds and fetches corpora by name.

mod corpus;
#[cfg(feature = "datasets")]
pub mod datasets;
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
pub mod text;

pub use corpus::{Corpus, Entry};
pub use document::{DEFAULT_LEVEL, Document, Heading, fingerprint};
pub use document_file::Reader;
pub use error::{Error, Result};
pub use formats::wiki::without_placeholders;
pub use listing::{CorpusFile, has_unsplit_folder, list_files};
pub use overlap::{Sketch, overlap, overlap_warning};
pub use protocol::{MIN_SENTENCES, is_kept};
pub use segmentation::Segmentation;
pub use splits::{Split, find_splits};
pub use stats::Stats;
