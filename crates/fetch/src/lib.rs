//! Internal to dsgseg: downloads, archives and the model hub.
//!
//! `DSGSEG_OFFLINE=1` forbids all use of the network.

mod archive;
mod client;
mod download;
mod error;
mod hub;
mod lock;
#[cfg(test)]
mod test_support;

pub use archive::{Archive, Member};
pub use client::is_offline;
pub use download::download;
pub use error::{Error, Result};
pub use hub::{is_hub_name, local_model_file, model_file};
pub use lock::lock;
