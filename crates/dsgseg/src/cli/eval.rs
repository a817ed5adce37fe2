//! `dsgseg eval`: score a model against a corpus's own boundaries.

use std::io::{self, Write};
use std::path::PathBuf;

use dsgseg_corpus::{Corpus, Document, Sketch};
use dsgseg_metrics::{AveragePrecision, Counts, Metric};
use dsgseg_models::{Model, Shipped};

use super::flags::{Compute, CorpusFlags};
use super::summary::SummaryFlags;
use super::topics::TopicScores;
use crate::scores::predict_for_reader;
use crate::{Options, model};

const EXAMPLES: &str = "\
Examples:
  dsgseg eval choi
  dsgseg eval talks/test --detail 1
  dsgseg eval sample/test --model every-5
  dsgseg eval held-out/ --model my-model --json
  dsgseg eval my-corpus/test --per-document --predictions gaps.csv > documents.csv";

/// Score a model against a corpus's own boundaries
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file, a folder, or a name such as choi or wiki-standin/test
    corpus: String,
    /// A saved model, or dsg-multi, lexical, never-cut, every-N or random [default: the shipped dsg-plus]
    #[arg(long, value_name = "M")]
    model: Option<PathBuf>,
    /// Where the model's word vectors are, in place of the source that it names
    #[arg(long, value_name = "PATH")]
    vectors: Option<PathBuf>,
    /// Score the cuts that `segment --detail X` would make, in place of those with the least expected Pk
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    detail: Option<f32>,
    /// Change segment.share, segment.spacing or segment.window, which implies --detail 1, or
    /// precision; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// Print each document's scores as CSV, in place of the summary
    #[arg(long, conflicts_with = "json")]
    per_document: bool,
    /// Write each gap's probability and cuts to this file, as CSV
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    corpora: CorpusFlags,
    #[command(flatten)]
    summary: SummaryFlags,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    args.detail.into_iter().fold(Options::new(), Options::detail).check()?;
    let (context, vectors) = (args.compute.context()?, args.vectors.as_deref());
    let baseline = match &args.model {
        Some(name) => model::baseline(name, &args.settings)?,
        None => None,
    };
    let (model, trained_on) = match baseline {
        Some(baseline) => (baseline, Sketch::default()),
        None => {
            let saved = match &args.model {
                Some(name) => model::saved(name, vectors, &context)?,
                None => model::open_shipped(Shipped::english(), vectors, &context)?,
            };
            let saved = model::changed(saved, &args.settings)?;
            let trained_on = saved.trained_on().clone();
            (saved.load(&context).map_err(model::describe)?, trained_on)
        }
    };
    let corpus = args.corpora.library()?.open(&args.corpus, None)?;
    let name =
        args.model.as_ref().map_or(Shipped::english().name.into(), |name| name.to_string_lossy());
    let mut notes = Vec::from_iter(unread_languages(&model, &name, &corpus)?);
    notes.extend(trained_on.warning(&name, &args.corpus, &corpus));
    notes.iter().for_each(|note| tracing::warn!("{note}"));

    let documents = corpus.load()?;
    // Only the cuts of `segment` follow its settings.
    let has_cut_rule = args.settings.iter().any(|change| change.trim().starts_with("segment."));
    let predictions = match args.detail.or(has_cut_rule.then_some(1.0)) {
        Some(detail) => predict_for_reader(&model, &documents, detail)?,
        None => model.predict(&documents)?,
    };
    let scored = || documents.iter().zip(&predictions);
    if let Some(path) = &args.predictions {
        let gaps =
            scored().map(|(document, it)| (document, &it.probabilities[..], &it.segmentation));
        dsgseg_io::write(path, &dsgseg_metrics::cuts::predictions_csv(gaps))?;
    }
    let counts = scored().map(|(document, it)| Counts::of(&document.reference, &it.segmentation));
    let counts = counts.collect::<Result<Vec<_>, _>>()?;
    if args.per_document {
        return Ok(io::stdout().write_all(&per_document(&documents, &counts))?);
    }
    let topics = TopicScores::of(&model, scored());
    let references: Vec<_> = documents.iter().map(|document| &document.reference).collect();
    let probabilities: Vec<_> = predictions.into_iter().map(|each| each.probabilities).collect();
    let ap = AveragePrecision::of(&references, &probabilities).value;
    Ok(args.summary.print_scores(
        Some(&name),
        &counts.into_iter().sum(),
        Some(ap),
        topics,
        &notes,
    )?)
}

/// A warning, if over a fifth of the corpus is in languages that the model was not trained on.
fn unread_languages(model: &Model, name: &str, corpus: &Corpus) -> anyhow::Result<Option<String>> {
    let known = model.languages();
    // A model trained on more than three languages is taken to have multilingual word vectors,
    // which let it read other languages too.
    if known.is_empty() || known.len() > 3 {
        return Ok(None);
    }
    let mut others = corpus.languages()?;
    others.retain(|(language, _)| !known.contains(language));
    let share: f64 = others.iter().map(|(_, share)| share).sum();
    Ok((share > 0.2).then(|| {
        format!(
            "{name} cannot read this corpus: it was trained on {}, but {:.0}% of the documents are \
             in another language, mostly {}. Its scores say little about the model",
            Vec::from_iter(known.iter().map(|language| language.name())).join(", "),
            100.0 * share,
            others[0].0.name(),
        )
    }))
}

fn per_document(documents: &[Document], counts: &[Counts]) -> Vec<u8> {
    let metrics = Vec::from_iter(
        Metric::ALL
            .into_iter()
            .filter(|it| !matches!(it, Metric::DocumentPk | Metric::AveragePrecision)),
    );
    let sizes = "sentences segments windows pk_errors right_cuts near_cuts missed_cuts false_cuts";
    let header =
        ["document"].into_iter().chain(metrics.iter().map(|it| it.field())).chain(sizes.split(' '));
    let line = |(Document { id, reference, .. }, counts): (&Document, &Counts)| {
        let scores =
            metrics.iter().filter_map(|metric| Some(format!("{:.4}", metric.of(&[*counts])?)));
        let sizes =
            [reference.sentences(), reference.segments(), counts.windows(), counts.pk_errors()];
        let sizes = sizes.into_iter().chain(counts.cuts()).map(|size| size.to_string());
        Vec::from_iter([id.clone()].into_iter().chain(scores).chain(sizes))
    };
    let lines = documents.iter().zip(counts).map(line);
    dsgseg_io::to_csv([header.map(String::from).collect()].into_iter().chain(lines))
}
