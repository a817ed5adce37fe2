//! Models on disk. `docs/formats.md` specifies the files.

pub mod container;
mod format_1;
mod saved;

pub use saved::{MODEL_FILE, SavedModel};
