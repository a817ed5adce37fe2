//! `cargo xtask`: the researcher's commands. Each parses its arguments and calls a library.

mod bench;
mod check_gpu;
mod compare;
mod data;
mod errors;
mod export;
mod libtorch;
mod options;
mod predictions;
mod report;
mod reproduce;
mod slurm;
mod status;
mod workspace;

use std::process::ExitCode;

use clap::Parser;

/// Preparing documents makes many small allocations, at which this is faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const EXAMPLES: &str = "\
Examples:
  cargo xtask reproduce                        every row of the paper's tables, scaled down
  cargo xtask reproduce smoke                  try the pipeline, with no network
  cargo xtask reproduce standin --dry-run      list the runs and the downloads
  cargo xtask ablate --seeds 0,1,2             the paper's ablations on three seeds
  cargo xtask status                           what is done, running and failed";

/// Reproduce, ablate and compare topic segmentation models
#[derive(Parser)]
#[command(bin_name = "cargo xtask", after_help = EXAMPLES)]
enum Command {
    /// Fetch the data, carry out an experiment's unfinished runs, and write its tables
    Reproduce(reproduce::Args),
    /// Reproduce the paper's ablations
    Ablate(options::RunOptions),
    /// Rebuild the tables and the report from run records, without training
    Report(report::Args),
    /// Test whether two models differ, over seeds and documents
    Compare(compare::Args),
    /// Show a row's worst documents, with its missed, false and near cuts
    Errors(errors::Args),
    /// Print every gap's probability, cut and heading as one CSV
    Predictions(predictions::Args),
    /// Print an experiment's test sentences as JSON Lines, for another system to cut
    Export(export::Args),
    /// List an experiment's runs and their states
    Status(status::Args),
    /// List, fetch and verify corpora, and check their addresses
    Data(data::Args),
    /// Measure speed and memory beside the PyTorch peer
    Bench(bench::Args),
    /// Check every model on a GPU against the CPU, and time it
    CheckGpu(check_gpu::Args),
    /// Submit an experiment's unfinished runs as a Slurm job array
    Slurm(slurm::Args),
    /// The process of one run, which a sweep starts
    #[command(hide = true)]
    Worker,
}

fn main() -> ExitCode {
    let command = Command::parse();
    dsgseg_io::command::init_logging();
    let outcome = match command {
        Command::Reproduce(args) => reproduce::run(args),
        Command::Ablate(options) => {
            reproduce::run(reproduce::Args { experiment: "ablations".to_owned(), options })
        }
        Command::Report(args) => report::run(args),
        Command::Compare(args) => compare::run(args),
        Command::Errors(args) => errors::run(args),
        Command::Predictions(args) => predictions::run(args),
        Command::Export(args) => export::run(args),
        Command::Status(args) => status::run(args),
        Command::Data(args) => data::run(args),
        Command::Bench(args) => bench::run(args),
        Command::CheckGpu(args) => check_gpu::run(args),
        Command::Slurm(args) => slurm::run(args),
        Command::Worker => return dsgseg_experiment::work(),
    };
    dsgseg_io::command::exit_code(outcome, is_bad_call)
}

fn is_bad_call(error: &anyhow::Error) -> bool {
    match error.downcast_ref() {
        Some(dsgseg_experiment::Error::Config(_)) => true,
        Some(dsgseg_experiment::Error::Datasets(error)) => error.is_usage(),
        _ => error.downcast_ref().is_some_and(dsgseg_corpus::datasets::Error::is_usage),
    }
}
