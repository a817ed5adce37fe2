//! Scoring a model's topic labels against a corpus's headings.

use dsgseg_corpus::Document;
use dsgseg_models::{Model, Prediction};
use serde::Serialize;

use crate::scores::SURE;

/// Scores of the topic labels, in percent, on the reference's own segments.
#[derive(Serialize)]
pub(super) struct TopicScores {
    /// The share of segments whose heading is one of the model's labels.
    labelled: f64,
    /// The share of `labelled` segments for which the model's best label is right.
    accuracy: f64,
    /// The accuracy of always answering `commonest`, the most frequent heading of those segments.
    commonest_accuracy: f64,
    commonest: String,
    /// The share of all segments to which `dsgseg segment` would give a topic.
    given: f64,
    /// The share of `given` topics that are exactly the segment's heading.
    precision: f64,
}

impl TopicScores {
    /// `None` if no segment has one of the model's labels as its heading.
    pub(super) fn of<'a>(
        model: &Model,
        scored: impl Iterator<Item = (&'a Document, &'a Prediction)>,
    ) -> Option<Self> {
        let mut counts = vec![0; model.topics().len()];
        let (mut all, mut right, mut given, mut given_rightly) = (0, 0, 0, 0);
        for (document, Prediction { topics, .. }) in scored {
            for (title, range) in document.titles.iter().zip(document.reference.ranges()) {
                all += 1;
                if let Some(label) = model.topics().iter().position(|label| label == title) {
                    counts[label] += 1;
                }
                // A document's last sentence has no gap after it, and so no prediction.
                let sentences = &topics[range.start.min(topics.len())..range.end.min(topics.len())];
                let Some((guess, probability)) = model.topic_of(sentences) else { continue };
                right += usize::from(guess == title);
                if probability > SURE {
                    given += 1;
                    given_rightly += usize::from(guess == title);
                }
            }
        }
        let labelled = counts.iter().sum();
        if labelled == 0 {
            return None;
        }
        let (label, &most) = counts.iter().enumerate().max_by_key(|(_, count)| **count)?;
        let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
        Some(Self {
            labelled: percent(labelled, all),
            accuracy: percent(right, labelled),
            commonest_accuracy: percent(most, labelled),
            commonest: model.topics()[label].clone(),
            given: percent(given, all),
            precision: percent(given_rightly, given),
        })
    }

    pub(super) fn rows(&self) -> [(&'static str, String); 2] {
        let Self { labelled, accuracy, commonest_accuracy, commonest, given, precision } = self;
        [
            (
                "topics right",
                format!(
                    "{accuracy:.1}% of the {labelled:.1}% of segments that have a label (always `{commonest}`: {commonest_accuracy:.1}%)"
                ),
            ),
            (
                "topics given",
                format!("to {given:.1}% of segments, and {precision:.1}% of those are the heading"),
            ),
        ]
    }
}
