//! Edges between words that share a window.

use rustc_hash::FxHashMap;

use crate::edges::WordEdges;
use crate::words::Words;

/// Each linked pair of words once, as `(word, word, weight)`, in the order that the pairs
/// first occur.
///
/// Windows slide inside each sentence, and a shorter sentence is one window. A word or a pair
/// counts once a window, however often it is repeated there.
pub(crate) fn word_pairs(words: &Words, window: usize, kind: WordEdges) -> Vec<(u32, u32, f32)> {
    let expected = 5 * words.distinct();
    // The index in `pair_counts` of each pair.
    let mut places = FxHashMap::with_capacity_and_hasher(expected, Default::default());
    // Each pair with the number of windows that hold it, and the same number for each word.
    let mut pair_counts: Vec<(u32, u32, u32)> = Vec::with_capacity(expected);
    let mut word_counts = vec![0u32; words.distinct()];
    let (mut windows, mut present) = (0u64, Vec::with_capacity(window));
    for sentence in words.sentences() {
        for span in sentence.windows(window.min(sentence.len()).max(1)) {
            windows += 1;
            present.clear();
            for &word in span {
                if present.contains(&word) {
                    continue;
                }
                word_counts[word as usize] += 1;
                for &other in &present {
                    let (low, high) = (word.min(other), word.max(other));
                    let key = u64::from(low) << 32 | u64::from(high);
                    let place = *places.entry(key).or_insert_with(|| {
                        pair_counts.push((low, high, 0));
                        pair_counts.len() as u32 - 1
                    });
                    pair_counts[place as usize].2 += 1;
                }
                present.push(word);
            }
        }
    }
    let weigh = |(a, b, count): (u32, u32, u32)| match kind {
        WordEdges::Uniform => Some((a, b, 1.0)),
        WordEdges::Pmi => {
            // PMI = ln(p(a, b) / (p(a) p(b))) = ln(observed / by_chance). The two are compared as
            // integers, so that a PMI of exactly zero is never rounded up into an edge.
            let observed = u64::from(count) * windows;
            let by_chance = u64::from(word_counts[a as usize]) * u64::from(word_counts[b as usize]);
            let excess = observed.checked_sub(by_chance).filter(|&excess| excess > 0)?;
            Some((a, b, (1.0 + excess as f32 / by_chance as f32).ln().max(f32::EPSILON)))
        }
    };
    pair_counts.into_iter().filter_map(weigh).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pairs(text: &[&str], kind: WordEdges) -> Vec<(u32, u32, f32)> {
        word_pairs(&Words::number(text.iter().map(|s| s.split(' '))).0, 3, kind)
    }

    #[test]
    fn a_repeated_word_counts_once_a_window() {
        // Three windows: {a, b}, {a, b} and {c, d}.
        let expected = [(0, 1, 1.5f32.ln()), (2, 3, 3f32.ln())];
        assert_eq!(pairs(&["a b a b", "c d"], WordEdges::Pmi), expected);
    }

    #[test]
    fn a_pmi_of_zero_is_an_edge_only_when_uniform() {
        assert_eq!(pairs(&["a b"], WordEdges::Pmi), []);
        assert_eq!(pairs(&["a b"], WordEdges::Uniform), [(0, 1, 1.0)]);
    }

    #[test]
    fn windows_stay_inside_a_sentence() {
        let linked: Vec<_> =
            pairs(&["a b c d", "e"], WordEdges::Uniform).iter().map(|p| (p.0, p.1)).collect();
        assert_eq!(linked, [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)]);
    }
}
