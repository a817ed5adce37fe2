//! Downloads and archives.
//!
//! A file that we need has a list of [`Address`]es. [`first_that_answers`] asks them without
//! downloading, and [`download`] tries them in turn, resumes a broken transfer and checks the hash.
//! [`Archive`] reads a compressed tar.
//!
//! An address keeps its credentials apart, in [`Secrets`], so no message or file can hold them.
//!
//! `DSGSEG_OFFLINE=1` forbids all use of the network.

mod address;
mod archive;
mod ask;
mod client;
mod download;
mod error;
mod partial;
#[cfg(test)]
mod test_support;

pub use address::{Address, Secrets, addresses_of, sha256};
pub use archive::{Archive, Compression, Member};
pub use ask::first_that_answers;
pub use client::{is_offline, is_set};
pub use download::{download, download_then};
pub use error::{Error, Result};
