//! Two rows side by side, with the statistics that say whether they differ.

use dsgseg_metrics::{Comparison, Difference, Metric, Paired, RESAMPLES};
use serde_json::json;

use crate::report::columns::ScoreColumn;
use crate::report::notes;
use crate::report::results::{ModelRow, Results};
use crate::report::table::{Line, Table, grouped, listed, signed, strings};
use crate::report::tables::runs;

/// With fewer seeds, the bootstrap sees too little of how training varies.
const MIN_SEEDS: usize = 3;
/// With fewer documents, a percentile interval is much too narrow.
const MIN_DOCUMENTS: usize = 20;
const SIGNIFICANCE: f64 = 0.05;

/// Two rows under one metric.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub(crate) results: &'a Results<'a>,
    pub(crate) models: [&'a ModelRow<'a>; 2],
    pub(crate) metric: Metric,
}

impl Pair<'_> {
    /// Each seed's scores, and the differences with their verdicts.
    pub(crate) fn tables(self) -> [Table; 2] {
        let Self { results, models, metric } = self;
        let [first, second] = models.map(|model| &model.row.label);
        let side = match metric.is_lower_better() {
            Some(true) => format!(" (below zero, {first} is better)"),
            Some(false) => format!(" (above zero, {first} is better)"),
            None => String::new(),
        };
        let (columns, found): (Vec<_>, Vec<_>) = self.differences().into_iter().unzip();
        let differences = Table {
            title: format!("{first} less {second}, in points of {}{side}", metric.name()),
            header: header("Corpus"),
            text_columns: 2,
            lines: columns
                .iter()
                .zip(found)
                .map(|(it, found)| self.line(&it.heading, it, found))
                .collect(),
            notes: explain(results, models, &columns),
            advice: [notes::missing(results), notes::unfinished(&models)].concat(),
            ..Table::default()
        };
        [runs::seeds(results, &models, metric), differences]
    }

    /// The same for a script.
    pub(crate) fn json(self) -> serde_json::Value {
        let differences = self.differences();
        let describe = |(column, found): &(ScoreColumn, Difference)| {
            let [first, second] = self.models.map(|model| column.values(self.metric, model));
            json!({
                "dataset": column.heading, "documents": self.documents(column),
                "first_scores": first, "second_scores": second,
                "difference": found.estimate, "interval": found.interval, "p": found.p,
                "verdict": self.verdict(column, *found),
            })
        };
        let columns = Vec::from_iter(differences.iter().map(|(column, _)| column.clone()));
        json!({
            "experiment": self.results.manifest.experiment, "metric": self.metric.field(),
            "first": self.models[0].row.label, "second": self.models[1].row.label,
            "differences": Vec::from_iter(differences.iter().map(describe)),
            "notes": explain(self.results, self.models, &columns),
        })
    }

    /// The difference in each column that has documents.
    pub(crate) fn differences(self) -> Vec<(ScoreColumn, Difference)> {
        let paired = |dataset: usize| {
            let seeds = |at: usize| {
                self.models[at].runs.iter().map(|run| &run.counts[dataset][..]).collect()
            };
            Paired { first: seeds(0), second: seeds(1) }
        };
        let count = self.results.datasets.len();
        let all = Comparison::of(&Vec::from_iter((0..count).map(paired)), self.metric);
        let columns =
            ScoreColumn::standard(self.results).into_iter().filter(ScoreColumn::is_available);
        let with_difference = |column: ScoreColumn| {
            let difference = match column.datasets[..] {
                [only] => all.corpora[only],
                ref some if some.len() == count => all.mean,
                ref some => {
                    Comparison::of(&Vec::from_iter(some.iter().copied().map(paired)), self.metric)
                        .mean
                }
            };
            (column, difference)
        };
        columns.map(with_difference).collect()
    }

    /// A line under [`header`].
    pub(crate) fn line(self, name: &str, column: &ScoreColumn, found: Difference) -> Line {
        Line::ours([
            name.to_owned(),
            self.verdict(column, found),
            grouped(self.documents(column)),
            signed(found.estimate),
            format!("{} to {}", signed(found.interval.0), signed(found.interval.1)),
            format!("{:.4}", found.p),
        ])
    }

    fn documents(self, column: &ScoreColumn) -> usize {
        column.datasets.iter().map(|&at| self.results.datasets[at].test_set.documents.len()).sum()
    }

    fn verdict(
        self,
        column: &ScoreColumn,
        Difference { interval: (low, high), p, .. }: Difference,
    ) -> String {
        if self.documents(column) < MIN_DOCUMENTS {
            "too few documents to tell".to_owned()
        } else if self.models.into_iter().any(has_too_few_seeds) {
            "too few seeds to tell".to_owned()
        } else if p < SIGNIFICANCE && (high < 0.0 || low > 0.0) {
            let [higher, lower] =
                [high < 0.0, low > 0.0].map(|it| &self.models[usize::from(it)].row.label);
            match self.metric.is_lower_better() {
                Some(true) => format!("{lower} is better"),
                Some(false) => format!("{higher} is better"),
                None => format!("{higher} cuts more"),
            }
        } else {
            "no clear difference".to_owned()
        }
    }
}

pub(crate) fn header(first: &str) -> Vec<String> {
    strings([first, "Verdict", "Documents", "Difference", "95% interval", "p"])
}

fn has_too_few_seeds(model: &ModelRow) -> bool {
    !model.is_seedless() && model.runs.len() < MIN_SEEDS
}

fn explain(results: &Results, models: [&ModelRow; 2], columns: &[ScoreColumn]) -> Vec<String> {
    let mut notes = vec![format!(
        "The interval is from {} bootstrap draws of documents and seeds. p is from a paired \
         permutation test over documents, Holm-corrected for the number of corpora ({}); a mean's \
         p is not corrected. A model is called better when p is below {SIGNIFICANCE} and the \
         interval excludes zero.",
        grouped(RESAMPLES),
        results.datasets.len()
    )];
    for model in models.into_iter().filter(|model| has_too_few_seeds(model)) {
        notes.push(format!(
            "{} has too few seeds: {}, where a verdict takes {MIN_SEEDS}. The interval and p hold \
             for these trained models, but miss how much another seed would differ.",
            model.row.label,
            model.runs.len()
        ));
    }
    let small =
        (results.datasets.iter()).filter(|set| set.test_set.documents.len() < MIN_DOCUMENTS);
    let small = listed(small.map(|set| set.heading()));
    if !small.is_empty() {
        notes.push(format!(
            "A verdict takes {MIN_DOCUMENTS} documents; with fewer, as in {small}, the interval \
             is too narrow."
        ));
    }
    if results.datasets.iter().any(|set| set.is_choi()) {
        notes.push(
            "Choi's documents are not independent: they are assembled from one small pool of \
             passages, so its interval and p overstate certainty."
                .to_owned(),
        );
    }
    notes.extend(notes::means(results, columns));
    notes.extend(notes::test_sets(results));
    notes.extend(notes::models(&models));
    notes
}
