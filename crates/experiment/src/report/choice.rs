//! Choosing among a grid's rows. That is done on dev, never on a test set.

use std::borrow::Cow;

use crate::records::{Outcome, Output, PlannedRun, Row};
use crate::report::columns::{ScoreColumn, mean};
use crate::report::results::{ModelRow, Results, is_pipeline_check};
use crate::report::run::Run;

/// Scores an output folder, and chooses the row that represents each grid.
pub(crate) fn results_of(output: &Output) -> Results<'_> {
    let mut results = Results::of(output);
    let mut grids: Vec<Vec<usize>> = Vec::new();
    for (place, model) in results.models.iter().enumerate() {
        match grids.iter_mut().find(|grid| are_one_grid(&results.models[grid[0]], model)) {
            Some(grid) => grid.push(place),
            None => grids.push(vec![place]),
        }
    }
    grids.retain(|grid| grid.len() > 1 && !results.models[grid[0]].runs.is_empty());

    let mut choices = Vec::new();
    for grid in grids {
        let rows: Vec<&Row> = grid.iter().map(|&place| &*results.models[place].row).collect();
        let best = if output.manifest.folds() > 0 {
            let row = Cow::Owned(best_of_each_fold(&rows, output));
            let model =
                ModelRow { is_choice: true, ..ModelRow::of(row, output, &results.datasets) };
            choices.push((grid[grid.len() - 1], model));
            None
        } else {
            best_on_dev(&grid, &results.models)
        };
        for place in grid {
            results.models[place].is_chosen = Some(place) == best;
        }
    }
    choices.sort_by_key(|(last, _)| std::cmp::Reverse(*last));
    for (last, model) in choices {
        results.models.insert(last + 1, model);
    }
    results
}

/// The rows among which `model` competes in a column; none if it cannot be marked there.
pub(crate) fn rivals<'m>(
    results: &'m Results,
    column: &ScoreColumn,
    model: &'m ModelRow,
    among: &[&'m ModelRow<'m>],
) -> Vec<&'m ModelRow<'m>> {
    let mut rivals = if column.is_dev { results.finished() } else { among.to_vec() };
    let competes = |row: &ModelRow| {
        if column.is_dev { !row.is_choice && are_one_grid(row, model) } else { row.is_chosen }
    };
    // The bundled sample is too small to rank models.
    rivals
        .retain(|rival| competes(rival) && competes(model) && !is_pipeline_check(results.manifest));
    rivals
}

/// Whether two rows are of one model and have the same dev set. A grid over corpora has several dev
/// sets, and so is treated as several grids.
fn are_one_grid(a: &ModelRow, b: &ModelRow) -> bool {
    fn family<'m>(model: &'m ModelRow) -> (Option<&'m str>, Option<&'m str>) {
        let dev = model.records().next().and_then(|record| record.key.dev.as_ref());
        (model.row.label.split(' ').next(), dev.map(|dev| dev.fingerprint.as_str()))
    }
    family(a) == family(b)
}

/// The first of a grid's rows with the best mean dev Pk.
fn best_on_dev(grid: &[usize], models: &[ModelRow]) -> Option<usize> {
    let dev_pk =
        |&place: &usize| Some((place, mean(models[place].runs.iter().filter_map(Run::dev_pk))?));
    let (best, _) = grid.iter().filter_map(dev_pk).min_by(|(_, a), (_, b)| a.total_cmp(b))?;
    Some(best)
}

/// A row that takes each of its runs from the grid's row that is best on that run's own dev set.
///
/// One fold's dev documents are other folds' test documents. Choosing one row by its mean over the
/// folds would therefore tune on the test set.
fn best_of_each_fold(grid: &[&Row], output: &Output) -> Row {
    // An unfinished run ranks first, so that the chosen row has no score until every candidate has
    // finished.
    let dev_pk = |run: &PlannedRun| match &output.runs[&run.id] {
        Outcome::Finished(record) => record.dev_pk().unwrap_or(f64::INFINITY),
        _ => f64::NEG_INFINITY,
    };
    let best = |first: &PlannedRun| {
        let all = grid.iter().flat_map(|row| &row.runs);
        let candidates = all.filter(|run| (run.seed, run.fold) == (first.seed, first.fold));
        candidates.min_by(|a, b| dev_pk(a).total_cmp(&dev_pk(b))).cloned()
    };
    let is_shared =
        |word: &&str| grid.iter().all(|row| row.label.split(' ').any(|own| own == *word));
    let shared: Vec<&str> = grid[0].label.split(' ').filter(is_shared).collect();
    Row {
        label: format!("{} best-on-dev", shared.join(" ")),
        runs: grid[0].runs.iter().filter_map(best).collect(),
        ..grid[0].clone()
    }
}
