//! The copy of an unfinished run's checkpoint in the output folder, with which another machine
//! resumes the run.

use std::path::{Path, PathBuf};

use dsgseg_train::CHECKPOINT_FILE;
use serde::{Deserialize, Serialize};

use crate::records::{Id, Machine, Result, Store, json};

/// One run's folder below `checkpoints/`.
pub struct PortableCheckpoint(PathBuf);

/// The machines that have trained a part of the run.
#[derive(Default, Serialize, Deserialize)]
struct Machines {
    machines: Vec<Machine>,
}

impl PortableCheckpoint {
    /// The folder for `run` in the output folder `out`. Nothing is created yet.
    pub fn of(out: &Path, run: &Id) -> Self {
        Self(Store::new(out).checkpoints().join(run.to_string()))
    }

    /// The checkpoint itself.
    pub fn file(&self) -> PathBuf {
        self.0.join(CHECKPOINT_FILE)
    }

    /// Prepares the folder for training on `machine`. Returns whether another kind of machine has
    /// trained a part of the run, in which case its epochs' times cannot be compared.
    pub fn begin(&self, machine: &Machine) -> Result<bool> {
        dsgseg_io::remove_abandoned_writes(&self.0);
        // An output folder is often committed, and a checkpoint is too large for that.
        dsgseg_io::write(&self.0.join(".gitignore"), b"*\n")?;
        let path = self.0.join("machines.json");
        let earlier = json::read_if_intact(&path)?.filter(|_| self.file().is_file());
        let Machines { mut machines } = earlier.unwrap_or_default();
        if !machines.contains(machine) {
            machines.push(machine.clone());
        }
        let is_mixed = machines.len() > 1;
        json::write(&path, &Machines { machines })?;
        Ok(is_mixed)
    }
}
