//! `report.html`: every table and figure in one file that loads nothing and runs no script.

mod axis;
mod curves;
mod differences;
mod documents;
mod dots;
mod figure;
mod panel;

use std::collections::BTreeMap;

use dsgseg_metrics::Metric;

use self::figure::Figure;
use crate::report::render::{escape_html, html};
use crate::report::results::Results;
use crate::report::table::{Line, Table, listed, strings};
use crate::report::tables::{TableName, Tables};
use crate::report::{notes, paper};

const STYLE: &str = include_str!("page/style.css");

type Draw = fn(&Results) -> Figure;

/// Each figure, under the name of its file.
const FIGURES: [(&str, Draw); 10] = [
    ("differences", |results| differences::figure(results, Metric::Pk)),
    ("differences-ap", |results| differences::figure(results, Metric::AveragePrecision)),
    ("paper", dots::against_paper),
    ("seeds", dots::seed_spread),
    ("learning", curves::learning),
    ("loss", curves::loss),
    ("training-size", curves::training_size),
    ("thresholds", curves::thresholds),
    ("cut-rates", dots::cut_rates),
    ("examples", documents::examples),
];

pub(crate) fn figure_names() -> [&'static str; FIGURES.len()] {
    FIGURES.map(|(name, _)| name)
}

/// The page, and the SVG of each figure that applies to the experiment, by name.
pub(crate) fn render(
    results: &Results,
    tables: &Tables,
) -> (String, BTreeMap<&'static str, String>) {
    let mut figures = BTreeMap::from(FIGURES.map(|(name, draw)| (name, draw(results))));
    figures.retain(|_, figure| !figure.panels.is_empty());
    let figure = |name| figures.get(name).map(Figure::html).unwrap_or_default();
    let table = |name| tables.get(name).map(titled).unwrap_or_default();
    let extras = TableName::EXTRAS.into_iter().filter_map(|name| tables.get(name));
    let extras: String = extras.map(|table| folded(&table.title, &html(table))).collect();
    let sections = [
        ("Scores", table(TableName::Scores) + &extras),
        ("Differences", figure("differences") + &figure("differences-ap")),
        ("Against the paper", figure("paper")),
        ("Seeds", figure("seeds")),
        ("Ablations", table(TableName::Ablations)),
        ("Training", figure("learning") + &folded("The loss against the epoch", &figure("loss"))),
        ("Training size", figure("training-size")),
        ("Thresholds", figure("thresholds")),
        ("Cut rates", figure("cut-rates")),
        ("Documents", table(TableName::Example) + &figure("examples")),
        ("Errors", documents::errors(results)),
        ("Cost", table(TableName::Cost)),
        ("Corpora", table(TableName::Corpora)),
        ("Provenance", provenance(results).as_ref().map(titled).unwrap_or_default()),
    ];
    let (mut links, mut body) = (String::new(), String::new());
    for (name, content) in sections.iter().filter(|(_, content)| !content.is_empty()) {
        let id = name.to_lowercase().replace(' ', "-");
        links += &format!("<a href=\"#{id}\">{name}</a>\n");
        body += &format!("<section id=\"{id}\">\n{content}</section>\n");
    }
    let name = escape_html(&results.manifest.experiment);
    let (citation, setup, marks) = (escape_html(paper::CITATION), setup(results), figure::STYLE);
    let page = format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>dsgseg: {name}</title>\n<style>\n{marks}{STYLE}</style>\n</head>\n<body>\n\
         <header>\n<h1>Topic segmentation: the {name} experiment</h1>\n\
         <p>Results from dsgseg, an independent reproduction of {citation}. Pk is the share of \
         sliding windows in which a segmentation and the reference disagree on whether there is \
         a boundary.</p>\n<dl>\n{setup}</dl>\n<nav>\n{links}</nav>\n</header>\n\
         <main>\n{body}</main>\n</body>\n</html>\n"
    );
    (page, figures.iter().map(|(name, figure)| (*name, figure.svg())).collect())
}

/// What was run and how much of it has finished, which holds for the whole page.
fn setup(results: &Results) -> String {
    let (mut planned, mut finished, mut failed) = (0, 0, 0);
    for model in results.models.iter().filter(|model| !model.is_choice) {
        planned += model.row.runs.len();
        finished += model.records().count();
        failed += model.failures.len();
    }
    let mut runs = format!("{finished} of {planned} finished");
    if failed > 0 {
        runs += &format!(", {failed} failed");
    }
    let mut entries = notes::setup(results, &results.all());
    entries.push(("Runs", runs));
    entries.extend(notes::not_blind(results, &results.all()).map(|note| ("Caution", note)));
    let entry =
        |(name, value): (_, String)| format!("<dt>{name}</dt><dd>{}</dd>\n", escape_html(&value));
    entries.into_iter().map(entry).collect()
}

/// Which code ran where.
fn provenance(results: &Results) -> Option<Table> {
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for model in results.models.iter().filter(|model| !model.is_choice) {
        for record in model.records() {
            let commit = record.commit.as_deref().unwrap_or("unknown");
            groups.entry((commit, &record.machine)).or_default().push(&model.row.label);
        }
    }
    let mut table = Table::new("Where the runs came from", ["Commit", "Machine", "Models", "Runs"]);
    table.text_columns = 3;
    table.notes = strings([
        "Each run's settings and predictions are in the runs folder that this page was built from, \
         and \"cargo xtask report\" rebuilds the page from them.",
    ]);
    for ((commit, machine), mut labels) in groups {
        let runs = labels.len().to_string();
        labels.dedup();
        table.lines.push(Line::ours([commit, &notes::machine(machine), &listed(labels), &runs]));
    }
    table.unless_empty()
}

fn titled(table: &Table) -> String {
    format!("<h2>{}</h2>\n{}", escape_html(&table.title), html(table))
}

/// Content that opens on a click, if there is any.
fn folded(summary: &str, content: &str) -> String {
    if content.is_empty() {
        return String::new();
    }
    format!("<details>\n<summary>{}</summary>\n{content}</details>\n", escape_html(summary))
}
