//! What `dsgseg` and `cargo xtask` share as commands.
//!
//! Each `main` calls [`init_logging`], does its work, and ends through [`exit_code`]. A mistake in
//! the call is a [`Usage`] error. No library depends on this module.

mod exit;
mod logging;
mod terminal;

pub use exit::{Usage, exit_code, report};
pub use logging::init_logging;
pub use terminal::printable;
