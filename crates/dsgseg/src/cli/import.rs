//! `dsgseg import`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::ensure;
use clap::builder::PossibleValuesParser;
use dsgseg_corpus::text::Language;
use dsgseg_prose::Markup;
use dsgseg_prose::import::{Input, LIST_FILE, Options, SPLITS, Shares};

use super::flags::EncodingFlag;
use super::summary::print_rows;
use super::usage;

const EXAMPLES: &str = "\
Examples:
  dsgseg import docs/ --out my-corpus
  dsgseg import book/ --level 3 --out my-corpus
  dsgseg import dewiki-latest-pages-articles.xml.bz2 --limit 20000 --out dewiki

Each heading becomes a boundary. The corpus has the folders train, dev and test, and documents.csv
says what became of every page.";

/// Make a corpus from documents with headings
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, tar archives, or MediaWiki XML dumps, which may be compressed
    #[arg(value_name = "SOURCE", required = true)]
    sources: Vec<PathBuf>,
    /// A new or empty folder for the corpus
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// How the sources are written, where mediawiki is an XML dump [default: by each file's extension]
    #[arg(long, value_parser = input_names(), value_name = "KIND")]
    input: Option<String>,
    /// Cut at headings of this level and above: 2 is ## or <h2> or == [default: each document's
    /// highest level that is used twice]
    #[arg(long, value_name = "N")]
    level: Option<NonZeroUsize>,
    /// The language, such as de or zh, whose rules split the sentences [default: detected]
    #[arg(long, value_name = "L")]
    language: Option<Language>,
    /// Stop after N documents
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Decides which documents go to dev and test
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The share of the documents that goes to dev, from 0 to 1
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, allow_negative_numbers = true)]
    dev: f64,
    /// The share that goes to test
    #[arg(long, value_name = "SHARE", default_value_t = 0.1, allow_negative_numbers = true)]
    test: f64,
    #[command(flatten)]
    text: EncodingFlag,
}

/// The `--input` that is no markup: MediaWiki's XML dump.
const DUMP: &str = "mediawiki";

fn input_names() -> PossibleValuesParser {
    let markups = Markup::NAMES.iter().filter(|(_, markup)| markup.has_headings());
    PossibleValuesParser::new(markups.map(|&(name, _)| name).chain([DUMP]))
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let input = match args.input.as_deref() {
        None => None,
        Some(DUMP) => Some(Input::Dump),
        Some(name) => Some(Input::Markup(name.parse().map_err(usage)?)),
    };
    let options = Options {
        input,
        level: args.level.map(usize::from),
        language: args.language,
        encoding: args.text.encoding,
        limit: args.limit.map(usize::from),
        seed: args.seed,
        shares: Shares::new(args.dev, args.test).ok_or_else(|| {
            usage("--dev and --test are shares such as 0.2, and must add up to less than 1")
        })?,
    };
    let summary = dsgseg_prose::import::import(&args.sources, &args.out, &options)?;

    let total: usize = summary.documents.iter().sum();
    let mut rows = Vec::new();
    if total > 0 {
        let counts = summary.documents.iter().zip(SPLITS);
        let splits: Vec<_> = counts.map(|(count, split)| format!("{count} {split}")).collect();
        rows.extend([
            ("saved", args.out.display().to_string()),
            ("documents", format!("{total}: {}", splits.join(", "))),
            ("sentences", format!("{} in {} segments", summary.sentences, summary.segments)),
            ("each page", args.out.join(LIST_FILE).display().to_string()),
        ]);
    }
    for (reason, (count, example)) in &summary.left_out {
        rows.push(("left out", format!("{count}, such as {example}: {reason}")));
    }
    rows.extend(summary.dropped.iter().map(|(what, count)| ("removed", format!("{count} {what}"))));
    print_rows(&rows)?;
    ensure!(total > 0, "no document could be imported, so nothing was written");
    Ok(())
}
