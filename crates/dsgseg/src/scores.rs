//! Scoring the gaps of a text of any length, in overlapping windows.

use std::ops::Range;

use dsgseg_corpus::Segmentation;
use dsgseg_corpus::text::Sentence;
use dsgseg_io::Progress;
use dsgseg_metrics::cut_above;
use dsgseg_metrics::decode::with_odds_times;
use dsgseg_models::{GapScores, Model};
use dsgseg_prose::Prose;
use rayon::prelude::*;

use crate::Error;
use crate::model::describe;
use crate::structure::WEIGHTS;

/// The most sentences that `lexical` reads as one document, since it would make ever longer segments
/// as the vocabulary grew. A trained model has its own limit, `segment.window`.
const WINDOW: usize = 200;

/// Sentences of context on either side of the gaps that a window scores.
const MARGIN: usize = 20;

/// The most sentences in a group of windows, which are scored together and so look each word up only once.
const GROUP_SENTENCES: usize = 12_000;
/// A text of fewer sentences is not worth dividing into groups.
const LEAST_SENTENCES: usize = 1600;
/// Groups that are scored side by side, so that no core waits while one is in a serial step. Each
/// takes its own memory.
const GROUPS_AT_ONCE: usize = 2;

/// The share of gaps that `lexical` expects to be boundaries, for weighing the text's structure.
const USUAL_SHARE: f32 = 0.1;

/// A segment gets a topic if its sentences give it this probability on average.
pub(crate) const SURE: f32 = 0.5;

pub(crate) enum Scorer {
    Lexical,
    Trained(Model),
    /// `never-cut`, `every-N` or `random`, which count sentences and read nothing.
    Rule(Model),
}

impl Scorer {
    /// What the scorer makes of the sentences alone.
    pub(crate) fn read(&self, prose: &Prose) -> Result<GapScores, Error> {
        let sentences = prose.sentence_count();
        match self {
            Self::Lexical => Ok(GapScores {
                probabilities: vec![USUAL_SHARE; sentences.saturating_sub(1)],
                topics: Vec::new(),
            }),
            Self::Trained(model) => {
                let window = model.settings().map_or(WINDOW, |settings| settings.window());
                let reading =
                    in_windows(prose, window, |_, texts| model.score(texts).map_err(describe));
                // The caller may now be idle for long.
                dsgseg_models::release_buffers();
                reading
            }
            Self::Rule(model) => {
                Ok(model.score(&[&vec![Sentence::new(""); sentences]]).map_err(describe)?.remove(0))
            }
        }
    }

    /// Each gap's score, with the text's structure and the caller's `detail` taken into account, and the
    /// scorer's own cuts.
    pub(crate) fn score(
        &self,
        prose: &Prose,
        detail: f32,
    ) -> Result<(GapScores, Segmentation), Error> {
        let mut reading = self.read(prose)?;
        let factors = WEIGHTS.factors(prose.breaks(), &reading.probabilities);
        let (Self::Trained(model) | Self::Rule(model)) = self else {
            let prior = Vec::from_iter(factors.iter().map(|factor| (factor * detail).ln()));
            let reading =
                in_windows(prose, WINDOW, |windows, texts| Ok(lexical(windows, texts, &prior)))?;
            let cuts = cut_above(&reading.probabilities, 0.5);
            return Ok((reading, cuts));
        };
        for (score, factor) in reading.probabilities.iter_mut().zip(factors) {
            *score = with_odds_times(*score, factor * detail);
        }
        let cuts = model.decode_for_reader(&reading.probabilities);
        Ok((reading, cuts))
    }

    pub(crate) fn trained(&self) -> Option<&Model> {
        if let Self::Trained(model) = self { Some(model) } else { None }
    }

    /// The label of the sentences before these gaps, if the model is sure of one.
    pub(crate) fn topic(&self, reading: &GapScores, gaps: Range<usize>) -> Option<String> {
        let model = self.trained()?;
        let guesses = reading.topics.get(gaps.start..gaps.end.min(reading.topics.len()))?;
        model
            .topic_of(guesses)
            .filter(|&(_, probability)| probability > SURE)
            .map(|(label, _)| label.to_owned())
    }
}

