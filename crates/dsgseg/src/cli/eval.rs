//! `dsgseg eval`: score a model against a corpus's own boundaries.

use std::io::{self, Write};
use std::path::PathBuf;

use dsgseg_corpus::{Corpus, Document, Sketch};
use dsgseg_metrics::{AveragePrecision, Counts, Metric};
use dsgseg_models::{Model, Shipped};

use super::flags::{Compute, CorpusFlags};
use super::groups::{Grouping, Groups};
use super::scorecard::Scorecard;
use super::summary::SummaryFlags;
use super::topics::TopicScores;
use crate::scores::predict_for_reader;
use crate::{Options, model};

const EXAMPLES: &str = "\
Examples:
  dsgseg eval choi
  dsgseg eval talks/test --detail 1
  dsgseg eval wild/dev --by folder --level 3
  dsgseg eval sample/test --model every-5
  dsgseg eval held-out/ --model my-model --json
  dsgseg eval my-corpus/test --per-document --predictions gaps.csv > documents.csv";

/// Score a model against a corpus's own boundaries
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file, a folder, or a name such as choi or wiki-standin/test
    corpus: String,
    /// A saved model, or dsg-deep, dsg-plus, dsg-multi, lexical, never-cut, every-N or random [default:
    /// dsg-deep for English, and otherwise dsg-multi]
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
    /// Also score each group of documents, beside never cutting
    #[arg(long, value_name = "GROUPS", conflicts_with = "per_document")]
    by: Option<Grouping>,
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
    // The `segment.*` settings change only the cuts that `segment` makes, so those are scored.
    let sets_segment = args.settings.iter().any(|setting| setting.trim().starts_with("segment."));
    let detail = args.detail.or(sets_segment.then_some(1.0));
    if let Some(detail) = detail {
        Options::new().detail(detail).check()?;
    }
    let corpus = args.corpora.library()?.open(&args.corpus, None)?;
    let Candidate { name, model, trained_on } = Candidate::load(args, &corpus)?;
    let mut notes = Vec::new();
    notes.extend(unread_languages(&model, &name, &corpus)?);
    notes.extend(trained_on.warning(&name, &args.corpus, &corpus));
    for note in &notes {
        tracing::warn!("{note}");
    }

    let documents = corpus.load()?;
    let predictions = match detail {
        Some(detail) => predict_for_reader(&model, &documents, detail)?,
        None => model.predict(&documents)?,
    };
    let scored = || documents.iter().zip(&predictions);
    if let Some(path) = &args.predictions {
        let gaps =
            scored().map(|(document, own)| (document, &own.probabilities[..], &own.segmentation));
        dsgseg_io::write(path, &dsgseg_metrics::cuts::predictions_csv(gaps))?;
    }
    let mut counts = Vec::new();
    for (document, prediction) in scored() {
        counts.push(Counts::of(&document.reference, &prediction.segmentation)?);
    }
    if args.per_document {
        return Ok(io::stdout().write_all(&per_document(&documents, &counts))?);
    }

    let cuts: Vec<_> = predictions.iter().map(|prediction| &prediction.segmentation).collect();
    let mut scorecard = Scorecard::of(&documents, &cuts, &counts);
    scorecard.model = Some(name);
    scorecard.notes = notes;
    scorecard.topics = TopicScores::of(&model, scored());
    let references: Vec<_> = documents.iter().map(|document| &document.reference).collect();
    let probabilities: Vec<_> = predictions.into_iter().map(|own| own.probabilities).collect();
    scorecard.ap = Some(AveragePrecision::of(&references, &probabilities).value);
    if let Some(grouping) = args.by {
        scorecard.groups = Some(Groups::of(grouping, &documents, &probabilities, &counts)?);
    }
    Ok(scorecard.print(&args.summary)?)
}

/// The model to score.
struct Candidate {
    name: String,
    model: Model,
    trained_on: Sketch,
}

impl Candidate {
    fn load(args: &Args, corpus: &Corpus) -> anyhow::Result<Self> {
        let context = args.compute.context()?;
        let vectors = args.vectors.as_deref();
        let (name, saved) = match &args.model {
            Some(path) => {
                let name = path.to_string_lossy().into_owned();
                if let Some(model) = model::baseline(path, &args.settings)? {
                    return Ok(Self { name, model, trained_on: Sketch::default() });
                }
                (name, model::saved(path, vectors, &context)?)
            }
            None => {
                let shipped = Shipped::for_corpus(corpus)?;
                (shipped.name.to_owned(), model::open_shipped(shipped, vectors, &context)?)
            }
        };
        let saved = model::changed(saved, &args.settings)?;
        let trained_on = saved.trained_on().clone();
        Ok(Self { name, model: saved.load(&context).map_err(model::describe)?, trained_on })
    }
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
            known.iter().map(|language| language.name()).collect::<Vec<_>>().join(", "),
            100.0 * share,
            others[0].0.name(),
        )
    }))
}

fn per_document(documents: &[Document], counts: &[Counts]) -> Vec<u8> {
    // One document's Pk is its `DocumentPk`, and average precision is a figure of a whole corpus.
    let mut metrics = Metric::ALL.to_vec();
    metrics.retain(|metric| !matches!(metric, Metric::DocumentPk | Metric::AveragePrecision));
    let mut header = vec!["document"];
    header.extend(metrics.iter().map(|metric| metric.field()));
    header.extend(["sentences", "segments", "windows", "pk_errors"]);
    header.extend(["right_cuts", "near_cuts", "missed_cuts", "false_cuts"]);

    let mut lines = vec![header.into_iter().map(String::from).collect::<Vec<_>>()];
    for (Document { id, reference, .. }, counts) in documents.iter().zip(counts) {
        let mut line = vec![id.clone()];
        let scores = metrics.iter().filter_map(|metric| metric.of(&[*counts]));
        line.extend(scores.map(|score| format!("{score:.4}")));
        let sizes =
            [reference.sentences(), reference.segments(), counts.windows(), counts.pk_errors()];
        line.extend(sizes.iter().chain(&counts.cuts()).map(usize::to_string));
        lines.push(line);
    }
    dsgseg_io::to_csv(lines)
}
