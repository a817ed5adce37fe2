//! Cutting a long document into overlapping windows without losing a gap.

use std::ops::Range;

/// Some sentences, and the gaps among them that they answer for. Both index the whole document.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    /// What a model reads as one document.
    pub sentences: Range<usize>,
    /// The gaps whose scores are kept.
    pub gaps: Range<usize>,
}

/// Windows of at most `limit` sentences, where 0 is no limit. Their `gaps` tile the document's, and each
/// of those has `context` sentences on either side, where the document does.
pub fn windows(sentences: usize, limit: usize, context: usize) -> impl Iterator<Item = Window> {
    let gaps = sentences.saturating_sub(1);
    let mut edges = vec![0];
    if limit != 0 && sentences > limit {
        if context == 1 {
            // The paper's chunks: all but the last are full.
            edges.extend((limit - 1..gaps).step_by(limit - 1));
        } else {
            let count = gaps.div_ceil(limit - 2 * context);
            edges.extend((1..count).map(|index| index * gaps / count));
        }
    }
    if gaps > 0 {
        edges.push(gaps);
    }
    (1..edges.len()).map(move |index| {
        let gaps = edges[index - 1]..edges[index];
        let first = (gaps.start + 1).saturating_sub(context);
        Window { sentences: first..sentences.min(gaps.end + context), gaps }
    })
}

/// The sentences of each chunk that a network takes at once. Neighbours share one sentence, so each gap
/// lies inside exactly one chunk.
pub fn chunks(sentences: usize, limit: usize) -> impl Iterator<Item = Range<usize>> {
    windows(sentences, limit, 1).map(|window| window.sentences)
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

    #[test]
    fn chunks_are_full_and_a_short_text_is_one_window() {
        assert!(chunks(130, 60).eq([0..60, 59..119, 118..130]));
        assert!(windows(200, 200, 20).eq([Window { sentences: 0..200, gaps: 0..199 }]));
    }
}
