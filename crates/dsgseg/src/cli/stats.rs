//! `dsgseg stats`: count a corpus's documents, sentences, segments and words.

use super::flags::CorpusFlags;
use super::summary::SummaryFlags;

const EXAMPLES: &str = "\
Examples:
  dsgseg stats sample/train
  dsgseg stats my-corpus/ --json";

/// Count a corpus's documents, sentences, segments and words
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file, a folder, or a name such as choi or wiki-standin/test
    corpus: String,
    #[command(flatten)]
    corpora: CorpusFlags,
    #[command(flatten)]
    summary: SummaryFlags,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let stats = args.corpora.library()?.open(&args.corpus, None)?.stats();
    let spread = |mean: f64, deviation: f64| format!("{mean:.2} ± {deviation:.2}");
    let rows = [
        ("documents", stats.documents.to_string()),
        ("sentences", stats.sentences.to_string()),
        ("segments", stats.segments.to_string()),
        ("words", stats.words.to_string()),
        ("sentences a segment", spread(stats.segment_length_mean, stats.segment_length_std)),
        (
            "segments a document",
            spread(stats.segments_per_document_mean, stats.segments_per_document_std),
        ),
    ];
    Ok(args.summary.print(&stats, &rows)?)
}
