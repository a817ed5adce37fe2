//! `cargo xtask export`: an experiment's test sentences, for another system to cut.

use std::io::{self, Write};

use anyhow::Result;
use dsgseg_experiment::{Experiment, Selection};
use dsgseg_models::Backend;

use crate::options::{MirrorOption, StoreOption, setup};
use crate::workspace;

const EXAMPLES: &str = "\
Examples:
  cargo xtask export quick --mirror DIR > sentences.jsonl

Each line has `dataset`, `document`, `sentences`, and `text` with one sentence a line. Answer each
with `dataset`, `document` and `lengths`, the number of sentences in each segment. Then:

  cargo xtask reproduce quick --models theirs --set model.theirs.cuts=answers.jsonl

Or answer with `probabilities`, one for each gap between two sentences, and set
model.theirs.probabilities.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A name in experiments/, or the path of an experiment file
    #[arg(default_value = "quick")]
    experiment: String,
    /// Change a key below data., as for reproduce
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Add the dev documents, on which a row of probabilities gets its threshold
    #[arg(long)]
    dev: bool,
    #[command(flatten)]
    mirror: MirrorOption,
    #[command(flatten)]
    store: StoreOption,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let selection = Selection { overrides: args.set, omits_external: true, ..Selection::default() };
    let experiment = Experiment::load(&workspace::experiment_file(&args.experiment)?, &selection)?;
    let setup = setup(workspace::out(), &args.store, &args.mirror, Backend::default())?;
    let lines = dsgseg_experiment::export(&experiment, &setup, args.dev)?;
    let mut out = io::stdout().lock();
    Ok(lines.iter().try_for_each(|line| writeln!(out, "{line}"))?)
}
