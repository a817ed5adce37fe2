//! Which runs make an experiment's tables.

use std::path::Path;

use dsgseg_corpus::Stats;
use serde::{Deserialize, Serialize};

use crate::records::{Id, Result, Store, json};

/// An experiment's plan. It names every run, finished or not, so the tables can show what is
/// missing. Backends and hardware are read from the runs themselves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// The experiment's name, such as `quick`.
    pub experiment: String,
    /// The training corpus in a phrase, which says so if it is a stand-in.
    pub corpus: String,
    /// The word vectors and pretrained encoders in a phrase, which says so if they are stand-ins.
    pub vectors: String,
    /// How the scale differs from the paper's, in a phrase.
    pub scale: String,
    /// The training and dev sets.
    pub training: Vec<TrainingSplit>,
    /// The test sets, in the tables' order.
    pub columns: Vec<Column>,
    /// The models, in the tables' order.
    pub rows: Vec<Row>,
    /// What a reader of the scores must know, such as that test documents were trained on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Manifest {
    /// Reads an output folder's manifest, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        json::read_if_present(&Store::new(folder).manifest_file())
    }

    /// Every test set, those of the folds included.
    pub(crate) fn test_sets(&self) -> impl Iterator<Item = &Id> {
        self.columns.iter().flat_map(|column| column.test_set().into_iter().chain(&column.folds))
    }

    /// The test sets that a run must be scored on.
    pub(crate) fn test_sets_of(&self, run: &PlannedRun) -> Vec<&Id> {
        self.columns.iter().filter_map(|column| column.test_set_for(run.fold)).collect()
    }

    /// The number of folds; 0 without cross-validation.
    pub(crate) fn folds(&self) -> usize {
        self.columns.iter().map(|column| column.folds.len()).max().unwrap_or(0)
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = &PlannedRun> {
        self.rows.iter().flat_map(|row| &row.runs)
    }
}

/// The training set or the dev set, as the models saw it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrainingSplit {
    /// Its registry name or path, such as `wiki-standin/train`.
    pub corpus: String,
    /// Its size, after any sampling.
    pub stats: Stats,
}

/// One test corpus.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its registry name or path, such as `choi` or `wiki-standin/test`.
    pub corpus: String,
    /// Its documents, or why there are none.
    #[serde(flatten)]
    pub data: ColumnData,
    /// If the corpus is cross-validated, each fold's test set. Concatenated, they are the column's
    /// test set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folds: Vec<Id>,
}

impl Column {
    /// What the tables call the column of this corpus: its name, without the split `test`.
    pub fn heading_of(corpus: &str) -> &str {
        corpus.strip_suffix("/test").unwrap_or(corpus)
    }

    /// The part of the column that a run of this fold is scored on.
    pub fn test_set_for(&self, fold: Option<usize>) -> Option<&Id> {
        fold.and_then(|fold| self.folds.get(fold)).or(self.test_set())
    }

    /// The column's test set, unless it is unavailable.
    pub fn test_set(&self) -> Option<&Id> {
        match &self.data {
            ColumnData::Present { test_set, .. } => Some(test_set),
            ColumnData::Unavailable { .. } => None,
        }
    }
}

/// A column's documents, or why there are none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ColumnData {
    /// The corpus was available.
    Present {
        /// The documents that were scored.
        test_set: Id,
        /// The whole corpus's number of documents, when only a sample was scored.
        sampled_from: Option<usize>,
    },
    /// The corpus was unavailable, and the column reads `n/a`.
    Unavailable {
        /// Why not.
        reason: String,
    },
}

/// One model with one set of settings, over its seeds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The row's name, unique in the experiment. A label that differs from `model` marks a
    /// variant, which Table 3 compares with the row labelled `model`.
    pub label: String,
    /// The preset that the settings started from, such as `dsg-seg`.
    pub model: String,
    /// What a variant changes in `model`, each as `KEY=VALUE`. A grid's values are in the label.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<String>,
    /// One run for each seed and fold, or a single run for a model that draws no random numbers.
    pub runs: Vec<PlannedRun>,
    /// Why the row cannot run here, such as weights that could not be downloaded.
    pub unavailable: Option<String>,
    /// For a row that the experiment only scores, what it is: "the saved model NAME", say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external: Option<String>,
    /// Whether an external row has no randomness, so that its one file is used for every seed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deterministic: bool,
    /// The saved model that the row fine-tunes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub init: Option<String>,
}

/// A run that an experiment asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlannedRun {
    /// As in [`crate::records::RunKey::seed`]. For a row that is only scored, its file's place in the list.
    pub seed: Option<u64>,
    /// The fold that it is tested on, counting from 0, if it trains under cross-validation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fold: Option<usize>,
    /// From [`crate::records::RunKey::id`].
    pub id: Id,
}
