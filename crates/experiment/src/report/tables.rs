//! The paper's five tables, and the further ones.

mod ablations;
mod corpora;
mod cost;
mod example;
pub(crate) mod runs;
mod scores;

pub(crate) use scores::table2;

use crate::report::columns::ScoreColumn;
use crate::report::metric::Metric;
use crate::report::results::Results;
use crate::report::table::Table;

/// Every table of an experiment.
pub(crate) struct Tables {
    pub(crate) corpora: Table,
    pub(crate) scores: Table,
    pub(crate) ablations: Table,
    pub(crate) example: Table,
    pub(crate) cost: Table,
    pub(crate) extras: Vec<(Extra, Table)>,
}

impl Tables {
    pub(crate) fn of(results: &Results) -> Self {
        Self {
            corpora: corpora::table(results),
            scores: scores::table2(results),
            ablations: ablations::table(results),
            example: example::table(results),
            cost: cost::table(results),
            extras: Extra::ALL.map(|extra| (extra, extra.table(results))).into(),
        }
    }

    /// Tables 1 to 5.
    pub(crate) fn numbered(&self) -> [&Table; 5] {
        [&self.corpora, &self.scores, &self.ablations, &self.example, &self.cost]
    }
}

/// Another view of Table 2's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// WindowDiff.
    WindowDiff,
    /// Boundary F1.
    F1,
    /// Average precision.
    AveragePrecision,
    /// The mean of each document's own Pk.
    DocumentPk,
    /// The share of gaps that are cut.
    CutRate,
    /// Pk on Choi's documents, by their range of segment lengths.
    ChoiSubsets,
    /// Boundary Similarity.
    BoundarySimilarity,
    /// Each run's Pk on the dev set.
    Dev,
    /// Each seed's Pk.
    Seeds,
}

impl Extra {
    /// All of them.
    pub const ALL: [Self; 9] = [
        Self::WindowDiff,
        Self::F1,
        Self::AveragePrecision,
        Self::DocumentPk,
        Self::CutRate,
        Self::ChoiSubsets,
        Self::BoundarySimilarity,
        Self::Dev,
        Self::Seeds,
    ];

    /// Its name on the command line and in file names.
    pub fn name(self) -> &'static str {
        match self {
            Self::WindowDiff => "windowdiff",
            Self::F1 => "f1",
            Self::AveragePrecision => "ap",
            Self::DocumentPk => "document-pk",
            Self::CutRate => "cut-rate",
            Self::ChoiSubsets => "choi-subsets",
            Self::BoundarySimilarity => "boundary-similarity",
            Self::Dev => "dev",
            Self::Seeds => "seeds",
        }
    }

    /// The name of its files, without their extensions.
    pub(crate) fn stem(self) -> String {
        format!("table2-{}", self.name())
    }

    fn table(self, results: &Results) -> Table {
        let metric = match self {
            Self::WindowDiff => Metric::WindowDiff,
            Self::F1 => Metric::F1,
            Self::AveragePrecision => Metric::AveragePrecision,
            Self::DocumentPk => Metric::DocumentPk,
            Self::CutRate => Metric::CutRate,
            Self::BoundarySimilarity => Metric::BoundarySimilarity,
            Self::Dev => return runs::dev(results),
            Self::Seeds => {
                return runs::seeds(results, &Vec::from_iter(results.finished()), Metric::Pk);
            }
            Self::ChoiSubsets => return scores::choi_subsets(results),
        };
        scores::table(results, metric, &ScoreColumn::standard(results), &[])
    }
}
