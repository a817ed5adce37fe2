//! Figures with one panel for each test set and one row for each model.

use dsgseg_metrics::Metric;

use super::axis::Axis;
use super::figure::Figure;
use super::panel::Panel;
use crate::report::columns::ScoreColumn;
use crate::report::results::{ModelRow, Results, labels};
use crate::report::table::{decimal, signed};
use crate::report::{notes, paper};

/// A value on a model's row.
struct Dot {
    class: &'static str,
    value: f64,
    tip: String,
}

/// Our mean Pk and the paper's, with never cutting as the line to beat.
pub(super) fn against_paper(results: &Results) -> Figure {
    let models = results.finished();
    let theirs =
        |column: &ScoreColumn, model: &ModelRow| column.paper(&paper::pk(model.preset()?)?);
    let columns = ScoreColumn::means_first(results);
    if columns.iter().all(|column| models.iter().all(|model| theirs(column, model).is_none())) {
        return Figure::default();
    }
    let caption = format!(
        "Further left is better, and each panel has its own scale. {}",
        notes::paper(results)
    );
    let mut figure = Figure::new("Ours against the paper's", &caption);
    explain_means(&mut figure, &models);
    figure.explain_dot("theirs", "paper");
    let never_cut = results.scored("never-cut").ok();
    if never_cut.is_some() {
        figure.explain_line("guide", "never cutting");
    }
    for column in &columns {
        let dots = |model: &ModelRow| {
            let mut dots = Vec::new();
            if let Some(pk) = theirs(column, model) {
                dots.push(Dot {
                    class: "theirs",
                    value: pk,
                    tip: format!("paper: {}", decimal(pk)),
                });
            }
            dots.extend(mean_dot(column, Metric::Pk, model, "ours"));
            dots
        };
        let guide = never_cut.and_then(|model| column.mean(Metric::Pk, model));
        figure.panels.push(panel(column, "Pk (%)", &models, dots, guide));
    }
    figure
}

/// How far each seed lies from its model's mean.
pub(super) fn seed_spread(results: &Results) -> Figure {
    let mut models = results.finished();
    models.retain(|model| model.runs.len() > 1);
    if models.is_empty() {
        return Figure::default();
    }
    let caption = "A gap between two models that is smaller than this spread may be luck.";
    let mut figure = Figure::new("Spread over seeds", caption);
    figure.explain_dot("seed", "one seed");
    figure.explain_line("guide", "the model's mean");
    for column in &ScoreColumn::means_first(results) {
        let dots = |model: &ModelRow| {
            let mean = column.mean(Metric::Pk, model).unwrap_or_default();
            let mut dots = Vec::new();
            for (run, pk) in model.runs.iter().zip(column.values(Metric::Pk, model)) {
                let tip = format!("seed {}: {} ({})", run.seed(), decimal(pk), signed(pk - mean));
                dots.push(Dot { class: "seed", value: pk - mean, tip });
            }
            dots
        };
        figure.panels.push(panel(column, "Pk less the mean (points)", &models, dots, Some(0.0)));
    }
    figure
}

/// How often each model cuts, against how often the reference does.
pub(super) fn cut_rates(results: &Results) -> Figure {
    let models = results.finished();
    if models.is_empty() {
        return Figure::default();
    }
    let caption = "An unsure model can lower its Pk by cutting rarely, so read Pk beside this.";
    let mut figure = Figure::new("Predicted against true boundary rate", caption);
    explain_means(&mut figure, &models);
    figure.explain_line("guide", "the true rate");
    for column in &ScoreColumn::means_first(results) {
        let dots = |model: &ModelRow| {
            mean_dot(column, Metric::CutRate, model, "cuts").into_iter().collect()
        };
        let truth = column.true_cut_rate(results);
        figure.panels.push(panel(column, "Gaps cut (%)", &models, dots, truth));
    }
    figure
}

/// A model's mean over its seeds. It is faint if another seed might move it anywhere.
fn mean_dot(column: &ScoreColumn, metric: Metric, model: &ModelRow, name: &str) -> Option<Dot> {
    let value = column.mean(metric, model)?;
    let class = if has_lone_seed(model) { "lone" } else { "ours" };
    Some(Dot { class, value, tip: format!("{name}: {}", decimal(value)) })
}

fn explain_means(figure: &mut Figure, models: &[&ModelRow]) {
    figure.explain_dot("ours", "ours, mean over seeds");
    if models.iter().any(|model| has_lone_seed(model)) {
        figure.explain_dot("lone", "ours, from only one seed");
    }
}

fn has_lone_seed(model: &ModelRow) -> bool {
    model.runs.len() == 1 && !model.is_seedless()
}

/// Each model's dots, joined by a line, and a vertical guide.
fn panel(
    column: &ScoreColumn,
    axis_label: &str,
    models: &[&ModelRow],
    dots: impl Fn(&ModelRow) -> Vec<Dot>,
    guide: Option<f64>,
) -> Panel {
    let rows: Vec<Vec<Dot>> = models.iter().map(|model| dots(model)).collect();
    let values: Vec<f64> = rows.iter().flatten().map(|dot| dot.value).chain(guide).collect();
    let axis = Axis::covering(axis_label, &values, 0.1);
    let mut panel = Panel::with_rows(&column.heading, axis, &labels(models));
    if let Some(value) = guide {
        panel.vertical("guide", value);
    }
    for (row, dots) in rows.iter().enumerate() {
        let points: Vec<_> = dots.iter().map(|dot| (dot.value, row as f64)).collect();
        if points.len() > 1 {
            panel.line("link", &points, "");
        }
        for (dot, point) in dots.iter().zip(points) {
            panel.dot(dot.class, point, &dot.tip);
        }
    }
    panel
}
