//! The checkout that this program was built from, and the tools that it calls.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use dsgseg_io::command::Usage;

/// The checkout that cargo runs this program from, or else the one that it was built in, or else the
/// current folder.
pub(crate) fn root() -> PathBuf {
    let packages = [env::var_os("CARGO_MANIFEST_DIR"), Some(env!("CARGO_MANIFEST_DIR").into())];
    (packages.into_iter().flatten())
        .filter_map(|package| Some(Path::new(&package).parent()?.to_owned()))
        .find(|root| root.join("experiments").is_dir())
        .unwrap_or(".".into())
}

/// The folder, ignored by git, for the store and for each experiment's output.
pub(crate) fn out() -> PathBuf {
    root().join("out")
}

/// An existing folder as it is, or else the default output folder of the experiment so named.
pub(crate) fn output_folder(experiment: &Path) -> PathBuf {
    match experiment.file_stem() {
        Some(name) if !experiment.is_dir() => out().join(name),
        _ => experiment.to_owned(),
    }
}

/// The file for a name in `experiments/`, or for a path.
pub(crate) fn experiment_file(name: &str) -> Result<PathBuf> {
    let folder = root().join("experiments");
    let candidates = [folder.join(format!("{name}.toml")), name.into()];
    if let Some(file) = candidates.into_iter().find(|file| file.is_file()) {
        return Ok(file);
    }
    let files = folder.read_dir().into_iter().flatten().flatten();
    let mut known: Vec<String> = files
        .filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".toml")?.to_owned()))
        .collect();
    known.sort();
    let advice = dsgseg_corpus::text::did_you_mean(name, known.iter().map(String::as_str))
        .unwrap_or_else(|| format!("the experiments are {}", known.join(", ")));
    Err(Usage(format!("`{name}` is neither an experiment nor a file; {advice}")).into())
}

/// The checkout's revision, marked if files other than results differ from it.
pub(crate) fn commit() -> Option<String> {
    let revision = git(&["rev-parse", "--short=12", "HEAD"])?;
    let changes = git(&["status", "--porcelain", "--untracked-files=no", "--", ".", ":!results"])?;
    Some(if changes.is_empty() { revision } else { format!("{revision}-dirty") })
}

/// Whether the checkout's code is known to be that of `commit`, as [`commit`] names it. False for a
/// `-dirty` commit, since its changes were not recorded.
pub(crate) fn has_the_code_of(commit: &str) -> bool {
    commit.bytes().all(|byte| byte.is_ascii_hexdigit())
        && git(&["diff", "--quiet", commit, "--", "crates", "Cargo.lock"]).is_some()
}

/// What git prints, if it succeeds.
fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .arg("--no-optional-locks")
        .args(arguments)
        .current_dir(root())
        .output()
        .ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// The path of the running program. On Linux it stays valid after a rebuild has replaced the file.
pub(crate) fn own_program() -> PathBuf {
    let running = Path::new("/proc/self/exe");
    if running.exists() { running.to_owned() } else { env::current_exe().unwrap_or_default() }
}

/// The process of one run.
pub(crate) fn worker() -> Command {
    let mut worker = Command::new(own_program());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::arg0(&mut worker, "xtask");
    worker.arg("worker");
    worker
}

/// `cargo VERB` for one release binary. `--bin` resolves features as the `xtask` alias does, so
/// they share a build.
pub(crate) fn cargo(verb: &str, binary: &str, tch: bool) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo
        .args([verb, "--release", "--bin", binary, "--manifest-path"])
        .arg(root().join("Cargo.toml"));
    // Remove the variables that `cargo run` set for this program. Some build scripts watch them,
    // and would run again.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
        {
            cargo.env_remove(name);
        }
    }
    if tch {
        cargo.args(["--features", "tch"]);
    }
    cargo
}

/// The interpreter that `PYTHON` names, or `python3`.
pub(crate) fn python() -> Command {
    Command::new(env::var_os("PYTHON").unwrap_or("python3".into()))
}
