//! `cargo xtask slurm`: an experiment's unfinished runs as a job array.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;
use dsgseg_experiment::{Submission, Sweep};

use crate::{reproduce, workspace};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    runs: reproduce::Args,
    /// Options for sbatch, such as --partition=gpu, --cpus-per-task=8 or --wait
    #[arg(last = true)]
    sbatch: Vec<String>,
    /// Carry out one task of an array; its batch script passes this
    #[arg(long, hide = true)]
    task: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if let Some(task) = args.task {
        let sweep = Sweep { worker: workspace::worker, jobs: Some(1) };
        return Ok(dsgseg_experiment::run_task(&task, &sweep)?);
    }
    let reproduce::Args { experiment, options } = &args.runs;
    if options.dry_run {
        return reproduce::run(args.runs);
    }
    // The backend is not checked here: a login node has no GPU. Compute nodes often have no
    // network, so the plan fetches everything now.
    let mut plan = options.plan(options.experiment(experiment)?)?;
    plan.publish()?;
    let jobs = plan.jobs()?;
    if jobs.is_empty() {
        return Ok(writeln!(
            stdout().lock(),
            "Nothing to submit; the tables are in {}",
            plan.out().display()
        )?);
    }

    let (at_once, program) = (options.jobs.map(usize::from), &workspace::own_program());
    let submission = Submission { at_once, options: &args.sbatch, program };
    Ok(dsgseg_experiment::submit(&plan, &jobs, &submission)?)
}
