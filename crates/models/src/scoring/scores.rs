//! Running a network on prepared documents.

use dsgseg_kernels::download;

use crate::layers::SeededDropout;
use crate::{Example, Lexicon, Network, Prepared, TopicGuess};

/// A batch for scoring ends at about this many words, which bounds its memory.
const SCORED_WORDS: usize = 24_000;

/// What a model makes of a document, before any cut is chosen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// Of a boundary, at each of the n − 1 gaps.
    pub probabilities: Vec<f32>,
    /// For the sentence before each gap. It is empty for a model with no topic head.
    pub topics: Vec<TopicGuess>,
}

/// One reading for each document.
pub(crate) fn read(network: &Network, prepared: &Prepared, lexicon: &Lexicon) -> Vec<Reading> {
    let mut words = 0;
    let batches = prepared.examples.split_inclusive(|example| {
        words += example.words();
        let is_full = words >= SCORED_WORDS;
        words *= usize::from(!is_full);
        is_full
    });
    let all = read_batches(network, batches, lexicon);
    let (mut probabilities, mut topics) = (all.probabilities.into_iter(), all.topics.into_iter());
    let own = |&gaps: &usize| Reading {
        probabilities: probabilities.by_ref().take(gaps).collect(),
        topics: topics.by_ref().take(gaps).collect(),
    };
    prepared.gaps.iter().map(own).collect()
}

/// The readings of every example of the batches, end to end.
pub fn read_batches<'a>(
    network: &Network,
    batches: impl Iterator<Item = impl IntoIterator<Item = &'a Example>>,
    lexicon: &Lexicon,
) -> Reading {
    let mut all = Reading::default();
    let logits = batches.map(|batch| {
        let examples = Vec::from_iter(batch);
        let states = network.forward(&examples, lexicon, &mut SeededDropout::off());
        // These are too many to keep for later, as the boundaries' are.
        if let Some(logits) = network.topic_logits(&states).map(download) {
            let mut rows = 0..0;
            for example in examples {
                rows = rows.end..rows.end + example.sentences();
                all.topics
                    .extend((rows.start..rows.end - 1).map(|row| TopicGuess::of(logits.row(row))));
            }
        }
        network.boundary_logits(&states)
    });
    // Nothing is read until all are queued, so each batch is built while a GPU does the last.
    for logits in Vec::from_iter(logits).into_iter().map(download) {
        let pairs = logits.values().chunks(2);
        all.probabilities.extend(pairs.map(|pair| 1.0 / (1.0 + (pair[0] - pair[1]).exp())));
    }
    all
}
