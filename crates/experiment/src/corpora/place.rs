//! Where a split comes from: a folder of the corpus, a held-out tenth of it, or a fold.

use dsgseg_corpus::datasets::{Library, Splits, folds, hold_out};
use dsgseg_corpus::{Corpus, Entry};
use serde::{Deserialize, Serialize};

use crate::names::portable;
use crate::{Error, Result};

/// Fixed, so that every model and seed is scored on the same documents.
pub(super) const SAMPLE_SEED: u64 = 0;
const SPLITS: [&str; 3] = ["train", "dev", "test"];

/// A corpus, or one of its splits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    /// What to read, or the first of several splits to read.
    pub(super) corpus: String,
    /// What the records call it.
    pub(super) name: String,
    draw: Draw,
}

/// Which documents of the corpus a place holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Draw {
    All,
    /// `tenths` tenths of the corpus are held out. This is the one numbered `tenth`, or the
    /// remaining documents if that is `None`.
    HeldOut {
        tenths: usize,
        tenth: Option<usize>,
    },
    /// Every fold in turn.
    AllFolds(Pool),
    /// One of [`SPLITS`], for the run that tests on `fold`.
    Fold {
        pool: Pool,
        fold: usize,
        split: usize,
    },
}

/// All of a corpus's splits together, to be dealt into folds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Pool {
    /// In the order of [`SPLITS`].
    splits: [Option<String>; 3],
    folds: usize,
}

impl Place {
    pub(super) fn whole(corpus: &str) -> Self {
        Self { corpus: corpus.to_owned(), name: portable(corpus), draw: Draw::All }
    }

    /// A corpus's train, dev and test splits. A missing dev or test split is made from a seeded
    /// tenth of the training split.
    pub(super) fn splits(corpus: &str, splits: &Splits) -> [Self; 3] {
        let tenths = usize::from(splits.dev.is_none()) + usize::from(splits.test.is_none());
        let place = |split, own: Option<&String>, tenth| match own {
            Some(own) => Self::whole(own),
            None => Self {
                corpus: splits.train.clone(),
                name: format!("{}/{split}", name_of(corpus)),
                draw: Draw::HeldOut { tenths, tenth },
            },
        };
        [
            place("train", Some(&splits.train).filter(|_| tenths == 0), None),
            place("dev", splits.dev.as_ref(), Some(0)),
            place("test", splits.test.as_ref(), tenths.checked_sub(1)),
        ]
    }

    /// Every document of a corpus, fold after fold.
    pub(super) fn all_folds(corpus: &str, splits: &Splits, folds: usize) -> Self {
        let Splits { train, dev, test } = splits.clone();
        let pool = Pool { splits: [Some(train.clone()), dev, test], folds };
        Self { corpus: train, name: name_of(corpus), draw: Draw::AllFolds(pool) }
    }

    /// For a place from [`Self::all_folds`], the train, dev and test splits of each fold. Any other
    /// place has none.
    pub(super) fn folds(&self) -> Vec<[Self; 3]> {
        let Draw::AllFolds(pool) = &self.draw else { return Vec::new() };
        let place = |fold: usize, split: usize| Self {
            corpus: self.corpus.clone(),
            name: format!("{}/{} (fold {})", self.name, SPLITS[split], fold + 1),
            draw: Draw::Fold { pool: pool.clone(), fold, split },
        };
        (0..pool.folds).map(|fold| [0, 1, 2].map(|split| place(fold, split))).collect()
    }

    pub(super) fn is_held_out(&self) -> bool {
        matches!(self.draw, Draw::HeldOut { tenth: Some(_), .. })
    }

    /// Its documents, or the first `limit` of them.
    pub(super) fn open(&self, library: &Library, limit: Option<usize>) -> Result<Corpus> {
        let too_few =
            || Error::Data(format!("{} has too few documents to split", portable(&self.corpus)));
        let hold_out = |corpus: &Corpus, tenths, tenth: Option<usize>| {
            let (rest, mut held) = hold_out(corpus, tenths, SAMPLE_SEED).ok_or_else(too_few)?;
            Ok::<_, Error>(tenth.map_or(rest, |tenth| held.swap_remove(tenth)))
        };
        let corpus = match &self.draw {
            Draw::All => return Ok(library.open(&self.corpus, limit)?),
            Draw::HeldOut { tenths, tenth } => {
                hold_out(&library.open(&self.corpus, None)?, *tenths, *tenth)?
            }
            Draw::AllFolds(pool) => joined(&pool.deal(library)?),
            Draw::Fold { pool, fold, split } => {
                let mut others = pool.deal(library)?;
                let tested = others.remove(*fold);
                match SPLITS[*split] {
                    "train" => hold_out(&joined(&others), 1, None)?,
                    "dev" => hold_out(&joined(&others), 1, Some(0))?,
                    _ => tested,
                }
            }
        };
        Ok(corpus.entries().iter().take(limit.unwrap_or(usize::MAX)).cloned().collect())
    }
}

impl Pool {
    fn deal(&self, library: &Library) -> Result<Vec<Corpus>> {
        let is_split = self.splits.iter().flatten().count() > 1;
        let mut entries: Vec<Entry> = Vec::new();
        for (name, corpus) in SPLITS.iter().zip(&self.splits) {
            let Some(corpus) = corpus else { continue };
            for entry in library.open(corpus, None)?.entries() {
                // Two splits may each have a document of the same name.
                entries.push(if is_split { entry.in_folder(name) } else { entry.clone() });
            }
        }
        let (documents, count) = (entries.len(), self.folds);
        if documents < count {
            return Err(Error::Data(format!(
                "data.folds is {count}, but the corpus has only {documents} documents"
            )));
        }
        Ok(folds(&Corpus::from_iter(entries), count, SAMPLE_SEED))
    }
}

fn name_of(corpus: &str) -> String {
    portable(corpus.trim_end_matches('/'))
}

fn joined(parts: &[Corpus]) -> Corpus {
    parts.iter().flat_map(Corpus::entries).cloned().collect()
}
