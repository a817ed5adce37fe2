//! The measures by name, each as a ratio of two sums over documents.

/// A measure of some documents' cuts, in percent.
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
}

impl Metric {
    /// All of them.
    pub const ALL: [Self; 8] = [
        Self::Pk,
        Self::WindowDiff,
        Self::BoundarySimilarity,
        Self::F1,
        Self::Precision,
        Self::Recall,
        Self::DocumentPk,
        Self::CutRate,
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
        }
    }

    /// Whether lower is better; `None` if neither direction is.
    pub fn is_lower_better(self) -> Option<bool> {
        match self {
            Self::Pk | Self::WindowDiff | Self::DocumentPk => Some(true),
            Self::BoundarySimilarity | Self::F1 | Self::Precision | Self::Recall => Some(false),
            Self::CutRate => None,
        }
    }

    /// A value of this metric, negated if higher is better, so that the best is always the least.
    pub fn as_cost(self, value: f64) -> f64 {
        if self.is_lower_better() == Some(false) { -value } else { value }
    }

    pub(crate) fn percent(self, [part, whole]: Ratio) -> f64 {
        match self {
            // Not `> 0.0`, because subtracting floats can leave a tiny remainder in place of zero.
            _ if whole > 1e-9 => 100.0 * part / whole,
            // With no cut on either side, the two segmentations are the same.
            Self::BoundarySimilarity => 100.0,
            _ => 0.0,
        }
    }
}

/// A numerator and a denominator.
pub(crate) type Ratio = [f64; 2];

pub(crate) fn sum(ratios: impl Iterator<Item = Ratio>) -> Ratio {
    ratios.fold([0.0; 2], |[part, whole], each| [part + each[0], whole + each[1]])
}
