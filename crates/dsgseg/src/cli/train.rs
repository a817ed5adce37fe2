//! `dsgseg train`: train or fine-tune a model on segmented documents.

use std::path::{Path, PathBuf};

use anyhow::Context;
use dsgseg_corpus::datasets::{Weighted, hold_out};
use dsgseg_corpus::text::WordRule;
use dsgseg_corpus::{Corpus, overlap, overlap_warning};
use dsgseg_models::{MODEL_FILE, SavedModel, Settings, Shipped, TrainConfig};
use dsgseg_train::{CHECKPOINT_FILE, TrainingJob};

use super::flags::{Compute, CorpusFlags, Overrides};
use super::summary::print_rows;
use super::usage;
use crate::model::{self, check_vectors};

const EXAMPLES: &str = "\
Examples:
  dsgseg train my-corpus/ --out my-model
  dsgseg train wiki-standin --model dsg-seg --out my-model --set train.epochs=8
  dsgseg train my-corpus/ --out my-model --init
  dsgseg train wiki-en talks:3 --out my-model
  dsgseg train sample --vectors hashed --out my-model

The simplest corpus is a folder with one file a document, one sentence a line, and a line of
========== between segments. If training is interrupted, the same command resumes it.";

/// Train a model on a corpus of segmented documents
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Files, folders, or names such as wiki-standin. CORPUS:W uses each of its documents W times
    /// an epoch
    #[arg(value_name = "CORPUS", required = true)]
    training: Vec<String>,
    /// The folder to save the model in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace another job's checkpoint or model in DIR. This job's own checkpoint is still resumed
    #[arg(long)]
    force: bool,
    /// The kind of model, such as dsg-plus, dsg-seg or textseg
    #[arg(long, value_name = "M", default_value = Shipped::fast().name)]
    model: String,
    /// Fine-tune a saved or shipped model in place of starting at random [default MODEL: dsg-deep or
    /// dsg-multi, by the corpus's language]
    #[arg(long, value_name = "MODEL", conflicts_with = "model")]
    init: Option<Option<PathBuf>>,
    /// Documents for choosing the epoch and the threshold [default: each corpus's dev split, or a
    /// tenth of it]
    #[arg(long, value_name = "CORPUS")]
    dev: Option<String>,
    /// minilm, google-news, hashed, a vector file, or a BERT-type model's folder or hub name
    /// [default: minilm]
    #[arg(long, value_name = "V")]
    vectors: Option<String>,
    /// Decides initial weights, shuffling, dropout and which documents are held out
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    compute: Compute,
    #[command(flatten)]
    corpora: CorpusFlags,
}

pub(super) fn run(args: &Args) -> anyhow::Result<()> {
    let context = args.compute.context()?;
    let vectors = args.vectors.as_deref().map(Path::new);
    // A corpus may need a download, so it is read after the flags are checked, where that is possible.
    let mut corpora = None;
    let init = match &args.init {
        None => None,
        Some(Some(name)) => Some(model::saved(name, vectors, &context)?),
        Some(None) => {
            let (train, _) = corpora.insert(documents(args)?);
            let shipped = Shipped::for_corpus(train)?;
            tracing::info!("fine-tuning {}, the shipped model for this language", shipped.name);
            Some(model::open_shipped(shipped, vectors, &context)?)
        }
    };
    let mut settings = match &init {
        Some(saved) => tuning_settings(args, saved)?,
        None => args.overrides.settings(&args.model)?,
    };
    if let Some(source) = &args.vectors {
        settings.set("vectors.source", &source.as_str().into()).map_err(usage)?;
    }
    if !settings.is_trained() {
        return Err(usage(format!(
            "`{0}` needs no training; give `--model {0}` to eval",
            args.model
        )));
    }
    check_vectors(settings.vector_source().map(Path::new), &context)?;
    let (train, dev) = match corpora {
        Some(corpora) => corpora,
        None => documents(args)?,
    };
    let is_for_english = |shipped: &Shipped| shipped.name != Shipped::multilingual().name;
    if let Some(named) = args.init.as_ref().and_then(|name| Shipped::named(name.as_ref()?))
        && is_for_english(named)
        && !is_for_english(Shipped::for_corpus(&train)?)
    {
        tracing::warn!(
            "{} reads only English; --init with no name chooses by language",
            named.name
        );
    }
    if init.is_none() && !args.overrides.has("words") && train.needs_unicode_words() {
        tracing::info!("using words=unicode, because the paper's word rule misreads this corpus");
        settings.model.words = WordRule::Unicode;
    }
    if !args.overrides.has("train.warmup_steps") {
        shorten_warmup(&mut settings.train, train.entries().len());
    }
    std::fs::create_dir_all(&args.out)
        .with_context(|| format!("cannot make the folder {}", args.out.display()))?;

    let job = TrainingJob {
        settings: &settings,
        seed: args.seed,
        train: &train,
        dev: &dev,
        init: init.as_ref(),
        folder: &args.out,
        portable_checkpoint: None,
        replace: args.force,
    };
    let training = match dsgseg_train::fit(&job, &context) {
        Err(dsgseg_train::Error::Occupied(what)) => {
            return Err(usage(format!(
                "{what}. Training would replace it; give another --out, or add --force to replace it"
            )));
        }
        fitted => fitted?.1,
    };
    let checkpoint = args.out.join(CHECKPOINT_FILE);
    if let Err(error) = std::fs::remove_file(&checkpoint) {
        tracing::warn!("cannot remove {}: {error}", checkpoint.display());
    }

    let best_epoch = match training.best_epoch {
        0 => format!("0 of {}: the starting weights", training.epochs.len()),
        best => format!("{best} of {}", training.epochs.len()),
    };
    let decoding =
        training.threshold.map_or("least expected Pk".to_owned(), |at| format!("threshold {at}"));
    Ok(print_rows(&[
        ("saved", args.out.join(MODEL_FILE).display().to_string()),
        ("parameters", training.parameters.to_string()),
        (
            "documents",
            format!("{} for training, {} for dev", training.documents, dev.entries().len()),
        ),
        ("best epoch", best_epoch),
        ("dev Pk", training.dev_pk.map_or("n/a".to_owned(), |pk| format!("{pk:.2}%"))),
        ("decoding", decoding),
    ])?)
}

