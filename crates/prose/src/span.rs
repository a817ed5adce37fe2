use std::ops::Range;

use crate::block::Break;

/// A sentence with the headings before it and the white space after it.
pub(crate) struct Span {
    /// Where a cut before this sentence falls. The span ends where the next one starts.
    pub(crate) start: usize,
    /// The sentence itself.
    pub(crate) body: Range<usize>,
    pub(crate) before: Break,
    /// The highest level among the headings before it, or 0 if it has none.
    pub(crate) level: u8,
}
