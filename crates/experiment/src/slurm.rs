//! A Slurm job array, one task a run.
//!
//! An array's folder holds its jobs and a copy of the program, so that editing the experiment or
//! rebuilding while tasks wait in the queue changes none of them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use dsgseg_records::{Manifest, Store};
use dsgseg_train::Backend;
use serde::{Deserialize, Serialize};

use crate::{Error, Job, Plan, Result, Sweep, machine};

/// It has no version, since only the copy of the program that wrote it ever reads it.
#[derive(Serialize, Deserialize)]
struct Task {
    job: Job,
    out: PathBuf,
}

/// Writes an array for `jobs` into a new folder of the store, and returns its batch script. Each
/// task runs `program slurm --task FILE`, which must call [`run_task`].
pub fn write_array(
    plan: &Plan,
    jobs: Vec<Job>,
    at_once: Option<usize>,
    program: &Path,
) -> Result<PathBuf> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let folder = plan.setup.store.join(format!("slurm/{now}-{}", std::process::id()));
    let tasks = jobs.len();
    for (number, job) in jobs.into_iter().enumerate() {
        let task = Task { job, out: plan.setup.out.clone() };
        dsgseg_files::write_with(&folder.join(format!("{number}.json")), |file| {
            Ok(serde_json::to_writer(file, &task)?)
        })?;
    }
    let copy = folder.join("xtask");
    fs::copy(program, &copy)
        .map_err(|error| Error::Worker(format!("{}: {error}", copy.display())))?;

    let path = folder.join("array.sh");
    dsgseg_files::write(&path, script(&folder, tasks, at_once, plan.setup.backend).as_bytes())?;
    Ok(path)
}

fn script(folder: &Path, tasks: usize, at_once: Option<usize>, backend: Backend) -> String {
    let folder = folder.to_string_lossy();
    let mut options = vec![
        "--job-name=dsgseg".to_owned(),
        format!(
            "--array=0-{}{}",
            tasks.saturating_sub(1),
            at_once.map(|most| format!("%{most}")).unwrap_or_default()
        ),
        "--requeue".to_owned(),
        "--open-mode=append".to_owned(),
        format!("--output={:?}", format!("{}/%a.log", folder.replace('%', "%%"))),
    ];
    if matches!(backend, Backend::TchCuda) {
        options.push("--gres=gpu:1".to_owned());
    }
    let options: String = options.iter().map(|option| format!("#SBATCH {option}\n")).collect();
    // With the tch backends, this is how the program finds libtorch.
    let libraries =
        std::env::var("LD_LIBRARY_PATH").ok().filter(|_| !matches!(backend, Backend::Ndarray));
    let libraries = libraries.map(|path| format!("export LD_LIBRARY_PATH={}\n", quoted(&path)));
    format!(
        "#!/bin/sh\n{options}\n\
         # A requeued task starts here again, and its run resumes from its checkpoint.\n\
         array={}\n{}\
         export {}=\"${{SLURM_CPUS_PER_TASK:-1}}\"\n\
         exec \"$array/xtask\" slurm --task \"$array/$SLURM_ARRAY_TASK_ID.json\"\n",
        quoted(&folder),
        libraries.unwrap_or_default(),
        machine::THREADS,
    )
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Carries out one task of an array, then rewrites its experiment's tables.
pub fn run_task(file: &Path, sweep: &Sweep) -> Result<()> {
    let Task { job, out } = serde_json::from_str(&dsgseg_files::read_text(file)?)
        .map_err(|error| Error::config(file.display(), error))?;
    let store = Store::new(&job.store);
    let outcome = sweep.run(vec![job], || {});
    let publisher = store.publisher()?;
    if let Some(manifest) = Manifest::read(&out)? {
        crate::plan::publish(&publisher, &manifest, &out)?;
    }
    outcome
}
