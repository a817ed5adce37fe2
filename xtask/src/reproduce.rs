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
    let printed = plan.publish().map_err(Into::into).and_then(|table| {
        let committed = format!("results/{name}");
        if outcome.is_ok() && plan.lacks_real_data() && workspace::root().join(&committed).is_dir()
        {
            print_committed_table(&plan, &committed)
        } else {
            print_results(&plan, &table)
        }
    });
    outcome?;
    printed
}

/// The sample is too small to rank models, so someone who has no other corpus sees real figures.
fn print_committed_table(plan: &Plan, folder: &str) -> Result<()> {
    let table = dsgseg_experiment::report::table2(&workspace::root().join(folder))?;
    Ok(writeln!(
        stdout().lock(),
        "{}\n\nThis table is the committed one in {folder}, and was not trained on this machine: with no \
         corpus here, the pipeline was checked on the bundled sample, in {}.",
        table.trim_end(),
        plan.out().display()
    )?)
}

fn print_results(plan: &Plan, table: &str) -> Result<()> {
    let mut stdout = stdout().lock();
    writeln!(stdout, "{}\n", table.trim_end())?;
    for note in plan.substitutions() {
        writeln!(stdout, "{note}")?;
    }
    Ok(writeln!(stdout, "The tables and report.html are in {}", plan.out().display())?)
}
