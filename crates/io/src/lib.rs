//! Internal to dsgseg: files, hashes, progress bars and downloads.
//!
//! - **Takes in** paths, bytes and addresses.
//! - **Gives out** text, fingerprints, and files that are either written whole or not at all.
//! - **Must not know** what any file means.
//!
//! [`read_text`] reads a file as people save it, within a size limit. [`write`] replaces a file
//! atomically, as [`NewFolder`] makes a folder, and a [`Lock`] keeps two processes from doing the same
//! work. [`to_csv`] writes tables that are safe to open in a spreadsheet. Every [`Error`] names its file.
//!
//! A [`Fingerprint`] names content, such as a corpus or a run's settings. Stored files hold
//! fingerprints, so the way that they are computed cannot change. [`seal`] and [`unseal`] catch damage
//! to a cached file with CRC-32, which is fast enough to check on every read.
//!
//! The modules `fetch` and `command` are behind features of the same names.

mod cache;
#[cfg(feature = "command")]
pub mod command;
mod credentials;
mod decode;
mod error;
#[cfg(feature = "fetch")]
pub mod fetch;
mod fingerprint;
mod kind;
mod lock;
mod progress;
mod read;
mod seal;
mod table;
mod write;

pub use cache::{cache_dir, default_cache_dir, path_variable};
pub use credentials::{hide_credentials, without_credentials};
pub use decode::{decode, guess_encoding, is_meant_as_utf8};
pub use encoding_rs::Encoding;
pub use error::{Cause, Error, Result};
pub use fingerprint::Fingerprint;
pub use kind::{binary_format, is_clutter, is_web_page};
pub use lock::Lock;
pub use progress::Progress;
pub use read::{MAX_TEXT_BYTES, read, read_at_most, read_text, read_text_as};
pub use seal::{SEAL_BYTES, seal, unseal};
pub use table::{csv_field, to_csv};
pub use write::{NewFolder, remove_abandoned_writes, write, write_with};
