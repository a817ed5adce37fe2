//! Each row against one model, with the intervals that `compare` gives.

use dsgseg_metrics::Metric;

use super::axis::Axis;
use super::figure::Figure;
use super::folded;
use super::panel::Panel;
use crate::report::columns::ScoreColumn;
use crate::report::compare::{self, Finding, Pair};
use crate::report::render::html;
use crate::report::results::{Results, labels};
use crate::report::table::signed;

/// The other rows against dsg-seg, or else against the first that was trained.
pub(super) fn figure(results: &Results, metric: Metric) -> Figure {
    let mut models = results.finished();
    models.retain(|model| !model.runs_with(metric).is_empty());
    if models.len() < 2 {
        return Figure::default();
    }
    let dsg_seg = models.iter().position(|model| model.row.label == "dsg-seg");
    let first_trained = models.iter().position(|model| model.trainings().next().is_some());
    let base = models.remove(dsg_seg.or(first_trained).unwrap_or(0));
    let labels = labels(&models);

    let better_side = if metric.is_lower_better() == Some(true) { "Left" } else { "Right" };
    let caption = format!(
        "{better_side} of the line, a model is better than {}. The intervals allow for both the \
         seeds and the documents.",
        base.row.label
    );
    let mut figure =
        Figure::new(&format!("{}: differences, with intervals", metric.name()), &caption);
    figure.explain_dot("ours", "the difference");
    figure.explain_line("curve", "its 95% interval");
    figure.explain_line("unknown", "too few seeds for an interval");
    let short_name = if metric == Metric::AveragePrecision { "AP" } else { metric.name() };
    let axis_label = format!("{short_name} less {}'s (points)", base.row.label);
    for column in &ScoreColumn::means_first(results) {
        let compare = |&model| Pair { results, models: [model, base], metric }.finding(column);
        let findings: Vec<Finding> = models.iter().map(compare).collect();
        figure.panels.push(panel(&column.heading, &axis_label, &labels, &findings));
        let table = compare::table("Model", &labels, &findings);
        let summary = format!("Intervals and verdicts on {}", column.heading);
        figure.details += &folded(&summary, &html(&table));
    }
    figure
}

fn panel(title: &str, axis_label: &str, labels: &[&str], findings: &[Finding]) -> Panel {
    let mut values = vec![0.0];
    for finding in findings {
        let (low, high) = finding.interval.unwrap_or_default();
        values.extend([finding.difference, low, high]);
    }
    let mut panel = Panel::with_rows(title, Axis::covering(axis_label, &values, 0.1), labels);
    panel.vertical("guide", 0.0);
    for (row, finding) in findings.iter().enumerate() {
        let (y, tip) = (row as f64, signed(finding.difference));
        if let Some((low, high)) = finding.interval {
            panel.line("curve", &[(low, y), (high, y)], "");
            panel.dot("ours", (finding.difference, y), &tip);
        } else {
            // A bare dot would look like the narrowest interval of all.
            panel.horizontal("unknown", y);
            panel.dot("lone", (finding.difference, y), &tip);
        }
    }
    panel
}
