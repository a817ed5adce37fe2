//! Cutting a long document into chunks without losing a gap.

use std::ops::Range;

/// The sentences of each chunk, at most `limit` of them, where 0 is no limit.
///
/// Neighbouring chunks share one sentence, so each gap lies inside exactly one chunk. A document
/// with no gap has no chunk.
pub fn chunks(sentences: usize, limit: usize) -> impl Iterator<Item = Range<usize>> {
    let limit = if limit == 0 { usize::MAX } else { limit };
    let starts = (0..sentences.saturating_sub(1)).step_by(limit - 1);
    starts.map(move |start| start..sentences.min(start.saturating_add(limit)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_gap_is_in_exactly_one_chunk() {
        for (sentences, limit) in (0..130).flat_map(|n| [0, 2, 3, 60].map(|limit| (n, limit))) {
            let gaps = chunks(sentences, limit).flat_map(|chunk| {
                assert!(chunk.len() >= 2 && (limit == 0 || chunk.len() <= limit));
                chunk.start + 1..chunk.end
            });
            assert!(gaps.eq(1..sentences), "{sentences} sentences, limit {limit}");
        }
    }
}
