//! The `vectors.*` settings.

use garde::Validate;
use serde::{Deserialize, Serialize};

/// The widest vectors that are read. Published ones are at most a few thousand wide.
pub(crate) const MAX_WIDTH: usize = 16_384;
/// The default source, which stands in for the paper's vectors.
pub(crate) const STAND_IN: &str = "minilm";

/// Which vectors to use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Validate)]
#[serde(deny_unknown_fields)]
pub struct VectorSettings {
    /// `minilm`, `google-news`, `hashed`, a vector file, or a BERT-type model's folder or hub name.
    #[garde(length(min = 1))]
    pub source: String,
    /// Numbers in a vector. A file must have exactly this many; word pieces are reduced to it.
    #[garde(range(min = 1, max = MAX_WIDTH))]
    pub width: usize,
    /// The length that word-piece and hashed vectors are scaled to. A file's are left as they are.
    #[garde(range(min = 0.01, max = 1000.0))]
    pub length: f64,
}

impl Default for VectorSettings {
    fn default() -> Self {
        Self { source: STAND_IN.to_owned(), width: 300, length: 3.0 }
    }
}
