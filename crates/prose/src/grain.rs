//! A bound on the memory that tiny sentences take.
//!
//! Each sentence costs a few hundred bytes on its way to a segment. So in a large text of tiny lines
//! or sentences, such as a word list, neighbours are joined.

/// Joined sentences have at least this many bytes.
pub(crate) const GRAIN: usize = 48;

/// Whether the text is large, and some parts of it have under 32 bytes on average. `measure` gives
/// their bytes and their number.
pub(crate) fn applies(text: &str, measure: impl FnOnce() -> (usize, usize)) -> bool {
    let is_tiny = |(bytes, parts)| 32 * parts > bytes;
    text.len() > 1 << 20 && is_tiny(measure())
}
