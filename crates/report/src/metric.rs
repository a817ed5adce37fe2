//! The measures that a table of scores can show.

use dsgseg_metrics::Counts;

/// A measure of one run on some documents, in percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Metric {
    Pk,
    WindowDiff,
    F1,
    DocumentPk,
    CutRate,
}

impl Metric {
    pub(crate) fn of(self, documents: &[Counts]) -> f64 {
        let corpus: Counts = documents.iter().copied().sum();
        match self {
            Self::Pk => corpus.pk(),
            Self::WindowDiff => corpus.windowdiff(),
            Self::F1 => corpus.f1(),
            Self::DocumentPk => Counts::mean_document_pk(documents),
            Self::CutRate => corpus.cut_rate(),
        }
    }

    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Pk => "Pk (%, lower is better)",
            Self::WindowDiff => "WindowDiff (%, lower is better)",
            Self::F1 => "Boundary F1 (%, higher is better)",
            Self::DocumentPk => "Pk averaged over documents (%, lower is better)",
            Self::CutRate => "Gaps cut (%)",
        }
    }

    /// The name of its field in a CSV file.
    pub(crate) fn field(self) -> &'static str {
        match self {
            Self::Pk => "pk",
            Self::WindowDiff => "windowdiff",
            Self::F1 => "f1",
            Self::DocumentPk => "document_pk",
            Self::CutRate => "cut_rate",
        }
    }

    /// A value's rank, the best being the least; `None` if neither direction is better.
    pub(crate) fn rank(self, value: f64) -> Option<f64> {
        // As printed, so that figures which look the same are marked the same.
        let value = (value * 100.0).round();
        match self {
            Self::Pk | Self::WindowDiff | Self::DocumentPk => Some(value),
            Self::F1 => Some(-value),
            Self::CutRate => None,
        }
    }
}
