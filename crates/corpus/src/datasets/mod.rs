//! Corpora by name.
//!
//! A [`Library`] turns a name such as `choi` or `wiki-10k/dev`, or a path, into documents. It looks in
//! the cache, then in a mirror, then at the public addresses in `datasets/registry.toml`, and a corpus
//! enters the cache only once it is whole and checked. [`Availability`] says beforehand what that would
//! take. [`sample`] draws the seeded samples that scaled-down experiments score, [`hold_out`] splits a
//! corpus that has no splits, and [`Weighted`] reads a sum of corpora to train on.
//!
//! This module knows no model.

mod bundled;
mod checksum;
mod draw;
mod error;
mod install;
mod library;
mod origin;
mod registry;
#[cfg(test)]
mod tests;
mod weighted;

pub use bundled::NAME as SAMPLE;
pub use draw::{folds, hold_out, sample};
pub use error::{Error, Result};
pub use library::{Availability, Library, Splits, choose_mirror};
pub use weighted::Weighted;
