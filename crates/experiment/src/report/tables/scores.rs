//! Table 2 and the tables like it: one metric, for each model on each test set.

use dsgseg_metrics::{Metric, Summary};

use crate::report::choice::rivals;
use crate::report::columns::ScoreColumn;
use crate::report::results::{ModelRow, Results, is_pipeline_check};
use crate::report::table::{
    Cell, Line, MISSING, Table, UNAVAILABLE, decimal, field, is_least, listed, strings,
};
use crate::report::{notes, paper};

/// Metrics shown beside Pk, because Pk alone rewards a model for not cutting.
const ASIDES: [(&str, Metric); 4] = [
    ("Cuts", Metric::CutRate),
    ("WD", Metric::WindowDiff),
    ("F1", Metric::F1),
    ("AP", Metric::AveragePrecision),
];

pub(super) fn table2(results: &Results) -> Table {
    let mut table = Layout::with_asides(results).table();
    table.title = format!("Table 2. {}", table.title);
    table
}

pub(super) fn by_metric(results: &Results, metric: Metric) -> Option<Table> {
    let is_measured = results.models.iter().any(|model| !model.runs_with(metric).is_empty());
    let layout = Layout { results, metric, columns: ScoreColumn::standard(results), asides: &[] };
    is_measured.then(|| layout.table())
}

pub(super) fn choi_subsets(results: &Results) -> Option<Table> {
    let columns = ScoreColumn::choi_subsets(results);
    if columns.is_empty() {
        return None;
    }
    let size =
        |column: &ScoreColumn| Some(format!("{} in {}", column.subset_size()?, column.heading));
    let sizes = listed(columns.iter().filter_map(size));
    let mut table = Layout { results, metric: Metric::Pk, columns, asides: &[] }.table();
    table.title += " on Choi, by range of segment lengths";
    table.notes.push(format!("Documents: {sizes}."));
    Some(table)
}

/// A metric's name, unit and direction.
pub(super) fn title(metric: Metric) -> String {
    match metric.is_lower_better() {
        Some(true) => format!("{} (%, lower is better)", metric.name()),
        Some(false) => format!("{} (%, higher is better)", metric.name()),
        None => format!("{} (%)", metric.name()),
    }
}

/// What a table of scores has across its top.
pub(super) struct Layout<'a> {
    results: &'a Results<'a>,
    metric: Metric,
    pub(super) columns: Vec<ScoreColumn>,
    /// Further metrics, as means over all test sets.
    asides: &'a [(&'a str, Metric)],
}

impl<'a> Layout<'a> {
    /// That of Tables 2 and 3.
    pub(super) fn with_asides(results: &'a Results) -> Self {
        Self { results, metric: Metric::Pk, columns: ScoreColumn::for_pk(results), asides: &ASIDES }
    }

    /// A line for each model.
    fn table(&self) -> Table {
        let Self { results, metric, .. } = *self;
        let models = results.all();
        let mut table = self.empty_table(&title(metric));
        table.data.push(strings(["model", "dataset", metric.field(), "std", "seeds"]));
        for model in &models {
            self.add_scores(&mut table, model, &models);
            for column in &self.columns {
                table.data.push(self.record(model, column, column.summary(metric, model)));
            }
        }
        let mut legend = "Mean ± standard deviation over the row's seeds.".to_owned();
        if is_pipeline_check(results.manifest) {
            legend += " The sample is too small to rank models, so none is marked as best.";
        } else if metric.is_lower_better().is_some() {
            legend += " The best of ours in each column is bold or starred.";
        }
        table.notes.push(legend);
        self.add_notes(&mut table, &models);
        table
    }

    pub(super) fn empty_table(&self, title: &str) -> Table {
        let mut table = Table::new(title, ["Model", "Seeds"]);
        table.header.extend(self.columns.iter().map(|column| column.heading.clone()));
        table.header.extend(self.asides.iter().map(|(heading, _)| heading.to_string()));
        table
    }

    /// Adds a model's own scores, and below them the paper's.
    pub(super) fn add_scores(&self, table: &mut Table, model: &ModelRow, among: &[&ModelRow]) {
        let cells = self.columns.iter().map(|column| self.cell(column, model, among));
        table.lines.push(self.line(model, cells.collect()));
        if self.metric == Metric::Pk {
            table.lines.extend(self.paper_line(model.preset().and_then(paper::pk), decimal));
        }
    }

