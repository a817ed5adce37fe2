//! An experiment's training corpora and test sets, chosen from those available on this machine.

mod choice;
mod finder;
mod slice;
mod split;
mod training;

use std::collections::BTreeSet;

pub(crate) use self::finder::Finder;
pub(crate) use self::slice::Slice;
pub(crate) use self::training::{Sum, TrainingData};
use crate::config::RowConfig;
use crate::records::{Column, Id};

/// What the plan keeps of the data. The documents themselves are read again by each run.
#[derive(Default)]
pub(crate) struct Corpora {
    /// The experiment's training corpus, by the name that records give it. Empty if it has none.
    pub(crate) name: String,
    /// Training corpora that the experiment prefers, but that were not available or not downloaded.
    pub(crate) passed_over: Vec<String>,
    /// The experiment's training corpus, then any that rows name for themselves, each as the
    /// experiment spells it. Each has one `TrainingData` for each fold, or one if there are no
    /// folds, or none if a dry run did not download it.
    pub(crate) training: Vec<(String, Vec<TrainingData>)>,
    pub(crate) tests: Vec<Test>,
    /// The downloads that a dry run listed instead of making.
    pub(crate) downloads: BTreeSet<String>,
    /// What a reader of the scores must be told about the data, such as that a test set was
    /// trained on.
    pub(crate) warnings: Vec<String>,
}

pub(crate) struct Test {
    pub(crate) slice: Option<Slice>,
    /// For a cross-validated corpus, the part of `slice` that each fold tests on.
    pub(crate) folds: Vec<Slice>,
    pub(crate) column: Column,
}

impl Corpora {
    /// What a row trains on in `fold`, or in the first fold if that is `None`. Returns `None` if
    /// the row needs no dev set or its corpus is not downloaded.
    pub(crate) fn training_of(
        &self,
        row: &RowConfig,
        fold: Option<usize>,
    ) -> Option<&TrainingData> {
        let (_, folds) = match row.corpus_name() {
            Some(own) => self.training.iter().find(|(name, _)| name == own)?,
            None => self.training.first()?,
        };
        folds.get(fold.unwrap_or(0)).filter(|_| row.needs_dev())
    }

    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

impl Test {
    pub(crate) fn unavailable(column: Column) -> Self {
        Self { slice: None, folds: Vec::new(), column }
    }

    /// What a run of this fold is scored on, unless the corpus is unavailable.
    pub(crate) fn for_fold(&self, fold: Option<usize>) -> Option<(&Id, &Slice)> {
        let slice = fold.and_then(|fold| self.folds.get(fold)).or(self.slice.as_ref())?;
        Some((self.column.test_set_for(fold)?, slice))
    }
}
