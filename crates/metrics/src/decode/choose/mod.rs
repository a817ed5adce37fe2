//! The best cuts that respect a caller's limits.

mod search;

use std::ops::Range;

use dsgseg_corpus::Segmentation;

use self::search::Search;

/// Limits on a segmentation. When they conflict, `reach` wins, then the minimums.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits<'a> {
    /// For each sentence, the furthest end of a segment that starts there. The values never
    /// decrease, and each allows at least one sentence. `None` means no maximum length.
    pub reach: Option<&'a [usize]>,
    /// The fewest sentences in a segment.
    pub min_sentences: usize,
    /// Other minimum lengths, such as in characters or in time.
    pub minimums: &'a [Minimum],
    /// The number of segments.
    pub segments: Option<usize>,
}

/// A minimum length of a segment, on some scale such as characters or time.
#[derive(Clone, Debug)]
pub struct Minimum {
    /// Where each sentence starts and ends on that scale. Neither value ever decreases.
    pub places: Vec<[u64; 2]>,
    /// The minimum length.
    pub least: u64,
}

impl Minimum {
    /// By how much a segment of these sentences is too short.
    pub fn shortfall(&self, sentences: Range<usize>) -> u64 {
        let whole = self.places[self.places.len() - 1][1];
        let (start, end) = (self.places[sentences.start][0], self.places[sentences.end - 1][1]);
        // Cap the minimum just above the document's length. A larger one would give the same cuts,
        // and could overflow the search's sums.
        (start + self.least.min(whole + 1)).saturating_sub(end)
    }
}

/// How strongly even lengths are favoured when the number of segments is set, in nats. Without it,
/// the two gaps around one doubtful boundary would both be cut before a weaker boundary elsewhere.
const EVENNESS: f64 = 0.5;

/// The weight of evenness when the number of segments is not set: only enough to break ties.
const TIE_BREAK: f64 = 1e-4;

/// The least that a wanted cut earns and an unwanted cut costs. It outweighs [`TIE_BREAK`].
const MARGIN: f64 = 0.01;

/// The segmentation nearest to `wanted` that respects `limits`; `wanted` itself if it does and
/// no number of segments is set.
///
/// `scores` holds each gap's boundary probability. A wanted cut
/// earns −log(1 − p), any other costs −log p, and the best total is found exactly, in n log n
/// time, times a few dozen when the number of segments is set.
pub fn choose(wanted: &Segmentation, scores: &[f32], limits: Limits) -> Segmentation {
    if let Limits { reach: None, min_sentences: ..2, minimums: [], segments: None } = limits {
        return wanted.clone();
    }
    let values = wanted.gaps().into_iter().zip(scores).map(|(cut, &score)| value(cut, score));
    let evenness = if limits.segments.is_some() { EVENNESS } else { TIE_BREAK };
    let search = Search::new(values, evenness, limits);
    let edges = match limits.segments {
        Some(segments) => search.best_with_count(segments),
        None => search.best(0),
    };
    let mut cuts = vec![false; scores.len()];
    for edge in &edges[1..edges.len() - 1] {
        cuts[edge - 1] = true;
    }
    Segmentation::from_gaps(cuts)
}

