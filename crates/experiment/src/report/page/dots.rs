//! Figures with one panel for each test set and one row for each model.

use super::axis::Axis;
use super::chart::{Figure, Panel};
use super::figures::Figures;
use super::introduce;
use crate::report::columns::{ScoreColumn, mean};
use crate::report::metric::Metric;
use crate::report::results::{ModelRow, Results};
use crate::report::table::{decimal, signed};
use crate::report::{notes, paper};

/// A value on a model's row.
struct Dot {
    class: &'static str,
    value: f64,
    tip: String,
}

/// Our mean Pk and the paper's, with never cutting as the line to beat.
pub(super) fn against_paper(results: &Results, figures: &mut Figures) -> String {
    let models: Vec<_> = results.finished().collect();
    let theirs =
        |column: &ScoreColumn, model: &ModelRow| column.paper(&model.preset().and_then(paper::pk)?);
    let dots = |column: &ScoreColumn, model: &ModelRow| {
        let ours = mean(column.values(Metric::Pk, model));
        let theirs = theirs(column, model).map(|pk| dot("theirs", "paper", pk));
        Vec::from_iter(theirs.into_iter().chain(ours.map(|pk| dot("ours", "ours", pk))))
    };
    let never_cut =
        |column: &ScoreColumn| mean(column.values(Metric::Pk, results.model("never-cut")?));
    let columns = ScoreColumn::available(results);
    if !(columns.iter()).any(|at| models.iter().any(|model| theirs(at, model).is_some())) {
        return String::new();
    }
    let mut key = vec![("ours", "ours, mean over seeds"), ("theirs", "paper")];
    key.extend(never_cut(&columns[0]).map(|_| ("guide", "never cutting")));
    let caption = format!(
        "Pk in percent: further left is better, and each panel has its own scale. {}",
        notes::paper(results)
    );
    introduce(results, "Ours against the paper's", &caption)
        + &figures.add("paper", &key, panels(results, &models, dots, never_cut))
}

/// How far each seed lies from its model's mean.
pub(super) fn seed_spread(results: &Results, figures: &mut Figures) -> String {
    let title = "Spread over seeds";
    let models: Vec<_> = (results.finished().filter(|model| model.runs.len() > 1)).collect();
    if models.is_empty() {
        return format!("<h2>{title}</h2>\n<p>No model has finished a second seed.</p>\n");
    }
    let dots = |column: &ScoreColumn, model: &ModelRow| {
        let values = column.values(Metric::Pk, model);
        let centre = mean(values.iter().copied()).unwrap_or(0.0);
        (model.runs.iter().zip(values))
            .map(|(run, pk)| Dot {
                class: "seed",
                value: pk - centre,
                tip: format!("seed {}: {} ({})", run.seed(), decimal(pk), signed(pk - centre)),
            })
            .collect()
    };
    let caption = "Each seed's Pk less its model's mean, in points. A gap between two models that \
        is smaller than this spread may be luck.";
    let key = [("seed", "one seed"), ("guide", "the model's mean")];
    introduce(results, title, caption)
        + &figures.add("seeds", &key, panels(results, &models, dots, |_| Some(0.0)))
}

/// How often each model cuts, against how often the reference does.
pub(super) fn cut_rates(results: &Results, figures: &mut Figures) -> String {
    let models: Vec<_> = results.finished().collect();
    if models.is_empty() {
        return String::new();
    }
    let dots = |column: &ScoreColumn, model: &ModelRow| {
        let rate = mean(column.values(Metric::CutRate, model));
        Vec::from_iter(rate.map(|rate| dot("ours", "cuts", rate)))
    };
    let caption = "The percentage of gaps that are cut. An unsure model can lower its Pk by cutting \
        rarely, so read Pk beside this.";
    let key = [("ours", "predicted, mean over seeds"), ("guide", "true")];
    let truth = |column: &ScoreColumn| column.true_cut_rate(results);
    introduce(results, "Predicted against true boundary rate", caption)
        + &figures.add("cut-rates", &key, panels(results, &models, dots, truth))
}

fn dot(class: &'static str, name: &str, value: f64) -> Dot {
    let tip = format!("{name}: {}", decimal(value));
    Dot { class, value, tip }
}

/// A panel for each column: each model's dots, joined by a line, and a vertical guide.
fn panels(
    results: &Results,
    models: &[&ModelRow],
    dots: impl Fn(&ScoreColumn, &ModelRow) -> Vec<Dot>,
    guide: impl Fn(&ScoreColumn) -> Option<f64>,
) -> Vec<Figure> {
    let labels: Vec<_> = (models.iter().map(|model| model.row.label.as_str())).collect();
    let panel = |column: &ScoreColumn| {
        let rows: Vec<_> = models.iter().map(|model| dots(column, model)).collect();
        let values = rows.iter().flatten().map(|dot| dot.value);
        let axis = Axis::covering(values.chain(guide(column)), 0.1);
        let (mut panel, span) = Panel::with_rows(&labels);
        panel.x_axis(axis, span);
        if let Some(value) = guide(column) {
            panel.vertical("guide", axis.place(value, span));
        }
        for (row, dots) in rows.iter().enumerate() {
            let y = Panel::row(row);
            let points = Vec::from_iter(dots.iter().map(|dot| (axis.place(dot.value, span), y)));
            panel.path("grid", &[(span.0, y), (span.1, y)], "");
            if points.len() > 1 {
                panel.path("link", &points, "");
            }
            for (dot, point) in dots.iter().zip(points) {
                panel.dot(dot.class, point, &dot.tip);
            }
        }
        panel.figure(&column.heading)
    };
    ScoreColumn::available(results).iter().map(panel).collect()
}
