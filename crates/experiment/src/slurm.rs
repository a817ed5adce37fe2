//! A Slurm job array, with one task for each run.
//!
//! An array's folder holds its jobs and a copy of the program, so that editing the experiment or
//! rebuilding while tasks wait in the queue changes none of them.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use dsgseg_models::Backend;

use crate::records::{Manifest, Store};
use crate::{Error, Job, Plan, Result, Sweep, machine};

/// Slurm's default `MaxArraySize`, for when `scontrol` does not tell.
const DEFAULT_LARGEST_ARRAY: usize = 1001;

/// What the cluster and the user ask of a submission.
pub struct Submission<'a> {
    /// The most tasks that may run at once.
    pub at_once: Option<usize>,
    /// The user's own options for `sbatch`.
    pub options: &'a [String],
    /// The program that carries out a task.
    pub program: &'a Path,
}

/// Writes `jobs` into a new folder of the store, and returns a batch script for each array that
/// they need. Each task runs `program slurm --task FILE`, which must call [`run_task`].
pub fn write_arrays(plan: &Plan, jobs: Vec<Job>, submission: &Submission) -> Result<Vec<PathBuf>> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let folder = plan.setup.store.join(format!("slurm/{now}-{}", std::process::id()));
    let tasks = jobs.len();
    for (number, job) in jobs.into_iter().enumerate() {
        // The job file needs no format version, since only this copy of the program reads it.
        dsgseg_io::write_with(&folder.join(format!("{number}.json")), |file| {
            Ok(serde_json::to_writer(file, &job)?)
        })?;
    }
    let copy = folder.join("xtask");
    fs::copy(submission.program, &copy)
        .map_err(|error| Error::Worker(format!("{}: {error}", copy.display())))?;

    let size = machine::ask("scontrol", &["show", "config"]).and_then(|text| largest_array(&text));
    let size = size.unwrap_or(DEFAULT_LARGEST_ARRAY).max(1);
    let arrays = tasks.div_ceil(size);
    let write = |number: usize| {
        let array = Array {
            folder: &folder,
            tasks: number * size..tasks.min((number + 1) * size),
            // Slurm applies the limit to each array separately, so it is divided among the arrays.
            at_once: submission.at_once.map(|most| ((most + arrays - 1 - number) / arrays).max(1)),
            backend: plan.setup.backend,
            asks_for_gpu: plan.setup.backend == Backend::TchCuda && !names_gpus(submission.options),
        };
        let name = if number == 0 { "array.sh".into() } else { format!("array-{}.sh", number + 1) };
        dsgseg_io::write(&folder.join(&name), array.script().as_bytes())?;
        Ok(folder.join(name))
    };
    (0..arrays).map(write).collect()
}

/// The most tasks in one array, from what `scontrol show config` prints.
fn largest_array(config: &str) -> Option<usize> {
    let number_after = |key: &str| {
        let rest = config.split_once(key)?.1.trim_start_matches([' ', '=']);
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    ["MaxArraySize", "max_array_tasks"].into_iter().filter_map(number_after).min()
}

/// Whether the user has asked for GPUs. Slurm refuses some such options beside our `--gres`.
fn names_gpus(options: &[String]) -> bool {
    let is_option = |option: &String| {
        let name = option.split('=').next().unwrap_or_default();
        name == "--gres"
            || ["--gpus", "-G"].iter().any(|start| name.starts_with(start))
            || option.contains("gres/gpu")
    };
    let is_variable = |name: &str| name == "SBATCH_GRES" || name.starts_with("SBATCH_GPUS");
    options.iter().any(is_option)
        || std::env::vars_os().any(|(name, _)| is_variable(&name.to_string_lossy()))
}

struct Array<'a> {
    folder: &'a Path,
    /// The numbers of its tasks. Slurm's own numbers start from 0 in each array.
    tasks: Range<usize>,
    at_once: Option<usize>,
    backend: Backend,
    asks_for_gpu: bool,
}

impl Array<'_> {
    fn script(&self) -> String {
        let (folder, first) = (self.folder.to_string_lossy(), self.tasks.start);
        let limit = self.at_once.map(|most| format!("%{most}")).unwrap_or_default();
        let log = if first == 0 { "%a.log".to_owned() } else { format!("{first}+%a.log") };
        let mut options = vec![
            "--job-name=dsgseg".to_owned(),
            format!("--array=0-{}{limit}", self.tasks.len() - 1),
            "--requeue".to_owned(),
            "--open-mode=append".to_owned(),
            format!("--output={:?}", format!("{}/{log}", folder.replace('%', "%%"))),
        ];
        if self.asks_for_gpu {
            options.push("--gres=gpu:1".to_owned());
        }
        let options: String = options.iter().map(|option| format!("#SBATCH {option}\n")).collect();
        // With the tch backends, this is how the program finds libtorch.
        let libraries =
            std::env::var("LD_LIBRARY_PATH").ok().filter(|_| self.backend != Backend::Ndarray);
        let libraries = libraries.map(|path| format!("export LD_LIBRARY_PATH={}\n", quoted(&path)));
        format!(
            "#!/bin/sh\n{options}\n\
             # A requeued task starts here again, and its run resumes from its checkpoint.\n\
             array={}\n{}\
             # Under --exclusive or --cpus-per-gpu, only the second variable is set.\n\
             export {}=\"${{SLURM_CPUS_PER_TASK:-${{SLURM_CPUS_ON_NODE:-1}}}}\"\n\
             exec \"$array/xtask\" slurm --task \"$array/$(({first} + SLURM_ARRAY_TASK_ID)).json\"\n",
            quoted(&folder),
            libraries.unwrap_or_default(),
            machine::THREADS,
        )
    }
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Carries out one task of an array, then rewrites its experiment's tables.
pub fn run_task(file: &Path, sweep: &Sweep) -> Result<()> {
    let job: Job = serde_json::from_str(&dsgseg_io::read_text(file)?)
        .map_err(|error| Error::config(file.display(), error))?;
    let (store, out) = (Store::new(&job.store), job.out.clone());
    let outcome = sweep.run(vec![job], |_| {});
    let publisher = store.publisher()?;
    if let Some(manifest) = Manifest::read(&out)? {
        crate::plan::publish(&publisher, &manifest, &out)?;
    }
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tighter_of_slurms_two_limits_on_an_array_holds() {
        let config = "MaxArraySize            = 1001\nMaxJobCount = 10000\nSchedulerParameters = ";
        assert_eq!(largest_array(config), Some(1001));
        assert_eq!(
            largest_array(&format!("{config}bf_continue,max_array_tasks=50,defer")),
            Some(50)
        );
        assert_eq!(largest_array(""), None);
    }

    #[test]
    fn each_way_to_ask_for_a_gpu_is_recognised() {
        let names =
            |options: &str| names_gpus(&Vec::from_iter(options.split(' ').map(String::from)));
        for options in [
            "--gpus=1",
            "--gpus-per-node a100:1",
            "-G2",
            "--gres gpu:2",
            "--tres-per-task=gres/gpu:1",
        ] {
            assert!(names(options), "{options}");
        }
        assert!(!names("--partition=gpu --cpus-per-gpu=4 --gres-flags=enforce-binding"));
    }
}
