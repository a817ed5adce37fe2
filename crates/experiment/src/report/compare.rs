//! A comparison of two rows, with the statistics that say whether they differ.

use std::path::Path;

use dsgseg_metrics::{Difference, Estimate, Metric, Paired};
use serde::Serialize;

use crate::records::Output;
use crate::report::choice::results_of;
use crate::report::columns::ScoreColumn;
use crate::report::results::{ModelRow, Results};
use crate::report::table::{Line, MISSING, Table, grouped, listed, signed, strings};
use crate::report::tables::runs;
use crate::report::{Error, Format, notes};

/// The fewest seeds for a verdict: the interval's coverage has been checked from this many up.
const MIN_SEEDS: usize = 3;
/// The fewest documents for a verdict. With fewer, their variance is too poorly known.
const MIN_DOCUMENTS: usize = 20;

/// Compares two rows of an output folder over seeds and documents. A terminal also gets each
/// seed's scores.
pub fn compare(
    folder: &Path,
    rows: [&str; 2],
    metric: Metric,
    format: Format,
) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let results = results_of(&output);
    let pair = Pair::of(&results, rows, metric)?;
    let findings = pair.findings();
    let corpora: Vec<&str> = findings.iter().map(|finding| finding.dataset.as_str()).collect();
    let [first, second] = rows;
    let mut table = table("Corpus", &corpora, &findings);
    table.title = format!("{}: {first} less {second}, in points", metric.name());
    if let Some(is_lower_better) = metric.is_lower_better() {
        let side = if is_lower_better { "below" } else { "above" };
        table.title += &format!(" ({side} zero, {first} is better)");
    }
    table.notes = pair.notes();
    table.advice = [notes::missing(&results), notes::unfinished(&pair.models)].concat();

    let seeds = runs::seeds(&results, &pair.models, metric);
    let label = format!("{}-{first}-{second}", results.manifest.experiment);
    if format == Format::Terminal {
        return Ok(format.render(&seeds, &label) + "\n" + &format.render(&table, &label));
    }
    Ok(format.render(&Table { setup: seeds.setup, ..table }, &label))
}

/// The content of [`compare`] as one line of JSON.
pub fn compare_as_json(folder: &Path, rows: [&str; 2], metric: Metric) -> Result<String, Error> {
    let output = Output::read(folder)?;
    let results = results_of(&output);
    let pair = Pair::of(&results, rows, metric)?;
    let json = serde_json::json!({
        "experiment": results.manifest.experiment,
        "metric": metric.field(),
        "first": rows[0],
        "second": rows[1],
        "differences": pair.findings(),
        "notes": pair.notes(),
    });
    Ok(format!("{json}\n"))
}

/// Two rows under one metric. Each has a run with that metric.
pub(crate) struct Pair<'a> {
    pub(crate) results: &'a Results<'a>,
    pub(crate) models: [&'a ModelRow<'a>; 2],
    pub(crate) metric: Metric,
}

/// How two rows differ on one test set, or on a mean.
#[derive(Serialize)]
pub(crate) struct Finding {
    dataset: String,
    documents: usize,
    first_scores: Vec<f64>,
    second_scores: Vec<f64>,
    pub(crate) difference: f64,
    pub(crate) interval: Option<(f64, f64)>,
    p: Option<f64>,
    verdict: String,
}

/// A line for each finding, under its name.
pub(crate) fn table(first_heading: &str, names: &[&str], findings: &[Finding]) -> Table {
    let header = [first_heading, "Verdict", "Documents", "Difference", "95% interval", "p"];
    let mut table = Table { text_columns: 2, ..Table::new("", header) };
    for (&name, finding) in names.iter().zip(findings) {
        let interval = match finding.interval {
            Some((low, high)) => format!("{} to {}", signed(low), signed(high)),
            None => MISSING.to_owned(),
        };
        let p = match finding.p {
            Some(p) if p < 0.0001 => "<0.0001".to_owned(),
            Some(p) => format!("{p:.4}"),
            None => MISSING.to_owned(),
        };
        let (documents, difference) = (grouped(finding.documents), signed(finding.difference));
        table.lines.push(Line::ours([
            name,
            &finding.verdict,
            &documents,
            &difference,
            &interval,
            &p,
        ]));
    }
    table
}

