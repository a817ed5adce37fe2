//! `cargo xtask check-gpu`: checks every model on a tch backend against `ndarray`, and times it.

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

#[derive(clap::Args)]
pub(crate) struct Args {
    /// tch-cuda, or tch-cpu to run the same checks without a GPU
    #[arg(long, default_value = "tch-cuda")]
    backend: Backend,
    /// The models to check [default: every model that is trained]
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
    for &model in &models {
        // tch reports libtorch's errors by panicking. The other models should still be checked.
        let row = catch_unwind(AssertUnwindSafe(|| check(&fixture, model, backend)))
            .unwrap_or_else(|_| Err(anyhow!("it stopped with the panic that is printed above")));
        let fault = row.as_ref().map_or_else(|error| Some(format!("{error:#}")), Row::fault);
        write!(stdout(), "{}", table::line(model, row.ok(), fault.is_none()))?;
        faults.extend(fault.map(|fault| format!("\n  {model}: {fault}")));
    }
    let (failed, all) = (faults.len(), models.len());
    ensure!(failed == 0, "{failed} of {all} models failed on {backend}:{}", faults.concat());
    Ok(writeln!(stdout(), "\n{all} of {all} models passed on {backend}.")?)
}

fn check(fixture: &Fixture, model: &str, backend: Backend) -> Result<Row> {
    let trained = training::check(fixture, &fixture.narrow(model)?, backend)?;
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
        loaded: trained.loaded,
        train_rate: rates.train,
        score_rate: rates.score,
    })
}

impl Args {
    fn models(&self) -> Result<Vec<&'static str>> {
        let known = fixture::models();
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
