//! The paper's five tables, and the further ones.

mod ablations;
mod corpora;
mod cost;
mod example;
pub(crate) mod runs;
mod scores;

pub(crate) use cost::read_timing;
use dsgseg_metrics::Metric;

use crate::report::Error;
use crate::report::results::Results;
use crate::report::table::Table;

/// One of an experiment's tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableName {
    /// Table 1.
    Corpora,
    /// Table 2.
    Scores,
    /// Table 3.
    Ablations,
    /// Table 4.
    Example,
    /// Table 5.
    Cost,
    /// Table 2 by another metric.
    Metric(Metric),
    /// Pk on Choi's documents, by their range of segment lengths.
    ChoiSubsets,
    /// Each run's scores on the dev set.
    Dev,
    /// Each seed's Pk.
    Seeds,
}

impl TableName {
    pub(crate) const NUMBERED: [Self; 5] =
        [Self::Corpora, Self::Scores, Self::Ablations, Self::Example, Self::Cost];

    /// The other views of Table 2's runs.
    pub const EXTRAS: [Self; 9] = [
        Self::Metric(Metric::AveragePrecision),
        Self::Metric(Metric::WindowDiff),
        Self::Metric(Metric::F1),
        Self::Metric(Metric::BoundarySimilarity),
        Self::Metric(Metric::DocumentPk),
        Self::Metric(Metric::CutRate),
        Self::ChoiSubsets,
        Self::Dev,
        Self::Seeds,
    ];

    /// Tables 1 to 5, and then the extras.
    pub fn all() -> Vec<Self> {
        [&Self::NUMBERED[..], &Self::EXTRAS].concat()
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Corpora => "1",
            Self::Scores => "2",
            Self::Ablations => "3",
            Self::Example => "4",
            Self::Cost => "5",
            Self::Metric(Metric::BoundarySimilarity) => "boundary-similarity",
            Self::Metric(Metric::DocumentPk) => "document-pk",
            Self::Metric(Metric::CutRate) => "cut-rate",
            Self::Metric(metric) => metric.field(),
            Self::ChoiSubsets => "choi-subsets",
            Self::Dev => "dev",
            Self::Seeds => "seeds",
        }
    }

    /// The name of its files, without their extensions.
    pub(crate) fn stem(self) -> String {
        let prefix = if Self::NUMBERED.contains(&self) { "table" } else { "table2-" };
        format!("{prefix}{}", self.name())
    }

    /// Its label in LaTeX.
    pub(crate) fn label(self, results: &Results) -> String {
        format!("{}-{}", results.manifest.experiment, self.stem())
    }

    /// `None` if the experiment has nothing to put in it. Table 2 is always there.
    pub(crate) fn table(self, results: &Results) -> Option<Table> {
        match self {
            Self::Corpora => corpora::table(results).unless_empty(),
            Self::Scores => Some(scores::table2(results)),
            Self::Ablations => ablations::table(results).unless_empty(),
            Self::Example => example::table(results),
            Self::Cost => cost::table(results).unless_empty(),
            Self::Metric(metric) => scores::by_metric(results, metric),
            Self::ChoiSubsets => scores::choi_subsets(results),
            Self::Dev => runs::dev(results).unless_empty(),
            Self::Seeds => runs::seeds(results, &results.finished(), Metric::Pk).unless_empty(),
        }
    }

    pub(crate) fn has_no_figures(self, results: &Results) -> Error {
        results.lacks(format!("figures for {}", self.stem()))
    }
}

/// Every table that an experiment has.
pub(crate) struct Tables(Vec<(TableName, Option<Table>)>);

impl Tables {
    pub(crate) fn of(results: &Results) -> Self {
        Self(TableName::all().into_iter().map(|name| (name, name.table(results))).collect())
    }

    pub(crate) fn get(&self, wanted: TableName) -> Option<&Table> {
        self.0.iter().find(|(name, _)| *name == wanted)?.1.as_ref()
    }
}
