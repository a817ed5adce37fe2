//! `dsgseg eval`.

use std::path::PathBuf;

use dsgseg_metrics::Counts;

use super::flags::{Compute, CorpusFlags};
use super::summary::SummaryFlags;
use crate::model::{self, SHIPPED};

const EXAMPLES: &str = "\
Examples:
  dsgseg eval choi
  dsgseg eval sample/test --model every-5
  dsgseg eval held-out/ --model my-model --json";

/// Score a model against a corpus's own boundaries
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file, a folder, or a name such as choi or wiki-standin/test
    corpus: String,
    /// A saved model, or lexical, never-cut, every-N or random [default: the shipped dsg-plus]
    #[arg(long, value_name = "M")]
    model: Option<PathBuf>,
    /// Where the model's word vectors are, in place of the source that it names
    #[arg(long, value_name = "PATH")]
    vectors: Option<PathBuf>,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    corpora: CorpusFlags,
    #[command(flatten)]
    summary: SummaryFlags,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let (context, vectors) = (args.compute.context()?, args.vectors.as_deref());
    // Unlike `segment`, never fall back on `lexical`: its score would pass for the model's.
    let model = match &args.model {
        Some(name) => {
            model::baseline(name).map_or_else(|| model::trained(name, vectors, &context), Ok)?
        }
        None => model::shipped(vectors, &context)?,
    };
    let documents = args.corpora.library()?.load(&args.corpus, None)?;
    let counts = (documents.iter().zip(model.predict(&documents)?))
        .map(|(document, prediction)| Counts::of(&document.reference, &prediction.segmentation))
        .sum::<Result<Counts, _>>()?;
    let name = args.model.as_ref().map_or(SHIPPED.into(), |name| name.to_string_lossy());
    Ok(args.summary.print_scores(Some(&name), &counts)?)
}
