//! Utiyama and Isahara's segmenter, which needs no training: the cheapest description of a
//! document when each segment has word frequencies of its own.

mod costs;

use std::ops::Range;

use dsgseg_corpus::Segmentation;
use dsgseg_corpus::text::Sentence;

use self::costs::Costs;

/// The longest segment considered, in sentences. It keeps the search linear.
const MAX_SENTENCES: usize = 80;

/// How many nats of cost make one unit of log-odds. The costs assume that words are independent,
/// which they are not, so raw differences would push almost every score to 0 or 1.
const TEMPERATURE: f64 = 2.0;

/// The segmentation of least cost.
///
/// A segment of m words costs Σ −log((the word's count in it + 1) / (m + vocabulary size)), plus
/// log(the document's word count). Stop words are dropped, the rest become [`term`](crate::decode::term)s,
/// and no segment exceeds 80 sentences. No sentences at all are treated as one.
pub fn lexical(sentences: &[Sentence]) -> Segmentation {
    let mut costs = Costs::new(sentences.iter().map(Sentence::words));
    let mut cuts = vec![false; sentences.len().saturating_sub(1)];
    for segment in cheapest(&mut costs, |_| 0.0).iter().skip(1) {
        cuts[segment.start - 1] = true;
    }
    Segmentation::from_gaps(cuts)
}

/// A score from 0 to 1 for each gap between `sentences`, which are lists of words.
///
/// `prior` holds each gap's log-odds from evidence other than the words. The cuts of the cheapest
/// segmentation score by what it would cost to remove them. The other gaps score below 0.5, by what
/// it costs to add them. They are added best first, each given those before it, so that the gaps
/// next to a near miss do not score as high as it does.
pub fn lexical_scores(sentences: &[Vec<&str>], prior: &[f32]) -> Vec<f32> {
    let mut costs = Costs::new(sentences.iter().map(|words| words.iter().copied()));
    let bonus = |gap: usize| TEMPERATURE * f64::from(prior[gap]);
    let mut scores = vec![0.0; prior.len()];

    let mut segments = cheapest(&mut costs, bonus);
    for pair in segments.windows(2) {
        let gap = pair[1].start - 1;
        let savings = costs.savings_of_cuts(pair[0].start..pair[1].end);
        scores[gap] = score(savings[gap - pair[0].start] + bonus(gap));
    }
    while let Some(segment) = segments.pop() {
        let savings = segment.clone().zip(costs.savings_of_cuts(segment.clone()));
        let savings = savings.map(|(gap, saving)| (gap, saving + bonus(gap)));
        if let Some((gap, saving)) = savings.max_by(|a, b| a.1.total_cmp(&b.1)) {
            scores[gap] = score(saving).min(0.5_f32.next_down());
            segments.extend([segment.start..gap + 1, gap + 1..segment.end]);
        }
    }
    scores
}

/// Maps a saving to a score from 0 to 1. The curve is logistic near 0.5, but its tails flatten more
/// slowly, so that strong cuts can still be ranked.
fn score(saving: f64) -> f32 {
    let log_odds = 2.0 * (saving / TEMPERATURE / 2.0).asinh();
    (1.0 / (1.0 + (-log_odds).exp())) as f32
}

