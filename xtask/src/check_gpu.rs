//! `cargo xtask check-gpu`: checks every model on a tch backend against `ndarray`, and times it.

mod bert_base;
mod dropout;
mod fixture;
mod gradients;
mod table;
mod training;

use std::io::{Write, stdout};
use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, anyhow, ensure};
use dsgseg_io::command::Usage;
use dsgseg_models::{Backend, Precision};
use tracing::subscriber::NoSubscriber;

use self::fixture::Fixture;
use self::table::Row;
use crate::libtorch;

/// A name for `--models` that stands for a timing, and not for a check.
const BERT_BASE: &str = "bert-base";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// tch-cuda, or tch-cpu to run the same checks without a GPU
    #[arg(long, default_value = "tch-cuda")]
    backend: Backend,
    /// The models to check, and bert-base to time one of that size [default: all of these]
    #[arg(long, value_delimiter = ',')]
    models: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let (backend, models) = (args.backend, args.models()?);
    if backend == Backend::Ndarray {
        let advice = "ndarray is what the others are compared with; use tch-cuda or tch-cpu";
        return Err(Usage(advice.into()).into());
    }
    libtorch::ensure_built_for(backend)?;
    backend.check()?;

    let fixture = Fixture::new()?;
    write!(stdout(), "{}", table::heading(backend))?;
    // The log of every epoch of every model would bury the table.
    let _quiet = tracing::subscriber::set_default(NoSubscriber::default());
    let mut faults = Vec::new();
    for &model in models.iter().filter(|&&model| model != BERT_BASE) {
        let row = without_panic(|| check(&fixture, model, backend));
        let fault = row.as_ref().map_or_else(|error| Some(format!("{error:#}")), Row::fault);
        write!(stdout(), "{}", table::line(model, row.ok(), fault.is_none()))?;
        faults.extend(fault.map(|fault| format!("\n  {model}: {fault}")));
    }
    match without_panic(|| dropout::check(backend)) {
        Ok(()) => writeln!(stdout(), "\ndropout: the rates, scales and gradients are right")?,
        Err(error) => faults.push(format!("\n  dropout: {error:#}")),
    }
    if models.contains(&BERT_BASE) {
        match without_panic(|| bert_base::time(&fixture, backend)) {
            Ok(rates) => writeln!(stdout(), "{BERT_BASE}: {rates}")?,
            Err(error) => faults.push(format!("\n  {BERT_BASE}: {error:#}")),
        }
    }
    ensure!(faults.is_empty(), "these checks failed on {backend}:{}", faults.concat());
    Ok(writeln!(stdout(), "\nEvery check passed on {backend}.")?)
}

/// tch reports libtorch's errors by panicking. The other checks should still run.
fn without_panic<T>(check: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(check))
        .unwrap_or_else(|_| Err(anyhow!("it stopped with the panic that is printed above")))
}

fn check(fixture: &Fixture, model: &str, backend: Backend) -> Result<Row> {
    let trained = training::check(fixture, &fixture.without_dropout(model)?, backend)?;
    let compare = |precision| gradients::compare(fixture, &trained.model, backend, precision);
    let (float32, bfloat16) = (compare(Precision::F32)?, compare(Precision::Bf16)?);
    // A CPU is only a stand-in here, so it gets few documents to time.
    let documents = fixture.articles(if backend == Backend::TchCuda { 64 } else { 2 });
    let settings = fixture.full_width(model)?;
    let rates = dsgseg_train::bench(&settings, &fixture.context(backend), || documents)?;
    Ok(Row {
        logits: float32.logits,
        gradients: float32.worst_gradient,
        bfloat16: bfloat16.whole,
        resumed: trained.resumed,
        masks: training::resumed_masks(fixture, &fixture.narrow(model)?, backend)?,
        loaded: trained.loaded,
        train_rate: rates.train,
        score_rate: rates.score,
    })
}

impl Args {
    fn models(&self) -> Result<Vec<&'static str>> {
        let mut known = fixture::models();
        known.push(BERT_BASE);
        if self.models.is_empty() {
            return Ok(known);
        }
        let find = |name: &String| {
            known.iter().copied().find(|known| known == name).ok_or_else(|| {
                Usage(format!("`{name}` is not a trained model; use {}", known.join(", "))).into()
            })
        };
        self.models.iter().map(find).collect()
    }
}
