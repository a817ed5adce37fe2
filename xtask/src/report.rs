//! `cargo xtask report`: rebuild tables and pages from run records.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dsgseg_experiment::records::Manifest;
use dsgseg_experiment::report::{Error, Extra, Options};
use dsgseg_io::command::Usage;

use crate::workspace;

const EXAMPLES: &str = "\
Examples:
  cargo xtask report                              every experiment in out/ and results/
  cargo xtask report results/standin              one folder
  cargo xtask report quick --with windowdiff,f1   out/quick, with two more tables
  cargo xtask report quick --rows textseg,dsg-seg --columns choi,MEAN7 --no-notes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// An output folder, or an experiment's name for its folder in out/ [default: every folder in
    /// out/ and results/]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Also write these tables, as table2-NAME; in results/, only if DIR names the folder
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = extra())]
    with: Vec<Extra>,
    /// Leave rows and columns that have no figure out of the LaTeX tables
    #[arg(long)]
    compact: bool,
    /// Show only these rows, in this order; a model's name stands for its whole grid
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    rows: Vec<String>,
    /// Show only these columns of Table 2, in this order
    #[arg(long, value_name = "X,Y", value_delimiter = ',')]
    columns: Vec<String>,
    /// Leave out the notes below the tables
    #[arg(long)]
    no_notes: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let asked = Options {
        extras: args.with,
        is_compact: args.compact,
        rows: args.rows,
        columns: args.columns,
        hides_notes: args.no_notes,
    };
    let plain = Options::default();
    let is_selection = !(asked.rows.is_empty() && asked.columns.is_empty());
    let mut jobs = Vec::new();
    if let Some(folder) = &args.folder {
        jobs.push((named_output(folder)?, &asked));
    } else {
        for folder in all_outputs()? {
            // The committed tables change only if their folder is named.
            if folder.starts_with(workspace::out()) {
                jobs.push((folder, &asked));
            } else if !is_selection {
                jobs.push((folder, &plain));
            }
        }
    }
    // Everything is written before anything is printed, so that a closed pipe leaves no stale table.
    let (mut shown, mut refusals) = (Vec::new(), Vec::new());
    for (folder, options) in jobs {
        match dsgseg_experiment::report::write(&folder, options) {
            Ok(tables) => {
                shown.push(tables);
                tracing::info!("wrote the tables and report.html in {}", folder.display());
            }
            Err(refusal @ (Error::UnknownRow { .. } | Error::NotFound(_))) => {
                refusals.push(refusal.to_string());
            }
            Err(error) => return Err(error.into()),
        }
    }
    if shown.is_empty() && refusals.is_empty() {
        refusals.push("out/ holds no experiment; name a folder".to_owned());
    }
    if shown.is_empty() {
        return Err(Usage(refusals.join("\n")).into());
    }
    Ok(write!(io::stdout().lock(), "{}", shown.join("\n"))?)
}

/// Prints what `show` gives for the named folder, or else for the first that has the rows it needs.
pub(crate) fn print_from(
    named: Option<&Path>,
    mut show: impl FnMut(&Path) -> Result<String, Error>,
) -> Result<()> {
    let folders = match named {
        Some(folder) => vec![named_output(folder)?],
        None => all_outputs()?,
    };
    let mut refusals = Vec::new();
    for folder in folders {
        match show(&folder) {
            Ok(text) => {
                tracing::info!("reading the runs in {}", folder.display());
                return Ok(write!(io::stdout().lock(), "{text}")?);
            }
            Err(
                refusal @ (Error::UnknownRow { .. } | Error::NoRuns { .. } | Error::NotFound(_)),
            ) => {
                refusals.push(refusal.to_string());
            }
            Err(error) => return Err(error.into()),
        }
    }
    Err(Usage(refusals.join("\n")).into())
}

/// The output folder that the caller named.
pub(crate) fn named_output(name: &Path) -> Result<PathBuf> {
    // A mistyped path must not lead to some other folder that happens to end the same way.
    let folder = match name.components().count() {
        1 => workspace::output_folder(name),
        _ => name.to_owned(),
    };
    match Manifest::read(&folder)? {
        Some(_) => Ok(folder),
        None => {
            Err(Usage(dsgseg_experiment::records::Error::NoManifest(folder).to_string()).into())
        }
    }
}

/// Every output folder: those in out/, latest first, then those in results/.
pub(crate) fn all_outputs() -> Result<Vec<PathBuf>> {
    let within = |parent: PathBuf| {
        let entries = parent.read_dir().into_iter().flatten().flatten();
        let mut folders: Vec<_> = entries.map(|entry| entry.path()).collect();
        // A damaged manifest stays in the list, to be reported when it is read.
        folders.retain(|folder| !matches!(Manifest::read(folder), Ok(None)));
        folders.sort();
        folders
    };
    let mut folders = within(workspace::out());
    folders.sort_by_cached_key(|folder| {
        std::cmp::Reverse(folder.join("runs").metadata().and_then(|of| of.modified()).ok())
    });
    folders.extend(within(workspace::root().join("results")));
    if folders.is_empty() {
        let advice = "out/ and results/ hold no experiment; run `cargo xtask reproduce` first, or \
            name a folder";
        return Err(Usage(advice.to_owned()).into());
    }
    Ok(folders)
}

fn extra() -> impl TypedValueParser<Value = Extra> {
    PossibleValuesParser::new(Extra::ALL.map(Extra::name)).try_map(|name| {
        let found = Extra::ALL.into_iter().find(|extra| extra.name() == name);
        found.ok_or("no such table")
    })
}
