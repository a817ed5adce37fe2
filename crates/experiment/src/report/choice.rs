//! Which rows may be marked as best. A grid's settings are chosen on dev, never on a test set.

use crate::report::columns::{ScoreColumn, mean};
use crate::report::results::{ModelRow, Results};

/// The rows among which `model` competes in a column; none if it cannot be marked there.
pub(crate) fn rivals<'m>(
    results: &'m Results,
    column: &ScoreColumn,
    model: &'m ModelRow,
    among: &[&'m ModelRow<'m>],
) -> Vec<&'m ModelRow<'m>> {
    // The bundled sample is too small to rank models.
    if results.is_pipeline_check() {
        return Vec::new();
    }
    match column.is_dev {
        true => grid_of(results, model),
        false if is_chosen(results, model) => {
            among.iter().copied().filter(|it| is_chosen(results, it)).collect()
        }
        false => Vec::new(),
    }
}

/// The finished rows of this row's model that have the same dev set, itself included.
fn grid_of<'m>(results: &'m Results, model: &'m ModelRow) -> Vec<&'m ModelRow<'m>> {
    let family = |it: &'m ModelRow| {
        let dev = it.runs.first().and_then(|run| run.record.key.dev.as_ref());
        (it.row.label.split(' ').next(), dev.map(|dev| &dev.fingerprint))
    };
    results.finished().filter(|other| family(other) == family(model)).collect()
}

/// Whether the row is alone in its grid, or the first with the grid's best mean dev Pk.
fn is_chosen(results: &Results, model: &ModelRow) -> bool {
    let grid = grid_of(results, model);
    let dev_pk = |it: &ModelRow| mean(it.runs.iter().filter_map(|run| run.record.dev_pk()));
    let best =
        grid.iter().filter_map(|it| Some((it, dev_pk(it)?))).min_by(|a, b| a.1.total_cmp(&b.1));
    grid.len() < 2 || best.is_some_and(|(best, _)| best.row.label == model.row.label)
}
