//! What one row trains on: one or more corpora, each with its dev set.

use dsgseg_corpus::datasets::Library;
use dsgseg_corpus::{Corpus, Stats};
use dsgseg_io::Fingerprint;
use serde::{Deserialize, Serialize};

use super::slice::{Cap, Slice};
use super::split::DataSplit;
use crate::Result;
use crate::records::{DataSource, TrainingSplit};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TrainingData {
    pub(crate) train: Sum,
    pub(crate) dev: Sum,
    pub(crate) needs_unicode_words: bool,
}

/// Slices one after another, each with its weight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sum(Vec<(Slice, f64)>);

impl Sum {
    /// Reads the first `limit` documents of each split.
    pub(super) fn read(
        library: &Library,
        splits: &[(&DataSplit, f64)],
        limit: Option<usize>,
    ) -> Result<(Self, Corpus)> {
        let (mut slices, mut corpora) = (Vec::new(), Vec::new());
        for &(split, weight) in splits {
            let (slice, corpus) = Slice::read(library, split, Cap::First(limit))?;
            slices.push((slice, weight));
            corpora.push((corpus, weight));
        }
        Ok((Self(slices), Corpus::join(corpora)))
    }

    pub(crate) fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.0.iter().map(|(slice, _)| slice)
    }

    pub(crate) fn open(&self, library: &Library) -> Result<Corpus> {
        let parts = self.0.iter().map(|(slice, weight)| Ok((slice.open(library)?, *weight)));
        Ok(Corpus::join(parts.collect::<Result<_>>()?))
    }

    /// Its name and fingerprint in a run's key. A single corpus of weight 1 keeps its own
    /// fingerprint.
    pub(crate) fn source(&self) -> DataSource {
        let name = self.slices().map(Slice::name).collect::<Vec<_>>().join("+");
        if let [(only, 1.0)] = &self.0[..] {
            return DataSource { name, fingerprint: only.fingerprint.clone() };
        }
        let mut hash = Fingerprint::new();
        for (slice, weight) in &self.0 {
            hash.add(&slice.fingerprint).add(weight.to_le_bytes());
        }
        DataSource { name, fingerprint: hash.hex() }
    }

    /// A hash of its documents' headings.
    pub(crate) fn headings(&self) -> String {
        self.hash_of(|slice| &slice.headings)
    }

    /// A hash of their places and levels.
    pub(crate) fn outline(&self) -> String {
        self.hash_of(|slice| &slice.outline)
    }

    fn hash_of(&self, part: fn(&Slice) -> &String) -> String {
        let mut hash = Fingerprint::new();
        for slice in self.slices() {
            hash.add(part(slice));
        }
        hash.hex()
    }

    pub(crate) fn total(&self, count: fn(&Stats) -> usize) -> usize {
        self.slices().map(|slice| count(&slice.stats)).sum()
    }

    pub(crate) fn summaries(&self) -> impl Iterator<Item = TrainingSplit> {
        self.slices()
            .map(|slice| TrainingSplit { corpus: slice.name().into(), stats: slice.stats.clone() })
    }
}
