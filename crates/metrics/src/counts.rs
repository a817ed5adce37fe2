//! Pk, WindowDiff, Boundary Similarity, and boundary precision, recall and F1.

use std::iter::Sum;
use std::ops::Add;

use dsgseg_corpus::Segmentation;
use serde::Serialize;

use crate::metric::Ratio;
use crate::{CutKind, Estimate, Metric, classify_cuts};

/// The most sentences that a file of segment lengths may add up to. Scoring takes memory for each
/// sentence, so a small file could otherwise exhaust it.
pub const MAX_SENTENCES: usize = 100_000_000;

/// The counts from which the metrics are computed. Add the counts of documents to score a corpus:
/// its Pk is summed errors over summed windows, as segeval computes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    documents: usize,
    windows: usize,
    pk_errors: usize,
    windowdiff_errors: usize,
    gaps: usize,
    true_cuts: usize,
    predicted_cuts: usize,
    matched_cuts: usize,
    near_cuts: usize,
}

/// A corpus's scores in percent, as commands print them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// See [`Counts::pk`].
    pub pk: f64,
    /// See [`Counts::windowdiff`].
    pub windowdiff: f64,
    /// See [`Counts::boundary_similarity`].
    pub boundary_similarity: f64,
    /// See [`Counts::precision`].
    pub precision: f64,
    /// See [`Counts::recall`].
    pub recall: f64,
    /// See [`Counts::f1`].
    pub f1: f64,
    /// How many documents were scored.
    pub documents: usize,
}

/// Two segmentations that are not of the same document.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// They cover different numbers of sentences.
    #[error("the reference has {reference} sentences and the hypothesis has {predicted}")]
    Lengths { reference: usize, predicted: usize },
}

impl Metric {
    /// Its value on a corpus; `None` for average precision, which cuts do not determine.
    pub fn of(self, documents: &[Counts]) -> Option<f64> {
        Some(self.percent(Ratio::total(&self.ratios(documents)?)))
    }

    /// As [`Self::of`], with each document's influence.
    pub fn estimate(self, documents: &[Counts]) -> Option<Estimate> {
        let ratios = self.ratios(documents)?;
        let total = Ratio::total(&ratios);
        let value = self.percent(total);
        let others = documents.len() as f64 - 1.0;
        let mut influence = Vec::new();
        for own in ratios {
            let rest = Ratio { part: total.part - own.part, whole: total.whole - own.whole };
            influence.push(others * (value - self.percent(rest)));
        }
        Some(Estimate { value, influence })
    }

    fn ratios(self, documents: &[Counts]) -> Option<Vec<Ratio>> {
        documents.iter().map(|counts| counts.ratio(self)).collect()
    }
}

impl Counts {
    /// Counts one document, in time linear in its length.
    pub fn of(reference: &Segmentation, predicted: &Segmentation) -> Result<Self, Error> {
        if reference.sentences() != predicted.sentences() {
            return Err(Error::Lengths {
                reference: reference.sentences(),
                predicted: predicted.sentences(),
            });
        }
        let (truth, guess) = (reference.gaps(), predicted.gaps());
        let mut counts = Self { documents: 1, gaps: truth.len(), ..Self::default() };
        let cuts = classify_cuts(&truth, &guess).into_iter();
        counts.near_cuts = cuts.filter(|&(_, kind)| kind == CutKind::Near).count();
        // A window compares sentences i and i + k, so it spans k gaps.
        let k = window_size(reference.sentences(), reference.segments().max(1) as f64);
        let (mut true_inside, mut predicted_inside) = (0, 0);
        for gap in 0..truth.len() {
            counts.true_cuts += usize::from(truth[gap]);
            counts.predicted_cuts += usize::from(guess[gap]);
            counts.matched_cuts += usize::from(truth[gap] && guess[gap]);
            true_inside += usize::from(truth[gap]);
            predicted_inside += usize::from(guess[gap]);
            if let Some(first) = (gap + 1).checked_sub(k) {
                counts.windows += 1;
                counts.pk_errors += usize::from((true_inside == 0) != (predicted_inside == 0));
                counts.windowdiff_errors += usize::from(true_inside != predicted_inside);
                true_inside -= usize::from(truth[first]);
                predicted_inside -= usize::from(guess[first]);
            }
        }
        Ok(counts)
    }

