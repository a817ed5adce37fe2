//! Copying an experiment's small records from the store to its output folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::layout::Layout;
use crate::record::Failure;
use crate::test_set::ExampleText;
use crate::{Error, Id, Lock, Manifest, Record, Result, Store, TestSet, json};

impl Store {
    /// Makes `folder` self-contained for `manifest`, from the runs that have ended so far.
    ///
    /// Nothing is lost: a record that the folder has and the store lacks, as in a fresh clone,
    /// stays. Hold the returned lock while writing the tables, so that another process cannot
    /// replace them with older ones.
    pub fn publish(&self, manifest: &Manifest, folder: &Path) -> Result<Lock> {
        let lock = Lock::wait_for(&self.layout.root.join("publish.lock"))?;
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        if folder.canonicalize().ok() == self.layout.root.canonicalize().ok() {
            let cause = "this is the run store; give the output a folder of its own";
            return Err(Error::invalid(folder, cause));
        }
        let previous = Manifest::read(folder)?;
        let output = Layout::new(folder);
        for test_set in manifest.test_sets() {
            self.publish_test_set(test_set, &output)?;
        }
        for run in manifest.runs() {
            self.publish_run(run, manifest, &output)?;
        }
        // After the files that it names, so that an interruption leaves a readable folder.
        json::write(&output.manifest(), manifest)?;
        if let Some(previous) = previous {
            self.prune(&previous, manifest, &output)?;
        }
        Ok(lock)
    }

    fn publish_test_set(&self, id: &Id, output: &Layout) -> Result<()> {
        if !output.test_set(id).is_file() || self.layout.test_set(id).is_file() {
            let test_set: TestSet = json::read(&self.layout.test_set(id))?;
            json::write(&output.test_set(id), &test_set)?;
        }
        if output.may_hold_text()
            && let Some(text) = json::read_if_present::<ExampleText>(&self.layout.text(id))?
        {
            // Keeps the text out of git even if the folder is copied into a repository.
            dsgseg_files::write(&output.text(id).with_file_name(".gitignore"), b"*\n")?;
            json::write(&output.text(id), &text)?;
        }
        Ok(())
    }

    fn publish_run(&self, run: &Id, manifest: &Manifest, output: &Layout) -> Result<()> {
        let wanted: BTreeSet<_> = manifest.test_sets().collect();
        if let Some(mut record) = self.record(run)? {
            record.evaluations.retain(|id, _| wanted.contains(id));
            let published = json::read_if_present::<Record>(&output.record(run));
            let published_is_fuller = published.is_ok_and(|published| {
                published.is_some_and(|published| published.covers(manifest.test_sets()))
            }) && !record.covers(manifest.test_sets());
            if !published_is_fuller {
                json::write(&output.record(run), &record)?;
            }
        }
        match self.failure(run)? {
            Some(message) => json::write(&output.failure(run), &Failure { message }),
            None if self.folder(run).is_dir() => json::remove(&output.failure(run)),
            None => Ok(()),
        }
    }

    /// Removes the copies that only the previous manifest needed, if the store has the originals.
    fn prune(&self, previous: &Manifest, current: &Manifest, output: &Layout) -> Result<()> {
        let runs: BTreeSet<_> = current.runs().collect();
        for run in previous.runs().filter(|run| !runs.contains(run)) {
            json::remove(&output.failure(run))?;
            if self.layout.record(run).is_file() {
                json::remove(&output.record(run))?;
            }
            // This fails, as it should, while anything is left in the folder.
            let _ = fs::remove_dir(output.run(run));
        }
        let test_sets: BTreeSet<_> = current.test_sets().collect();
        for id in previous.test_sets().filter(|id| !test_sets.contains(id)) {
            if self.layout.test_set(id).is_file() {
                json::remove(&output.test_set(id))?;
                json::remove(&output.text(id))?;
            }
        }
        Ok(())
    }
}
