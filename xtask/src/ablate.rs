//! `cargo xtask ablate`: `reproduce` for the paper's ablations.

use crate::options::RunOptions;
use crate::reproduce;

pub(crate) fn run(options: RunOptions) -> anyhow::Result<()> {
    reproduce::run(reproduce::Args { experiment: "ablations".to_owned(), options })
}