fn lexical(windows: &[Window], texts: &[&[Sentence]], prior: &[f32]) -> Vec<GapScores> {
    let readings = windows.par_iter().zip(texts).map(|(window, sentences)| {
        let words: Vec<_> = sentences.iter().map(|it| it.words().collect()).collect();
        let prior = &prior[window.sentences.start..window.sentences.end - 1];
        GapScores {
            probabilities: dsgseg_metrics::decode::lexical_scores(&words, prior),
            topics: Vec::new(),
        }
    });
    readings.collect()
}

/// Some sentences, and the gaps among them that have enough context. Both index the whole text.
#[derive(Debug, PartialEq)]
struct Window {
    sentences: Range<usize>,
    gaps: Range<usize>,
}

/// One score a gap, from a function that scores several windows' sentences as separate documents.
fn in_windows(
    prose: &Prose,
    size: usize,
    score: impl Fn(&[Window], &[&[Sentence]]) -> Result<Vec<GapScores>, Error> + Sync,
) -> Result<GapScores, Error> {
    let windows = windows(prose.sentence_count(), size);
    let group = GROUP_SENTENCES / size;
    let is_long = windows.len() > group;
    let progress = is_long.then(|| Progress::items("Segmenting", windows.len() as u64));
    let mut all = GapScores::default();
    let score_group = |group: &[Window]| {
        let read =
            |window: &Window| window.sentences.clone().map(|index| prose.sentence(index)).collect();
        let texts: Vec<Vec<_>> = group.par_iter().map(read).collect();
        score(group, &Vec::from_iter(texts.iter().map(Vec::as_slice)))
    };
    // Even batches leave no small last one, which would look up the common words again for little work.
    let batches = windows.len().div_ceil(group * GROUPS_AT_ONCE).max(1);
    for batch in windows.chunks(windows.len().div_ceil(batches).max(1)) {
        let groups = batch
            .par_chunks(batch.len().div_ceil(GROUPS_AT_ONCE).max(LEAST_SENTENCES.div_ceil(size)));
        let readings = groups.map(score_group).collect::<Result<Vec<_>, _>>()?;
        for (window, found) in batch.iter().zip(readings.into_iter().flatten()) {
            let own = window.gaps.start - window.sentences.start
                ..window.gaps.end - window.sentences.start;
            all.probabilities.extend(&found.probabilities[own.clone()]);
            all.topics.extend(found.topics.get(own).unwrap_or_default());
        }
        progress.iter().for_each(|progress| progress.advance(batch.len() as u64));
    }
    Ok(all)
}

/// Windows of even length, at most `size`, whose `gaps` tile the text's.
fn windows(sentences: usize, size: usize) -> Vec<Window> {
    let gaps = sentences.saturating_sub(1);
    let count = if sentences <= size { gaps.min(1) } else { gaps.div_ceil(size - 2 * MARGIN) };
    let window = |index: usize| {
        let gaps = index * gaps / count..(index + 1) * gaps / count;
        let first = (gaps.start + 1).saturating_sub(MARGIN);
        Window { sentences: first..sentences.min(gaps.end + MARGIN), gaps }
    };
    (0..count).map(window).collect()
}

#[cfg(test)]
mod tests {
    use dsgseg_prose::Markup;

    use super::*;

    #[test]
    fn a_short_text_is_one_window() {
        assert_eq!(windows(WINDOW, WINDOW), [Window { sentences: 0..WINDOW, gaps: 0..WINDOW - 1 }]);
    }

    #[test]
    fn every_gap_gets_its_own_score_with_context_on_both_sides() {
        let counts = [0, 1, 2, 200, 201, 321, 322, 401, 7000_usize];
        for (count, size) in counts.into_iter().flat_map(|count| [(count, WINDOW), (count, 400)]) {
            let text: String = (0..count).map(|number| format!("{number}\n")).collect();
            let scores = in_windows(&Prose::read(&text, Markup::Lines), size, |windows, texts| {
                for Window { sentences, gaps } in windows {
                    assert!(sentences.len() <= size);
                    assert!(sentences.start == 0 || gaps.start + 1 - sentences.start == MARGIN);
                    assert!(sentences.end == count || sentences.end - gaps.end == MARGIN);
                }
                let numbers = |text: &&[Sentence]| {
                    let probabilities =
                        text[1..].iter().map(|s| s.text().parse().unwrap()).collect();
                    GapScores { probabilities, topics: Vec::new() }
                };
                Ok(texts.iter().map(numbers).collect())
            });
            assert_eq!(
                scores.unwrap().probabilities,
                (1..count).map(|number| number as f32).collect::<Vec<_>>()
            );
        }
    }
}
