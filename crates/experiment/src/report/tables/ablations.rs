//! Table 3: each ablation's or variant's change in Pk from the model that it alters.

use dsgseg_metrics::{Metric, Summary};

use super::scores::Layout;
use crate::report::columns::ScoreColumn;
use crate::report::paper;
use crate::report::results::{ModelRow, Results};
use crate::report::table::{Cell, Table, signed, strings};

pub(super) fn table(results: &Results) -> Table {
    let layout = Layout::with_asides(results);
    let mut table =
        layout.empty_table("Table 3. Ablations: change in Pk (points, above zero is worse)");
    table.data.push(strings(["model", "dataset", "difference", "std", "seeds", "base"]));
    let mut shown = Vec::new();
    for base in &results.models {
        let mut group = vec![base];
        group.extend(results.models.iter().filter(|model| altered(model) == Some(&base.row.label)));
        if group.len() > 1 {
            add_group(&mut table, &layout, &group);
            shown.extend(group);
        }
    }
    table.notes = strings([
        "An unsigned row is a model's own Pk, and each signed row below it is a difference from \
         that mean. Its ± is the standard deviation of the difference between one seed of each, so \
         it counts the spread of both rows. The best of each group is in bold.",
    ]);
    table.advice = strings(["To tell a difference from noise, use \"cargo xtask compare\"."]);
    layout.add_notes(&mut table, &shown);
    table
}

/// The label of the row that this one is an ablation or a variant of.
fn altered<'a>(model: &'a ModelRow) -> Option<&'a str> {
    match model.preset() {
        Some("no-sentnode" | "no-pmi" | "no-messages") => Some("dsg-seg"),
        Some(_) => None,
        None => Some(&model.row.model),
    }
}

/// Adds the first row's scores, and the others' differences from them.
fn add_group(table: &mut Table, layout: &Layout, group: &[&ModelRow]) {
    let base = group[0];
    layout.add_scores(table, base, group);
    for model in &group[1..] {
        let mut cells = Vec::new();
        for column in &layout.columns {
            let (own, change) = (layout.cell(column, model, group), change(column, model, base));
            cells.push(match change {
                Some(Summary { mean, .. }) => {
                    Cell { text: signed(mean), is_best: own.is_best, ..Cell::summary(change) }
                }
                None if column.is_available() => Cell::score(None),
                None => own,
            });
            let mut record = layout.record(model, column, change);
            record.push(base.row.label.clone());
            table.data.push(record);
        }
        table.lines.push(layout.line(model, cells));
        table.lines.extend(layout.paper_line(model.preset().and_then(paper::ablation), signed));
    }
}

/// The model's Pk minus the base's. Their seeds are independent, so their variances add.
fn change(column: &ScoreColumn, model: &ModelRow, base: &ModelRow) -> Option<Summary> {
    let (own, of_base) = (column.summary(Metric::Pk, model)?, column.summary(Metric::Pk, base)?);
    let deviation = own.deviation.zip(of_base.deviation).map(|(own, of_base)| own.hypot(of_base));
    Some(Summary { mean: own.mean - of_base.mean, deviation, median: own.median - of_base.median })
}
