//! The documents that the page shows: one of each test set, and each row's worst.

use dsgseg_corpus::Segmentation;
use dsgseg_metrics::CutKind;

use super::axis::Axis;
use super::figure::Figure;
use super::folded;
use super::panel::Panel;
use crate::report::errors::{Case, Step, worst};
use crate::report::render::escape_html;
use crate::report::results::Results;

/// How many documents of a row, and errors of a document, the page shows. They are few to keep it
/// small; `cargo xtask errors` shows any number.
const WORST_DOCUMENTS: usize = 3;
const ERRORS: usize = 8;

/// The sentence after each cut of the reference, and then of each row.
type Starts<'a> = [(&'a str, Vec<usize>)];

/// One document of each test set, with every model's cuts.
pub(super) fn examples(results: &Results) -> Figure {
    let caption = "Each was chosen as Table 4's was. The text belongs to the corpora, and is quoted \
        only after \"reproduce --with-text\".";
    let mut figure = Figure::new("A document from each test set", caption);
    figure.explain_line("tick true", "a true boundary");
    figure.explain_line("tick", "a cut exactly on one");
    figure.explain_line("tick wrong", "a cut elsewhere");
    let starts = |cuts: &Segmentation| cuts.ranges().skip(1).map(|range| range.start).collect();
    for dataset in &results.datasets {
        let Some(document) = dataset.test_set.example() else { continue };
        let reference = &dataset.test_set.references[document];
        let mut rows = vec![("reference", starts(reference))];
        for model in results.finished() {
            let predicted = &dataset.evaluation(&model.runs[0]).predicted[document];
            rows.push((&model.row.label, starts(predicted)));
        }
        let name = &dataset.test_set.documents[document];
        let title = format!("{}: {name}", dataset.heading());
        figure.panels.push(ticks(&title, reference.sentences(), &rows));
        if let Some(sentences) = dataset.text.and_then(|text| text.documents.get(name)) {
            figure.details += &folded(&format!("Read {title}"), &with_cuts(sentences, &rows));
        }
    }
    figure
}

fn ticks(title: &str, sentences: usize, rows: &Starts) -> Panel {
    let labels: Vec<&str> = rows.iter().map(|(label, _)| *label).collect();
    let axis = Axis::covering(&format!("Sentence, of {sentences}"), &[0.0, sentences as f64], 1.0);
    let mut panel = Panel::with_rows(title, axis, &labels);
    let (_, true_starts) = &rows[0];
    for &start in true_starts {
        panel.vertical("band", start as f64);
    }
    for (row, (_, starts)) in rows.iter().enumerate() {
        for start in starts {
            let class = match row {
                0 => "tick true",
                _ if true_starts.contains(start) => "tick",
                _ => "tick wrong",
            };
            let (x, y) = (*start as f64, row as f64);
            panel.line(class, &[(x, y - 0.33), (x, y + 0.33)], "");
        }
    }
    panel
}

/// The sentences, and between them the labels of the rows that cut there.
fn with_cuts(sentences: &[String], rows: &Starts) -> String {
    let (_, true_starts) = &rows[0];
    let mut text = "<div class=\"document\">\n".to_owned();
    for (position, sentence) in sentences.iter().enumerate() {
        let cutting = rows.iter().filter(|(_, starts)| starts.contains(&position));
        let labels: Vec<&str> = cutting.map(|(label, _)| *label).collect();
        if !labels.is_empty() {
            text +=
                &rule(if true_starts.contains(&position) { "cut true" } else { "cut" }, &labels);
        }
        text += &numbered(position, sentence);
    }
    text + "</div>\n"
}

/// Each row's worst documents.
pub(super) fn errors(results: &Results) -> String {
    let mut rows = String::new();
    for model in results.finished() {
        let cases = worst(&results.datasets, &model.runs[0], WORST_DOCUMENTS);
        let documents: String = cases.iter().map(with_errors).collect();
        rows += &folded(&model.row.label, &documents);
    }
    if rows.is_empty() {
        return rows;
    }
    format!(
        "<h2>The worst documents</h2>\n<p>For each model's first seed, the documents with the \
         highest Pk, and up to {ERRORS} errors in each. A near cut is one sentence off. \
         \"cargo xtask errors\" shows more.</p>\n{rows}"
    )
}

fn with_errors(case: &Case) -> String {
    let mut text = format!("<h3>{}</h3>\n", escape_html(&case.title()));
    if !case.has_text() {
        return text;
    }
    text += "<div class=\"document\">\n";
    for step in case.steps(1, ERRORS) {
        text += &match step {
            Step::Sentence(number, sentence) => numbered(number, sentence),
            Step::Cut(CutKind::Missed | CutKind::False, label) => rule("cut wrong", &[label]),
            Step::Cut(_, label) => rule("cut", &[label]),
            Step::Heading(heading) => format!("<p><i>{}</i></p>\n", escape_html(heading)),
            Step::Omission => "<p>⋮</p>\n".to_owned(),
        };
    }
    text + "</div>\n"
}

fn numbered(number: usize, sentence: &str) -> String {
    format!("<p><b>{number}</b>{}</p>\n", escape_html(sentence))
}

fn rule(class: &str, labels: &[&str]) -> String {
    let tags: Vec<String> = labels.iter().map(|label| escape_html(label)).collect();
    format!("<div class=\"{class}\"><span>{}</span></div>\n", tags.join("</span><span>"))
}
