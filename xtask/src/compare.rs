//! `cargo xtask compare`: whether two models differ.

use std::path::PathBuf;

use anyhow::Result;
use dsgseg_experiment::report::{Format, Metric, compare, compare_as_json};
use dsgseg_io::command::Usage;

use crate::report::print_from;

const EXAMPLES: &str = "\
Examples:
  cargo xtask compare dsg-seg no-pmi                        in the latest experiment that ran both
  cargo xtask compare dsg-seg textseg --out standin         in one experiment
  cargo xtask compare dsg-seg lexical --metric f1 --json    another metric, for a script";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A row of Table 2
    #[arg(value_name = "A")]
    first: String,
    /// The row to subtract from it
    #[arg(value_name = "B")]
    second: String,
    /// An output folder, or an experiment's name [default: the first with runs of both that were
    /// not trained on the sample, looking in out/, latest first, then in results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// pk, ap, windowdiff, boundary-similarity, f1, precision, recall, document-pk or cut-rate
    #[arg(long, value_name = "M", default_value = "pk", value_parser = metric)]
    metric: Metric,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Print the differences as a LaTeX table
    #[arg(long, conflicts_with = "json")]
    latex: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if args.first == args.second {
        return Err(Usage(format!("name two different rows, not `{}` twice", args.first)).into());
    }
    let rows = [args.first.as_str(), &args.second];
    let format = if args.latex { Format::Latex } else { Format::Terminal };
    print_from(args.out.as_deref(), |folder| {
        if args.json {
            compare_as_json(folder, rows, args.metric)
        } else {
            compare(folder, rows, args.metric, format)
        }
    })
}

/// Parses a metric from its name on the command line, or from its field name in JSON.
fn metric(name: &str) -> Result<Metric, String> {
    let found = Metric::ALL.into_iter().find(|metric| metric.field() == name.replace('-', "_"));
    found.ok_or_else(|| {
        format!("the metrics are {}", Metric::ALL.map(Metric::field).join(", ").replace('_', "-"))
    })
}
