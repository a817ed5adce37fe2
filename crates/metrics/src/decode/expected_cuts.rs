//! Decoding that cuts about as often as the authors of the training documents did.

use dsgseg_corpus::Segmentation;

/// How many cuts [`expected_cuts`] makes, and how far apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CutRule {
    /// The number of cuts, as a share of the sum of the probabilities.
    pub share: f64,
    /// The least distance between two uncertain cuts, as a share of the mean segment length. It is
    /// needed because the gaps around one boundary often all score high.
    pub spacing: f64,
}

/// The rule's share of as many cuts as the probabilities add up to, at the likeliest gaps. A gap above
/// one half is always cut, and one of probability 0 never is.
pub fn expected_cuts(probabilities: &[f32], rule: CutRule) -> Segmentation {
    let gaps = probabilities.len();
    let expected = rule.share * probabilities.iter().copied().map(f64::from).sum::<f64>();
    let spacing = ((rule.spacing * (gaps + 1) as f64 / (expected + 1.0)) as usize).max(1);

    let mut best_first: Vec<_> = (0..gaps).collect();
    best_first.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
    let mut is_crowded: Vec<_> =
        (0..gaps).map(|gap| gap < spacing || gaps - gap <= spacing).collect();
    let (mut cuts, mut count) = (vec![false; gaps], 0.0);
    for gap in best_first {
        let probability = probabilities[gap];
        let is_wanted = probability > 0.0 && count < expected.round() && !is_crowded[gap];
        if probability > 0.5 || is_wanted {
            cuts[gap] = true;
            count += 1.0;
            is_crowded[gap.saturating_sub(spacing)..gaps.min(gap + spacing + 1)].fill(true);
        }
    }
    Segmentation::from_gaps(cuts)
}

/// The probability whose odds are those of `probability`, times `factor`.
pub fn with_odds_times(probability: f32, factor: f32) -> f32 {
    let weighted = probability * factor;
    weighted / (weighted + (1.0 - probability))
}

#[cfg(test)]
mod tests {
    use super::*;

    const RULE: CutRule = CutRule { share: 1.0, spacing: 0.25 };

    fn lengths(peaks: &[(usize, f32)]) -> Vec<usize> {
        lengths_by(RULE, peaks)
    }

    fn lengths_by(rule: CutRule, peaks: &[(usize, f32)]) -> Vec<usize> {
        let mut probabilities = [0.001; 29];
        peaks.iter().for_each(|&(gap, probability)| probabilities[gap] = probability);
        expected_cuts(&probabilities, rule).lengths().to_vec()
    }

    #[test]
    fn doubts_add_up_to_cuts_that_keep_apart() {
        assert_eq!(lengths(&[(9, 0.4)]), [30]);
        assert_eq!(lengths(&[(9, 0.4), (19, 0.2)]), [10, 20]);
        assert_eq!(lengths(&[(0, 0.46), (9, 0.45), (10, 0.4), (19, 0.3)]), [10, 10, 10]);
    }

    #[test]
    fn a_sure_gap_is_cut_wherever_it_is() {
        assert_eq!(lengths(&[(0, 0.6), (1, 0.6)]), [1, 1, 28]);
        assert_eq!(expected_cuts(&[], RULE).lengths(), [1]);
    }

    #[test]
    fn a_smaller_share_drops_the_least_likely_cuts_but_no_sure_one() {
        let half = CutRule { share: 0.5, ..RULE };
        let doubts = [(5, 0.45), (11, 0.4), (17, 0.4), (23, 0.35)];
        assert_eq!([lengths(&doubts), lengths_by(half, &doubts)], [vec![6, 6, 18], vec![6, 24]]);
        assert_eq!(lengths_by(half, &[(5, 0.9), (11, 0.6), (17, 0.6)]), [6, 6, 6, 12]);
    }

    #[test]
    fn a_factor_multiplies_the_odds() {
        assert!((with_odds_times(0.2, 4.0) - 0.5).abs() < 1e-6);
        assert_eq!(
            [(0.0, 9.0), (1.0, 0.1), (0.25, 1.0)].map(|(p, x)| with_odds_times(p, x)),
            [0.0, 1.0, 0.25]
        );
    }
}
