//! The scores that `eval` and `score` print.

use std::collections::BTreeMap;
use std::io::{self, Write};

use dsgseg_corpus::{Document, Segmentation};
use dsgseg_metrics::{Counts, Scores};
use serde::Serialize;

use super::groups::Groups;
use super::summary::SummaryFlags;
use super::topics::TopicScores;

/// One system's scores on a corpus. The optional parts need a model, so only `eval` has them.
#[derive(Serialize)]
pub(super) struct Scorecard {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) model: Option<String>,
    #[serde(flatten)]
    scores: Scores,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) ap: Option<f64>,
    windows: usize,
    pk_errors: usize,
    windowdiff_errors: usize,
    cut_rate: f64,
    reference_cut_rate: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    levels: Vec<Level>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) topics: Option<TopicScores>,
    #[serde(flatten)]
    pub(super) groups: Option<Groups>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) notes: Vec<String>,
}

/// How the system treats the gaps whose outermost heading is of one level.
#[derive(Serialize)]
struct Level {
    level: u32,
    headings: usize,
    /// The percentage of them that it cuts.
    recall: f64,
    /// Whether they are boundaries of the reference. If not, a cut there is a false one.
    counted: bool,
}

impl Scorecard {
    /// `predicted` and `counts` have an item for each document.
    pub(super) fn of(
        documents: &[Document],
        predicted: &[&Segmentation],
        counts: &[Counts],
    ) -> Self {
        let total: Counts = counts.iter().copied().sum();
        Self {
            model: None,
            scores: total.scores(),
            ap: None,
            windows: total.windows(),
            pk_errors: total.pk_errors(),
            windowdiff_errors: total.windowdiff_errors(),
            cut_rate: total.cut_rate(),
            reference_cut_rate: total.true_cut_rate(),
            levels: levels(documents, predicted),
            topics: None,
            groups: None,
            notes: Vec::new(),
        }
    }

    pub(super) fn print(&self, flags: &SummaryFlags) -> io::Result<()> {
        flags.print(self, &self.rows())?;
        match &self.groups {
            Some(groups) if !flags.json => writeln!(io::stdout(), "\n{}", groups.table()),
            _ => Ok(()),
        }
    }

    fn rows(&self) -> Vec<(String, String)> {
        let scores = &self.scores;
        let percent = |value: f64| format!("{value:.2}%");
        let errors =
            |value: f64, count| format!("{value:.2}% ({count} of {} windows)", self.windows);
        let mut rows = Vec::new();
        let mut add = |label: &str, value: String| rows.push((label.to_owned(), value));
        if let Some(model) = &self.model {
            add("model", model.clone());
        }
        add("documents", scores.documents.to_string());
        add("Pk", errors(scores.pk, self.pk_errors));
        add("WindowDiff", errors(scores.windowdiff, self.windowdiff_errors));
        add("similarity", percent(scores.boundary_similarity));
        add("precision", percent(scores.precision));
        add("recall", percent(scores.recall));
        add("F1", percent(scores.f1));
        if let Some(ap) = self.ap {
            add("AP", percent(ap));
        }
        add(
            "gaps cut",
            format!("{:.2}% (reference {:.2}%)", self.cut_rate, self.reference_cut_rate),
        );
        for Level { level, headings, recall, counted } in &self.levels {
            let caveat = if *counted { "" } else { ", which count as false cuts (see --level)" };
            add(
                &format!("level {level}"),
                format!("{recall:.2}% of {headings} headings cut{caveat}"),
            );
        }
        for (label, value) in self.topics.iter().flat_map(TopicScores::rows) {
            add(label, value);
        }
        rows
    }
}

fn levels(documents: &[Document], predicted: &[&Segmentation]) -> Vec<Level> {
    #[derive(Default)]
    struct Tally {
        headings: usize,
        cut: usize,
        counted: bool,
    }
    let mut tallies = BTreeMap::<u32, Tally>::new();
    for (document, predicted) in documents.iter().zip(predicted) {
        let (truth, cuts) = (document.reference.gaps(), predicted.gaps());
        for (gap, heading) in document.gap_headings().into_iter().enumerate() {
            let Some(heading) = heading else { continue };
            let tally = tallies.entry(heading.level).or_default();
            tally.headings += 1;
            tally.cut += usize::from(cuts[gap]);
            tally.counted = truth[gap];
        }
    }
    let mut levels = Vec::new();
    for (level, Tally { headings, cut, counted }) in tallies {
        let recall = 100.0 * cut as f64 / headings as f64;
        levels.push(Level { level, headings, recall, counted });
    }
    levels
}
