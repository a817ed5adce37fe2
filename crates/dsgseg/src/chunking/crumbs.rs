//! Keeping a model's cuts from making crumbs: segments too small to be worth embedding.
//!
//! A size limit says that the segments are chunks for an index, so only then is this done.

use std::collections::BTreeSet;

/// A crumb has fewer tokens, or else characters, than this, and under a quarter of the limit.
pub(super) const CRUMB_TOKENS: usize = 32;
pub(super) const CRUMB_CHARS: usize = 128;

/// A section of up to so many crumbs is left whole.
const SHORT_SECTION: usize = 4;
/// Multiplies the score of a gap that would leave a crumb, so that a limit cuts there only if its other
/// choices are far worse, as parting a list from its lead-in is.
const RELUCTANCE: f32 = 1e-3;

/// Drops the wanted cuts that would leave a crumb or divide a short section. A cut at a heading stays.
///
/// `totals` has the size of all the fragments before each, and `opens_section` whether each starts with a
/// heading. Gap g of `wanted` and `scores` comes before fragment g + 1.
pub(super) fn avoid(
    crumb: usize,
    totals: &[usize],
    opens_section: &[bool],
    wanted: &mut [bool],
    scores: &mut [f32],
) {
    let count = opens_section.len();
    let mut section_end = count;
    for start in (0..count).rev().filter(|&start| opens_section[start]) {
        if totals[section_end] - totals[start] <= SHORT_SECTION * crumb {
            wanted[start..section_end - 1].fill(false);
        }
        section_end = start;
    }

    let leaves_crumb = |cuts: &BTreeSet<usize>, at: usize| {
        let before = cuts.range(..at).next_back().map_or(0, |&cut| totals[cut]);
        let after = cuts.range(at..).next().map_or(totals[count], |&cut| totals[cut]);
        totals[at] - before < crumb || after - totals[at] < crumb
    };
    let (mut cuts, mut candidates) = (BTreeSet::new(), Vec::new());
    for at in (1..count).filter(|&at| wanted[at - 1]) {
        if opens_section[at] {
            cuts.insert(at);
        } else {
            candidates.push(at);
        }
    }
    candidates.sort_by(|a, b| scores[b - 1].total_cmp(&scores[a - 1]));
    for at in candidates {
        if !leaves_crumb(&cuts, at) {
            cuts.insert(at);
        }
    }
    for at in 1..count {
        wanted[at - 1] = cuts.contains(&at);
        if !wanted[at - 1] && !opens_section[at] && leaves_crumb(&cuts, at) {
            scores[at - 1] *= RELUCTANCE;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fragments that start a segment. Each has a size of 20, and every gap is wanted.
    fn starts(opens_section: &[bool], scores: &[f32]) -> Vec<usize> {
        let totals: Vec<_> = (0..=opens_section.len()).map(|count| 20 * count).collect();
        let mut wanted = vec![true; scores.len()];
        avoid(32, &totals, opens_section, &mut wanted, &mut scores.to_vec());
        (1..=wanted.len()).filter(|at| wanted[at - 1]).collect()
    }

    #[test]
    fn of_two_cuts_around_a_crumb_the_better_stays() {
        assert_eq!(starts(&[false; 5], &[0.9, 0.6, 0.7, 0.9]), [3]);
    }

    #[test]
    fn a_short_section_stays_whole_and_keeps_its_own_segment() {
        assert_eq!(starts(&[true, false, false, false, true], &[0.9; 4]), [4]);
        assert_eq!(starts(&[true, false, false, false, false, false, false], &[0.9; 6]), [2, 4]);
    }
}