/// The segments of least total cost, in order, when a cut at a gap saves `bonus(gap)`.
fn cheapest(costs: &mut Costs, bonus: impl Fn(usize) -> f64) -> Vec<Range<usize>> {
    let sentences = costs.sentences();
    // For each prefix of the document: its least cost, and where its last segment starts.
    let mut best = vec![(f64::INFINITY, 0); sentences + 1];
    best[0].0 = 0.0;
    for start in 0..sentences {
        let before = best[start].0 - start.checked_sub(1).map_or(0.0, &bonus);
        let reach = start..sentences.min(start + MAX_SENTENCES);
        for (slot, cost) in best[start + 1..].iter_mut().zip(costs.growing(reach)) {
            if before + cost < slot.0 {
                *slot = (before + cost, start);
            }
        }
    }

    let mut segments = Vec::new();
    let mut end = sentences;
    while end > 0 {
        segments.push(best[end].1..end);
        end = best[end].1;
    }
    segments.reverse();
    segments
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::decode::testing::{every_cutting, seeded};

    const BEES: &str = "Bees carry nectar, pollen, wax, honey to the hive";
    const SHIPS: &str = "Ships raise sails, masts, anchors, flags in the harbour";

    fn sentences(runs: &[(&str, usize)]) -> Vec<Sentence> {
        runs.iter().flat_map(|&(text, count)| vec![Sentence::new(text); count]).collect()
    }

    fn scores(sentences: &[Sentence], prior: &[f32]) -> Vec<f32> {
        let words: Vec<_> = sentences.iter().map(|sentence| sentence.words().collect()).collect();
        lexical_scores(&words, prior)
    }

    /// The cost, straight from its definition.
    fn cost(document: &[Vec<u8>], segmentation: &Segmentation) -> f64 {
        let all = document.concat();
        let vocabulary = all.iter().collect::<std::collections::BTreeSet<_>>().len();
        let segment_cost = |words: Vec<u8>| {
            let count = |word| words.iter().filter(|&other| other == word).count();
            let shares =
                words.iter().map(|w| (count(w) + 1) as f64 / (words.len() + vocabulary) as f64);
            (all.len() as f64).ln() - shares.map(f64::ln).sum::<f64>()
        };
        segmentation.ranges().map(|range| segment_cost(document[range].concat())).sum()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_other_cutting_is_cheaper(document in prop::collection::vec(
            (0..12_u8).prop_flat_map(|topic| prop::collection::vec(topic..topic + 2, 2..12)),
            1..8,
        )) {
            let spell = |words: &Vec<u8>| words.iter().map(|w| format!("w{w}")).collect::<Vec<_>>();
            let sentences: Vec<_> = document.iter().map(|s| Sentence::new(&spell(s).join(" "))).collect();
            let found = lexical(&sentences);
            let least = every_cutting(document.len() - 1)
                .map(|cuts| cost(&document, &Segmentation::from_gaps(cuts)))
                .fold(f64::MAX, f64::min);
            prop_assert!((cost(&document, &found) - least).abs() < 1e-9);

            let graded = scores(&sentences, &vec![0.0; document.len() - 1]);
            let above_half: Vec<_> = graded.iter().map(|&score| score >= 0.5).collect();
            prop_assert_eq!(above_half, found.gaps());
        }
    }

    #[test]
    fn a_change_of_vocabulary_is_cut() {
        assert_eq!(lexical(&sentences(&[(BEES, 4), (SHIPS, 6)])).lengths(), [4, 6]);
    }

    #[test]
    fn nothing_to_tell_apart_is_one_segment() {
        for text in [BEES, "", "of the", "word"] {
            for count in [1, 2, 30] {
                assert_eq!(lexical(&sentences(&[(text, count)])).lengths(), [count], "{text:?}");
            }
        }
    }

    #[test]
    fn a_cut_forced_by_the_length_limit_scores_low() {
        let document = sentences(&[(BEES, 100)]);
        assert_eq!(lexical(&document).segments(), 2);
        assert!(scores(&document, &[0.0; 99]).iter().all(|&score| score < 0.5));
    }

    #[test]
    fn the_stronger_of_two_clear_cuts_scores_higher() {
        let scores = scores(&sentences(&[(BEES, 30), (SHIPS, 30), (BEES, 10)]), &[0.0; 69]);
        assert!(0.9 < scores[59] && scores[59] < scores[29] && scores[29] < 1.0);
    }

    #[test]
    fn the_prior_settles_a_doubtful_place() {
        let document = sentences(&[(BEES, 4), ("And so it was", 1), (SHIPS, 4)]);
        for favoured in [3, 4] {
            let mut prior = [0.0; 8];
            prior[favoured] = 1.0;
            let scores = scores(&document, &prior);
            assert_eq!((0..8).filter(|&gap| scores[gap] > 0.5).collect::<Vec<_>>(), [favoured]);
        }
    }
}
