//! `cargo xtask data`: list, fetch and verify the named corpora, and check their addresses.

mod check;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Result, bail};
use dsgseg_corpus::datasets::Availability;
use dsgseg_io::command::Usage;

use crate::options::MirrorOption;

/// List, fetch and verify the named corpora, and check their addresses
#[derive(clap::Args)]
#[command(after_help = "Examples:
  cargo xtask data
  cargo xtask data fetch choi wiki-50
  cargo xtask data fetch --mirror ~/corpora
  cargo xtask data verify
  cargo xtask data check")]
pub(crate) struct Args {
    /// What to do
    #[arg(value_enum, default_value_t = Action::List)]
    action: Action,
    /// The corpora to do it to
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    mirror: MirrorOption,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Say where each corpus can be had
    List,
    /// Unpack and check corpora; by default all that can be had without a download of gigabytes
    Fetch,
    /// Check corpora against their checksums; by default all that are on disk
    Verify,
    /// Ask each public address of the corpora and vectors whether it answers, and with what size
    Check,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let library = args.mirror.library()?;
    let vectors =
        dsgseg_embeddings::DOWNLOADED.into_iter().filter(|_| args.action == Action::Check);
    let known = || library.corpora().map(|(name, _)| name).chain(vectors.clone());
    if let Some(name) = args.names.iter().find(|&name| known().all(|known| known != name)) {
        let meant =
            dsgseg_corpus::text::did_you_mean(name, known()).map(|advice| format!("; {advice}"));
        bail!(Usage(format!("no corpus is called {name}{}", meant.unwrap_or_default())));
    }

    let all = args.names.is_empty();
    let is_wanted = |name: &str| all || args.names.iter().any(|wanted| wanted == name);
    if args.action == Action::Check {
        return check::run(&library, known().filter(|name| is_wanted(name)));
    }
    let mut failed = Vec::new();
    for (name, about) in library.corpora().filter(|(name, _)| is_wanted(name)) {
        let found = library.availability(name)?;
        let outcome = match (args.action, &found) {
            (Action::List | Action::Check, _) => Ok(format!("{about}\n{}", row("", &found))),
            (Action::Fetch, Availability::Missing { .. }) if all => Ok(found.to_string()),
            (Action::Fetch, Availability::Download { size, .. })
                if all && library.is_large(name) =>
            {
                Ok(format!("skipped; to download {size}, run `cargo xtask data fetch {name}`"))
            }
            (Action::Fetch, _) => library.fetch(name).map(|()| "on disk".into()),
            (Action::Verify, found) if all && *found != Availability::OnDisk => {
                Ok("not fetched".into())
            }
            (Action::Verify, _) => library.verify(name).map(|()| "intact".into()),
        };
        let line = outcome.unwrap_or_else(|error| {
            tracing::error!("{error}");
            failed.push(name);
            "FAILED".into()
        });
        writeln!(io::stdout().lock(), "{}", row(name, line))?;
    }

    match (failed.join(", "), args.action) {
        (names, _) if names.is_empty() => Ok(()),
        (names, Action::Verify) => {
            bail!("not intact: {names}; delete any folder named above, and fetch again")
        }
        (names, _) => bail!("could not fetch {names}"),
    }
}

/// A name and what there is to say of it, in two columns that never touch.
fn row(name: &str, text: impl Display) -> String {
    format!("{name:16}  {text}")
}
