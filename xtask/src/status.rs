//! `cargo xtask status`: which runs are done, running, failed or still to run.

use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;

use crate::options::StoreOption;
use crate::report::{all_outputs, named_output};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// An experiment, or an output folder [default: every folder in out/ and results/]
    experiment: Option<PathBuf>,
    /// The output folder, as given to `reproduce`
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    store: StoreOption,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let store = args.store.folder()?;
    let folders = match args.out.or(args.experiment) {
        Some(name) => vec![named_output(&name)?],
        None => all_outputs().unwrap_or_default(),
    };
    if folders.is_empty() {
        writeln!(
            stdout().lock(),
            "No experiment has run yet; `cargo xtask reproduce` starts one."
        )?;
    }
    for folder in folders {
        writeln!(stdout().lock(), "{}", dsgseg_experiment::status(&folder, &store)?)?;
    }
    Ok(())
}
