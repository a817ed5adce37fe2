//! Decoding that cuts about as often as the authors of the training documents did.

use dsgseg_corpus::Segmentation;

/// The least distance between two uncertain cuts, as a share of the mean segment length. It is
/// needed because the gaps around one boundary often all score high.
const SPACING: f64 = 0.25;

/// As many cuts as the probabilities add up to, at the likeliest gaps. A gap above one half is
/// always cut, and one of probability 0 never is.
pub fn expected_cuts(probabilities: &[f32]) -> Segmentation {
    let gaps = probabilities.len();
    let expected: f64 = probabilities.iter().copied().map(f64::from).sum();
    let spacing = ((SPACING * (gaps + 1) as f64 / (expected + 1.0)) as usize).max(1);

    let mut best_first = Vec::from_iter(0..gaps);
    best_first.sort_by(|&a, &b| probabilities[b].total_cmp(&probabilities[a]));
    let mut is_crowded =
        Vec::from_iter((0..gaps).map(|gap| gap < spacing || gaps - gap <= spacing));
    let (mut cuts, mut count) = (vec![false; gaps], 0.0);
    for gap in best_first {
        let probability = probabilities[gap];
        if probability > 0.5 || probability > 0.0 && count < expected.round() && !is_crowded[gap] {
            (cuts[gap], count) = (true, count + 1.0);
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

    fn lengths(peaks: &[(usize, f32)]) -> Vec<usize> {
        let mut probabilities = [0.001; 29];
        peaks.iter().for_each(|&(gap, probability)| probabilities[gap] = probability);
        expected_cuts(&probabilities).lengths().to_vec()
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
        assert_eq!(expected_cuts(&[]).lengths(), [1]);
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
