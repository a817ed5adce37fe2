//! Table 3: each ablation's or variant's change in Pk from the model that it alters.

use dsgseg_metrics::Summary;

use super::scores::{self, ASIDES};
use crate::report::columns::ScoreColumn;
use crate::report::metric::Metric::Pk;
use crate::report::results::{ModelRow, Results};
use crate::report::table::{Cell, MISSING, Table, decimal, signed, strings};
use crate::report::{notes, paper};

pub(super) fn table(results: &Results) -> Table {
    let columns = ScoreColumn::for_pk(results);
    let groups: Vec<_> = (results.models.iter()).filter_map(|base| group(results, base)).collect();
    let models = groups.concat();
    let mut table = Table {
        title: "Table 3. Ablations: change in Pk (points, above zero is worse)".to_owned(),
        setup: notes::setup(results, &models),
        header: scores::header(&columns, &ASIDES),
        text_columns: 1,
        has_test_set_columns: true,
        data: vec![strings(["model", "dataset", "difference", "std", "seeds", "base"])],
        ..Table::default()
    };
    for group in &groups {
        add_group(&mut table, results, &columns, group);
    }
    if groups.is_empty() {
        let note = "This experiment has no ablation or variant beside the model that it alters.";
        table.notes.push(note.to_owned());
        return table;
    }
    table.notes = vec![
        "An unsigned row is a model's own Pk, and each signed row below it is a difference from \
         that mean. Its ± is the standard deviation of the difference between one seed of each, so \
         it counts the spread of both rows. The best of each group is in bold."
            .to_owned(),
        scores::asides_note(results),
    ];
    table.advice.push("To tell a difference from noise, use \"cargo xtask compare\".".to_owned());
    scores::add_notes(&mut table, results, &columns, &models);
    table
}

/// `base` followed by the rows that alter it, if there are any.
fn group<'a>(results: &'a Results, base: &'a ModelRow) -> Option<Vec<&'a ModelRow<'a>>> {
    let alters_base = |model: &&ModelRow| {
        let altered = match model.preset() {
            Some("no-messages") => Some("dsg-seg"),
            Some(preset) => paper::ablation(preset).map(|_| "dsg-seg"),
            None => Some(model.row.model.as_str()),
        };
        altered == Some(&base.row.label)
    };
    let mut group = vec![base];
    group.extend(results.models.iter().filter(alters_base));
    (group.len() > 1).then_some(group)
}

fn add_group(table: &mut Table, results: &Results, columns: &[ScoreColumn], group: &[&ModelRow]) {
    let (base, width) = (group[0], table.header.len());
    let cells = (columns.iter()).map(|column| scores::cell(results, column, Pk, base, group));
    (table.lines).push(scores::line(results, base, cells, &ASIDES));
    let figures = base.preset().and_then(paper::pk);
    (table.lines).extend(scores::paper_line(figures, columns, decimal, width));

    for model in &group[1..] {
        let mut cells = Vec::new();
        for column in columns {
            let change = change(column, model, base);
            let own = scores::cell(results, column, Pk, model, group);
            cells.push(match change {
                Some(change) => {
                    Cell { text: signed(change.mean), spread: change.deviation.map(decimal), ..own }
                }
                None if !column.is_available() => own,
                None => MISSING.into(),
            });
            let mut record = scores::record(model, column, change);
            record.push(base.row.label.clone());
            table.data.push(record);
        }
        (table.lines).push(scores::line(results, model, cells.into_iter(), &ASIDES));
        let figures = model.preset().and_then(paper::ablation);
        (table.lines).extend(scores::paper_line(figures, columns, signed, width));
    }
}

/// The model's Pk minus the base's. Their seeds are independent, so their variances add.
fn change(column: &ScoreColumn, model: &ModelRow, base: &ModelRow) -> Option<Summary> {
    let (own, of_base) = (column.summary(Pk, model)?, column.summary(Pk, base)?);
    let deviation = own.deviation.zip(of_base.deviation).map(|(a, b)| a.hypot(b));
    Some(Summary { mean: own.mean - of_base.mean, deviation, median: own.median - of_base.median })
}
