//! Where a split comes from: a folder of the corpus, a held-out tenth of it, or a fold.

use dsgseg_corpus::datasets::{Library, Splits, folds, hold_out};
use dsgseg_corpus::{Corpus, Entry};
use serde::{Deserialize, Serialize};

use crate::names::portable;
use crate::{Error, Result};

/// Fixed, so that every model and seed is scored on the same documents.
pub(super) const SAMPLE_SEED: u64 = 0;

/// A corpus, or one of its splits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct DataSplit {
    /// What to read, or the first of several splits to read.
    pub(super) corpus: String,
    /// What the records call it.
    pub(super) name: String,
    /// Under cross-validation, the folds that it is drawn from.
    pool: Option<Pool>,
    /// How many seeded tenths of those documents are held out.
    tenths: usize,
    /// The held-out tenth that this split is, or `None` for the documents that remain.
    tenth: Option<usize>,
}

/// The splits of one run.
pub(super) struct Partition {
    pub(super) train: DataSplit,
    pub(super) dev: DataSplit,
    pub(super) test: DataSplit,
}

/// All of a corpus's splits together, dealt into folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pool {
    /// What the records call the whole corpus.
    name: String,
    dev: Option<String>,
    test: Option<String>,
    count: usize,
    chosen: Vec<usize>,
}

impl Partition {
    /// A missing dev or test split is made from a seeded tenth of the training split.
    pub(super) fn of(corpus: &str, splits: &Splits) -> Self {
        let tenths = [&splits.dev, &splits.test].iter().filter(|split| split.is_none()).count();
        let drawn = |split: &str, tenth| DataSplit {
            name: format!("{}/{split}", name_of(corpus)),
            tenths,
            tenth,
            ..DataSplit::whole(&splits.train)
        };
        Self {
            train: if tenths == 0 { DataSplit::whole(&splits.train) } else { drawn("train", None) },
            dev: splits.dev.as_deref().map_or_else(|| drawn("dev", Some(0)), DataSplit::whole),
            test: match &splits.test {
                Some(test) => DataSplit::whole(test),
                None => drawn("test", Some(tenths - 1)),
            },
        }
    }
}

impl DataSplit {
    pub(super) fn whole(corpus: &str) -> Self {
        Self { corpus: corpus.into(), name: portable(corpus), pool: None, tenths: 0, tenth: None }
    }

    /// Every document of a corpus, fold after fold.
    pub(super) fn all_folds(corpus: &str, splits: Splits, count: usize) -> Self {
        let pool = Pool {
            name: name_of(corpus),
            dev: splits.dev,
            test: splits.test,
            count,
            chosen: (0..count).collect(),
        };
        Self { name: name_of(corpus), pool: Some(pool), ..Self::whole(&splits.train) }
    }

    /// The partition of each fold, for a split from [`Self::all_folds`]. Any other has none.
    pub(super) fn folds(&self) -> Vec<Partition> {
        let Some(pool) = &self.pool else { return Vec::new() };
        let mut partitions = Vec::new();
        for fold in 0..pool.count {
            let split = |name: &str, chosen: Vec<usize>| Self {
                name: format!("{}/{name} (fold {})", self.name, fold + 1),
                pool: Some(Pool { chosen, ..pool.clone() }),
                ..self.clone()
            };
            let others: Vec<usize> = (0..pool.count).filter(|&other| other != fold).collect();
            partitions.push(Partition {
                train: Self { tenths: 1, ..split("train", others.clone()) },
                dev: Self { tenths: 1, tenth: Some(0), ..split("dev", others) },
                test: split("test", vec![fold]),
            });
        }
        partitions
    }

    /// Its own name, and that of the corpus if it is a fold's split.
    pub(super) fn names(&self) -> Vec<&str> {
        let mut names = vec![self.name.as_str()];
        names.extend(self.pool.iter().map(|pool| pool.name.as_str()));
        names
    }

    /// Whether it stands in for a split that the corpus lacks.
    pub(super) fn is_made_up(&self) -> bool {
        self.pool.is_none() && self.tenth.is_some()
    }

    /// Its documents, or the first `limit` of them.
    pub(super) fn open(&self, library: &Library, limit: Option<usize>) -> Result<Corpus> {
        let mut corpus = match &self.pool {
            Some(pool) => pool.open(library, &self.corpus)?,
            None if self.tenths == 0 => return Ok(library.open(&self.corpus, limit)?),
            None => library.open(&self.corpus, None)?,
        };
        if self.tenths > 0 {
            let Some((rest, mut held)) = hold_out(&corpus, self.tenths, SAMPLE_SEED) else {
                let name = portable(&self.corpus);
                return Err(Error::Data(format!("{name} has too few documents to split")));
            };
            corpus = self.tenth.map_or(rest, |tenth| held.swap_remove(tenth));
        }
        Ok(corpus.entries().iter().take(limit.unwrap_or(usize::MAX)).cloned().collect())
    }
}

impl Pool {
    fn open(&self, library: &Library, train: &str) -> Result<Corpus> {
        let has_splits = self.dev.is_some() || self.test.is_some();
        let splits =
            [("train", Some(train)), ("dev", self.dev.as_deref()), ("test", self.test.as_deref())];
        let mut entries: Vec<Entry> = Vec::new();
        for (name, corpus) in splits {
            let Some(corpus) = corpus else { continue };
            for entry in library.open(corpus, None)?.entries() {
                // Two splits may each have a document of the same name.
                entries.push(if has_splits { entry.in_folder(name) } else { entry.clone() });
            }
        }
        let (documents, count) = (entries.len(), self.count);
        if documents < count {
            return Err(Error::Data(format!(
                "data.folds is {count}, but the corpus has only {documents} documents"
            )));
        }
        let dealt = folds(&entries.into_iter().collect(), count, SAMPLE_SEED);
        Ok(self.chosen.iter().flat_map(|&fold| dealt[fold].entries()).cloned().collect())
    }
}

fn name_of(corpus: &str) -> String {
    portable(corpus.trim_end_matches('/'))
}
