//! The experiment's rows, fitted to the data that was found.

use std::collections::BTreeSet;

use dsgseg_corpus::text::WordRule;

use super::Plan;
use crate::config::RowConfig;
use crate::{Error, Result};

impl Plan {
    /// Each row with its vectors and its word rule, labelled with the documents that it really gets.
    pub(super) fn rows(&self) -> Result<Vec<RowConfig>> {
        let (mut rows, mut labels) = (Vec::new(), BTreeSet::new());
        for mut row in self.experiment.rows.iter().cloned() {
            if let Some(source) = self.vectors.as_deref().filter(|_| row.shared_vectors) {
                let set = row.settings.set("vectors.source", &source.into());
                set.map_err(|error| Error::config("data.vectors", error))?;
            }
            if !row.has_own_words
                && self.corpora.training_of(&row, None).is_some_and(|data| data.needs_unicode_words)
            {
                row.settings.model.words = WordRule::Unicode;
            }
            if let Some(available) = self.fewer_than_its_cap(&row) {
                let asked = format!(" train.documents={}", row.settings.train.documents);
                row.label = row.label.replace(&asked, &format!(" train.documents={available}"));
            }
            // Caps above the corpus's size all train on the same documents, so keep one such row.
            if labels.insert(row.label.clone()) {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    pub(super) fn warn_of_high_caps(&self) {
        for row in &self.experiment.rows {
            if let Some(available) = self.fewer_than_its_cap(row) {
                let (label, cap) = (&row.label, row.settings.train.documents);
                tracing::warn!(
                    "{label} asks for {cap} training documents, but there are only {available}; see \
                     `data.train_documents`"
                );
            }
        }
    }

    /// The number of training documents, if `train.documents` asks for more.
    fn fewer_than_its_cap(&self, row: &RowConfig) -> Option<usize> {
        if !row.settings.is_trained() {
            return None;
        }
        let available = self.corpora.training_of(row, None)?.train.total(|stats| stats.documents);
        (available < row.settings.train.documents).then_some(available)
    }
}
