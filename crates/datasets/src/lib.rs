//! Internal to dsgseg: the corpus registry and the bundled sample.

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

pub use bundled::NAME as SAMPLE;
pub use draw::sample;
pub use error::{Error, Result};
pub use library::{Availability, Library, Splits, choose_mirror};
