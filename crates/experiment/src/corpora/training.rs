//! What one row trains on: one or more corpora, each with its dev set.

use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::{Corpus, Stats};
use dsgseg_io::Fingerprint;
use serde::{Deserialize, Serialize};

use super::choice::Term;
use super::slice::{Part, Slice};
use crate::Result;
use crate::config::DataSettings;
use crate::records::{DataSource, TrainingSplit};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TrainingData {
    pub(crate) train: Sum,
    pub(crate) dev: Sum,
    pub(crate) needs_unicode_words: bool,
}

/// Slices one after another, each with its weight and its size.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sum(Vec<(Slice, f64, Stats)>);

impl TrainingData {
    /// Reads one fold of a sum's corpora, and gives its training and dev documents too.
    pub(super) fn read(
        terms: &[Term],
        fold: usize,
        library: &Library,
        settings: &DataSettings,
    ) -> Result<(Self, [Corpus; 2])> {
        let (mut data, mut corpora) = (Self::default(), [Vec::new(), Vec::new()]);
        for Term { weight, splits, .. } in terms {
            let [train, dev, _] = &splits[fold];
            let (slice, (corpus, _)) =
                Slice::take(library, train, Part::First(settings.train_documents))?;
            data.train.0.push((slice, *weight, corpus.stats()));
            corpora[0].push((corpus, *weight));
            // Two corpora may share a dev set, as wiki-en and wiki-standin do.
            if data.dev.0.iter().all(|(slice, ..)| slice.name() != dev.name) {
                let (slice, (corpus, _)) =
                    Slice::take(library, dev, Part::First(settings.dev_documents))?;
                data.dev.0.push((slice, 1.0, corpus.stats()));
                corpora[1].push((corpus, 1.0));
            }
        }
        let corpora = corpora.map(Corpus::join);
        data.needs_unicode_words = corpora[0].needs_unicode_words();
        Ok((data, corpora))
    }
}

impl Sum {
    pub(crate) fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.0.iter().map(|(slice, ..)| slice)
    }

    pub(crate) fn open(&self, library: &Library) -> Result<Corpus> {
        let parts = self.0.iter().map(|(slice, weight, _)| Ok((slice.open(library)?, *weight)));
        Ok(Corpus::join(parts.collect::<Result<_>>()?))
    }

    /// Its name and fingerprint in a run's key. A single corpus of weight 1 keeps its own
    /// fingerprint.
    pub(crate) fn source(&self) -> DataSource {
        let name = Vec::from_iter(self.0.iter().map(|(slice, ..)| slice.name())).join("+");
        if let [(only, 1.0, _)] = &self.0[..] {
            return DataSource { name, fingerprint: only.fingerprint.clone() };
        }
        let mut hash = Fingerprint::new();
        for (slice, weight, _) in &self.0 {
            hash.add(&slice.fingerprint).add(weight.to_le_bytes());
        }
        DataSource { name, fingerprint: hash.hex() }
    }

    /// A hash of its documents' headings.
    pub(crate) fn headings(&self) -> String {
        let mut hash = Fingerprint::new();
        for (slice, ..) in &self.0 {
            hash.add(&slice.headings);
        }
        hash.hex()
    }

    pub(crate) fn total(&self, count: fn(&Stats) -> usize) -> usize {
        self.0.iter().map(|(.., stats)| count(stats)).sum()
    }

    pub(crate) fn summaries(&self) -> impl Iterator<Item = TrainingSplit> {
        self.0.iter().map(|(slice, _, stats)| TrainingSplit {
            corpus: slice.name().into(),
            stats: stats.clone(),
        })
    }
}
