//! `cargo xtask report`: rebuild tables and pages from run records, or print part of a table.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dsgseg_experiment::records::{self, Manifest};
use dsgseg_experiment::report::{self, Error, Format, Selection, TableName};
use dsgseg_io::command::Usage;

use crate::workspace;

const EXAMPLES: &str = "\
Examples:
  cargo xtask report                      every experiment in out/ and results/
  cargo xtask report standin --with ap    one experiment, with one more table
  cargo xtask report quick --rows textseg,dsg-seg --columns choi,MEAN7 --format tex";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// An output folder, or an experiment's name for its folder in out/ or else in results/
    /// [default: every folder in both]
    #[arg(value_name = "EXPERIMENT")]
    folder: Option<PathBuf>,
    /// Also write these tables, as table2-NAME; in results/, only for an experiment that is named
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = table_name(TableName::EXTRAS.into()))]
    with: Vec<TableName>,
    #[command(flatten)]
    print: Option<Print>,
}

/// Any of these prints one table, and leaves the folder alone.
#[derive(clap::Args)]
#[group(conflicts_with = "with")]
#[command(next_help_heading = "Print one table, and write nothing")]
struct Print {
    /// Which table [default: 2]
    #[arg(long, value_name = "NAME", value_parser = table_name(TableName::all()))]
    table: Option<TableName>,
    /// Only these rows, in this order; a model's name stands for its whole grid
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    rows: Vec<String>,
    /// Only these columns, in this order
    #[arg(long, value_name = "X,Y", value_delimiter = ',')]
    columns: Vec<String>,
    /// Leave out rows and columns that have no figure
    #[arg(long)]
    compact: bool,
    /// Leave out the notes below the table
    #[arg(long)]
    no_notes: bool,
    /// Markdown, LaTeX or CSV [default: aligned for a terminal]
    #[arg(long, value_parser = ["md", "tex", "csv"])]
    format: Option<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if let Some(print) = args.print {
        return print_table(args.folder.as_deref(), print);
    }
    let folders = match &args.folder {
        Some(name) => vec![named_output(name)?],
        None => all_outputs()?,
    };
    // Everything is written before anything is printed, so that a closed pipe leaves no stale table.
    let mut shown = Vec::new();
    for folder in folders {
        let takes_extras = args.folder.is_some() || folder.starts_with(workspace::out());
        let extras = if takes_extras { &args.with[..] } else { &[] };
        shown.push(report::write(&folder, extras)?);
        tracing::info!("wrote the tables and report.html in {}", folder.display());
    }
    Ok(write!(io::stdout().lock(), "{}", shown.join("\n"))?)
}

fn print_table(folder: Option<&Path>, print: Print) -> Result<()> {
    let selection = Selection {
        rows: print.rows,
        columns: print.columns,
        is_compact: print.compact,
        hides_notes: print.no_notes,
        format: match print.format.as_deref() {
            Some("md") => Format::Markdown,
            Some("tex") => Format::Latex,
            Some("csv") => Format::Csv,
            _ => Format::Terminal,
        },
    };
    let table = print.table.unwrap_or(TableName::Scores);
    print_from(folder, |folder| report::select(folder, table, &selection))
}

/// Prints what `show` gives for the named folder, or else for the first that has what it needs. Runs
/// on the bundled sample say nothing about a model, so they are read only if they are named.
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
        if named.is_none()
            && Manifest::read(&folder)?.as_ref().is_some_and(report::is_pipeline_check)
        {
            refusals.push(format!(
                "{} was trained on the sample; name it to read it",
                folder.display()
            ));
            continue;
        }
        match show(&folder) {
            Ok(text) => {
                tracing::info!("reading the runs in {}", folder.display());
                return Ok(write!(io::stdout().lock(), "{text}")?);
            }
            Err(refusal @ Error::NotFound { .. }) => refusals.push(refusal.to_string()),
            Err(error) => return Err(error.into()),
        }
    }
    Err(Usage(refusals.join("\n")).into())
}

/// The output folder that the caller named. An experiment's is in out/, or else in results/.
pub(crate) fn named_output(name: &Path) -> Result<PathBuf> {
    let mut folders = vec![name.to_owned()];
    // A mistyped path must not lead to some other folder that happens to end the same way.
    if let (1, Some(experiment)) = (name.components().count(), name.file_stem()) {
        folders = vec![workspace::output_folder(name), committed().join(experiment)];
    }
    for folder in &folders {
        if Manifest::read(folder)?.is_some() {
            return Ok(folder.clone());
        }
    }
    Err(Usage(records::Error::NoManifest(folders.remove(0)).to_string()).into())
}

fn committed() -> PathBuf {
    workspace::root().join("results")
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
    folders.extend(within(committed()));
    if folders.is_empty() {
        let advice = "out/ and results/ hold no experiment; run `cargo xtask reproduce` first, or \
            name a folder";
        return Err(Usage(advice.to_owned()).into());
    }
    Ok(folders)
}

fn table_name(tables: Vec<TableName>) -> impl TypedValueParser<Value = TableName> {
    let names: Vec<&str> = tables.iter().map(|table| table.name()).collect();
    PossibleValuesParser::new(names).try_map(move |name| {
        tables.iter().copied().find(|table| table.name() == name).ok_or("no such table")
    })
}
