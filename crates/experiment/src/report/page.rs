//! `report.html`: every table and figure in one file that loads nothing and runs no script.

mod axis;
mod chart;
mod curves;
mod differences;
mod dots;
mod errors;
mod figures;
mod samples;
mod sizes;

use std::collections::BTreeMap;

use self::figures::Figures;
pub(crate) use self::figures::NAMES as FIGURE_NAMES;
use crate::report::render::{escape_html, html};
use crate::report::results::Results;
use crate::report::table::{Line, Table, listed, strings};
use crate::report::tables::Tables;
use crate::report::{notes, paper};

const STYLE: &str = include_str!("page/style.css");

/// The page, and its figures as files of their own.
pub(crate) fn render(results: &Results, tables: &Tables) -> (String, Figures) {
    let mut files = Figures::default();
    let figures = &mut files;
    let extras: String = (tables.extras.iter())
        .filter(|(_, table)| !table.lines.is_empty())
        .map(|(_, table)| folded(&table.title, &html(table)))
        .collect();
    let sections = [
        ("Scores", titled(&tables.scores) + &extras),
        ("Differences", differences::render(results, figures)),
        ("Against the paper", dots::against_paper(results, figures)),
        ("Seeds", dots::seed_spread(results, figures)),
        ("Ablations", titled(&tables.ablations)),
        ("Training", curves::learning(results, figures)),
        ("Training size", sizes::render(results, figures)),
        ("Thresholds", curves::thresholds(results, figures)),
        ("Cut rates", dots::cut_rates(results, figures)),
        ("Documents", titled(&tables.example) + &samples::render(results, figures)),
        ("Errors", errors::render(results)),
        ("Cost", titled(&tables.cost)),
        ("Corpora", titled(&tables.corpora)),
        ("Provenance", titled(&provenance(results))),
    ];
    let (mut links, mut body) = (String::new(), String::new());
    for (name, content) in sections.iter().filter(|(_, content)| !content.is_empty()) {
        let id = name.to_lowercase().replace(' ', "-");
        links += &format!("<a href=\"#{id}\">{name}</a>\n");
        body += &format!("<section id=\"{id}\">\n{content}</section>\n");
    }
    let name = escape_html(&results.manifest.experiment);
    let marks = figures::STYLE;
    let page = format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>dsgseg: {name}</title>\n<style>\n{marks}{STYLE}</style>\n</head>\n<body>\n\
         <header>\n<h1>Topic segmentation: the {name} experiment</h1>\n\
         <p>Results from dsgseg, an independent reproduction of {}. Pk is the share of \
         sliding windows in which a segmentation and the reference disagree on whether there is \
         a boundary.</p>\n{}<nav>\n{links}</nav>\n</header>\n<main>\n{body}</main>\n</body>\n</html>\n",
        escape_html(paper::CITATION),
        setup(results, &tables.scores),
    );
    (page, files)
}

/// What was run and how much of it has finished, which holds for the whole page.
fn setup(results: &Results, scores: &Table) -> String {
    let models = || results.models.iter().filter(|model| !model.is_choice);
    let planned: usize = models().map(|model| model.row.runs.len()).sum();
    let finished: usize = models().map(|model| model.records().count()).sum();
    let failed: usize = models().map(|model| model.failures.len()).sum();
    let mut runs = format!("{finished} of {planned} finished");
    if failed > 0 {
        runs += &format!(", {failed} failed");
    }
    let mut entries: String = (scores.setup.iter().chain(&[("Runs", runs)]))
        .map(|(name, value)| format!("<dt>{name}</dt><dd>{}</dd>\n", escape_html(value)))
        .collect();
    if let Some(caution) = caution(results) {
        entries += &format!("<dt id=\"caution\">Caution</dt><dd>{caution}</dd>\n");
    }
    format!("<dl>\n{entries}</dl>\n")
}

fn caution(results: &Results) -> Option<String> {
    notes::dsg_plus(&Vec::from_iter(results.finished()))
}

/// Which code ran where.
fn provenance(results: &Results) -> Table {
    let mut labels = BTreeMap::<_, Vec<&str>>::new();
    for model in results.models.iter().filter(|model| !model.is_choice) {
        for record in model.records() {
            let commit = record.commit.as_deref().unwrap_or("unknown");
            let group = labels.entry((commit, &record.machine)).or_default();
            group.push(&model.row.label);
        }
    }
    let line = |((commit, machine), mut labels): ((&str, _), Vec<&str>)| {
        let runs = labels.len().to_string();
        labels.dedup();
        Line::ours([commit.into(), notes::machine(machine), listed(labels), runs])
    };
    Table {
        title: "Where the runs came from".to_owned(),
        header: strings(["Commit", "Machine", "Models", "Runs"]),
        text_columns: 3,
        lines: labels.into_iter().map(line).collect(),
        notes: strings([
            "Each run's settings and predictions are in the runs folder that this page was built \
             from, and \"cargo xtask report\" rebuilds the page from them.",
        ]),
        ..Table::default()
    }
}

fn titled(table: &Table) -> String {
    format!("<h2>{}</h2>\n{}", escape_html(&table.title), html(table))
}

/// Content that opens on a click.
fn folded(summary: &str, content: &str) -> String {
    let summary = escape_html(summary);
    format!("<details>\n<summary>{summary}</summary>\n{content}</details>\n")
}

/// A heading and what the reader should know of the figures below it.
fn introduce(results: &Results, title: &str, caption: &str) -> String {
    let reminder = "<p class=\"notes\">Our own recipe was designed with the test sets in view: see \
        <a href=\"#caution\">the caution above</a>.</p>\n";
    let caution = caution(results).map_or("", |_| reminder);
    format!("<h2>{title}</h2>\n<p>{}</p>\n{caution}", escape_html(caption))
}
