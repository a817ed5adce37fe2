//! `cargo xtask errors`: where a row goes wrong.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use dsgseg_corpus::datasets::Availability;
use dsgseg_experiment::records::Store;
use dsgseg_experiment::report::ErrorsOptions;

use crate::options::{MirrorOption, StoreOption};
use crate::report::print_from;

const EXAMPLES: &str = "\
Examples:
  cargo xtask errors dsg-seg                              in the latest experiment that ran it
  cargo xtask errors dsg-seg-plus --dataset choi --limit 1 --out standin --mirror DIR

A near cut is one sentence away from a true boundary.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A row of Table 2
    row: String,
    /// An output folder, or an experiment's name [default: the first with a run of the row that was
    /// not trained on the sample, looking in out/, latest first, then in results/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Only this test set
    #[arg(long, value_name = "NAME")]
    dataset: Option<String>,
    /// The run of this seed [default: the first that has finished]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many documents to show
    #[arg(long, value_name = "N", default_value = "5")]
    limit: NonZeroUsize,
    /// How many sentences to show on each side of an error
    #[arg(long, value_name = "N", default_value = "2")]
    context: NonZeroUsize,
    #[command(flatten)]
    mirror: MirrorOption,
    #[command(flatten)]
    store: StoreOption,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (library, mut corpora) = (args.mirror.library()?, BTreeMap::new());
    // The text of a run from another machine is read from the corpus, unless that needs a download.
    let mut find_document = |corpus: &str, document: &str| {
        let open = || match library.availability(corpus).ok()? {
            Availability::OnDisk | Availability::InMirror => library.open(corpus, None).ok(),
            _ => None,
        };
        let corpus = corpora.entry(corpus.to_owned()).or_insert_with(open).as_ref()?;
        let entry = corpus.entries().iter().find(|entry| entry.id == document)?;
        Some(entry.load().ok()?.into_owned())
    };
    let mut options = ErrorsOptions {
        seed: args.seed,
        dataset: args.dataset.as_deref(),
        limit: args.limit.get(),
        context: args.context.get(),
        store: &Store::new(&args.store.folder()?),
        find_document: &mut find_document,
    };
    print_from(args.out.as_deref(), |folder| {
        dsgseg_experiment::report::errors(folder, &args.row, &mut options)
    })
}
