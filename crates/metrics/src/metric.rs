//! The measures by name.

/// A measure of some documents' cuts or probabilities, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// See [`crate::Counts::pk`].
    Pk,
    /// See [`crate::Counts::windowdiff`].
    WindowDiff,
    /// See [`crate::Counts::boundary_similarity`].
    BoundarySimilarity,
    /// See [`crate::Counts::f1`].
    F1,
    /// See [`crate::Counts::precision`].
    Precision,
    /// See [`crate::Counts::recall`].
    Recall,
    /// The mean of the documents' own Pk, which gives a short document the weight of a long one.
    /// Documents too short to have a window are left out.
    DocumentPk,
    /// See [`crate::Counts::cut_rate`].
    CutRate,
    /// See [`crate::AveragePrecision`]. It alone is a measure of the probabilities.
    AveragePrecision,
}

impl Metric {
    /// All of them.
    pub const ALL: [Self; 9] = [
        Self::Pk,
        Self::WindowDiff,
        Self::BoundarySimilarity,
        Self::F1,
        Self::Precision,
        Self::Recall,
        Self::DocumentPk,
        Self::CutRate,
        Self::AveragePrecision,
    ];

    /// Its field in CSV and JSON.
    pub fn field(self) -> &'static str {
        match self {
            Self::Pk => "pk",
            Self::WindowDiff => "windowdiff",
            Self::BoundarySimilarity => "boundary_similarity",
            Self::F1 => "f1",
            Self::Precision => "precision",
            Self::Recall => "recall",
            Self::DocumentPk => "document_pk",
            Self::CutRate => "cut_rate",
            Self::AveragePrecision => "ap",
        }
    }

    /// Its name in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pk => "Pk",
            Self::WindowDiff => "WindowDiff",
            Self::BoundarySimilarity => "Boundary Similarity",
            Self::F1 => "Boundary F1",
            Self::Precision => "Boundary precision",
            Self::Recall => "Boundary recall",
            Self::DocumentPk => "Pk averaged over documents",
            Self::CutRate => "Gaps cut",
            Self::AveragePrecision => "Average precision",
        }
    }

    /// Whether lower is better; `None` if neither direction is.
    pub fn is_lower_better(self) -> Option<bool> {
        match self {
            Self::Pk | Self::WindowDiff | Self::DocumentPk => Some(true),
            Self::BoundarySimilarity
            | Self::F1
            | Self::Precision
            | Self::Recall
            | Self::AveragePrecision => Some(false),
            Self::CutRate => None,
        }
    }

    /// A value of this metric, negated if higher is better, so that the best is always the least.
    pub fn as_cost(self, value: f64) -> f64 {
        if self.is_lower_better() == Some(false) { -value } else { value }
    }

    pub(crate) fn percent(self, Ratio { part, whole }: Ratio) -> f64 {
        match self {
            // Not `> 0.0`, because subtracting floats can leave a tiny remainder in place of zero.
            _ if whole > 1e-9 => 100.0 * part / whole,
            // With no cut on either side, the two segmentations are the same.
            Self::BoundarySimilarity => 100.0,
            _ => 0.0,
        }
    }
}

/// A measure of cuts is one sum over documents divided by another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ratio {
    pub(crate) part: f64,
    pub(crate) whole: f64,
}

impl Ratio {
    pub(crate) fn of(part: usize, whole: usize) -> Self {
        Self { part: part as f64, whole: whole as f64 }
    }

    pub(crate) fn total(ratios: &[Self]) -> Self {
        let mut total = Self::default();
        for ratio in ratios {
            total.part += ratio.part;
            total.whole += ratio.whole;
        }
        total
    }
}