impl<'a> Pair<'a> {
    fn of(results: &'a Results, [first, second]: [&str; 2], metric: Metric) -> Result<Self, Error> {
        let models = [results.scored(first)?, results.scored(second)?];
        if let Some(model) = models.iter().find(|model| model.runs_with(metric).is_empty()) {
            return Err(results.lacks(format!(
                "run of `{}` with `ap`: its records are older than that metric, or hold only cuts",
                model.row.label
            )));
        }
        Ok(Self { results, models, metric })
    }

    fn findings(&self) -> Vec<Finding> {
        ScoreColumn::available(self.results).iter().map(|column| self.finding(column)).collect()
    }

    pub(crate) fn finding(&self, column: &ScoreColumn) -> Finding {
        let [first, second] = self.models;
        let estimates = |model: &ModelRow, dataset: usize| -> Vec<Estimate> {
            let runs = model.runs_with(self.metric);
            runs.iter().filter_map(|run| run.estimate(self.metric, dataset)).collect()
        };
        let (mut corpora, mut documents) = (Vec::new(), 0);
        for &dataset in &column.datasets {
            corpora.push(Paired {
                first: estimates(first, dataset),
                second: estimates(second, dataset),
            });
            documents += self.results.datasets[dataset].test_set.documents.len();
        }
        let found = Difference::of(&corpora, self.models.map(ModelRow::is_seedless));
        let interval = found.uncertainty.map(|uncertainty| uncertainty.interval);
        Finding {
            dataset: column.heading.clone(),
            documents,
            first_scores: column.values(self.metric, first),
            second_scores: column.values(self.metric, second),
            difference: found.estimate,
            interval,
            p: found.uncertainty.map(|uncertainty| uncertainty.p),
            verdict: self.verdict(documents, interval),
        }
    }

    fn verdict(&self, documents: usize, interval: Option<(f64, f64)>) -> String {
        if documents < MIN_DOCUMENTS {
            return "too few documents to tell".to_owned();
        }
        let has_seeds = !self.models.iter().any(|model| self.has_too_few_seeds(model));
        let Some((low, high)) = interval.filter(|_| has_seeds) else {
            return "too few seeds to tell".to_owned();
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

    fn has_too_few_seeds(&self, model: &ModelRow) -> bool {
        !model.is_seedless() && model.runs_with(self.metric).len() < MIN_SEEDS
    }

    fn notes(&self) -> Vec<String> {
        let Self { results, models, metric } = *self;
        let mut notes = strings([
            "The interval and p are from one t distribution, whose variance adds those of each row's \
             seeds and of the documents. A row is called better when the interval excludes zero, which \
             is when p is below 0.05. Each line is a test of its own, with no correction for their number.",
        ]);
        for model in models.into_iter().filter(|model| self.has_too_few_seeds(model)) {
            let (label, seeds) = (&model.row.label, model.runs_with(metric).len());
            let mut note = format!(
                "{label} has too few seeds: {seeds}, where an interval takes 2 and a verdict {MIN_SEEDS}."
            );
            if model.row.external.is_some() {
                note += " Give it a file for each seed, or mark it as deterministic.";
            }
            notes.push(note);
        }
        if metric == Metric::AveragePrecision {
            notes.extend(notes::average_precision(&models));
        }
        let small =
            results.datasets.iter().filter(|set| set.test_set.documents.len() < MIN_DOCUMENTS);
        let small = listed(small.map(|set| set.heading()));
        if !small.is_empty() {
            notes.push(format!(
                "A verdict takes {MIN_DOCUMENTS} documents, and there are fewer in {small}."
            ));
        }
        if results.datasets.iter().any(|set| set.is_choi()) {
            notes.extend(strings([
                "Choi's documents are not independent: they are assembled from one small pool of \
                 passages, so its interval and p overstate certainty.",
            ]));
        }
        notes.extend(notes::means(results, &ScoreColumn::available(results)));
        notes.extend(notes::test_sets(results));
        notes.extend(notes::models(results, &models));
        notes
    }
}
