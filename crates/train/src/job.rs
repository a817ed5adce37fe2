//! What the caller asks to have trained.

use std::path::Path;
use std::time::Duration;

use dsgseg_corpus::Corpus;
use dsgseg_models::{SavedModel, Settings};

/// One model to train.
#[derive(Clone, Copy)]
pub struct TrainingJob<'a> {
    /// The model and its schedule.
    pub settings: &'a Settings,
    /// Seeds initialisation, shuffling and dropout.
    pub seed: u64,
    /// The documents to learn from.
    pub train: &'a Corpus,
    /// The documents that choose the epoch and the threshold.
    pub dev: &'a Corpus,
    /// The model to fine-tune, if any. It has the shape that `settings` describe.
    pub init: Option<&'a SavedModel>,
    /// Where the checkpoint, the history and the model go.
    pub folder: &'a Path,
    /// A file for a further copy of the checkpoint, with which another machine can resume.
    pub portable_checkpoint: Option<&'a Path>,
    /// Whether another job's work in the folder may be replaced. This job's own is resumed either way.
    pub replace: bool,
}

/// How training uses the machine. Neither part changes a result.
pub(crate) struct Policy<'a> {
    /// Says after each batch whether to write a checkpoint, given the time since the last.
    pub(crate) is_due: &'a dyn Fn(Duration) -> bool,
    /// A training set of up to this many words is prepared once and kept in memory.
    pub(crate) kept_words: usize,
}
