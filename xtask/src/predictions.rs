//! `cargo xtask predictions`: every gap's prediction as CSV, for other tools.

use std::io::{self, BufWriter};
use std::path::PathBuf;

use anyhow::Result;
use dsgseg_experiment::records::Store;
use dsgseg_experiment::report::{Error, PredictionsOptions, predictions};
use dsgseg_io::command::Usage;

use crate::options::StoreOption;
use crate::report::named_output;

const EXAMPLES: &str = "\
Examples:
  cargo xtask predictions smoke > predictions.csv
  cargo xtask predictions quick --rows dsg-seg --seeds 0 --dev    as an outside row's `probabilities`

Gap 1 follows a document's first sentence.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// An output folder, or an experiment's name for its folder in out/ or else in results/
    #[arg(value_name = "EXPERIMENT")]
    folder: PathBuf,
    /// Only these rows; a model's name stands for its whole grid
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    rows: Vec<String>,
    /// Only these seeds
    #[arg(long, value_name = "0,1", value_delimiter = ',')]
    seeds: Vec<u64>,
    /// Add the gaps of the dev set, on which a threshold is chosen
    #[arg(long)]
    dev: bool,
    #[command(flatten)]
    store: StoreOption,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let folder = named_output(&args.folder)?;
    let store = Store::new(&args.store.folder()?);
    let options = PredictionsOptions { rows: args.rows, seeds: args.seeds, with_dev: args.dev };
    match predictions(&folder, &store, &options, &mut BufWriter::new(io::stdout().lock())) {
        // Unwrapped, so that a closed pipe is recognised.
        Err(Error::Print(error)) => Err(error.into()),
        Err(refusal @ Error::NotFound { .. }) => Err(Usage(refusal.to_string()).into()),
        outcome => Ok(outcome?),
    }
}