    /// Percent of windows where only one of the two segmentations has a boundary.
    pub fn pk(&self) -> f64 {
        self.percent(Metric::Pk)
    }

    /// Percent of windows where the two segmentations have different numbers of boundaries.
    pub fn windowdiff(&self) -> f64 {
        self.percent(Metric::WindowDiff)
    }

    /// Fournier's Boundary Similarity in percent. A right cut earns 1, one that is a sentence off
    /// earns a half, and a missed or false one earns nothing.
    pub fn boundary_similarity(&self) -> f64 {
        self.percent(Metric::BoundarySimilarity)
    }

    /// Percent of predicted boundaries that are exactly right.
    pub fn precision(&self) -> f64 {
        self.percent(Metric::Precision)
    }

    /// Percent of true boundaries that were predicted exactly.
    pub fn recall(&self) -> f64 {
        self.percent(Metric::Recall)
    }

    /// The harmonic mean of precision and recall, in percent.
    pub fn f1(&self) -> f64 {
        self.percent(Metric::F1)
    }

    /// Percent of gaps that the prediction cuts.
    pub fn cut_rate(&self) -> f64 {
        self.percent(Metric::CutRate)
    }

    /// Percent of gaps that the reference cuts.
    pub fn true_cut_rate(&self) -> f64 {
        Metric::CutRate.percent(Ratio::of(self.true_cuts, self.gaps))
    }

    /// How many windows Pk and WindowDiff looked at. A document of k sentences or fewer has none.
    pub fn windows(&self) -> usize {
        self.windows
    }

    /// How many windows are Pk errors.
    pub fn pk_errors(&self) -> usize {
        self.pk_errors
    }

    /// How many windows are WindowDiff errors.
    pub fn windowdiff_errors(&self) -> usize {
        self.windowdiff_errors
    }

    /// How many cuts are right, near, missed and false.
    pub fn cuts(&self) -> [usize; 4] {
        let paired = self.matched_cuts + self.near_cuts;
        [self.matched_cuts, self.near_cuts, self.true_cuts - paired, self.predicted_cuts - paired]
    }

    fn percent(&self, metric: Metric) -> f64 {
        metric.percent(self.ratio(metric).expect("a measure of cuts"))
    }

    fn ratio(&self, metric: Metric) -> Option<Ratio> {
        let (matched, both) = (self.matched_cuts, self.true_cuts + self.predicted_cuts);
        Some(match metric {
            Metric::Pk => Ratio::of(self.pk_errors, self.windows),
            Metric::WindowDiff => Ratio::of(self.windowdiff_errors, self.windows),
            Metric::BoundarySimilarity => {
                Ratio::of(2 * matched + self.near_cuts, 2 * (both - matched - self.near_cuts))
            }
            Metric::F1 => Ratio::of(2 * matched, both),
            Metric::Precision => Ratio::of(matched, self.predicted_cuts),
            Metric::Recall => Ratio::of(matched, self.true_cuts),
            Metric::CutRate => Ratio::of(self.predicted_cuts, self.gaps),
            Metric::DocumentPk if self.windows == 0 => Ratio::default(),
            Metric::DocumentPk => Ratio { part: self.pk() / 100.0, whole: 1.0 },
            Metric::AveragePrecision => return None,
        })
    }

    /// All the scores at once.
    pub fn scores(&self) -> Scores {
        Scores {
            pk: self.pk(),
            windowdiff: self.windowdiff(),
            boundary_similarity: self.boundary_similarity(),
            precision: self.precision(),
            recall: self.recall(),
            f1: self.f1(),
            documents: self.documents,
        }
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            documents: self.documents + other.documents,
            windows: self.windows + other.windows,
            pk_errors: self.pk_errors + other.pk_errors,
            windowdiff_errors: self.windowdiff_errors + other.windowdiff_errors,
            gaps: self.gaps + other.gaps,
            true_cuts: self.true_cuts + other.true_cuts,
            predicted_cuts: self.predicted_cuts + other.predicted_cuts,
            matched_cuts: self.matched_cuts + other.matched_cuts,
            near_cuts: self.near_cuts + other.near_cuts,
        }
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}

/// Pk's k: half the mean segment length, rounded half to even as segeval does, and at least 2.
/// `segments` may be an expected number.
pub fn window_size(sentences: usize, segments: f64) -> usize {
    ((sentences as f64 / segments / 2.0).round_ties_even() as usize).max(2)
}
