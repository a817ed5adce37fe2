//! Cutting a long document into pieces without losing a gap.

use std::ops::Range;

/// The sentences of each piece, at most `limit` of them, where 0 is no limit.
///
/// Neighbouring pieces share one sentence, so each gap lies inside exactly one piece. A document
/// with no gap has no piece.
pub(crate) fn pieces(sentences: usize, limit: usize) -> impl Iterator<Item = Range<usize>> {
    let limit = if limit == 0 { usize::MAX } else { limit };
    let starts = (0..sentences.saturating_sub(1)).step_by(limit - 1);
    starts.map(move |start| start..sentences.min(start.saturating_add(limit)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_gap_is_in_exactly_one_piece() {
        for (sentences, limit) in (0..130).flat_map(|n| [0, 2, 3, 60].map(|limit| (n, limit))) {
            let gaps = pieces(sentences, limit).flat_map(|piece| {
                assert!(piece.len() >= 2 && (limit == 0 || piece.len() <= limit));
                piece.start + 1..piece.end
            });
            assert!(gaps.eq(1..sentences), "{sentences} sentences, limit {limit}");
        }
    }
}
