//! `dsgseg train`.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use dsgseg_corpus::Document;
use dsgseg_hash::Fingerprint;
use dsgseg_inference::MODEL_FILE;
use dsgseg_train::{CHECKPOINT_FILE, TrainingJob};

use super::flags::{Compute, CorpusFlags, Overrides};
use super::summary::print_rows;
use super::usage;
use crate::model::{SHIPPED, check_vectors};

const EXAMPLES: &str = "\
Examples:
  dsgseg train my-corpus/ --out my-model
  dsgseg train wiki-standin --model dsg-seg --out my-model --set train.epochs=8
  dsgseg train sample --vectors hashed --out my-model

The simplest corpus is a folder with one file a document, one sentence a line, and a line of
========== between segments. If training is interrupted, the same command resumes it.";

/// One document in this many is held out when there is no dev set.
const HELD_OUT: usize = 10;

/// Train a model on a corpus of segmented documents
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A file, a folder, or a name such as wiki-standin
    corpus: String,
    /// The folder to save the model in
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The kind of model, such as dsg-plus, dsg-seg or textseg
    #[arg(long, value_name = "M", default_value = SHIPPED)]
    model: String,
    /// Documents for choosing the epoch and the threshold [default: the corpus's dev split, or a
    /// tenth of the corpus]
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
    let mut settings = args.overrides.settings(&args.model)?;
    if let Some(source) = &args.vectors {
        settings.set("vectors.source", &source.as_str().into()).map_err(usage)?;
    }
    if !settings.is_trained() {
        return Err(usage(format!(
            "`{0}` needs no training; give `--model {0}` to eval",
            args.model
        )));
    }
    let context = args.compute.context()?;
    check_vectors(settings.vector_source().map(Path::new), &context)?;
    let (train, dev) = documents(args)?;
    std::fs::create_dir_all(&args.out)
        .with_context(|| format!("cannot make the folder {}", args.out.display()))?;
    let (saved, checkpoint) = (args.out.join(MODEL_FILE), args.out.join(CHECKPOINT_FILE));
    if saved.exists() {
        tracing::warn!("{} will be replaced when training ends", saved.display());
    }

    let job = TrainingJob {
        settings: &settings,
        seed: args.seed,
        train: &train,
        dev: &dev,
        folder: &args.out,
    };
    let (_, training) = dsgseg_train::fit(&job, &context)?;
    if let Err(error) = std::fs::remove_file(&checkpoint) {
        tracing::warn!("cannot remove {}: {error}", checkpoint.display());
    }

    let best = training.epochs.iter().find(|epoch| epoch.epoch == training.best_epoch);
    let decoding =
        training.threshold.map_or("least expected Pk".to_owned(), |at| format!("threshold {at}"));
    Ok(print_rows(&[
        ("saved", saved.display().to_string()),
        ("parameters", training.parameters.to_string()),
        ("documents", format!("{} for training, {} for dev", training.documents, dev.len())),
        ("best epoch", format!("{} of {}", training.best_epoch, training.epochs.len())),
        ("dev Pk", best.map_or("n/a".to_owned(), |epoch| format!("{:.2}%", epoch.dev_pk))),
        ("decoding", decoding),
    ])?)
}

/// The training and the dev documents.
fn documents(args: &Args) -> anyhow::Result<(Vec<Document>, Vec<Document>)> {
    let library = args.corpora.library()?;
    let splits = library.splits(&args.corpus)?;
    let mut train = library.load(&splits.train, None)?;
    if let Some(dev) = args.dev.as_ref().or(splits.dev.as_ref()) {
        tracing::info!("training on {}, with {dev} as the dev set", splits.train);
        return Ok((train, library.load(dev, None)?));
    }
    ensure!(
        train.len() > 1,
        "{} has one document, so none can be held out; give --dev",
        args.corpus
    );
    let count = train.len().div_ceil(HELD_OUT);
    tracing::info!(
        "no dev set was given, so {count} of the {} documents are held out",
        train.len()
    );
    train.sort_by_cached_key(|document| {
        Fingerprint::new().add(args.seed.to_le_bytes()).add(&document.id).hex()
    });
    let dev = train.split_off(train.len() - count);
    Ok((train, dev))
}
