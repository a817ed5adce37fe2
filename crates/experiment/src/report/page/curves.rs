//! Figures with one panel for each trained model.

use dsgseg_train::Epoch;

use super::axis::Axis;
use super::chart::{Figure, Plot};
use super::figures::Figures;
use super::{folded, introduce};
use crate::report::columns::mean;
use crate::report::results::{Dataset, ModelRow, Results};

/// How many colours `figure.css` has for test sets.
pub(super) const COLOURS: usize = 8;

/// Dev Pk and training loss after each epoch.
pub(super) fn learning(results: &Results, figures: &mut Figures) -> String {
    if trained(results).next().is_none() {
        return String::new();
    }
    let key = [("curve", "one seed"), ("ours", "the epoch that was kept")];
    let caption = "Pk on the dev set, in percent, against the epoch. A curve that still falls at \
        its end was stopped early. A model that augments its data keeps the epoch that is best \
        with made-up documents counted too, and its loss includes them.";
    let loss = figures.add("loss", &key, epoch_panels(results, |epoch| Some(epoch.loss)));
    introduce(results, "Learning curves", caption)
        + &figures.add("learning", &key, epoch_panels(results, |epoch| epoch.dev_pk))
        + &folded("Training loss against the epoch", &loss)
}

fn epoch_panels(results: &Results, measure: fn(&Epoch) -> Option<f64>) -> Vec<Figure> {
    let point = |epoch: &Epoch| Some((epoch.epoch as f64, measure(epoch)?));
    let all_epochs =
        (trained(results).flat_map(ModelRow::trainings)).flat_map(|(_, each)| &each.epochs);
    let y = Axis::covering(all_epochs.filter_map(measure), 0.01);
    let panel = |model: &ModelRow| {
        let epochs = model.trainings().flat_map(|(_, training)| &training.epochs);
        let mut plot = Plot::new(Axis::covering(epochs.map(|at| at.epoch as f64), 1.0), y);
        for (run, training) in model.trainings() {
            let seed = format!("seed {}", run.seed());
            let points = Vec::from_iter(training.epochs.iter().filter_map(point));
            plot.curve("curve", &points, &seed);
            if let Some((epoch, value)) = training.kept().and_then(point) {
                let tip = format!("{seed}, epoch {epoch}: {value:.3}");
                plot.panel.dot("ours", plot.place((epoch, value)), &tip);
            }
        }
        plot.panel.figure(&model.row.label)
    };
    let is_measured = |model: &&ModelRow| {
        model.trainings().flat_map(|(_, it)| &it.epochs).any(|it| measure(it).is_some())
    };
    trained(results).filter(is_measured).map(panel).collect()
}

/// Test Pk at each threshold.
pub(super) fn thresholds(results: &Results, figures: &mut Figures) -> String {
    if trained(results).next().is_none() {
        return String::new();
    }
    let datasets = &results.datasets;
    let classes = Vec::from_iter((0..datasets.len()).map(|at| format!("curve c{}", at % COLOURS)));
    let curves =
        |model: &ModelRow| Vec::from_iter(datasets.iter().map(|set| mean_curve(model, set)));
    let all_points = trained(results).flat_map(curves).flatten();
    let y = Axis::covering(all_points.map(|(_, pk)| pk), 1.0);
    let panel = |model: &ModelRow| {
        let mut plot = Plot::new(Axis::covering([0.0, 1.0], 0.1), y);
        for threshold in model.trainings().filter_map(|(_, training)| training.threshold) {
            (plot.panel).vertical("guide", plot.place((threshold.into(), 0.0)).0);
        }
        for ((curve, class), dataset) in curves(model).iter().zip(&classes).zip(datasets) {
            plot.curve(class, curve, dataset.heading());
        }
        plot.panel.figure(&model.row.label)
    };
    let names = datasets.iter().map(Dataset::heading);
    let mut key: Vec<_> = classes.iter().map(String::as_str).zip(names).collect();
    key.push(("guide", "a seed's threshold"));
    let caption = "Test Pk, in percent and averaged over seeds, had gaps been cut above each \
        threshold. The tables use only the threshold chosen on the dev set. A panel with no dashed \
        line is a model that decodes for least expected Pk and uses no threshold.";
    introduce(results, "Pk against threshold", caption)
        + &figures.add("thresholds", &key, trained(results).map(panel))
}

fn mean_curve(model: &ModelRow, dataset: &Dataset) -> Vec<(f64, f64)> {
    let curves = || (model.runs.iter()).map(|run| &dataset.evaluation(run).threshold_curve);
    (curves().take(1).flatten().enumerate())
        .filter_map(|(step, &(threshold, _))| {
            let pk = mean(curves().filter_map(|curve| Some(curve.get(step)?.1)))?;
            Some((threshold.into(), pk))
        })
        .collect()
}

fn trained<'a>(results: &'a Results) -> impl Iterator<Item = &'a ModelRow<'a>> {
    (results.finished()).filter(|model| model.trainings().next().is_some())
}
