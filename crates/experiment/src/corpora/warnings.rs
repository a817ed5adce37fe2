//! What a reader of the scores must be told about the data, such as that a test set was trained on.

use dsgseg_corpus::{Corpus, overlap, overlap_warning};

use super::training::TrainingData;
use crate::input_file::InputFile;

type NamedCorpus = (String, Corpus);

#[derive(Default)]
pub(super) struct Warnings {
    pub(super) notes: Vec<String>,
    /// Each test set, with its folds if it is cross-validated.
    test_sets: Vec<(NamedCorpus, Vec<NamedCorpus>)>,
}

impl Warnings {
    pub(super) fn add(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub(super) fn add_test_set(&mut self, whole: NamedCorpus, folds: Vec<NamedCorpus>) {
        self.test_sets.push((whole, folds));
    }

    /// Notes the dev and test documents that one fold's training set also has.
    pub(super) fn check_overlap(
        &mut self,
        data: &TrainingData,
        [train, dev]: [&Corpus; 2],
        fold: usize,
    ) {
        let (train_name, dev_name) = (data.train.source().name, data.dev.source().name);
        let tests = self.test_sets.iter().map(|(whole, folds)| folds.get(fold).unwrap_or(whole));
        for (name, held_out) in [(&dev_name, dev)].into_iter().chain(tests.map(|(a, b)| (a, b))) {
            if let count @ 1.. = overlap(train, held_out) {
                let all = held_out.entries().len();
                self.notes.push(overlap_warning(count, all, name, &train_name));
            }
        }
    }

    /// Notes the test documents that a saved model was trained on.
    pub(super) fn check_saved_models<'a>(&mut self, files: impl Iterator<Item = &'a InputFile>) {
        for file in files {
            let warn = |((name, corpus), _): &(NamedCorpus, _)| {
                file.trained_on.warning(&file.name, name, corpus)
            };
            let found = Vec::from_iter(self.test_sets.iter().filter_map(warn));
            found.into_iter().for_each(|note| self.add(note));
        }
    }
}
