//! Each row's worst documents.

use dsgseg_metrics::CutKind;

use super::folded;
use crate::report::errors::{Case, Step, worst};
use crate::report::render::escape_html;
use crate::report::results::Results;

/// How many documents of a row, and errors of a document, the page shows. They are few to keep it
/// small; `cargo xtask errors` shows any number.
const DOCUMENTS: usize = 3;
const ERRORS: usize = 8;

pub(super) fn render(results: &Results) -> String {
    let mut rows = String::new();
    for model in results.finished() {
        let cases: String =
            worst(results, &model.runs[0], None, DOCUMENTS).iter().map(document).collect();
        if !cases.is_empty() {
            rows += &folded(&model.row.label, &cases);
        }
    }
    if rows.is_empty() {
        return rows;
    }
    format!(
        "<h2>The worst documents</h2>\n<p>For each model's first seed, the documents with the highest Pk, \
         and up to {ERRORS} errors in each. A near cut is one sentence off. \"cargo xtask errors\" shows \
         more.</p>\n{rows}"
    )
}

fn document(case: &Case) -> String {
    let title = format!("<h3>{}</h3>\n", escape_html(&case.title()));
    if !case.has_text() {
        return title;
    }
    let step = |step| match step {
        Step::Sentence(number, text) => format!("<p><b>{number}</b>{}</p>\n", escape_html(text)),
        Step::Cut(kind, label) => {
            let class =
                if matches!(kind, CutKind::Missed | CutKind::False) { "cut wrong" } else { "cut" };
            format!("<div class=\"{class}\"><span>{label}</span></div>\n")
        }
        Step::Omission => "<p>⋮</p>\n".to_owned(),
    };
    let steps: String = case.steps(1, ERRORS).into_iter().map(step).collect();
    format!("{title}<div class=\"document\">\n{steps}</div>\n")
}
