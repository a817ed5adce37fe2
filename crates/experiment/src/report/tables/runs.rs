//! Tables with a line for each run.

use dsgseg_metrics::Metric;
use dsgseg_train::Epoch;

use super::scores::title;
use crate::report::columns::ScoreColumn;
use crate::report::notes;
use crate::report::results::{ModelRow, Results};
use crate::report::table::{Cell, Line, Table, field, strings};

/// Every seed's score, and each row's mean.
pub(crate) fn seeds(results: &Results, models: &[&ModelRow], metric: Metric) -> Table {
    let columns = ScoreColumn::available(results);
    let mut table = Table::new(&format!("{} of each seed", title(metric)), ["Model", "Seed"]);
    table.header.extend(columns.iter().map(|column| column.heading.clone()));
    table.setup = notes::setup(results, models);
    table.data.push(strings(["model", "seed", "dataset", metric.field()]));
    for model in models {
        for run in &model.runs {
            let mut line = Line::ours([model.marked_label(), run.seed()]);
            for column in &columns {
                let value = column.value(metric, run);
                line.cells.push(Cell::score(value));
                table.data.push(vec![
                    model.row.label.clone(),
                    run.seed(),
                    column.heading.clone(),
                    field(value),
                ]);
            }
            table.lines.push(line);
        }
        if model.runs_with(metric).len() > 1 {
            let mut line = Line::ours([&model.marked_label(), "mean"]);
            line.cells
                .extend(columns.iter().map(|column| Cell::summary(column.summary(metric, model))));
            table.lines.push(line);
        }
    }
    table
}

/// What each trained run scored on dev, at the epoch that it kept.
pub(super) fn dev(results: &Results) -> Table {
    let header = ["Model", "Seed", "Epoch kept", "Dev Pk", "Augmented Pk", "Dev AP"];
    let mut table = Table::new("Pk and average precision on the dev set (%)", header);
    table.setup = notes::setup(results, &results.finished());
    table.notes = strings([
        "Augmented Pk also counts documents made up from dev, and chooses the epoch of a model \
         that augments its data. A dash is a figure that the run did not measure.",
    ]);
    table.data.push(strings(["model", "seed", "epoch", "dev_pk", "augmented_dev_pk", "dev_ap"]));
    for model in &results.models {
        for (part, training) in model.trainings() {
            let mut record =
                vec![model.row.label.clone(), part.seed(), training.best_epoch.to_string()];
            let mut line = Line::ours(&record);
            let augmented_pk = training.kept().and_then(|epoch| epoch.augmented_dev_pk);
            let ap = training.kept().and_then(|epoch| epoch.dev_ap);
            for score in [part.record.dev_pk(), augmented_pk, ap] {
                line.cells.push(Cell::score(score));
                record.push(field(score));
            }
            table.lines.push(line);
            table.data.push(record);
        }
    }
    table
}

/// Every epoch of every run, as CSV records.
pub(crate) fn history(results: &Results) -> Vec<Vec<String>> {
    let columns = Epoch::columns(results.models.iter().flat_map(ModelRow::epochs));
    let mut records = vec![[strings(["model", "seed", "epoch"]), columns.clone()].concat()];
    for model in &results.models {
        for (part, training) in model.trainings() {
            for epoch in &training.epochs {
                let names = vec![model.row.label.clone(), part.seed()];
                records.push([names, epoch.csv_fields(&columns)].concat());
            }
        }
    }
    records
}
