//! Scoring the gaps of a text of any length, in overlapping windows.

use std::ops::Range;

use dsgseg_corpus::Segmentation;
use dsgseg_corpus::text::Sentence;
use dsgseg_io::Progress;
use dsgseg_metrics::cut_above;
use dsgseg_metrics::decode::with_odds_times;
use dsgseg_models::{Excerpt, GapScores, Model, Window, windows};
use dsgseg_prose::Prose;
use rayon::prelude::*;

use crate::Error;
use crate::model::describe;
use crate::outline::Outline;
use crate::structure;

/// The most sentences that `lexical` reads as one document, since it would make ever longer segments
/// as the vocabulary grew. A trained model has its own limit, `segment.window`.
const WINDOW: usize = 200;

/// Sentences of context on either side of the gaps that a window scores.
const MARGIN: usize = 20;

/// The most sentences in a group of windows, which are scored together and so look each word up only once.
const GROUP_SENTENCES: usize = 12_000;
/// The same for a model with a transformer, which takes about a second for them.
const SLOW_GROUP_SENTENCES: usize = 1600;
/// A text of fewer sentences is not worth dividing into groups.
const LEAST_SENTENCES: usize = 1600;
/// Groups that are scored side by side, so that no core waits while one is in a serial step. Each
/// takes its own memory.
const GROUPS_AT_ONCE: usize = 2;

/// The share of gaps that `lexical` expects to be boundaries, for weighing the text's structure.
const USUAL_SHARE: f32 = 0.1;

/// A model with no head for subsections finds them by multiplying its odds by this.
const FINER: f32 = 4.0;

/// A segment gets a topic if its sentences give it this probability on average.
pub(crate) const SURE: f32 = 0.5;

pub(crate) enum Scorer {
    Lexical,
    Trained(Model),
    /// `never-cut`, `every-N` or `random`, which count sentences and read nothing.
    Rule(Model),
}

impl Scorer {
    /// Each gap's scores, with the text's structure and the caller's `detail` taken into account. Those
    /// for subsections are there if the caller wants them, or if the model has a head for them.
    pub(crate) fn score(
        &self,
        prose: &Prose,
        outline: &Outline,
        detail: f32,
        wants_subsections: bool,
    ) -> Result<GapScores, Error> {
        let breaks = prose.breaks().zip(outline.ranks().iter().copied());
        let mut scores = match self {
            Self::Lexical => {
                let factors = structure::factors(breaks, &vec![USUAL_SHARE; outline.ranks().len()]);
                let mut scores = GapScores::plain(lexical(prose, &factors, detail)?);
                if wants_subsections {
                    scores.subsections = lexical(prose, &factors, FINER * detail)?;
                }
                return Ok(scores);
            }
            Self::Trained(model) => {
                let score = |_: &[Window], texts: &[Excerpt]| model.score(texts).map_err(describe);
                let scores = in_windows(prose, window_size(model), group_sentences(model), score);
                // The caller may now be idle for long.
                dsgseg_models::release_buffers();
                scores?
            }
            Self::Rule(model) => {
                let sentences = vec![Sentence::new(""); prose.sentence_count()];
                model.score(&[sentences.as_slice().into()]).map_err(describe)?.remove(0)
            }
        };
        if wants_subsections && scores.subsections.is_empty() {
            let finer = scores.probabilities.iter().map(|&score| with_odds_times(score, FINER));
            scores.subsections = finer.collect();
        }
        for level in [&mut scores.probabilities, &mut scores.subsections] {
            let factors = structure::factors(breaks.clone(), level);
            for (score, factor) in level.iter_mut().zip(factors) {
                *score = with_odds_times(*score, factor * detail);
            }
        }
        Ok(scores)
    }

    /// The cuts above the caller's threshold, or else the scorer's own.
    pub(crate) fn cuts(&self, scores: &[f32], threshold: Option<f32>) -> Segmentation {
        match (self, threshold) {
            (Self::Trained(model) | Self::Rule(model), None) => model.decode_for_reader(scores),
            _ => cut_above(scores, threshold.unwrap_or(0.5)),
        }
    }

    /// The label of the sentences before these gaps, if the model is sure of one.
    pub(crate) fn topic(&self, reading: &GapScores, gaps: Range<usize>) -> Option<String> {
        let Self::Trained(model) = self else { return None };
        let guesses = reading.topics.get(gaps.start..gaps.end.min(reading.topics.len()))?;
        model
            .topic_of(guesses)
            .filter(|&(_, probability)| probability > SURE)
            .map(|(label, _)| label.to_owned())
    }
}

/// `factors` and `detail` multiply the odds of a boundary at each gap.
fn lexical(prose: &Prose, factors: &[f32], detail: f32) -> Result<Vec<f32>, Error> {
    let prior: Vec<_> = factors.iter().map(|factor| (factor * detail).ln()).collect();
    let score = |(window, text): (&Window, &Excerpt)| {
        let words: Vec<_> = text.sentences.iter().map(|each| each.words().collect()).collect();
        let prior = &prior[window.sentences.start..window.sentences.end - 1];
        GapScores::plain(dsgseg_metrics::decode::lexical_scores(&words, prior))
    };
    let scores = in_windows(prose, WINDOW, GROUP_SENTENCES, |windows, texts| {
        Ok(windows.par_iter().zip(texts).map(score).collect())
    });
    Ok(scores?.probabilities)
}

