//! `dsgseg score`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, bail};
use dsgseg_corpus::Segmentation;
use dsgseg_datasets::Library;
use dsgseg_metrics::{Counts, MAX_SENTENCES};

use super::flags::CorpusFlags;
use super::summary::SummaryFlags;

const EXAMPLES: &str = "\
Examples:
  dsgseg score gold/ predicted/
  dsgseg score choi lengths.json --json

Documents are paired by their path below each corpus, whatever the extension. Either side may be
a JSON object of segment lengths in sentences: {\"a.ref\": [6, 3, 4], \"b.ref\": [5, 5]}.";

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

/// Segmentations by document.
type Side = BTreeMap<String, Segmentation>;

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let library = args.corpora.library()?;
    let (references, mut hypotheses) =
        (read(args, &library, &args.reference)?, read(args, &library, &args.hypothesis)?);
    let is_one_pair = references.len() == 1 && hypotheses.len() == 1;
    if !references.keys().all(|id| hypotheses.contains_key(id)) {
        hypotheses = renamed_like(&references, hypotheses);
    }

    let mut total = Counts::default();
    for (id, reference) in &references {
        let hypothesis =
            if is_one_pair { hypotheses.pop_first() } else { hypotheses.remove_entry(id) };
        let (_, hypothesis) =
            hypothesis.with_context(|| format!("{} has no document {id}", args.hypothesis))?;
        total =
            total + Counts::of(reference, &hypothesis).with_context(|| format!("document {id}"))?;
    }
    if let Some((id, _)) = hypotheses.first_key_value() {
        let count = hypotheses.len();
        tracing::warn!(
            "documents that are not in the reference were left out: {count}, such as {id}"
        );
    }
    Ok(args.summary.print_scores(None, &total)?)
}

fn read(args: &Args, library: &Library, corpus: &str) -> anyhow::Result<Side> {
    let path = Path::new(corpus);
    if path.is_file()
        && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    {
        // WikiSection's JSON is a list, so an object can only be lengths.
        let text = dsgseg_files::read_text_as(path, args.corpora.text.encoding)?;
        if text.trim_start().starts_with('{') {
            let side: Side = serde_json::from_str(&text).with_context(|| corpus.to_owned())?;
            if side.is_empty() {
                bail!("{corpus} lists no document");
            }
            let sentences: u64 = side.values().map(|lengths| lengths.sentences() as u64).sum();
            if sentences > MAX_SENTENCES as u64 {
                bail!("{corpus} lists {sentences} sentences, and the limit is {MAX_SENTENCES}");
            }
            return Ok(side);
        }
    }
    let mut side = Side::new();
    for document in library.load(corpus, None)? {
        if side.insert(document.id.clone(), document.reference).is_some() {
            bail!("{corpus} has two documents called {}", document.id);
        }
    }
    Ok(side)
}

/// Gives each hypothesis the name of the reference that differs from it only in its extension,
/// where that is not ambiguous.
fn renamed_like(references: &Side, mut hypotheses: Side) -> Side {
    let by_stem = |side: &Side| {
        let mut ids: BTreeMap<_, Vec<String>> = BTreeMap::new();
        side.keys().for_each(|id| {
            ids.entry(Path::new(id).with_extension("")).or_default().push(id.clone())
        });
        ids
    };
    let ours = by_stem(references);
    for (stem, theirs) in by_stem(&hypotheses) {
        if let (Some([new]), [old]) = (ours.get(&stem).map(Vec::as_slice), theirs.as_slice())
            && let Some(segmentation) = hypotheses.remove(old)
        {
            hypotheses.insert(new.clone(), segmentation);
        }
    }
    hypotheses
}
