//! The output folder's list of runs. A folder may be filled a few runs at a time and on several
//! machines, so the list is always the whole experiment, whatever the command line chose.

use std::collections::BTreeSet;
use std::path::Path;

use super::{ChosenRun, Plan, keys};
use crate::config::{External, RowConfig};
use crate::corpora::Test;
use crate::names::stands_for;
use crate::pretrained::Obstacle;
use crate::records::{
    Column, Id, Manifest, PlannedRun, Publisher, Record, Row, Store, TrainingSplit,
};
use crate::{Error, Experiment, Result};

/// Copies the manifest's records to `out`, rewrites the tables there, and returns the main table of
/// scores (Table 2) for a terminal.
pub(crate) fn publish(publisher: &Publisher, manifest: &Manifest, out: &Path) -> Result<String> {
    tracing::debug!("rewriting the tables of {} runs", manifest.runs().count());
    publisher.publish(manifest, out)?;
    Ok(crate::report::write(out, &[])?)
}

/// The manifest in `out`, or an empty one. Refuses another experiment's, which would be replaced.
pub(super) fn previous(experiment: &Experiment, out: &Path) -> Result<Manifest> {
    match Manifest::read(out)? {
        Some(other) if other.experiment != experiment.name => {
            let cause = format!(
                "holds the experiment `{}`, not `{}`; give another --out",
                other.experiment, experiment.name
            );
            Err(Error::config(out.display(), cause))
        }
        manifest => Ok(manifest.unwrap_or_default()),
    }
}

/// Fails if a test set that the folder's runs were scored on is now unavailable, because going on
/// would blank its column.
pub(super) fn refuse_lost_columns(
    previous: &Manifest,
    records: &[Record],
    out: &Path,
    is_lost: impl Fn(&Column) -> bool,
) -> Result<()> {
    let is_scored = |id: &Id| records.iter().any(|record| record.covers([id]));
    let lost: Vec<_> = (previous.columns.iter())
        .filter(|column| {
            column.test_set().into_iter().chain(&column.folds).any(is_scored) && is_lost(column)
        })
        .map(|column| column.corpus.as_str())
        .collect();
    if lost.is_empty() {
        return Ok(());
    }
    Err(Error::Data(format!(
        "{} holds scores on {}, which cannot be had here; pass --mirror DIR, or give another --out",
        out.display(),
        lost.join(", "),
    )))
}

impl Plan {
    /// Rewrites the output folder from the runs that have ended, and returns Table 2.
    pub fn publish(&mut self) -> Result<String> {
        let store = Store::new(&self.setup.store);
        let publisher = store.publisher()?;
        // Read afresh, and under the lock, since another process may be adding to the folder.
        let previous = previous(&self.experiment, &self.setup.out)?;
        publish(&publisher, &self.manifest(&previous)?, &self.setup.out)
    }

    /// Copies the test sets' text to the output folder, whose report page then quotes it.
    pub fn copy_text(&mut self) -> Result<()> {
        let manifest = self.manifest(&Manifest::default())?;
        Ok(Store::new(&self.setup.store).copy_text(&manifest, &self.setup.out)?)
    }

    fn manifest(&mut self, previous: &Manifest) -> Result<Manifest> {
        // `--models` or `--seeds` chooses what runs now, and must not drop the folder's other rows.
        if self.experiment.is_narrowed() {
            // A label is a model's name, followed by the values of its grid.
            for model in previous.rows.iter().filter_map(|row| row.label.split(' ').next()) {
                // This fails for a variant that the experiment file no longer defines. Its row is dropped.
                let _ = self.experiment.add_model(model, "the earlier manifest");
            }
        }
        let rows = self.rows()?;
        let mut training: Vec<TrainingSplit> = Vec::new();
        for data in self.corpora.training.iter().filter_map(|(_, folds)| folds.first()) {
            for split in data.train.summaries().chain(data.dev.summaries()) {
                if training.iter().all(|earlier| earlier.corpus != split.corpus) {
                    training.push(split);
                }
            }
        }
        Ok(Manifest {
            experiment: self.experiment.name.clone(),
            corpus: self.corpus_caption(),
            vectors: super::captions::vectors(&rows),
            scale: self.scale_caption(),
            training,
            warnings: self.corpora.warnings.clone(),
            columns: self.corpora.tests.iter().map(|test| test.column.clone()).collect(),
            rows: rows.iter().map(|row| self.row(row, previous)).collect::<Result<_>>()?,
        })
    }

