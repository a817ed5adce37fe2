//! `cargo xtask data check`: check that every address answers, without downloading anything.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use dsgseg_corpus::datasets::Library;

use super::row;

/// Prints a line for each address. Fails if a corpus or vector set has addresses and none answers.
pub(super) fn run<'a>(library: &Library, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut lost = Vec::new();
    for name in names {
        let addresses = if dsgseg_embeddings::DOWNLOADED.contains(&name) {
            dsgseg_embeddings::addresses(name)?
        } else {
            library.addresses(name)?
        };
        if addresses.is_empty() {
            writeln!(io::stdout(), "{}", row(name, "has no public address"))?;
            continue;
        }
        let mut is_served = false;
        for address in &addresses {
            let (answer, url) = (address.ask(), &address.url);
            is_served |= answer.is_ok();
            let line = match answer {
                Ok(Some(bytes)) => format!("answers, with {bytes} bytes: {url}"),
                Ok(None) => format!("answers, without a size: {url}"),
                Err(error) => format!("FAILED: {error}"),
            };
            writeln!(io::stdout(), "{}", row(name, line))?;
        }
        if !is_served {
            lost.push(name);
        }
    }
    ensure!(lost.is_empty(), "no address answers for {}", lost.join(", "));
    Ok(())
}
