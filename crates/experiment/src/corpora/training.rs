//! What one row trains on: one or more corpora, each with its dev set.

use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::{Corpus, Stats};
use dsgseg_io::Fingerprint;
use serde::{Deserialize, Serialize};

use super::Slice;
use crate::Result;
use crate::records::{DataSource, TrainingSplit};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TrainingData {
    pub(crate) train: Sum,
    pub(crate) dev: Sum,
    pub(crate) needs_unicode_words: bool,
}

/// Slices one after another, each with its weight and its size.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Sum(pub(super) Vec<(Slice, f64, Stats)>);

impl Sum {
    pub(crate) fn open(&self, library: &Library) -> Result<Corpus> {
        let parts = self.0.iter().map(|(slice, weight, _)| Ok((slice.open(library)?, *weight)));
        Ok(Corpus::join(parts.collect::<Result<_>>()?))
    }

    /// How a run's key names it. A single corpus goes by its own fingerprint.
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