    fn row(&mut self, row: &RowConfig, previous: &Manifest) -> Result<Row> {
        let chosen: Vec<_> = self.chosen.iter().filter(|run| run.row.label == row.label).collect();
        let unavailable = chosen.iter().find_map(|run| match &run.obstacle {
            Some(Obstacle::Unavailable(reason)) => Some(reason.clone()),
            _ => None,
        });
        let mut seeds: BTreeSet<_> = chosen.iter().map(|run| run.seed).collect();
        seeds.extend(keys::seeds(row, &self.experiment.seeds));

        // Keep a seed that an earlier command added if its run has finished. With `--models` or
        // `--seeds`, keep it even if unfinished, since another process may be running it.
        let earlier = previous.rows.iter().filter(|earlier| earlier.label == row.label);
        for run in earlier.flat_map(|earlier| &earlier.runs) {
            let still_fits =
                self.key(row, run.seed, run.fold).is_some_and(|key| key.id() == run.id);
            if still_fits
                && (self.experiment.is_narrowed()
                    || self.find_record(&run.id, run.fold, false)?.is_some())
            {
                seeds.insert(run.seed);
            }
        }
        let mut runs = Vec::new();
        for seed in seeds {
            for fold in self.folds(row) {
                runs.extend(self.key(row, seed, fold).map(|key| PlannedRun {
                    seed,
                    fold,
                    id: key.id(),
                }));
            }
        }
        Ok(Row {
            label: row.label.clone(),
            model: row.preset.clone(),
            changes: row.changes.clone(),
            unavailable: unavailable.filter(|_| runs.is_empty()),
            external: row.external.as_ref().map(External::description),
            deterministic: row.external.as_ref().is_some_and(|external| external.is_deterministic),
            init: row.init.as_ref().map(|file| file.name.clone()),
            runs,
        })
    }

    /// Keeps a test set `n/a` if it was unavailable before and this call would leave some finished
    /// runs without a score on it.
    ///
    /// The tables show only runs that have a score in every column, so adding the column would hide
    /// those runs. A call that chooses all of them scores them, and adds the column.
    pub(super) fn keep_columns_unavailable(
        &mut self,
        previous: &Manifest,
        records: &[Record],
    ) -> Result<()> {
        let manifest = self.manifest(previous)?;
        let mut not_chosen: BTreeSet<&Id> = manifest.runs().map(|run| &run.id).collect();
        for id in self.chosen.iter().filter(|run| run.obstacle.is_none()).filter_map(ChosenRun::id)
        {
            not_chosen.remove(&id);
        }
        if !records.iter().any(|record| not_chosen.contains(&record.key.id())) {
            return Ok(());
        }
        for absent in previous.columns.iter().filter(|column| column.test_set().is_none()) {
            let is_now_available = |test: &Test| {
                test.slice.is_some() && stands_for(&absent.corpus, &test.column.corpus)
            };
            if let Some(first) = self.corpora.tests.iter().position(is_now_available) {
                tracing::warn!(
                    "{} stays n/a, since earlier runs in this folder lack it; choose all their models and seeds to add it",
                    absent.corpus
                );
                self.corpora.tests.retain(|test| !is_now_available(test));
                self.corpora.tests.insert(first, Test::unavailable(absent.clone()));
            }
        }
        Ok(())
    }
}
