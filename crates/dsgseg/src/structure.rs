//! What paragraph breaks and headings say about where the subject changes.

use dsgseg_metrics::decode::with_odds_times;
use dsgseg_prose::Break;

use crate::outline::Rank;

/// A boundary is so many times as likely, in odds, at a paragraph break, before a subheading or a rule,
/// and before a section's heading as inside a paragraph. `docs/segmenting.md` says how these were chosen.
const PARAGRAPH: f32 = 10.0;
const SUBSECTION: f32 = 500.0;
const SECTION: f32 = 5000.0;

/// However many headings there are, each multiplies the odds by at least this share of its weight.
const LEAST_OF_A_HEADING: f32 = 0.06;
/// Low enough that only a limit cuts a lead-in from its list.
const BOUND: f32 = 1e-6;

/// For each gap, what its break multiplies the odds of a boundary by.
///
/// The weights are scaled so that the `probabilities` add up to what they did before. Structure
/// then moves boundaries more than it adds them, and says nothing when all gaps look the same.
pub(crate) fn factors(
    breaks: impl Iterator<Item = (Break, Option<Rank>)> + Clone,
    probabilities: &[f32],
) -> Vec<f32> {
    let mut free = breaks.clone().filter(|&(kind, _)| kind != Break::Bound);
    let first = free.next();
    let is_uniform = free.all(|kind| Some(kind) == first);
    let factor = |(kind, rank), scale: f32| match kind {
        Break::Bound => BOUND,
        _ if is_uniform => 1.0,
        Break::Plain => scale,
        Break::Paragraph => scale * PARAGRAPH,
        Break::Section if rank == Some(Rank::Section) => scale.max(LEAST_OF_A_HEADING) * SECTION,
        Break::Section => scale.max(LEAST_OF_A_HEADING) * SUBSECTION,
    };
    let wanted: f64 = probabilities.iter().copied().map(f64::from).sum();
    let (mut low, mut high) = (SECTION.recip(), 1.0_f32);
    for _ in 0..12 {
        let middle = (low * high).sqrt();
        let mut sum = 0.0;
        for (kind, &probability) in breaks.clone().zip(probabilities) {
            sum += f64::from(with_odds_times(probability, factor(kind, middle)));
        }
        if sum > wanted {
            high = middle;
        } else {
            low = middle;
        }
    }
    breaks.map(|kind| factor(kind, low)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The factor of the first gap and of the last, where all others are plain.
    fn ends(first: Break, gaps: usize) -> [f32; 2] {
        let breaks = (0..gaps).map(|gap| (if gap == 0 { first } else { Break::Plain }, None));
        let factors = factors(breaks, &vec![0.1; gaps]);
        [factors[0], factors[gaps - 1]]
    }

    #[test]
    fn gaps_that_all_look_the_same_keep_their_odds() {
        assert_eq!([ends(Break::Plain, 9), ends(Break::Bound, 9)], [[1.0, 1.0], [BOUND, 1.0]]);
    }

    #[test]
    fn a_sections_heading_weighs_more_than_a_subheading() {
        let ranks = [Rank::Section, Rank::Subsection].map(|rank| (Break::Section, Some(rank)));
        let factors = factors(ranks.into_iter().chain([(Break::Paragraph, None)]), &[0.1; 3]);
        assert!(factors[0] > factors[1] && factors[1] > factors[2], "{factors:?}");
    }

    #[test]
    fn a_heading_takes_one_boundary_from_the_other_gaps_and_no_more() {
        let [heading, plain] = ends(Break::Section, 41);
        assert!(with_odds_times(0.1, heading) > 0.95);
        assert!((40.0 * with_odds_times(0.1, plain) - 3.1).abs() < 0.06, "{plain}");
    }
}
