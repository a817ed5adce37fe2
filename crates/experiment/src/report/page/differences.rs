//! Each row against one model, with the intervals that `compare` gives.

use dsgseg_metrics::Difference;

use super::axis::Axis;
use super::chart::Panel;
use super::figures::Figures;
use super::{folded, introduce};
use crate::report::compare::{self, Pair};
use crate::report::metric::Metric;
use crate::report::render::html;
use crate::report::results::Results;
use crate::report::table::{Table, signed};

pub(super) fn render(results: &Results, figures: &mut Figures) -> String {
    let first_trained = results.finished().find(|model| model.trainings().next().is_some());
    let base = results.scored("dsg-seg").ok().or(first_trained).or(results.finished().next());
    let Some(base) =
        base.filter(|_| results.finished().count() > 1 && !results.datasets.is_empty())
    else {
        return String::new();
    };
    let others =
        Vec::from_iter(results.finished().filter(|model| model.row.label != base.row.label));
    let pairs = Vec::from_iter(others.iter().map(|other| Pair {
        results,
        models: [other, base],
        metric: Metric::Pk,
    }));
    let found: Vec<_> = pairs.iter().map(|pair| pair.differences()).collect();
    let labels = Vec::from_iter(others.iter().map(|model| model.row.label.as_str()));

    // The means come last among the columns, and first here.
    let mut places = Vec::from_iter(0..found[0].len());
    places.sort_by_key(|&place| !found[0][place].0.is_mean);
    let (mut panels, mut tables) = (Vec::new(), String::new());
    for place in places {
        let (column, differences) = (&found[0][place].0, || found.iter().map(|row| row[place].1));
        let ends =
            |it: Difference| it.uncertainty.map_or((it.estimate, it.estimate), |it| it.interval);
        let axis =
            Axis::covering(differences().map(ends).flat_map(|(low, high)| [low, high, 0.0]), 0.1);
        let (mut panel, span) = Panel::with_rows(&labels);
        panel.x_axis(axis, span);
        panel.vertical("guide", axis.place(0.0, span));
        for (row, it) in differences().enumerate() {
            let point = |value| (axis.place(value, span), Panel::row(row));
            if let Some((low, high)) = it.uncertainty.map(|it| it.interval) {
                panel.path("link", &[point(low), point(high)], "");
            }
            panel.dot("ours", point(it.estimate), &signed(it.estimate));
        }
        panels.push(panel.figure(&column.heading));
        let lines = pairs
            .iter()
            .zip(&labels)
            .zip(differences())
            .map(|((pair, label), it)| pair.line(label, column, it));
        let table = Table {
            header: compare::header("Model"),
            text_columns: 2,
            lines: lines.collect(),
            ..Table::default()
        };
        tables += &folded(&format!("Intervals and verdicts on {}", column.heading), &html(&table));
    }
    let caption = format!(
        "Each model's Pk less that of {}, in points: left of the line, the model is better. The 95% \
         intervals allow for both the seeds and the documents. A row with one seed has none.",
        base.row.label
    );
    let key = [("ours", "the difference"), ("link", "its 95% interval")];
    introduce(results, "Differences, with intervals", &caption)
        + &figures.add("differences", &key, panels)
        + &tables
}
