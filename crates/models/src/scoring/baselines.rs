//! Segmenters that need no training. A trained model that does not beat them has learnt little.

use dsgseg_corpus::text::Sentence;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use crate::layers::Generator;
use crate::settings::{BaselineKind, ModelKind, Settings};

/// A rule for cutting that has no weights.
#[derive(Clone, Copy, Debug)]
pub enum Baseline {
    /// Cuts each gap by chance, from this seed.
    Random(u64),
    /// Makes one segment.
    NeverCut,
    /// Cuts after every so many sentences.
    Every(usize),
    /// Utiyama and Isahara's dynamic programme.
    Lexical,
}

impl Baseline {
    /// The baseline that the settings choose, or `None` if they describe a trained model.
    pub(super) fn of(settings: &Settings, seed: u64) -> Option<Self> {
        let ModelKind::Baseline(kind) = settings.model.kind else { return None };
        Some(match kind {
            BaselineKind::Random => Self::Random(seed),
            BaselineKind::NeverCut => Self::NeverCut,
            BaselineKind::Every => Self::Every(settings.model.every.sentences),
            BaselineKind::Lexical => Self::Lexical,
        })
    }

    /// Whether each gap of each document is cut. Only `Random` uses `segment_length`, which is the
    /// mean length that its segments should have.
    pub fn cuts(self, documents: &[&[Sentence]], segment_length: f64) -> Vec<Vec<bool>> {
        let each_gap = |cut: &mut dyn FnMut(usize) -> bool| {
            documents
                .iter()
                .map(|sentences| (1..sentences.len()).map(&mut *cut).collect())
                .collect()
        };
        match self {
            Self::Random(seed) => {
                let mut generator = Generator::seed_from_u64(seed);
                each_gap(&mut |_| generator.random::<f64>() * segment_length < 1.0)
            }
            Self::NeverCut => each_gap(&mut |_| false),
            Self::Every(length) => each_gap(&mut |before| before % length == 0),
            Self::Lexical => documents
                .par_iter()
                .map(|sentences| dsgseg_metrics::decode::lexical(sentences).gaps())
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_n_cuts_after_each_nth_sentence_but_not_at_the_end() {
        let sentences = vec![Sentence::new("a b"); 4];
        assert_eq!(
            Baseline::Every(2).cuts(&[&sentences, &[]], 0.0),
            [vec![false, true, false], vec![]]
        );
    }

    #[test]
    fn random_cuts_at_the_rate_asked_for() {
        let sentences = vec![Sentence::new("a b"); 8001];
        let cuts = |seed| Baseline::Random(seed).cuts(&[&sentences], 8.0).concat();
        assert!((900..1100).contains(&cuts(0).iter().filter(|&&cut| cut).count()));
        assert!(cuts(0) == cuts(0) && cuts(0) != cuts(1));
    }
}
