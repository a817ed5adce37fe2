//! The `dsgseg` command: one module a subcommand.

mod batches;
mod bench;
mod eval;
mod flags;
mod graph;
mod groups;
mod import;
mod input;
mod output;
mod records;
mod score;
mod scorecard;
mod segment;
mod stats;
mod summary;
mod topics;
mod train;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::Error;

const EXAMPLES: &str = "\
Examples:
  dsgseg segment notes.md
  dsgseg segment docs/ --max-tokens 256 --context --format chunks
  dsgseg eval choi --model lexical
  dsgseg import docs/ --out my-corpus
  dsgseg train my-corpus/ --out my-model && dsgseg segment talk.txt --model my-model

Environment:
  DSGSEG_CACHE    Where downloads are kept
  DSGSEG_LOG      off, error, warn, info (the default), debug or trace
  DSGSEG_MIRROR   A folder of corpus archives
  DSGSEG_OFFLINE  Set to 1 to forbid all network use
  DSGSEG_VECTORS  A folder with the English models' MiniLM; DSGSEG_MULTI_VECTORS for dsg-multi's";

/// Topic segmentation: cut a document where its subject changes
#[derive(Parser)]
#[command(name = "dsgseg", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Segment(Box<segment::Args>),
    Import(import::Args),
    Train(train::Args),
    Eval(eval::Args),
    Score(score::Args),
    Stats(stats::Args),
    Graph(graph::Args),
    Bench(bench::Args),
    /// Print a script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(dsgseg completions bash)")]
    Completions {
        /// The shell to write for
        shell: clap_complete::Shell,
    },
}

fn usage(cause: impl ToString) -> anyhow::Error {
    dsgseg_io::command::Usage(cause.to_string()).into()
}

/// Runs the command on this process's arguments.
pub fn run_command() -> ExitCode {
    run_command_on(std::env::args_os())
}

/// Runs the command on these arguments, of which the first is its name.
pub fn run_command_on(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let command = Cli::parse_from(arguments).command;
    dsgseg_io::command::init_logging();
    let outcome = match command {
        Command::Segment(args) => segment::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Train(args) => train::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Score(args) => score::run(&args),
        Command::Stats(args) => stats::run(&args),
        Command::Graph(args) => graph::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Completions { shell } => completions(shell),
    };
    dsgseg_io::command::exit_code(outcome, is_bad_call)
}

fn completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dsgseg", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

fn is_bad_call(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(Error::InvalidOption(_) | Error::UnknownModel(_)))
        || error.downcast_ref().is_some_and(dsgseg_corpus::datasets::Error::is_usage)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_in_the_help_parses() {
        let cli = Cli::command();
        for command in cli.get_subcommands().chain([&cli]) {
            let help = command.get_after_help().expect("every command has examples").to_string();
            let calls: Vec<_> =
                help.split(['\n', '|', '&', '(', ')', '>']).map(str::trim).collect();
            let calls: Vec<_> =
                calls.into_iter().filter(|call| call.starts_with("dsgseg ")).collect();
            assert!(!calls.is_empty(), "{help}");
            for call in calls {
                assert!(Cli::try_parse_from(call.split(' ')).is_ok(), "{call}");
            }
        }
    }
}
