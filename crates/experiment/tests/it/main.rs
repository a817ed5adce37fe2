//! Tests through the crate's interface.

mod records;
mod report;
