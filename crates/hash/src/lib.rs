//! Internal to dsgseg: hashes.
//!
//! A [`Fingerprint`] names content, such as a corpus or a run's settings. Stored files hold these,
//! so the way that it is computed cannot change.
//!
//! [`seal`] and [`unseal`] catch damage to a cached file. They use CRC-32, which is fast enough to
//! check on every read.

mod fingerprint;
mod seal;

pub use fingerprint::Fingerprint;
pub use seal::{SEAL_BYTES, seal, unseal};
