//! Figures of one quantity against another, for the trained models.

use std::collections::BTreeMap;

use dsgseg_metrics::Metric;
use dsgseg_train::Epoch;

use super::axis::Axis;
use super::figure::Figure;
use super::panel::Panel;
use crate::report::columns::ScoreColumn;
use crate::report::results::{ModelRow, Results};
use crate::report::run::mean_curve;
use crate::report::table::decimal;

pub(super) fn learning(results: &Results) -> Figure {
    let caption = "A curve that still falls at its end was stopped early. A model that augments its \
        data keeps the epoch that is best with made-up documents counted too.";
    let figure = Figure::new("Learning curves", caption);
    by_epoch(figure, results, "Dev Pk (%)", |epoch| epoch.dev_pk)
}

pub(super) fn loss(results: &Results) -> Figure {
    let caption = "The loss of a model that augments its data includes the made-up documents.";
    by_epoch(Figure::new("Training loss", caption), results, "Loss", |epoch| Some(epoch.loss))
}

/// Adds a panel for each model that has the measure. They share their upright axis.
fn by_epoch(
    mut figure: Figure,
    results: &Results,
    label: &str,
    measure: fn(&Epoch) -> Option<f64>,
) -> Figure {
    figure.explain_line("curve", "one seed");
    figure.explain_dot("ours", "the epoch that was kept");
    let point = |epoch: &Epoch| Some((epoch.epoch as f64, measure(epoch)?));
    let values: Vec<f64> =
        results.models.iter().flat_map(ModelRow::epochs).filter_map(measure).collect();
    let y = Axis::covering(label, &values, 0.01);
    for model in &results.models {
        let epochs: Vec<f64> = model.epochs().filter_map(point).map(|(epoch, _)| epoch).collect();
        if epochs.is_empty() {
            continue;
        }
        let mut panel =
            Panel::with_axes(&model.row.label, Axis::covering("Epoch", &epochs, 1.0), &y);
        for (part, training) in model.trainings() {
            let seed = format!("seed {}", part.seed());
            let points: Vec<_> = training.epochs.iter().filter_map(point).collect();
            panel.line("curve", &points, &seed);
            if let Some((epoch, value)) = training.kept().and_then(point) {
                panel.dot("ours", (epoch, value), &format!("{seed}, epoch {epoch}: {value:.3}"));
            }
        }
        figure.panels.push(panel);
    }
    figure
}

/// Test Pk at each threshold.
pub(super) fn thresholds(results: &Results) -> Figure {
    let caption = "Test Pk, averaged over seeds, had gaps been cut above each threshold. The tables \
        use only the threshold chosen on the dev set. A panel with no dashed line is a model that \
        decodes for least expected Pk and uses no threshold.";
    let mut figure = Figure::new("Pk against threshold", caption);
    for dataset in &results.datasets {
        figure.explain_line(&coloured(dataset.place), dataset.heading());
    }
    figure.explain_line("guide", "a seed's threshold");

    let mut rows = Vec::new();
    for model in results.models.iter().filter(|model| model.trainings().next().is_some()) {
        let mut curves = Vec::new();
        for dataset in &results.datasets {
            let seeds: Vec<_> = model.runs.iter().map(|run| dataset.evaluation(run)).collect();
            curves.push(mean_curve(&seeds));
        }
        rows.push((model, curves));
    }
    let points = rows.iter().flat_map(|(_, curves)| curves).flatten();
    let values: Vec<f64> = points.map(|&(_, pk)| pk).collect();
    let y = Axis::covering("Test Pk (%)", &values, 1.0);
    for (model, curves) in rows {
        let x = Axis::covering("Threshold", &[0.0, 1.0], 0.1);
        let mut panel = Panel::with_axes(&model.row.label, x, &y);
        for threshold in model.trainings().filter_map(|(_, training)| training.threshold) {
            panel.vertical("guide", threshold.into());
        }
        for (curve, dataset) in curves.iter().zip(&results.datasets) {
            let points: Vec<_> =
                curve.iter().map(|&(threshold, pk)| (threshold.into(), pk)).collect();
            panel.line(&coloured(dataset.place), &points, dataset.heading());
        }
        figure.panels.push(panel);
    }
    figure
}

/// A panel for each column, with a line for each set of rows that differ only in `train.documents`.
pub(super) fn training_size(results: &Results) -> Figure {
    let mut series = BTreeMap::<String, BTreeMap<usize, &ModelRow>>::new();
    for model in &results.models {
        let Some((_, training)) = model.trainings().next() else { continue };
        let mut words: Vec<&str> = model.row.label.split(' ').collect();
        words.retain(|word| !word.starts_with("train.documents="));
        series.entry(words.join(" ")).or_default().insert(training.documents.max(1), model);
    }
    series.retain(|_, sizes| sizes.len() > 1);
    if series.is_empty() {
        return Figure::default();
    }
    let mut figure = Figure::new("Pk against training size", "Each dot is a seed.");
    for (number, name) in series.keys().enumerate() {
        figure.explain_line(&coloured(number), name);
    }
    let sizes: Vec<f64> = series.values().flatten().map(|(&size, _)| size as f64).collect();
    for column in &ScoreColumn::means_first(results) {
        let models = series.values().flat_map(BTreeMap::values);
        let values: Vec<f64> = models.flat_map(|model| column.values(Metric::Pk, model)).collect();
        let x = Axis::logarithmic("Training documents", &sizes);
        let mut panel =
            Panel::with_axes(&column.heading, x, &Axis::covering("Pk (%)", &values, 0.1));
        for (number, (name, models)) in series.iter().enumerate() {
            let mut means = Vec::new();
            for (&size, model) in models {
                means.extend(column.mean(Metric::Pk, model).map(|pk| (size as f64, pk)));
                for pk in column.values(Metric::Pk, model) {
                    let tip = format!("{size} documents: {}", decimal(pk));
                    panel.dot(&coloured(number), (size as f64, pk), &tip);
                }
            }
            panel.line(&coloured(number), &means, name);
        }
        figure.panels.push(panel);
    }
    figure
}

/// The class of a curve, in one of the eight colours of `figure.css`.
fn coloured(number: usize) -> String {
    format!("curve c{}", number % 8)
}
