//! Printing a command's figures, for a person or for a script.

use std::io::{self, Write};

use dsgseg_metrics::{Counts, Scores};
use serde::Serialize;

use super::topics::TopicScores;

#[derive(clap::Args)]
pub(super) struct SummaryFlags {
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
}

impl SummaryFlags {
    /// Prints `object` with `--json`, and otherwise `rows`.
    pub(super) fn print(&self, object: &impl Serialize, rows: &[(&str, String)]) -> io::Result<()> {
        if self.json {
            writeln!(io::stdout(), "{}", serde_json::to_string(object)?)
        } else {
            print_rows(rows)
        }
    }

    /// Prints the scores of `model`, or of another tool's output.
    pub(super) fn print_scores(
        &self,
        model: Option<&str>,
        counts: &Counts,
        ap: Option<f64>,
        topics: Option<TopicScores>,
        notes: &[String],
    ) -> io::Result<()> {
        #[derive(Serialize)]
        struct Object<'a> {
            #[serde(skip_serializing_if = "Option::is_none")]
            model: Option<&'a str>,
            #[serde(flatten)]
            scores: Scores,
            #[serde(skip_serializing_if = "Option::is_none")]
            ap: Option<f64>,
            windows: usize,
            pk_errors: usize,
            windowdiff_errors: usize,
            cut_rate: f64,
            reference_cut_rate: f64,
            #[serde(skip_serializing_if = "Option::is_none")]
            topics: Option<TopicScores>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
        }
        let object = Object {
            model,
            scores: counts.scores(),
            ap,
            windows: counts.windows(),
            pk_errors: counts.pk_errors(),
            windowdiff_errors: counts.windowdiff_errors(),
            cut_rate: counts.cut_rate(),
            reference_cut_rate: counts.true_cut_rate(),
            topics,
            notes,
        };
        let percent = |value: f64| format!("{value:.2}%");
        let errors =
            |value, count| format!("{} ({count} of {} windows)", percent(value), object.windows);
        let mut rows = Vec::from_iter(model.map(|model| ("model", model.to_owned())));
        rows.extend([
            ("documents", object.scores.documents.to_string()),
            ("Pk", errors(counts.pk(), object.pk_errors)),
            ("WindowDiff", errors(counts.windowdiff(), object.windowdiff_errors)),
            ("similarity", percent(counts.boundary_similarity())),
            ("precision", percent(counts.precision())),
            ("recall", percent(counts.recall())),
            ("F1", percent(counts.f1())),
            (
                "gaps cut",
                format!(
                    "{} (reference {})",
                    percent(object.cut_rate),
                    percent(counts.true_cut_rate())
                ),
            ),
        ]);
        rows.extend(ap.map(|ap| ("AP", percent(ap))));
        rows.extend(object.topics.iter().flat_map(TopicScores::rows));
        self.print(&object, &rows)
    }
}

/// Prints labels and their values in two columns.
pub(super) fn print_rows(rows: &[(&str, String)]) -> io::Result<()> {
    let width = rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    let mut out = io::stdout().lock();
    rows.iter().try_for_each(|(label, value)| {
        // A value may quote a file's name, so replace control characters that a terminal would
        // obey.
        writeln!(out, "{label:width$}  {}", value.replace(char::is_control, " "))
    })
}
