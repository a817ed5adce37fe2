//! `cargo xtask compare`: whether two models differ.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use dsgseg_command::Usage;
use dsgseg_report::Error;

use crate::report::{all_outputs, named_output};

const EXAMPLES: &str = "\
Examples:
  cargo xtask compare dsg-seg no-pmi                        in the latest experiment that ran both
  cargo xtask compare dsg-seg textseg --out results/quick   in the committed results";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A row of Table 2
    #[arg(value_name = "A")]
    first: String,
    /// The row to subtract from it
    #[arg(value_name = "B")]
    second: String,
    /// The experiment's output folder, or its name for the folder in out/ [default: the first with
    /// runs of both, looking in out/, latest first, then in results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.first == args.second {
        return Err(Usage(format!("name two different rows, not `{}` twice", args.first)).into());
    }
    let folders = match &args.out {
        Some(folder) => vec![named_output(folder)?],
        None => all_outputs()?,
    };
    let mut refusals = Vec::new();
    for folder in folders {
        match dsgseg_report::compare(&folder, &args.first, &args.second) {
            Ok(comparison) => {
                tracing::info!("comparing the runs in {}", folder.display());
                return Ok(write!(io::stdout().lock(), "{comparison}")?);
            }
            Err(refusal @ (Error::UnknownRow { .. } | Error::NoRuns { .. })) => {
                refusals.push(refusal.to_string());
            }
            Err(error) => return Err(error.into()),
        }
    }
    Err(Usage(refusals.join("\n")).into())
}
