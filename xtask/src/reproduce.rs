//! `cargo xtask reproduce`: the data, every unfinished run, and every table.

use std::io::{Write, stdout};

use anyhow::Result;
use dsgseg_experiment::{Plan, Sweep};

use crate::options::RunOptions;
use crate::workspace;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A name in experiments/, or the path of an experiment file
    #[arg(default_value = "quick")]
    pub(crate) experiment: String,
    #[command(flatten)]
    pub(crate) options: RunOptions,
}

pub(crate) fn run(Args { experiment, options }: Args) -> Result<()> {
    let experiment = options.experiment(&experiment)?;
    if options.dry_run {
        return Ok(write!(stdout().lock(), "{}", options.plan(experiment)?.listing()?)?);
    }
    options.backend.check()?;
    let mut plan = options.plan(experiment)?;
    // Before any training, so that an output folder that cannot be written costs none.
    plan.publish()?;

    let jobs = plan.jobs()?;
    if jobs.is_empty() {
        tracing::info!("nothing to run");
    }
    let sweep = Sweep { worker: workspace::worker, slots: options.jobs.map_or(1, usize::from) };
    let outcome = sweep.run(jobs, || {
        if let Err(error) = plan.publish() {
            tracing::warn!("the tables could not be rewritten: {error}");
        }
    });
    let printed = print_results(&mut plan);
    outcome?;
    printed
}

fn print_results(plan: &mut Plan) -> Result<()> {
    let table = plan.publish()?;
    let mut stdout = stdout().lock();
    writeln!(stdout, "{}\n", table.trim_end())?;
    for note in plan.substitutions() {
        writeln!(stdout, "{note}")?;
    }
    Ok(writeln!(stdout, "The tables and report.html are in {}", plan.out().display())?)
}