/// The saved model's own settings, with the user's changes.
fn tuning_settings(args: &Args, saved: &SavedModel) -> anyhow::Result<Settings> {
    let settings = args.overrides.apply(saved.tuning_settings())?;
    match saved.settings.fixed_difference(&settings) {
        Some(key) => Err(usage(format!(
            "`{key}` cannot change with --init, because the saved weights depend on it"
        ))),
        None => Ok(settings),
    }
}

/// A recipe's warm-up suits a large corpus. On a small one it gets at most a tenth of the steps.
fn shorten_warmup(config: &mut TrainConfig, mut documents: usize) {
    if config.documents > 0 {
        documents = documents.min(config.documents);
    }
    let most = documents.div_ceil(config.batch_size) * config.epochs / 10;
    if config.warmup_steps > most {
        tracing::info!("using train.warmup_steps={most}, because the run is short");
        config.warmup_steps = most;
    }
}

/// The training and the dev documents.
fn documents(args: &Args) -> anyhow::Result<(Corpus, Corpus)> {
    let library = args.corpora.library()?;
    let mut named = Vec::new();
    for text in &args.training {
        for Weighted { corpus, weight } in Weighted::parse(text)? {
            named.push((library.splits(&corpus)?, weight));
        }
    }
    // Two corpora may share a dev set, as wiki-en and wiki-standin do.
    let mut dev: Vec<(String, Option<Corpus>)> =
        args.dev.iter().map(|name| (name.clone(), None)).collect();
    let mut train = Vec::new();
    for (splits, weight) in named {
        let mut own = library.open(&splits.train, None)?;
        if let Some(name) = args.dev.as_ref().or(splits.dev.as_ref()) {
            tracing::info!("training on {}, with {name} as the dev set", splits.train);
            if dev.iter().all(|(known, _)| known != name) {
                dev.push((name.clone(), None));
            }
        } else {
            let (rest, mut held) = hold_out(&own, 1, args.seed).with_context(|| {
                format!("{} has one document, so none can be held out; give --dev", splits.train)
            })?;
            let [count, all] = [&held[0], &own].map(|corpus| corpus.entries().len());
            tracing::info!("no dev set was given, so {count} of the {all} documents are held out");
            dev.push((format!("the held-out part of {}", splits.train), held.pop()));
            own = rest;
        }
        train.push((own, weight));
    }
    let train = Corpus::join(train);
    let mut parts = Vec::new();
    for (name, held) in dev {
        let part = match held {
            Some(part) => part,
            None => library.open(&name, None)?,
        };
        if let count @ 1.. = overlap(&train, &part) {
            let warning =
                overlap_warning(count, part.entries().len(), &name, &args.training.join("+"));
            tracing::warn!("{warning}");
        }
        parts.push((part, 1.0));
    }
    Ok((train, Corpus::join(parts)))
}
