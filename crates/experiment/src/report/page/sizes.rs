//! Pk against the number of training documents.

use std::collections::BTreeMap;

use super::axis::Axis;
use super::chart::Plot;
use super::curves::COLOURS;
use super::figures::Figures;
use super::introduce;
use crate::report::columns::{ScoreColumn, mean};
use crate::report::metric::Metric;
use crate::report::results::{ModelRow, Results};
use crate::report::table::decimal;

/// A panel for each column, with a line for each set of rows that differ only in `train.documents`.
pub(super) fn render(results: &Results, figures: &mut Figures) -> String {
    let mut series = BTreeMap::<String, BTreeMap<usize, &ModelRow>>::new();
    for model in results.finished() {
        let rest = model.row.label.split(' ').filter(|part| !part.starts_with("train.documents="));
        if let Some((_, training)) = model.trainings().next() {
            series
                .entry(Vec::from_iter(rest).join(" "))
                .or_default()
                .insert(training.documents.max(1), model);
        }
    }
    series.retain(|_, sizes| sizes.len() > 1);
    if series.is_empty() {
        return String::new();
    }
    let classes = Vec::from_iter((0..series.len()).map(|at| format!("curve c{}", at % COLOURS)));
    let panel = |column: &ScoreColumn| {
        let scores = |model| column.values(Metric::Pk, model);
        let all = || series.values().flatten();
        let x = Axis::logarithmic(all().map(|(size, _)| *size as f64));
        let mut plot =
            Plot::new(x, Axis::covering(all().flat_map(|(_, model)| scores(model)), 0.1));
        for ((name, sizes), class) in series.iter().zip(&classes) {
            let means =
                sizes.iter().filter_map(|(size, model)| Some((*size as f64, mean(scores(model))?)));
            plot.curve(class, &Vec::from_iter(means), name);
            for (size, model) in sizes {
                for pk in scores(model) {
                    let tip = format!("{size} documents: {}", decimal(pk));
                    plot.panel.dot(class, plot.place((*size as f64, pk)), &tip);
                }
            }
        }
        plot.panel.figure(&column.heading)
    };
    let key =
        Vec::from_iter(classes.iter().zip(series.keys()).map(|(class, name)| (&**class, &**name)));
    let caption =
        "Test Pk, in percent, against the number of training documents. Each dot is a seed.";
    introduce(results, "Pk against training size", caption)
        + &figures.add("training-size", &key, ScoreColumn::available(results).iter().map(panel))
}
