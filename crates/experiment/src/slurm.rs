//! A Slurm job array, with one task for each run.
//!
//! An array's folder holds its jobs and a copy of the program, so that editing the experiment or
//! rebuilding while tasks wait in the queue changes none of them.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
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

/// Writes `jobs` into a new folder of the store, and submits as many arrays as they need. Each task
/// runs `program slurm --task FILE`, which must call [`run_task`].
pub fn submit(plan: &Plan, jobs: &[Job], submission: &Submission) -> Result<()> {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let folder = plan.setup.store.join(format!("slurm/{now}-{}", std::process::id()));
    for (number, job) in jobs.iter().enumerate() {
        // The job file needs no format version, since only this copy of the program reads it.
        dsgseg_io::write_with(&folder.join(format!("{number}.json")), |file| {
            Ok(serde_json::to_writer(file, job)?)
        })?;
    }
    let copy = folder.join("xtask");
    fs::copy(submission.program, &copy)
        .map_err(|cause| dsgseg_io::Error::Write { path: copy.clone(), cause })?;

    let backend = plan.setup.backend;
    let mut options = submission.options.to_vec();
    if backend == Backend::TchCuda {
        options.extend(gpu_request(submission.options, |name| std::env::var(name).ok()));
    }
    let size = machine::ask("scontrol", &["show", "config"]).and_then(|text| largest_array(&text));
    let size = size.unwrap_or(DEFAULT_LARGEST_ARRAY).max(1);
    let arrays = jobs.len().div_ceil(size);
    for number in 0..arrays {
        let tasks = number * size..jobs.len().min((number + 1) * size);
        // Slurm applies the limit to each array separately, so it is divided among the arrays.
        let at_once = submission.at_once.map(|most| ((most + arrays - 1 - number) / arrays).max(1));
        let name = if number == 0 { "array.sh".into() } else { format!("array-{}.sh", number + 1) };
        let path = folder.join(name);
        dsgseg_io::write(&path, script(&folder, tasks, at_once, backend).as_bytes())?;
        tracing::info!("wrote {}; each task's log goes beside it", path.display());
        let cause = match Command::new("sbatch").args(&options).arg(&path).status() {
            Ok(status) if status.success() => continue,
            Ok(status) => format!("sbatch ended with {status}"),
            Err(error) => format!("cannot run sbatch: {error}"),
        };
        return Err(Error::Worker(format!("{cause}, so {} is not submitted", path.display())));
    }
    Ok(())
}

/// The most tasks in one array, from what `scontrol show config` prints.
fn largest_array(config: &str) -> Option<usize> {
    let number_after = |key: &str| {
        let rest = config.split_once(key)?.1.trim_start_matches([' ', '=']);
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    ["MaxArraySize", "max_array_tasks"].into_iter().filter_map(number_after).min()
}

/// The option that gives each task a GPU, unless the user's options or variables ask for some.
///
/// Only the last `--gres` counts, so it repeats the other resources that the user asked for.
fn gpu_request(options: &[String], variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let mut resources = variable("SBATCH_GRES");
    for (position, option) in options.iter().enumerate() {
        if option.starts_with("--gpus") || option.starts_with("-G") || option.contains("gres/gpu") {
            return None;
        } else if let Some(value) = option.strip_prefix("--gres=") {
            resources = Some(value.to_owned());
        } else if option == "--gres" {
            resources = options.get(position + 1).cloned();
        }
    }
    for ending in ["", "_PER_NODE", "_PER_TASK", "_PER_SOCKET"] {
        if variable(&format!("SBATCH_GPUS{ending}")).is_some() {
            return None;
        }
    }
    let Some(resources) = resources else { return Some("--gres=gpu:1".to_owned()) };
    // `mps` and `shard` are shares of a GPU.
    let is_gpu =
        |resource: &str| matches!(resource.split(':').next(), Some("gpu" | "mps" | "shard"));
    if resources.split(',').any(is_gpu) { None } else { Some(format!("--gres={resources},gpu:1")) }
}

/// The batch script for these tasks. Slurm's own numbers start from 0 in each array.
fn script(folder: &Path, tasks: Range<usize>, at_once: Option<usize>, backend: Backend) -> String {
    let (folder, first, last) = (folder.to_string_lossy(), tasks.start, tasks.len() - 1);
    let limit = at_once.map(|most| format!("%{most}")).unwrap_or_default();
    let log = if first == 0 { "%a.log".to_owned() } else { format!("{first}+%a.log") };
    let log = format!("{}/{log}", folder.replace('%', "%%"));
    // With the tch backends, this is how the program finds libtorch.
    let libraries = match std::env::var("LD_LIBRARY_PATH") {
        Ok(path) if backend != Backend::Ndarray => {
            format!("export LD_LIBRARY_PATH={}\n", quoted(&path))
        }
        _ => String::new(),
    };
    let (folder, threads) = (quoted(&folder), machine::THREADS);
    format!(
        r#"#!/bin/sh
#SBATCH --job-name=dsgseg
#SBATCH --array=0-{last}{limit}
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output={log:?}

# A requeued task starts here again, and its run resumes from its checkpoint.
array={folder}
{libraries}# Under --exclusive or --cpus-per-gpu, only the second variable is set.
export {threads}="${{SLURM_CPUS_PER_TASK:-${{SLURM_CPUS_ON_NODE:-1}}}}"
exec "$array/xtask" slurm --task "$array/$(({first} + SLURM_ARRAY_TASK_ID)).json"
"#
    )
}

fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// Carries out one task of an array, then rewrites its experiment's tables.
pub fn run_task(file: &Path, sweep: &Sweep) -> Result<()> {
    let job: Job = serde_json::from_str(&dsgseg_io::read_text(file)?)
        .map_err(|error| Error::config(file.display(), error))?;
    let (store, out) = (Store::new(&job.setup.store), job.setup.out.clone());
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

    fn request(options: &str, gres_variable: Option<&str>) -> Option<String> {
        let options: Vec<String> = options.split(' ').map(String::from).collect();
        gpu_request(&options, |name| {
            gres_variable.filter(|_| name == "SBATCH_GRES").map(Into::into)
        })
    }

    #[test]
    fn each_way_to_ask_for_a_gpu_is_recognised() {
        for options in [
            "--gpus=1",
            "--gpus-per-node a100:1",
            "-G2",
            "--gres gpu:2",
            "--gres=lscratch:10,gpu",
            "--tres-per-task=gres/gpu:1",
        ] {
            assert_eq!(request(options, None), None, "{options}");
        }
        assert_eq!(request("", Some("gpu:a100:1")), None);
        let others = "--partition=gpu --cpus-per-gpu=4 --gres-flags=enforce-binding";
        assert_eq!(request(others, None).unwrap(), "--gres=gpu:1");
    }

    #[test]
    fn a_task_gets_its_gpu_beside_other_resources() {
        for (options, variable) in
            [("--gres=lscratch:10", None), ("--gres lscratch:10", None), ("", Some("lscratch:10"))]
        {
            assert_eq!(request(options, variable).unwrap(), "--gres=lscratch:10,gpu:1");
        }
    }
}
