//! Downloads and archives.
//!
//! An [`Address`] can be asked whether it serves its file, or can download it, resuming a broken
//! transfer and checking the hash. [`try_in_turn`] goes through a file's addresses, and [`Archive`]
//! reads a compressed tar.
//!
//! `DSGSEG_OFFLINE=1` forbids all use of the network.

mod address;
mod archive;
mod client;
mod download;
mod error;
#[cfg(test)]
mod test_support;
#[cfg(test)]
mod tests;
mod url;

pub use address::{Address, addresses_of};
pub use archive::{Archive, Compression, Member};
pub use client::{is_offline, is_on};
pub use download::{first_that_answers, try_in_turn};
pub use error::{Error, Result};
pub use url::Url;
