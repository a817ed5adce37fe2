//! Decoding for the least expected Pk.

use std::collections::VecDeque;

use dsgseg_corpus::Segmentation;

/// The weight of each cut's own term, log p − 1. Without that term a second cut in a window would
/// be free, because Pk does not notice it.
const CUT_WEIGHT: f64 = 0.02;

/// The cuts with the least expected Pk, when each gap is a boundary with its own probability.
///
/// The window size k comes from the expected number of segments. A window holds no boundary with
/// probability q = Π(1 − p), so a cut in it lowers the expected error by 1 − 2q. The result
/// maximises that sum over the windows that hold a cut, plus 0.02 (log p − 1) for each cut. A gap
/// of probability 0 is never cut. Linear in the number of gaps, whatever k is.
pub fn least_expected_pk(probabilities: &[f32]) -> Segmentation {
    let k = window_size(probabilities);
    let gains = summed_gains(probabilities, k);
    let gain_before = |window: usize| gains[window.min(gains.len() - 1)];

    // A cut at gap g lies in windows g + 1 − k to g. `best[g]` is the best total whose last cut is g.
    let mut best: Vec<Choice> = Vec::with_capacity(probabilities.len());
    // The best last cut that shares no window with the current gap.
    let mut distant = Choice::NO_CUT;
    // The earlier cuts that do share a window with it, best first. Each total is stored minus the
    // gain of every window up to that cut's last.
    let mut close: VecDeque<Choice> = VecDeque::new();
    for (gap, &probability) in probabilities.iter().enumerate() {
        if let Some(leaving) = gap.checked_sub(k) {
            distant = distant.or_better(Choice { total: best[leaving].total, cut: Some(leaving) });
            close.pop_front_if(|choice| choice.cut == Some(leaving));
        }
        let apart = distant.plus(-gain_before((gap + 1).saturating_sub(k)));
        let previous = close.front().map_or(apart, |&near| apart.or_better(near));
        let price = CUT_WEIGHT * (f64::from(probability).ln() - 1.0);
        best.push(previous.plus(price + gain_before(gap + 1)));

        let entry = Choice { total: previous.total + price, cut: Some(gap) };
        while close.pop_back_if(|choice| choice.total < entry.total).is_some() {}
        close.push_back(entry);
    }

    let endings = best.iter().enumerate().map(|(gap, end)| Choice { cut: Some(gap), ..*end });
    let mut cuts = vec![false; probabilities.len()];
    let mut last = endings.fold(Choice::NO_CUT, Choice::or_better).cut;
    while let Some(gap) = last {
        cuts[gap] = true;
        last = best[gap].cut;
    }
    Segmentation::from_gaps(cuts)
}

/// A total, and the cut that it builds on.
#[derive(Clone, Copy)]
struct Choice {
    total: f64,
    cut: Option<usize>,
}

impl Choice {
    const NO_CUT: Self = Self { total: 0.0, cut: None };

    fn or_better(self, other: Self) -> Self {
        if other.total > self.total { other } else { self }
    }

    fn plus(self, gain: f64) -> Self {
        Self { total: self.total + gain, ..self }
    }
}

/// Half the expected segment length, rounded as Pk rounds it.
fn window_size(probabilities: &[f32]) -> usize {
    let segments = 1.0 + probabilities.iter().copied().map(f64::from).sum::<f64>();
    crate::window_size(probabilities.len() + 1, segments)
}

/// Entry i is the sum of 1 − 2q over the windows before window i, which spans gaps i to i + k − 1.
fn summed_gains(probabilities: &[f32], k: usize) -> Vec<f64> {
    // The floor keeps a probability of 1 from giving log 0, which would make later windows NaN.
    let log_kept =
        running_sums(probabilities.iter().map(|&p| (1.0 - f64::from(p)).max(1e-12).ln()));
    running_sums(log_kept.windows(k + 1).map(|window| 1.0 - 2.0 * (window[k] - window[0]).exp()))
}

fn running_sums(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let sums = values.scan(0.0, |sum, value| {
        *sum += value;
        Some(*sum)
    });
    std::iter::once(0.0).chain(sums).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::decode::testing::{every_cutting, seeded};

    /// The objective, straight from its definition.
    fn objective(probabilities: &[f32], cuts: &[bool]) -> f64 {
        let k = window_size(probabilities);
        let windows = probabilities.windows(k).zip(cuts.windows(k));
        let gains = windows.filter(|(_, cuts)| cuts.contains(&true)).map(|(window, _)| {
            1.0 - 2.0 * window.iter().map(|&p| 1.0 - f64::from(p)).product::<f64>()
        });
        let cut_gaps = probabilities.iter().zip(cuts).filter(|(_, cut)| **cut);
        gains.sum::<f64>() + cut_gaps.map(|(&p, _)| 0.02 * (f64::from(p).ln() - 1.0)).sum::<f64>()
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn no_other_cutting_is_better(probabilities in prop::collection::vec(
            prop_oneof![8 => 0.0..0.1_f32, 4 => 0.0..1.0_f32, 2 => Just(0.0), 1 => Just(1.0)],
            0..13,
        )) {
            let found = least_expected_pk(&probabilities);
            prop_assert_eq!(found.sentences(), probabilities.len() + 1);
            let best = every_cutting(probabilities.len())
                .map(|cuts| objective(&probabilities, &cuts))
                .fold(f64::MIN, f64::max);
            prop_assert!((objective(&probabilities, &found.gaps()) - best).abs() < 1e-9);
        }
    }

    #[test]
    fn the_window_is_half_the_expected_length_rounded_to_even() {
        let certain_cut = |sentences: usize| [vec![1.0], vec![0.0; sentences - 2]].concat();
        assert_eq!([4, 10, 14, 18].map(|n| window_size(&certain_cut(n))), [2, 2, 4, 4]);
    }

    #[test]
    fn doubt_about_the_place_still_gives_one_cut() {
        let mut probabilities = [0.01; 19];
        probabilities[8..11].copy_from_slice(&[0.3, 0.4, 0.3]);
        assert_eq!(least_expected_pk(&probabilities).lengths(), [10, 10]);
    }

    #[test]
    fn the_first_and_last_gaps_can_be_cut() {
        let probabilities = [0.99, 0.0, 0.0, 0.0, 0.0, 0.0, 0.99];
        assert_eq!(least_expected_pk(&probabilities).lengths(), [1, 6, 1]);
    }

    #[test]
    fn a_huge_window_is_no_slower() {
        let mut probabilities = vec![0.0; 399_999];
        probabilities[149_999] = 1.0;
        assert_eq!(least_expected_pk(&probabilities).lengths(), [150_000, 250_000]);
    }
}
