//! Pk, WindowDiff and boundary precision, recall and F1.

use std::iter::Sum;
use std::ops::Add;

use dsgseg_corpus::Segmentation;
use serde::Serialize;

use crate::Summary;

/// Scoring takes memory for each sentence that a list of lengths claims, so a file that claims more
/// than this is refused.
pub const MAX_SENTENCES: usize = 100_000_000;

/// What the metrics are ratios of. Add the counts of documents to score a corpus: its Pk is
/// summed errors over summed windows, as segeval computes it.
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
}

/// A corpus's scores in percent, as commands print them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scores {
    /// See [`Counts::pk`].
    pub pk: f64,
    /// See [`Counts::windowdiff`].
    pub windowdiff: f64,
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
        percent(self.pk_errors, self.windows)
    }

    /// The mean of the documents' own Pk, which gives a short document the weight of a long one.
    /// Documents too short to have a window are left out.
    pub fn mean_document_pk(documents: &[Self]) -> f64 {
        let scored = documents.iter().filter(|counts| counts.windows > 0);
        Summary::of(scored.map(Self::pk)).map_or(0.0, |summary| summary.mean)
    }

    /// Percent of windows where the two segmentations have different numbers of boundaries.
    pub fn windowdiff(&self) -> f64 {
        percent(self.windowdiff_errors, self.windows)
    }

    /// Percent of predicted boundaries that are exactly right.
    pub fn precision(&self) -> f64 {
        percent(self.matched_cuts, self.predicted_cuts)
    }

    /// Percent of true boundaries that were predicted exactly.
    pub fn recall(&self) -> f64 {
        percent(self.matched_cuts, self.true_cuts)
    }

    /// The harmonic mean of precision and recall, in percent.
    pub fn f1(&self) -> f64 {
        percent(2 * self.matched_cuts, self.true_cuts + self.predicted_cuts)
    }

    /// Percent of gaps that the prediction cuts.
    pub fn cut_rate(&self) -> f64 {
        percent(self.predicted_cuts, self.gaps)
    }

    /// Percent of gaps that the reference cuts.
    pub fn true_cut_rate(&self) -> f64 {
        percent(self.true_cuts, self.gaps)
    }

    /// How many windows Pk and WindowDiff looked at. A document of k sentences or fewer has none.
    pub fn windows(&self) -> usize {
        self.windows
    }

    /// How many windows count against Pk.
    pub fn pk_errors(&self) -> usize {
        self.pk_errors
    }

    /// How many windows count against WindowDiff.
    pub fn windowdiff_errors(&self) -> usize {
        self.windowdiff_errors
    }

    /// All the scores at once.
    pub fn scores(&self) -> Scores {
        Scores {
            pk: self.pk(),
            windowdiff: self.windowdiff(),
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

fn percent(part: usize, whole: usize) -> f64 {
    match whole {
        0 => 0.0,
        _ => 100.0 * part as f64 / whole as f64,
    }
}