/// The scores and the cuts that `segment` would give for these documents, one sentence a line.
#[cfg(feature = "cli")]
pub(crate) fn predict_for_reader(
    model: &Model,
    documents: &[dsgseg_corpus::Document],
    detail: f32,
) -> Result<Vec<dsgseg_models::Prediction>, Error> {
    let mut predictions = model.predict(documents).map_err(describe)?;
    for (document, prediction) in documents.iter().zip(&mut predictions) {
        let (sentences, size) = (&document.sentences, window_size(model));
        // A baseline counts sentences through the whole document.
        if sentences.len() > size && model.settings().is_some() {
            let windows: Vec<_> = windows(sentences.len(), size, MARGIN).collect();
            let whole = Excerpt::from(sentences.as_slice());
            let texts: Vec<_> =
                windows.iter().map(|window| whole.part(window.sentences.clone())).collect();
            let mut joined = GapScores::default();
            append(&mut joined, &windows, model.score(&texts).map_err(describe)?);
            prediction.probabilities = joined.at_level(document.level).to_vec();
            prediction.topics = joined.topics;
        }
        for probability in &mut prediction.probabilities {
            *probability = with_odds_times(*probability, detail);
        }
        prediction.segmentation = model.decode_for_reader(&prediction.probabilities);
    }
    Ok(predictions)
}

fn window_size(model: &Model) -> usize {
    model.settings().map_or(WINDOW, |settings| settings.window())
}

fn group_sentences(model: &Model) -> usize {
    let is_slow = model.settings().is_some_and(|settings| settings.bert_model().is_some());
    if is_slow { SLOW_GROUP_SENTENCES } else { GROUP_SENTENCES }
}

/// One score a gap, from a function that scores several windows' sentences apart.
fn in_windows(
    prose: &Prose,
    size: usize,
    group_sentences: usize,
    score: impl Fn(&[Window], &[Excerpt]) -> Result<Vec<GapScores>, Error> + Sync,
) -> Result<GapScores, Error> {
    let windows: Vec<_> = windows(prose.sentence_count(), size, MARGIN).collect();
    let group = (group_sentences / size).max(1);
    let is_long = windows.len() > group;
    let progress = is_long.then(|| Progress::items("Segmenting", windows.len() as u64));
    let mut all = GapScores::default();
    let score_group = |group: &[Window]| {
        let read =
            |window: &Window| window.sentences.clone().map(|index| prose.sentence(index)).collect();
        let texts: Vec<Vec<_>> = group.par_iter().map(read).collect();
        let mut excerpts = Vec::new();
        for (window, sentences) in group.iter().zip(&texts) {
            let after = prose.sentence_count() - window.sentences.end;
            excerpts.push(Excerpt { sentences, before: window.sentences.start, after });
        }
        score(group, &excerpts)
    };
    // Even batches leave no small last one, which would look up the common words again for little work.
    let batches = windows.len().div_ceil(group * GROUPS_AT_ONCE).max(1);
    for batch in windows.chunks(windows.len().div_ceil(batches).max(1)) {
        let groups = batch
            .par_chunks(batch.len().div_ceil(GROUPS_AT_ONCE).max(LEAST_SENTENCES.div_ceil(size)));
        let readings = groups.map(score_group).collect::<Result<Vec<_>, _>>()?;
        append(&mut all, batch, readings.into_iter().flatten());
        if let Some(progress) = &progress {
            progress.advance(batch.len() as u64);
        }
    }
    Ok(all)
}

/// Appends the scores of the gaps that each window answers for.
fn append(all: &mut GapScores, windows: &[Window], found: impl IntoIterator<Item = GapScores>) {
    for (Window { sentences, gaps }, scores) in windows.iter().zip(found) {
        all.append(scores.part(gaps.start - sentences.start..gaps.end - sentences.start));
    }
}

#[cfg(test)]
mod tests {
    use dsgseg_prose::Markup;

    use super::*;

    #[test]
    fn every_gap_gets_its_own_score_with_context_on_both_sides() {
        let counts = [0, 1, 2, 200, 201, 321, 322, 401, 7000_usize];
        for (count, size) in counts.into_iter().flat_map(|count| [(count, WINDOW), (count, 400)]) {
            let text: String = (0..count).map(|number| format!("{number}\n")).collect();
            let scores =
                in_windows(&Prose::read(&text, Markup::Lines), size, 1600, |windows, texts| {
                    for Window { sentences, gaps } in windows {
                        assert!(sentences.len() <= size);
                        assert!(sentences.start == 0 || gaps.start + 1 - sentences.start == MARGIN);
                        assert!(sentences.end == count || sentences.end - gaps.end == MARGIN);
                    }
                    let numbers = |text: &Excerpt| {
                        assert_eq!(text.sentences[0].text(), text.before.to_string());
                        assert_eq!(text.before + text.sentences.len() + text.after, count);
                        let after_gaps = text.sentences[1..].iter();
                        GapScores::plain(after_gaps.map(|s| s.text().parse().unwrap()).collect())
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
