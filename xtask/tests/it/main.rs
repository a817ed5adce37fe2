//! The real `xtask` binary on the bundled sample, with tiny models and no network.

mod claims;
mod configs;
mod data_choice;
mod downloads;
#[cfg(unix)]
mod faults;
mod lab;
#[cfg(all(unix, not(feature = "tch")))]
mod libtorch;
mod own_data;
mod predictions;
mod probabilities;
mod reports;
mod reuse;
#[cfg(unix)]
mod slurm;
mod staleness;
mod study;
#[path = "../../../crates/io/src/fetch/test_support.rs"]
mod web;