fn value(wanted: bool, score: f32) -> f64 {
    let surprise = |probability: f64| MARGIN - probability.max(1e-30).ln();
    if wanted { surprise(1.0 - f64::from(score)) } else { -surprise(f64::from(score)) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::decode::testing::{every_cutting, seeded};

    fn above_half(scores: &[f32]) -> Segmentation {
        Segmentation::from_gaps(scores.iter().map(|&score| score > 0.5))
    }

    /// The reach of segments whose sizes add up to at most `most`.
    fn reach(sizes: &[usize], most: usize) -> Vec<usize> {
        let end = |start: usize| {
            let fits = |&end: &usize| sizes[start..end].iter().sum::<usize>() <= most;
            (start + 2..=sizes.len()).take_while(fits).last().unwrap_or(start + 1)
        };
        (0..sizes.len()).map(end).collect()
    }

    fn lengths(scores: &[f32], most: Option<usize>, limits: Limits) -> Vec<usize> {
        let reach = most.map(|most| reach(&vec![1; scores.len() + 1], most));
        choose(&above_half(scores), scores, Limits { reach: reach.as_deref(), ..limits })
            .lengths()
            .to_vec()
    }

    /// How far a segmentation misses each limit, most important first, and then its loss.
    fn faults(found: &Segmentation, scores: &[f32], limits: Limits) -> ([usize; 3], f64) {
        let shortfall = |range: Range<usize>| {
            let others: u64 =
                limits.minimums.iter().map(|minimum| minimum.shortfall(range.clone())).sum();
            limits.min_sentences.min(scores.len() + 1).saturating_sub(range.len()) + others as usize
        };
        let misses = [
            found
                .ranges()
                .filter(|range| limits.reach.is_some_and(|reach| range.end > reach[range.start]))
                .count(),
            found.ranges().map(shortfall).sum(),
            limits.segments.map_or(0, |count| count.abs_diff(found.segments())),
        ];
        let cuts = found.gaps().into_iter().zip(scores).filter(|(cut, _)| *cut);
        let values: f64 = cuts.map(|(_, &score)| value(score > 0.5, score)).sum();
        let harmonic: f64 =
            found.lengths().iter().flat_map(|&n| 1..n).map(|i| 1.0 / i as f64).sum();
        (misses, -values - limits.segments.map_or(TIE_BREAK, |_| EVENNESS) * harmonic)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_other_cutting_is_better(
            sentences in prop::collection::vec(
                (prop_oneof![0.0..1.0_f32, Just(0.0), Just(0.25), Just(1.0)], 1..10_usize),
                1..11,
            ),
            max_size in prop::option::of(5..40_usize),
            min_size in prop::option::of(1..20_u64),
            min_sentences in 0..5_usize,
            segments in prop::option::of(1..12_usize),
        ) {
            let (scores, sizes): (Vec<_>, Vec<_>) = sentences.into_iter().unzip();
            let reach = max_size.map(|most| reach(&sizes, most));
            let before = |end: usize| sizes[..end].iter().sum::<usize>() as u64;
            let places: Vec<_> = (0..sizes.len()).map(|at| [before(at), before(at + 1) - 1]).collect();
            let minimums = &min_size.map(|least| Minimum { places, least }).into_iter().collect::<Vec<_>>();
            let (scores, limits) = (&scores[1..], Limits { reach: reach.as_deref(), min_sentences, minimums, segments });
            let found = faults(&choose(&above_half(scores), scores, limits), scores, limits);
            let best = every_cutting(scores.len())
                .map(|cuts| faults(&Segmentation::from_gaps(cuts), scores, limits))
                .min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
                .unwrap();
            prop_assert_eq!(found.0, best.0);
            prop_assert!((found.1 - best.1).abs() < 1e-6, "{found:?} against {best:?}");
        }
    }

    #[test]
    fn without_limits_the_wanted_cuts_are_kept() {
        assert_eq!(lengths(&[0.5, 0.51, 0.9, 0.0, 0.49], None, Limits::default()), [2, 1, 3]);
    }

    #[test]
    fn a_size_limit_takes_the_best_gap_and_not_the_last_that_fits() {
        assert_eq!(
            lengths(&[0.01, 0.3, 0.01, 0.01, 0.02, 0.01], Some(5), Limits::default()),
            [2, 5]
        );
    }

    #[test]
    fn equal_scores_give_even_segments() {
        assert_eq!(
            lengths(&[0.1; 8], None, Limits { segments: Some(3), ..Limits::default() }),
            [3; 3]
        );
        assert_eq!(lengths(&[0.1; 7], Some(7), Limits::default()), [4; 2]);
    }

    #[test]
    fn every_limit_holds_at_once_on_400_000_sentences() {
        let scores: Vec<_> =
            (1..400_000_u64).map(|gap| (gap * 7919 % 1000) as f32 / 1000.0).collect();
        let limits = Limits { min_sentences: 5, segments: Some(20_000), ..Limits::default() };
        let lengths = lengths(&scores, Some(30), limits);
        assert_eq!(lengths.len(), 20_000);
        assert!(lengths.iter().all(|length| (5..=30).contains(length)));
    }
}
