//! `dsgseg bench`.

use std::num::NonZeroUsize;
use std::path::Path;

use dsgseg_models::{Context, Settings};
use dsgseg_train::Rates;
use serde::Serialize;

use super::flags::{Compute, CorpusFlags, Overrides};
use super::summary::SummaryFlags;
use crate::model;

const EXAMPLES: &str = "\
Examples:
  dsgseg bench wiki-standin/train
  dsgseg bench wiki-standin/train --model textseg --docs 40 --json";

/// Measure how many documents a second a model prepares, trains on and scores
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file, a folder, or a name such as wiki-standin/train
    corpus: String,
    /// The kind of model, such as dsg-seg, dsg-plus or textseg, or a saved model, whose settings
    /// are used
    #[arg(long, value_name = "M", default_value = "dsg-seg")]
    model: String,
    /// Use the corpus's first N documents
    #[arg(long, value_name = "N", default_value = "400")]
    docs: NonZeroUsize,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    corpora: CorpusFlags,
    #[command(flatten)]
    summary: SummaryFlags,
}

#[derive(Serialize)]
struct Measured<'a> {
    model: &'a str,
    backend: String,
    documents: usize,
    #[serde(flatten)]
    rates: &'a Rates,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let context = args.compute.context()?;
    let settings = args.settings(&context)?;
    let library = args.corpora.library()?;
    // Reading is timed as part of preparing, but fetching and unpacking must not be.
    let corpus = library.splits(&args.corpus)?.train;
    library.load(&corpus, Some(1))?;

    let mut read = Ok(0);
    let rates = dsgseg_train::bench(&settings, &context, || {
        let mut documents = Vec::new();
        read = library.load(&corpus, Some(args.docs.get())).map(|loaded| {
            documents = loaded;
            documents.len()
        });
        documents
    });
    let (documents, rates) = (read?, rates?);

    let measured = Measured {
        model: &args.model,
        backend: args.compute.backend.to_string(),
        documents,
        rates: &rates,
    };
    let rate = |rate: f64| format!("{rate:.1} documents a second");
    let rows = [
        ("model", format!("{} on {}", args.model, measured.backend)),
        ("parameters", rates.parameters.to_string()),
        ("documents", documents.to_string()),
        ("prepare", rate(rates.prepare)),
        ("train", rate(rates.train)),
        ("score", rate(rates.score)),
        (
            "peak memory",
            rates.peak_memory_mb.map_or("n/a".to_owned(), |size| format!("{size:.0} MB")),
        ),
    ];
    Ok(args.summary.print(&measured, &rows)?)
}

impl Args {
    fn settings(&self, context: &Context) -> anyhow::Result<Settings> {
        let name = Path::new(&self.model);
        if model::file(name).exists() {
            return self.overrides.apply(model::saved(name, None, context)?.settings);
        }
        self.overrides.settings(&self.model)
    }
}
