//! The shipped model beside the text splitters that people use. They are in Python, so the comparison is.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::workspace;

pub(super) fn compare(mirror: Option<PathBuf>, retrieval: Option<PathBuf>) -> Result<()> {
    let beside = mirror.as_ref().map(|mirror| mirror.join("../documents/retrieval.tar.xz"));
    let mut command = workspace::python();
    command.arg(workspace::root().join("reference/splitters"));
    for (flag, path) in
        [("--mirror", mirror), ("--retrieval", retrieval.or(beside.filter(|it| it.exists())))]
    {
        command.args(path.iter().flat_map(|path| [flag.as_ref(), path.as_os_str()]));
    }
    let advice = "it needs `pip install . -r python/requirements.txt`, in python3 or in $PYTHON";
    ensure!(command.status().context(advice)?.success(), "the comparison failed; {advice}");
    Ok(())
}
