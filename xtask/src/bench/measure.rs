//! Runs measuring programs in turns, so that a machine's changing load falls on all alike.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use dsgseg_metrics::Summary;
use dsgseg_models::Backend;
use serde::Deserialize;

use crate::workspace;

/// What `dsgseg bench --json` and the peer print. Rates are documents a second.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Figures {
    pub(super) prepare: Option<f64>,
    pub(super) train: Option<f64>,
    pub(super) score: Option<f64>,
    pub(super) peak_memory_mb: Option<f64>,
}

pub(super) struct Programs {
    dsgseg: PathBuf,
    backend: Backend,
    pub(super) rounds: usize,
}

impl Programs {
    /// Builds `dsgseg` from the present sources, with this program's features.
    pub(super) fn build(backend: Backend, rounds: usize) -> Result<Self> {
        let dsgseg = std::env::current_exe()?.with_file_name(format!("dsgseg{EXE_SUFFIX}"));
        let mut cargo = workspace::cargo("build", "dsgseg", cfg!(feature = "tch"));
        ensure!(cargo.status().context("cannot start cargo")?.success(), "dsgseg did not build");
        Ok(Self { dsgseg, backend, rounds })
    }

    pub(super) fn ours(&self, model: &str, corpus: &Path, documents: usize) -> Command {
        let mut command = Command::new(&self.dsgseg);
        command.arg("bench").arg(corpus).args(["--model", model, "--docs", &documents.to_string()]);
        command.args(["--backend", &self.backend.to_string(), "--json"]);
        command
    }

    /// Naming a shipped model keeps `lexical` from standing in for it.
    pub(super) fn segment(&self, model: &str, file: &Path) -> Command {
        let mut command = Command::new(&self.dsgseg);
        command.arg("segment").arg(file).args(["--model", model, "--format", "json"]);
        command
    }

    pub(super) fn peer(
        &self,
        script: &str,
        model: &str,
        corpus: &Path,
        documents: usize,
    ) -> Command {
        let device = if matches!(self.backend, Backend::TchCuda) { "cuda" } else { "cpu" };
        let mut command = workspace::python();
        command.arg(workspace::root().join("reference").join(script)).arg(corpus);
        command.args(["--model", model, "--docs", &documents.to_string(), "--device", device]);
        command
    }

    /// Each command's median figures.
    pub(super) fn in_turns(&self, mut commands: Vec<Command>) -> Result<Vec<Figures>> {
        let mut samples = vec![Vec::new(); commands.len()];
        for round in 1..=self.rounds {
            tracing::info!("round {round} of {}", self.rounds);
            for (command, samples) in commands.iter_mut().zip(&mut samples) {
                samples.push(run_once(command).with_context(|| format!("{command:?}"))?);
            }
        }
        Ok(samples.iter().map(|samples| Figures::median(samples)).collect())
    }
}

fn run_once(command: &mut Command) -> Result<Figures> {
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "it failed ({})", output.status);
    serde_json::from_slice(&output.stdout).context("it did not print the expected JSON")
}

impl Figures {
    fn median(samples: &[Self]) -> Self {
        let of = |figure: fn(&Self) -> Option<f64>| {
            Some(Summary::of(samples.iter().filter_map(figure))?.median)
        };
        Self {
            prepare: of(|sample| sample.prepare),
            train: of(|sample| sample.train),
            score: of(|sample| sample.score),
            peak_memory_mb: of(|sample| sample.peak_memory_mb),
        }
    }
}
