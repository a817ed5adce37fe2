//! Average precision: how well the probabilities rank true boundaries above other gaps, at every
//! threshold at once.

use dsgseg_corpus::Segmentation;
use serde::{Deserialize, Serialize};

use crate::Estimate;

/// Average precision over all the gaps of a corpus, with the least that an interval needs.
///
/// It is the mean, over the true boundaries, of the precision of the threshold that just cuts each.
/// Gaps with equal probabilities are cut together, as in scikit-learn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AveragePrecision {
    /// In percent. It is 0 for a corpus with no boundary.
    pub value: f64,
    /// Each document's [`Estimate::influence`]. These spread over tens of points, so whole numbers
    /// give the same interval and keep records small.
    pub influence: Vec<i32>,
}

struct Gap {
    probability: f32,
    is_boundary: bool,
    document: usize,
}

/// The gaps that share one probability, and the result of cutting them and all above them.
struct Step<'a> {
    gaps: &'a [Gap],
    /// The true boundaries among `gaps`.
    boundaries: f64,
    cuts: f64,
    precision: f64,
}

impl AveragePrecision {
    /// # Panics
    ///
    /// If there is not exactly one probability for each gap of each reference.
    pub fn of(references: &[&Segmentation], probabilities: &[Vec<f32>]) -> Self {
        let gaps = ranked_gaps(references, probabilities);
        let steps = steps(&gaps);
        let boundaries: f64 = steps.iter().map(|step| step.boundaries).sum();
        if boundaries == 0.0 {
            return Self { value: 0.0, influence: vec![0; references.len()] };
        }
        let precisions: f64 = steps.iter().map(|step| step.boundaries * step.precision).sum();
        let average = precisions / boundaries;

        // Ranking the corpus again without each document would take quadratic time. So the change
        // is taken from the derivative of the average by the document's weight.
        let derivatives = derivatives(&steps, average, references.len());
        let others = references.len() as f64 - 1.0;
        let mut influence = Vec::new();
        for (reference, derivative) in references.iter().zip(derivatives) {
            let other_boundaries = boundaries - reference.segments().saturating_sub(1) as f64;
            let change =
                if other_boundaries > 0.0 { derivative / other_boundaries } else { average };
            influence.push((100.0 * others * change).round() as i32);
        }
        Self { value: 100.0 * average, influence }
    }

    /// The same figures, for comparing two systems.
    pub fn estimate(&self) -> Estimate {
        let influence = self.influence.iter().copied().map(f64::from).collect();
        Estimate { value: self.value, influence }
    }
}

/// Every gap of the corpus, the most probable first.
fn ranked_gaps(references: &[&Segmentation], probabilities: &[Vec<f32>]) -> Vec<Gap> {
    assert_eq!(references.len(), probabilities.len(), "documents scored");
    let mut gaps = Vec::new();
    for (document, (reference, probabilities)) in references.iter().zip(probabilities).enumerate() {
        let truth = reference.gaps();
        assert_eq!(truth.len(), probabilities.len(), "one probability a gap");
        for (is_boundary, &probability) in truth.into_iter().zip(probabilities) {
            gaps.push(Gap { probability, is_boundary, document });
        }
    }
    gaps.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    gaps
}

fn steps(ranked: &[Gap]) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    let (mut cuts, mut right_cuts) = (0.0, 0.0);
    for gaps in ranked.chunk_by(|a, b| a.probability == b.probability) {
        let boundaries = gaps.iter().filter(|gap| gap.is_boundary).count() as f64;
        cuts += gaps.len() as f64;
        right_cuts += boundaries;
        steps.push(Step { gaps, boundaries, cuts, precision: right_cuts / cuts });
    }
    steps
}

/// The derivative of the average by each document's weight, times the number of boundaries.
///
/// A gap is among the cuts of its own step and of all lower ones, so it moves the precision of each
/// boundary there. A boundary also adds its own precision to the average.
fn derivatives(steps: &[Step], average: f64, documents: usize) -> Vec<f64> {
    let mut derivatives = vec![0.0; documents];
    // What one more right cut, or one more false cut, adds to the sum of those precisions.
    let (mut of_right_cut, mut of_false_cut) = (0.0, 0.0);
    for step in steps.iter().rev() {
        of_right_cut += step.boundaries * (1.0 - step.precision) / step.cuts;
        of_false_cut -= step.boundaries * step.precision / step.cuts;
        for gap in step.gaps {
            derivatives[gap.document] += if gap.is_boundary {
                of_right_cut + step.precision - average
            } else {
                of_false_cut
            };
        }
    }
    derivatives
}
