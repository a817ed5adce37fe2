//! `cargo xtask reproduce`: the data, every unfinished run, and every table.

use std::io::{Write, stderr, stdout};
use std::time::{Duration, Instant};

use anyhow::Result;
use dsgseg_experiment::{Plan, Sweep};

use crate::options::RunOptions;
use crate::workspace;

/// The least time between two printings of the unfinished Table 2 during a sweep.
const BETWEEN_TABLES: Duration = Duration::from_secs(300);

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
    let (name, mut shown) = (experiment.name().to_owned(), Instant::now());
    let mut plan = options.plan(experiment)?;
    if plan.lacks_real_data() {
        print_committed_table(&name)?;
    }
    // Publish before training, so that an unwritable output folder fails before any time is spent.
    plan.publish()?;

    let jobs = plan.jobs()?;
    if jobs.is_empty() {
        tracing::info!("nothing to run");
    }
    let sweep = Sweep { worker: workspace::worker, jobs: options.jobs.map(usize::from) };
    let outcome = sweep.run(jobs, |left| match plan.publish() {
        Ok(table) if shown.elapsed() >= BETWEEN_TABLES => {
            // Standard output is kept for the final table.
            let _ = writeln!(stderr(), "\nSo far, with {left} still to end:\n\n{table}");
            shown = Instant::now();
        }
        Ok(_) => {}
        Err(error) => tracing::warn!("the tables could not be rewritten: {error}"),
    });
    let printed = print_results(&mut plan);
    outcome?;
    printed
}

/// Prints the committed Table 2, so that someone who can train only on the sample sees real
/// figures.
fn print_committed_table(experiment: &str) -> Result<()> {
    let mut folders = [experiment, "quick"].map(|name| format!("results/{name}")).into_iter();
    let Some(folder) = folders.find(|folder| workspace::root().join(folder).is_dir()) else {
        return Ok(());
    };
    match dsgseg_experiment::report::table2(&workspace::root().join(&folder)) {
        Ok(table) => writeln!(
            stdout().lock(),
            "No real corpus can be had here. This is the committed Table 2, rebuilt from the run \
             records in {folder}. It was not trained on this machine.\n\n{table}\n\
             What follows is only a check of the pipeline, on the bundled sample.\n"
        )?,
        Err(error) => tracing::warn!("the committed table cannot be shown: {error}"),
    }
    Ok(())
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
