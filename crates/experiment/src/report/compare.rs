//! A comparison of two rows, with the statistics that say whether they differ.

use dsgseg_metrics::{Difference, Metric, Paired, Uncertainty};
use serde_json::json;

use crate::report::columns::ScoreColumn;
use crate::report::notes;
use crate::report::results::{ModelRow, Results};
use crate::report::table::{Line, MISSING, Table, grouped, listed, signed, strings};
use crate::report::tables::runs;

/// The fewest seeds for a verdict: the interval's coverage has been checked from this many up.
const MIN_SEEDS: usize = 3;
/// The fewest documents for a verdict. With fewer, their variance is too poorly known.
const MIN_DOCUMENTS: usize = 20;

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
            notes: explain(self, &columns),
            advice: [notes::missing(results), notes::unfinished(&models)].concat(),
            ..Table::default()
        };
        [runs::seeds(results, &models, metric), differences]
    }

    /// The content of [`Self::tables`] as JSON.
    pub(crate) fn json(self) -> serde_json::Value {
        let differences = self.differences();
        let describe = |(column, found): &(ScoreColumn, Difference)| {
            let [first, second] = self.models.map(|model| column.values(self.metric, model));
            json!({
                "dataset": column.heading, "documents": self.documents(column),
                "first_scores": first, "second_scores": second,
                "difference": found.estimate,
                "interval": found.uncertainty.map(|it| it.interval),
                "p": found.uncertainty.map(|it| it.p),
                "verdict": self.verdict(column, *found),
            })
        };
        let columns = Vec::from_iter(differences.iter().map(|(column, _)| column.clone()));
        json!({
            "experiment": self.results.manifest.experiment, "metric": self.metric.field(),
            "first": self.models[0].row.label, "second": self.models[1].row.label,
            "differences": Vec::from_iter(differences.iter().map(describe)),
            "notes": explain(self, &columns),
        })
    }

    /// The difference in each column that has documents. Both rows must have a run with the metric.
    pub(crate) fn differences(self) -> Vec<(ScoreColumn, Difference)> {
        let paired = |dataset: usize| {
            let seeds = |at: usize| {
                let runs = self.models[at].runs_with(self.metric);
                runs.iter().filter_map(|run| run.estimate(self.metric, dataset)).collect()
            };
            Paired { first: seeds(0), second: seeds(1) }
        };
        let are_deterministic = self.models.map(ModelRow::is_seedless);
        let columns =
            ScoreColumn::standard(self.results).into_iter().filter(ScoreColumn::is_available);
        let with_difference = |column: ScoreColumn| {
            let corpora = Vec::from_iter(column.datasets.iter().copied().map(paired));
            let difference = Difference::of(&corpora, are_deterministic);
            (column, difference)
        };
        columns.map(with_difference).collect()
    }

    /// A line under [`header`].
    pub(crate) fn line(self, name: &str, column: &ScoreColumn, found: Difference) -> Line {
        let (interval, p) = match found.uncertainty {
            None => (MISSING.to_owned(), MISSING.to_owned()),
            Some(Uncertainty { interval: (low, high), p }) => (
                format!("{} to {}", signed(low), signed(high)),
                if p < 0.0001 { "<0.0001".to_owned() } else { format!("{p:.4}") },
            ),
        };
        Line::ours([
            name.to_owned(),
            self.verdict(column, found),
            grouped(self.documents(column)),
            signed(found.estimate),
            interval,
            p,
        ])
    }

    fn documents(self, column: &ScoreColumn) -> usize {
        column.datasets.iter().map(|&at| self.results.datasets[at].test_set.documents.len()).sum()
    }

    fn verdict(self, column: &ScoreColumn, found: Difference) -> String {
        let has_documents = self.documents(column) >= MIN_DOCUMENTS;
        if has_documents
            && self.models.into_iter().any(|model| has_too_few_seeds(model, self.metric))
        {
            return "too few seeds to tell".to_owned();
        }
        let Some((low, high)) = found.uncertainty.filter(|_| has_documents).map(|it| it.interval)
        else {
            return "too few documents to tell".to_owned();
        };
        if low <= 0.0 && 0.0 <= high {
            return "no clear difference".to_owned();
        }
        let [first, second] = self.models.map(|model| &model.row.label);
        let (higher, lower) = if low > 0.0 { (first, second) } else { (second, first) };
        match self.metric.is_lower_better() {
            Some(true) => format!("{lower} is better"),
            Some(false) => format!("{higher} is better"),
            None => format!("{higher} cuts more"),
        }
    }
}

pub(crate) fn header(first: &str) -> Vec<String> {
    strings([first, "Verdict", "Documents", "Difference", "95% interval", "p"])
}

fn has_too_few_seeds(model: &ModelRow, metric: Metric) -> bool {
    !model.is_seedless() && model.runs_with(metric).len() < MIN_SEEDS
}

fn explain(pair: Pair, columns: &[ScoreColumn]) -> Vec<String> {
    let Pair { results, models, metric } = pair;
    let mut notes = strings([
        "The interval and p are from one t distribution, whose variance adds those of each row's \
         seeds and of the documents. A row is called better when the interval excludes zero, which \
         is when p is below 0.05. Each line is a test of its own, with no correction for their number.",
    ]);
    for model in models.into_iter().filter(|model| has_too_few_seeds(model, metric)) {
        let advice = match model.row.external {
            Some(_) => " Give it a file for each seed, or mark it as deterministic.",
            None => "",
        };
        notes.push(format!(
            "{} has too few seeds: {}, where an interval takes 2 and a verdict {MIN_SEEDS}.{advice}",
            model.row.label,
            model.runs_with(metric).len()
        ));
    }
    let small =
        (results.datasets.iter()).filter(|set| set.test_set.documents.len() < MIN_DOCUMENTS);
    let small = listed(small.map(|set| set.heading()));
    if !small.is_empty() {
        notes.push(format!(
            "A verdict takes {MIN_DOCUMENTS} documents, and there are fewer in {small}."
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
