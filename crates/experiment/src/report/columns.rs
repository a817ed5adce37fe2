//! The columns of a table of scores: test sets, means over them, and parts of them.

use std::collections::BTreeMap;

use dsgseg_metrics::{Metric, Summary};

use crate::report::paper;
use crate::report::results::{ModelRow, Results, heading};
use crate::report::run::Run;

/// One column. Its value is the unweighted mean of a metric over its test sets.
#[derive(Clone, Default)]
pub(crate) struct ScoreColumn {
    pub(crate) heading: String,
    /// Positions in [`Results::datasets`]. Empty for an unavailable corpus.
    pub(crate) datasets: Vec<usize>,
    pub(crate) is_mean: bool,
    /// Whether it is the dev set's column, which has only Pk and no test set.
    pub(crate) is_dev: bool,
    /// The positions of the documents to score, or `None` for all of them.
    documents: Option<Vec<usize>>,
    /// The positions of the paper's matching test sets. Empty unless each of ours has a match.
    paper: Vec<usize>,
}

impl ScoreColumn {
    /// Each of the manifest's columns, then the means.
    pub(crate) fn standard(results: &Results) -> Vec<Self> {
        let mut columns = Vec::new();
        for column in &results.manifest.columns {
            let dataset = results.datasets.iter().position(|set| set.column == column);
            columns.push(Self {
                heading: heading(column).to_owned(),
                datasets: dataset.into_iter().collect(),
                paper: paper::test_set(heading(column)).into_iter().collect(),
                ..Self::default()
            });
        }
        // MEAN7 covers the paper's test sets but WIKI-SECTION. If there are only those seven, MEAN
        // is left out, since the paper's MEAN has eight.
        let ours_for = |theirs| {
            results.datasets.iter().position(|set| paper::test_set(set.heading()) == Some(theirs))
        };
        let seven = (0..paper::TEST_SETS).filter(|&theirs| theirs != paper::WIKISECTION);
        let seven: Option<Vec<usize>> = seven.map(ours_for).collect();
        if results.datasets.len() > seven.as_ref().map_or(1, Vec::len) {
            columns.push(Self::overall(results));
        }
        columns.extend(seven.map(|datasets| Self::over(results, "MEAN7", datasets)));
        if !paper::is_reproduced_by(results.manifest) {
            columns.iter_mut().for_each(|column| column.paper.clear());
        }
        columns
    }

    /// The standard columns, preceded by the dev set's if there are variants to choose among.
    pub(crate) fn for_pk(results: &Results) -> Vec<Self> {
        let mut columns = Self::standard(results);
        if results.models.iter().any(|model| model.preset().is_none()) {
            columns.insert(0, Self { heading: "Dev".to_owned(), is_dev: true, ..Self::default() });
        }
        columns
    }

    pub(crate) fn is_available(&self) -> bool {
        self.is_dev || !self.datasets.is_empty()
    }

    /// The standard columns that have documents.
    pub(crate) fn available(results: &Results) -> Vec<Self> {
        Self::standard(results).into_iter().filter(Self::is_available).collect()
    }

    /// The available columns in the order of a figure's panels.
    pub(crate) fn means_first(results: &Results) -> Vec<Self> {
        let mut columns = Self::available(results);
        columns.sort_by_key(|column| !column.is_mean);
        columns
    }

    /// The mean over every available test set.
    pub(crate) fn overall(results: &Results) -> Self {
        Self::over(results, "MEAN", (0..results.datasets.len()).collect())
    }

    fn over(results: &Results, heading: &str, datasets: Vec<usize>) -> Self {
        let theirs = |&dataset: &usize| paper::test_set(results.datasets[dataset].heading());
        let paper = datasets.iter().map(theirs).collect::<Option<_>>().unwrap_or_default();
        Self { heading: heading.to_owned(), datasets, is_mean: true, paper, ..Self::default() }
    }

    /// Choi's documents by the folder, such as `3-11`, that names their range of segment lengths.
    pub(crate) fn choi_subsets(results: &Results) -> Vec<Self> {
        let Some(choi) = results.datasets.iter().position(|set| set.is_choi()) else {
            return Vec::new();
        };
        let range = |folder: &str| {
            let (least, most) = folder.split_once('-')?;
            Some((least.parse::<u32>().ok()?, most.parse::<u32>().ok()?))
        };
        let mut subsets = BTreeMap::<_, Vec<usize>>::new();
        for (document, name) in results.datasets[choi].test_set.documents.iter().enumerate() {
            if let Some(range) = name.split('/').find_map(range) {
                subsets.entry(range).or_default().push(document);
            }
        }
        let column = |((least, most), documents)| Self {
            heading: format!("choi {least}-{most}"),
            datasets: vec![choi],
            documents: Some(documents),
            ..Self::default()
        };
        subsets.into_iter().map(column).collect()
    }

    /// How many documents a part of a test set has.
    pub(crate) fn subset_size(&self) -> Option<usize> {
        self.documents.as_ref().map(Vec::len)
    }

    /// One run's value.
    pub(crate) fn value(&self, metric: Metric, run: &Run) -> Option<f64> {
        if self.is_dev {
            return run.dev_pk();
        }
        let mut values = Vec::new();
        for &dataset in &self.datasets {
            let counts = &run.counts[dataset];
            values.push(match &self.documents {
                None if metric == Metric::AveragePrecision => run.ap[dataset].as_ref()?.value,
                None => metric.of(counts)?,
                Some(some) => metric.of(&some.iter().map(|&at| counts[at]).collect::<Vec<_>>())?,
            });
        }
        mean(values)
    }

    /// The value of each finished seed that has the metric.
    pub(crate) fn values(&self, metric: Metric, model: &ModelRow) -> Vec<f64> {
        model.runs_with(metric).into_iter().filter_map(|run| self.value(metric, run)).collect()
    }

    pub(crate) fn summary(&self, metric: Metric, model: &ModelRow) -> Option<Summary> {
        Summary::of(self.values(metric, model))
    }

    pub(crate) fn mean(&self, metric: Metric, model: &ModelRow) -> Option<f64> {
        mean(self.values(metric, model))
    }

    /// The paper's value, given its figure on each of its test sets.
    pub(crate) fn paper(&self, figures: &[f64; paper::TEST_SETS]) -> Option<f64> {
        paper::mean(figures, &self.paper)
    }

    /// The share of gaps that the references cut.
    pub(crate) fn true_cut_rate(&self, results: &Results) -> Option<f64> {
        mean(self.datasets.iter().map(|&dataset| results.datasets[dataset].true_cut_rate()))
    }
}

/// The mean, if there are any values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    Summary::of(values).map(|summary| summary.mean)
}
