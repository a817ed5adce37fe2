//! The real `xtask` binary on the bundled sample, with tiny models and no network.

mod configs;
mod data_choice;
#[cfg(unix)]
mod faults;
mod lab;
mod reuse;
#[cfg(unix)]
mod slurm;
