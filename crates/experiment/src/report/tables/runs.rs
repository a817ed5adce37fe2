//! Tables with a line for each run.

use dsgseg_train::Epoch;

use crate::report::columns::ScoreColumn;
use crate::report::metric::{Metric, title};
use crate::report::notes;
use crate::report::results::{ModelRow, Results};
use crate::report::table::{Cell, Line, MISSING, Table, decimal, field, strings};

/// Every seed's score, and each row's mean.
pub(crate) fn seeds(results: &Results, models: &[&ModelRow], metric: Metric) -> Table {
    let mut columns = ScoreColumn::standard(results);
    columns.retain(ScoreColumn::is_available);
    let headings = columns.iter().map(|column| column.heading.as_str());
    let mut table = Table {
        title: format!("{} of each seed", title(metric)),
        setup: notes::setup(results, models),
        header: strings(["Model", "Seed"].into_iter().chain(headings)),
        text_columns: 1,
        has_test_set_columns: true,
        data: vec![strings(["model", "seed", "dataset", metric.field()])],
        ..Table::default()
    };
    for model in models {
        let line = |seed: String, cells: Vec<Cell>| {
            Line::ours([model.marked_label(), seed].map(Cell::from).into_iter().chain(cells))
        };
        for run in &model.runs {
            let mut cells = Vec::new();
            for column in &columns {
                let value = column.value(metric, run);
                cells.push(figure(value));
                table.data.push(vec![
                    model.row.label.clone(),
                    run.seed(),
                    column.heading.clone(),
                    field(value),
                ]);
            }
            table.lines.push(line(run.seed(), cells));
        }
        if model.runs.len() > 1 {
            let means = columns.iter().map(|column| Cell::summary(column.summary(metric, model)));
            table.lines.push(line("mean".to_owned(), means.collect()));
        }
    }
    table
}

/// What each trained run scored on dev, at the epoch that it kept.
pub(super) fn dev(results: &Results) -> Table {
    let models = Vec::from_iter(results.finished());
    let mut table = Table {
        title: "Pk on the dev set (%, lower is better)".to_owned(),
        setup: notes::setup(results, &models),
        header: strings(["Model", "Seed", "Epoch kept", "Dev Pk", "Augmented Pk"]),
        text_columns: 1,
        notes: strings([
            "Augmented Pk also counts documents made up from dev, and chooses the epoch of a model \
             that augments its data. Where such a run has no dev Pk, its version did not measure it.",
        ]),
        data: vec![strings(["model", "seed", "epoch", "dev_pk", "augmented_dev_pk"])],
        ..Table::default()
    };
    for model in models {
        for (run, training) in model.trainings() {
            let names = [model.row.label.clone(), run.seed(), training.best_epoch.to_string()];
            let scores = [run.record.dev_pk(), training.kept().and_then(|it| it.augmented_dev_pk)];
            table.lines.push(Line::ours(
                names.clone().map(Cell::from).into_iter().chain(scores.map(figure)),
            ));
            table.data.push(names.into_iter().chain(scores.map(field)).collect());
        }
    }
    table
}

/// Every epoch of every run, as CSV records.
pub(crate) fn history(results: &Results) -> Vec<Vec<String>> {
    let trainings = results.models.iter().flat_map(ModelRow::trainings);
    let columns = Epoch::columns(trainings.flat_map(|(_, training)| &training.epochs));
    let mut records = vec![[strings(["model", "seed", "epoch"]), columns.clone()].concat()];
    for model in &results.models {
        for (run, training) in model.trainings() {
            let record = |epoch: &Epoch| {
                [vec![model.row.label.clone(), run.seed()], epoch.csv_fields(&columns)].concat()
            };
            records.extend(training.epochs.iter().map(record));
        }
    }
    records
}

fn figure(value: Option<f64>) -> Cell {
    value.map_or(MISSING.into(), |value| decimal(value).into())
}
