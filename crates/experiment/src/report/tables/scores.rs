//! Table 2 and the tables like it: one metric, for each model on each test set.

use dsgseg_metrics::Summary;

use crate::report::choice::rivals;
use crate::report::columns::ScoreColumn;
use crate::report::metric::{Metric, rank, title};
use crate::report::results::{ModelRow, Results};
use crate::report::table::{
    Cell, Line, Table, UNAVAILABLE, decimal, field, is_least, listed, strings,
};
use crate::report::{notes, paper};

/// Metrics shown beside Pk, because Pk alone rewards a model for not cutting.
pub(super) const ASIDES: [(&str, Metric); 4] = [
    ("Cuts", Metric::CutRate),
    ("WD", Metric::WindowDiff),
    ("F1", Metric::F1),
    ("AP", Metric::AveragePrecision),
];

pub(crate) fn table2(results: &Results) -> Table {
    let columns = ScoreColumn::for_pk(results);
    let mut table = table(results, Metric::Pk, &columns, &ASIDES);
    table.title = format!("Table 2. {}", table.title);
    table.notes.insert(1, asides_note(results));
    table
}

pub(super) fn choi_subsets(results: &Results) -> Table {
    let columns = ScoreColumn::choi_subsets(results);
    let mut table = table(results, Metric::Pk, &columns, &[]);
    table.has_test_set_columns = false;
    table.title += " on Choi, by range of segment lengths";
    let sizes = (columns.iter())
        .filter_map(|column| Some(format!("{} in {}", column.subset_size()?, column.heading)));
    table.notes.push(format!("Documents: {}.", listed(sizes)));
    if columns.is_empty() {
        table.lines.clear();
        table.notes = strings(["This experiment scored none of Choi's subsets."]);
    }
    table
}

/// A line for each model. `asides` are further metrics, as means over all test sets.
pub(super) fn table(
    results: &Results,
    metric: Metric,
    columns: &[ScoreColumn],
    asides: &[(&str, Metric)],
) -> Table {
    let models: Vec<_> = results.models.iter().collect();
    let mut table = Table {
        title: title(metric),
        setup: notes::setup(results, &models),
        header: header(columns, asides),
        text_columns: 1,
        has_test_set_columns: true,
        data: vec![strings(["model", "dataset", metric.field(), "std", "seeds"])],
        ..Table::default()
    };
    for model in &models {
        let cells = (columns.iter()).map(|column| cell(results, column, metric, model, &models));
        table.lines.push(line(results, model, cells, asides));
        let figures = (model.preset().and_then(paper::pk)).filter(|_| metric == Metric::Pk);
        let width = table.header.len();
        (table.lines).extend(paper_line(figures, columns, decimal, width));
        for column in columns {
            let summary = column.summary(metric, model);
            table.data.push(record(model, column, summary));
        }
    }
    let mut legend = "Mean ± standard deviation over the row's seeds.".to_owned();
    if results.is_pipeline_check() {
        legend += " The sample is too small to rank models, so none is marked as best.";
    } else if metric.is_lower_better().is_some() {
        legend += " The best of ours in each column is bold or starred.";
    }
    table.notes.push(legend);
    add_notes(&mut table, results, columns, &models);
    table
}

pub(super) fn header(columns: &[ScoreColumn], asides: &[(&str, Metric)]) -> Vec<String> {
    let headings = columns.iter().map(|column| column.heading.as_str());
    let asides = asides.iter().map(|(heading, _)| *heading);
    strings(["Model", "Seeds"].into_iter().chain(headings).chain(asides))
}

/// A model's score, marked if it is the best of two or more that compete `among` these.
pub(super) fn cell(
    results: &Results,
    column: &ScoreColumn,
    metric: Metric,
    model: &ModelRow,
    among: &[&ModelRow],
) -> Cell {
    if !column.is_available() {
        return UNAVAILABLE.into();
    }
    let rivals = rivals(results, column, model, among);
    let rank = |model: &ModelRow| rank(metric, column.summary(metric, model)?.mean);
    Cell {
        is_best: is_least(rank(model), rivals.iter().map(|rival| rank(rival))),
        ..Cell::summary(column.summary(metric, model))
    }
}

/// A model's name and seeds, then `cells`, then its asides.
pub(super) fn line(
    results: &Results,
    model: &ModelRow,
    cells: impl Iterator<Item = Cell>,
    asides: &[(&str, Metric)],
) -> Line {
    let overall = ScoreColumn::overall(results);
    let asides = (asides.iter()).map(|&(_, metric)| Cell::aside(overall.summary(metric, model)));
    let names = [model.marked_label(), model.seeds()].map(Cell::from);
    Line::ours(names.into_iter().chain(cells).chain(asides))
}

/// The paper's figures under ours, if it has any for these columns.
pub(super) fn paper_line(
    figures: Option<[f64; paper::TEST_SETS]>,
    columns: &[ScoreColumn],
    print: fn(f64) -> String,
    width: usize,
) -> Option<Line> {
    let figures = figures?;
    let values: Vec<_> = (columns.iter().map(|column| column.paper(&figures))).collect();
    values.iter().any(Option::is_some).then(|| {
        let mut cells = strings(["paper", ""]);
        cells.extend(values.iter().map(|at| at.map(print).unwrap_or_default()));
        cells.resize(width, String::new());
        Line::paper(cells)
    })
}

/// A CSV record: model, dataset, value, deviation and seeds.
pub(super) fn record(
    model: &ModelRow,
    column: &ScoreColumn,
    summary: Option<Summary>,
) -> Vec<String> {
    let (value, seeds) = match column.is_available() {
        false => (UNAVAILABLE.to_owned(), 0),
        true => (field(summary.map(|of| of.mean)), model.runs.len()),
    };
    vec![
        model.row.label.clone(),
        column.heading.clone(),
        value,
        field(summary.and_then(|of| of.deviation)),
        seeds.to_string(),
    ]
}

pub(super) fn asides_note(results: &Results) -> String {
    let truth = ScoreColumn::overall(results).true_cut_rate(results);
    format!(
        "Cuts is the percentage of gaps cut (the references cut {:.1}), WD is WindowDiff, F1 is \
         boundary F1 and AP is average precision, each averaged over the test sets.",
        truth.unwrap_or(0.0)
    )
}

pub(super) fn add_notes(
    table: &mut Table,
    results: &Results,
    columns: &[ScoreColumn],
    models: &[&ModelRow],
) {
    if results.manifest.folds() > 0 {
        table.notes.push(
            "Under cross-validation each document is tested once a seed, by the model that was not \
             trained on its fold. Any other test set has the mean of the folds' models."
                .to_owned(),
        );
    }
    if results.models.iter().any(|model| model.is_choice) {
        table.notes.push(
            "Dev is Pk on the dev sets. Of a grid's rows, only best-on-dev can be marked on a test set."
                .to_owned(),
        );
    } else if columns.iter().any(|column| column.is_dev) {
        table.notes.push(
            "Dev is Pk on the dev set. Among the rows of one model's grid, the best on dev is the one \
             to choose, and only it can be marked on a test set."
                .to_owned(),
        );
    }
    table.advice.extend([notes::missing(results), notes::unfinished(models)].concat());
    table.notes.extend(notes::means(results, columns));
    if table.lines.iter().any(|line| line.is_paper) {
        table.notes.push(notes::paper(results));
    }
    table.notes.extend(notes::test_sets(results));
    table.notes.extend(notes::models(models));
}