    /// A model's score, marked if it is the best of two or more that compete `among` these.
    pub(super) fn cell(&self, column: &ScoreColumn, model: &ModelRow, among: &[&ModelRow]) -> Cell {
        if !column.is_available() {
            return UNAVAILABLE.into();
        }
        // Rounded as it is printed, so that figures which look the same are marked the same.
        let rank = |model: &ModelRow| {
            let hundredths = (column.mean(self.metric, model)? * 100.0).round();
            Some(if self.metric.is_lower_better()? { hundredths } else { -hundredths })
        };
        let rivals = rivals(self.results, column, model, among);
        let is_best = is_least(rank(model), rivals.into_iter().map(rank));
        Cell { is_best, ..Cell::summary(column.summary(self.metric, model)) }
    }

    /// A model's name and seeds, then `cells`, then its asides.
    pub(super) fn line(&self, model: &ModelRow, cells: Vec<Cell>) -> Line {
        let mut line =
            Line::ours([model.marked_label(), model.seeds(model.runs_with(self.metric).len())]);
        line.cells.extend(cells);
        for &(_, metric) in self.asides {
            let seeds = model.runs_with(metric).len();
            line.cells.push(match ScoreColumn::overall(self.results).mean(metric, model) {
                None => MISSING.into(),
                Some(mean) if seeds < model.runs.len() => format!("{mean:.1} (n={seeds})").into(),
                Some(mean) => format!("{mean:.1}").into(),
            });
        }
        line
    }

    /// The paper's figures, if it has any for these columns.
    pub(super) fn paper_line(
        &self,
        figures: Option<[f64; paper::TEST_SETS]>,
        print: fn(f64) -> String,
    ) -> Option<Line> {
        let mut cells = strings(["paper", ""]);
        for column in &self.columns {
            cells.push(column.paper(&figures?).map(print).unwrap_or_default());
        }
        cells.extend(self.asides.iter().map(|_| String::new()));
        cells[1..].iter().any(|cell| !cell.is_empty()).then(|| Line::paper(cells))
    }

    /// A CSV record: model, dataset, value, deviation and seeds.
    pub(super) fn record(
        &self,
        model: &ModelRow,
        column: &ScoreColumn,
        summary: Option<Summary>,
    ) -> Vec<String> {
        let (label, heading) = (model.row.label.as_str(), column.heading.as_str());
        if !column.is_available() {
            return strings([label, heading, UNAVAILABLE, "", "0"]);
        }
        let mean = field(summary.map(|summary| summary.mean));
        let deviation = field(summary.and_then(|summary| summary.deviation));
        strings([
            label,
            heading,
            &mean,
            &deviation,
            &model.runs_with(self.metric).len().to_string(),
        ])
    }

    /// Adds the setup, and the notes that follow the table's legend.
    pub(super) fn add_notes(&self, table: &mut Table, models: &[&ModelRow]) {
        let results = self.results;
        table.setup = notes::setup(results, models);
        if !self.asides.is_empty() {
            let truth = ScoreColumn::overall(results).true_cut_rate(results).unwrap_or(0.0);
            table.notes.push(format!(
                "Cuts is the percentage of gaps cut (the references cut {truth:.1}), WD is WindowDiff, \
                 F1 is boundary F1 and AP is average precision, each averaged over the test sets."
            ));
        }
        if !self.asides.is_empty() || self.metric == Metric::AveragePrecision {
            table.notes.extend(notes::average_precision(models));
        }
        if results.manifest.folds() > 0 {
            table.notes.extend(strings([
                "Under cross-validation each document is tested once a seed, by the model that was \
                 not trained on its fold. Any other test set has the mean of the folds' models.",
            ]));
        }
        if self.columns.iter().any(|column| column.is_dev) {
            let has_choice = results.models.iter().any(|model| model.is_choice);
            let chosen = if has_choice { "best-on-dev" } else { "the best on dev" };
            table.notes.push(format!(
                "Dev is Pk on the dev set. Of a grid's rows, {chosen} is the one to choose, and only \
                 it can be marked on a test set."
            ));
        }
        table.notes.extend(notes::means(results, &self.columns));
        if table.has_paper_lines() {
            table.notes.push(notes::paper(results));
        }
        table.notes.extend(notes::test_sets(results));
        table.notes.extend(notes::models(results, models));
        table.advice.extend([notes::missing(results), notes::unfinished(models)].concat());
    }
}
