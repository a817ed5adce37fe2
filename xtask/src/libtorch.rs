//! Finds libtorch, and restarts this program built against it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use dsgseg_models::Backend;

use crate::workspace;

const INSTALL: &str =
    "run `pip install torch==2.11.0`, or set LIBTORCH to an unpacked libtorch 2.11";
const VERSION: &str = "2.11.";
/// torch-sys 0.22 expects another version, so it must be told not to check, and we check instead.
const NO_VERSION_CHECK: &str = "LIBTORCH_BYPASS_VERSION_CHECK";
const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// Returns at once if this build holds `backend`. Otherwise builds one that does, runs it with
/// the same arguments, and exits with its status.
pub(crate) fn ensure_built_for(backend: Backend) -> Result<()> {
    if cfg!(feature = "tch") || matches!(backend, Backend::Ndarray) {
        return Ok(());
    }
    let libtorch = locate()?;
    tracing::info!("building with the `tch` feature against {}", libtorch.display());
    let mut cargo = workspace::cargo("run", "xtask", true);
    cargo.arg("--").args(env::args_os().skip(1));
    cargo.env("LIBTORCH", &libtorch).env(LIBRARY_PATH, library_path(&libtorch)?);
    cargo.env(NO_VERSION_CHECK, "1");
    replace_process(cargo).context("cannot start cargo")
}

/// With no process in between, a signal reaches the new program directly.
#[cfg(unix)]
fn replace_process(mut command: Command) -> std::io::Result<()> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn replace_process(mut command: Command) -> std::io::Result<()> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}

fn locate() -> Result<PathBuf> {
    let folder = match env::var_os("LIBTORCH").filter(|folder| !folder.is_empty()) {
        Some(folder) => std::path::absolute(folder)?,
        None => installed_pytorch()?,
    };
    ensure!(
        folder.join("lib").is_dir() && folder.join("include").is_dir(),
        "{} is not a libtorch, since it lacks lib/ or include/; {INSTALL}",
        folder.display()
    );
    // Only the zip has this file.
    if let Ok(version) = std::fs::read_to_string(folder.join("build-version")) {
        let (version, shown) = (version.trim(), folder.display());
        ensure!(version.starts_with(VERSION), "{shown} holds libtorch {version}; {INSTALL}");
    }
    Ok(folder)
}

fn installed_pytorch() -> Result<PathBuf> {
    // Importing torch would take seconds; finding it does not.
    const FIND: &str =
        "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])";
    let mut python = workspace::python();
    match python.args(["-c", FIND]).output() {
        Ok(found) if found.status.success() => {
            Ok(String::from_utf8_lossy(&found.stdout).trim_end().into())
        }
        _ => bail!(
            "the tch backends need libtorch, but LIBTORCH is not set and {} finds no PyTorch; {INSTALL}",
            python.get_program().display()
        ),
    }
}

/// libtorch's own libraries, the CUDA ones that pip puts beside them, then the caller's.
fn library_path(libtorch: &Path) -> Result<OsString> {
    let packages = libtorch.with_file_name("nvidia").read_dir().into_iter().flatten().flatten();
    let mut cuda: Vec<PathBuf> = packages.map(|package| package.path().join("lib")).collect();
    cuda.retain(|folder| folder.is_dir());
    cuda.sort();
    let inherited = env::var_os(LIBRARY_PATH).unwrap_or_default();
    let inherited = env::split_paths(&inherited).filter(|folder| !folder.as_os_str().is_empty());
    Ok(env::join_paths([libtorch.join("lib")].into_iter().chain(cuda).chain(inherited))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_library_path_holds_the_cuda_packages_beside_pytorch() {
        let site = tempfile::tempdir().unwrap();
        for folder in ["torch/lib", "nvidia/cudnn/lib", "nvidia/cu13/lib", "nvidia/headers-only"] {
            std::fs::create_dir_all(site.path().join(folder)).unwrap();
        }
        let path = library_path(&site.path().join("torch")).unwrap();
        let folders: Vec<PathBuf> = env::split_paths(&path).collect();
        let expected = ["torch/lib", "nvidia/cu13/lib", "nvidia/cudnn/lib"];
        assert_eq!(folders[..3], expected.map(|folder| site.path().join(folder)));
    }
}
