//! `dsgseg score`: score another tool's segmentations against a reference.

use std::path::Path;

use anyhow::ensure;
use dsgseg_metrics::Counts;
use dsgseg_metrics::cuts::Cuts;

use super::flags::CorpusFlags;
use super::scorecard::Scorecard;
use super::summary::SummaryFlags;

const EXAMPLES: &str = "\
Examples:
  dsgseg score gold/ predicted/
  dsgseg score choi lengths.json --json
  dsgseg score gold/ segments.jsonl

Documents are paired by their path below each corpus, whatever the extension. Either side may be
a JSON object of segment lengths in sentences: {\"a.ref\": [6, 3, 4], \"b.ref\": [5, 5]}. The hypothesis
may also be the JSON or JSON Lines of `segment`, or the CSV of `eval --predictions`.";

/// Grade another tool's segmentations with the same metrics as eval
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The true segmentations: a file, a folder, or a name such as choi
    reference: String,
    /// The same documents as the tool cut them
    hypothesis: String,
    #[command(flatten)]
    corpora: CorpusFlags,
    #[command(flatten)]
    summary: SummaryFlags,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let library = args.corpora.library()?;
    let file_of_cuts = |name: &str| match Path::new(name) {
        path if path.is_file() => Cuts::read(path, args.corpora.text.encoding),
        _ => Ok(None),
    };
    let references = match file_of_cuts(&args.reference)? {
        Some(cuts) => cuts.into_documents()?,
        None => library.load(&args.reference, None)?,
    };
    let mut hypotheses = match file_of_cuts(&args.hypothesis)? {
        Some(cuts) => cuts,
        None => Cuts::of(Path::new(&args.hypothesis), library.load(&args.hypothesis, None)?)?,
    };
    let mut ids = std::collections::BTreeSet::new();
    for reference in &references {
        ensure!(
            ids.insert(&reference.id),
            "{} has two documents called {}",
            args.reference,
            reference.id
        );
    }

    // A file of cuts may cover several test sets. It names each by its column heading, which is the
    // corpus's name without `/test`.
    let dataset = match &hypotheses.datasets()[..] {
        [only] => only.clone(),
        _ => args.reference.trim_end_matches('/').trim_end_matches("/test").to_owned(),
    };
    let is_one_pair = references.len() == 1 && hypotheses.names().len() == 1;
    let (mut predicted, mut counts) = (Vec::new(), Vec::new());
    for reference in &references {
        let hypothesis = if is_one_pair {
            hypotheses.take_only(reference)?
        } else {
            hypotheses.take(&dataset, reference)?
        };
        counts.push(Counts::of(&reference.reference, &hypothesis)?);
        predicted.push(hypothesis);
    }
    if let Some(id) = hypotheses.names().next() {
        let count = hypotheses.names().len();
        tracing::warn!(
            "documents that are not in the reference were left out: {count}, such as {id}"
        );
    }
    let predicted: Vec<_> = predicted.iter().collect();
    Ok(Scorecard::of(&references, &predicted, &counts).print(&args.summary)?)
}
