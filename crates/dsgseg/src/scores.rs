//! Scoring the gaps of a text of any length, in overlapping windows.

use std::ops::Range;

use dsgseg_corpus::Segmentation;
use dsgseg_inference::Model;
use dsgseg_metrics::cut_above;
use dsgseg_progress::Progress;
use dsgseg_prose::Prose;
use dsgseg_text::Sentence;
use rayon::prelude::*;

use crate::Error;
use crate::model::describe;

/// The most sentences read as one document. The models learn from documents of about this size,
/// and `lexical` would make ever longer segments as the vocabulary grew.
const WINDOW: usize = 200;

/// Sentences of context on either side of the gaps that a window scores.
const MARGIN: usize = 20;

/// Enough windows to fill the model's batches on every core, and few enough to bound memory.
const WINDOWS_AT_ONCE: usize = 32;

/// A gap whose structure lowers its log-odds by more than this lies inside a paragraph, in a text
/// that has plenty of paragraph breaks to choose from.
const DISFAVOURED: f32 = -1.0;

pub(crate) enum Scorer {
    Lexical,
    Trained(Model),
    /// `never-cut`, `every-N` or `random`, which count sentences and read nothing.
    Rule(Model),
}

impl Scorer {
    /// Each gap's score, with the text's structure taken into account, and the scorer's own cuts.
    pub(crate) fn score(&self, prose: &Prose) -> Result<(Vec<f32>, Segmentation), Error> {
        let structure = prose.structure();
        match self {
            Self::Lexical => {
                let scores = in_windows(prose, |windows, texts| {
                    let scores = windows.par_iter().zip(texts).map(|(window, sentences)| {
                        let words: Vec<_> =
                            sentences.iter().map(|it| it.words().collect()).collect();
                        let prior = &structure[window.sentences.start..window.sentences.end - 1];
                        dsgseg_decode::lexical_scores(&words, prior)
                    });
                    Ok(scores.collect())
                })?;
                let cuts = cut_above(&scores, 0.5);
                Ok((scores, cuts))
            }
            Self::Trained(model) => {
                let raw =
                    in_windows(prose, |_, texts| model.probabilities(texts).map_err(describe))?;
                let scores: Vec<_> =
                    raw.iter().zip(&structure).map(|(&p, &odds)| shifted(p, odds)).collect();
                // Least-Pk decoding would otherwise hedge between two paragraph breaks by cutting
                // in the middle of the paragraph that they enclose.
                let allowed = scores.iter().zip(&structure).map(|(&score, &odds)| {
                    if odds < DISFAVOURED && score < 0.5 { 0.0 } else { score }
                });
                let cuts = model.decode(&allowed.collect::<Vec<_>>());
                Ok((scores, cuts))
            }
            Self::Rule(model) => {
                let sentences = vec![Sentence::new(""); prose.sentence_count()];
                let scores = model.probabilities(&[&sentences]).map_err(describe)?.concat();
                let cuts = model.decode(&scores);
                Ok((scores, cuts))
            }
        }
    }
}

/// The probability whose log-odds are those of `probability`, plus `log_odds`.
fn shifted(probability: f32, log_odds: f32) -> f32 {
    let weighted = probability * log_odds.exp();
    weighted / (weighted + (1.0 - probability))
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
    score: impl Fn(&[Window], &[&[Sentence]]) -> Result<Vec<Vec<f32>>, Error>,
) -> Result<Vec<f32>, Error> {
    let windows = windows(prose.sentence_count());
    let is_long = windows.len() > WINDOWS_AT_ONCE;
    let progress = is_long.then(|| Progress::items("Segmenting", windows.len() as u64));
    let mut scores = Vec::new();
    for batch in windows.chunks(WINDOWS_AT_ONCE) {
        let read =
            |window: &Window| window.sentences.clone().map(|index| prose.sentence(index)).collect();
        let texts: Vec<Vec<_>> = batch.par_iter().map(read).collect();
        let texts: Vec<_> = texts.iter().map(Vec::as_slice).collect();
        for (window, found) in batch.iter().zip(score(batch, &texts)?) {
            scores
                .extend(&found[window.gaps.start - window.sentences.start..][..window.gaps.len()]);
        }
        progress.iter().for_each(|progress| progress.advance(batch.len() as u64));
    }
    Ok(scores)
}

/// Windows of even length whose `gaps` tile the text's.
fn windows(sentences: usize) -> Vec<Window> {
    let gaps = sentences.saturating_sub(1);
    let count = if sentences <= WINDOW { gaps.min(1) } else { gaps.div_ceil(WINDOW - 2 * MARGIN) };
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
        assert_eq!(windows(WINDOW), [Window { sentences: 0..WINDOW, gaps: 0..WINDOW - 1 }]);
    }

    #[test]
    fn every_gap_gets_its_own_score_with_context_on_both_sides() {
        for count in [0, 1, 2, 200, 201, 321, 322, 7000_usize] {
            let text: String = (0..count).map(|number| format!("{number}\n")).collect();
            let scores = in_windows(&Prose::read(&text, Markup::Lines), |windows, texts| {
                for Window { sentences, gaps } in windows {
                    assert!(sentences.len() <= WINDOW);
                    assert!(sentences.start == 0 || gaps.start + 1 - sentences.start == MARGIN);
                    assert!(sentences.end == count || sentences.end - gaps.end == MARGIN);
                }
                let numbers = |text: &&[Sentence]| {
                    text[1..].iter().map(|s| s.text().parse().unwrap()).collect()
                };
                Ok(texts.iter().map(numbers).collect())
            });
            assert_eq!(scores.unwrap(), (1..count).map(|number| number as f32).collect::<Vec<_>>());
        }
    }

    #[test]
    fn structure_multiplies_the_odds() {
        assert!((shifted(0.2, 4_f32.ln()) - 0.5).abs() < 1e-6);
        assert_eq!([shifted(0.0, 3.0), shifted(1.0, -3.0), shifted(0.25, 0.0)], [0.0, 1.0, 0.25]);
    }
}
