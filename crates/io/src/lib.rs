//! Internal to dsgseg: reading and writing files safely.
//!
//! [`read_text`] reads a file as people save it, within a size limit. [`write`] replaces a file
//! whole or not at all, and [`remove_abandoned_writes`] clears up after a killed one. A [`Lock`]
//! keeps two processes from making the same thing, and [`cache_dir`] says where downloads go.
//! [`to_csv`] writes tables that are safe to open in a spreadsheet.
//!
//! Every [`Error`] names its file. This crate does not know what any file means.

mod cache;
mod decode;
mod error;
mod kind;
mod lock;
mod read;
mod table;
mod write;

pub use cache::{cache_dir, default_cache_dir, path_variable};
pub use decode::{decode, guess_encoding};
pub use encoding_rs::Encoding;
pub use error::{Cause, Error, Result};
pub use kind::{binary_format, is_clutter, is_web_page};
pub use lock::Lock;
pub use read::{MAX_TEXT_BYTES, read, read_text, read_text_as};
pub use table::{csv_field, to_csv};
pub use write::{remove_abandoned_writes, write, write_with};
