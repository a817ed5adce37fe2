//! Internal to dsgseg: downloads, archives and the model hub.
//!
//! A file that we need has a list of [`Address`]es. [`first_that_answers`] asks them without
//! downloading, and [`download`] tries them in turn, resumes a broken transfer and checks the hash.
//! [`model_file`] does the same for a model on the hub, and [`Archive`] reads a compressed tar.
//!
//! `DSGSEG_OFFLINE=1` forbids all use of the network.

mod address;
mod archive;
mod client;
mod download;
mod error;
mod hub;
mod lock;
mod partial;
#[cfg(test)]
mod test_support;

pub use address::{Address, addresses_of, first_that_answers};
pub use archive::{Archive, Member};
pub use client::is_offline;
pub use download::{download, download_then};
pub use error::{Error, Result};
pub use hub::{is_hub_name, local_model_file, model_address, model_file};
pub use lock::lock;
