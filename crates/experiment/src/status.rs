//! How far each run of an experiment has come. It needs no corpus, and takes no lock for long.

use std::collections::BTreeMap;
use std::path::Path;

use dsgseg_train::CHECKPOINT_FILE;

use crate::Result;
use crate::names::{count, title};
use crate::records::{self, Id, Manifest, PortableCheckpoint, Record, Store};

pub(crate) enum RunState {
    Done,
    Running,
    Failed(String),
    /// Stopped part-way, with a checkpoint to resume from.
    Interrupted,
    Waiting,
    Unavailable(String),
}

/// Lists every run that the output folder `out` names, with its state in `store`.
pub fn status(out: &Path, store: &Path) -> Result<String> {
    let manifest = Manifest::read(out)?.ok_or_else(|| records::Error::NoManifest(out.into()))?;
    let mut states = Vec::new();
    for row in &manifest.rows {
        if row.runs.is_empty() {
            let state = row.unavailable.clone().map_or(RunState::Waiting, RunState::Unavailable);
            states.push((row.label.clone(), None, state));
        }
        for run in &row.runs {
            let state = match find_record(store, out, &run.id, &manifest.test_sets_of(run), false)?
            {
                Some(_) => RunState::Done,
                None => RunState::of_unfinished(store, out, &run.id)?,
            };
            states.push((title(&row.label, run.seed, run.fold), Some(run.id.clone()), state));
        }
    }
    Ok(format!("{} in {}\n\n{}", manifest.experiment, out.display(), table(&states)))
}

/// A run's record, if it has all these test sets. The output folder is searched as well as the
/// store, since a record there may have been committed on another machine.
pub(crate) fn find_record(
    store: &Path,
    out: &Path,
    run: &Id,
    test_sets: &[&Id],
    needs_ap: bool,
) -> Result<Option<Record>> {
    for folder in [store, out] {
        if let Some(record) = Store::new(folder).record(run)?
            && record.is_finished(test_sets.iter().copied(), needs_ap)
        {
            return Ok(Some(record));
        }
    }
    Ok(None)
}

impl RunState {
    pub(crate) fn of_unfinished(store: &Path, out: &Path, id: &Id) -> Result<Self> {
        let store = Store::new(store);
        let has_checkpoint = store.folder(id).join(CHECKPOINT_FILE).is_file()
            || PortableCheckpoint::of(out, id).file().is_file();
        Ok(match store.failure(id)? {
            _ if store.is_running(id) => Self::Running,
            Some(cause) => Self::Failed(cause),
            None if has_checkpoint => Self::Interrupted,
            None => Store::new(out).failure(id)?.map_or(Self::Waiting, Self::Failed),
        })
    }

    fn word(&self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Running => "running",
            Self::Failed(_) => "failed",
            Self::Interrupted => "interrupted",
            Self::Waiting => "to run",
            Self::Unavailable(_) => "n/a",
        }
    }
}

/// A line for each run, then their number in each state.
pub(crate) fn table(runs: &[(String, Option<Id>, RunState)]) -> String {
    let width = runs.iter().map(|(title, ..)| title.chars().count()).max().unwrap_or(0);
    let mut text = String::new();
    let mut tally: BTreeMap<&str, usize> = BTreeMap::new();
    for (title, id, state) in runs {
        let id = id.as_ref().map(Id::to_string).unwrap_or_default();
        text += &format!("{title:<width$}  {id:<16}  {}", state.word());
        if let RunState::Failed(cause) | RunState::Unavailable(cause) = state {
            text += &format!(": {cause}");
        }
        text.push('\n');
        *tally.entry(state.word()).or_default() += 1;
    }
    let tally: Vec<_> = tally.iter().map(|(word, number)| format!("{number} {word}")).collect();
    format!("{text}\n{}: {}\n", count(runs.len(), "run"), tally.join(", "))
}
