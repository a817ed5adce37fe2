//! Flags that several subcommands share.

use std::path::PathBuf;

use dsgseg_corpus::datasets::Library;
use dsgseg_io::Encoding;
use dsgseg_models::{Backend, Context, Settings};

use super::usage;

#[derive(clap::Args)]
pub(super) struct CorpusFlags {
    /// A folder of corpus archives, tried before any download [env: DSGSEG_MIRROR]
    #[arg(long, value_name = "DIR")]
    mirror: Option<PathBuf>,
    /// The deepest heading that starts a segment, in the wiki format: 2 is a section, 3 a subsection
    #[arg(long, value_name = "N", default_value_t = dsgseg_corpus::DEFAULT_LEVEL,
          value_parser = clap::value_parser!(u32).range(1..))]
    level: u32,
    #[command(flatten)]
    pub(super) text: EncodingFlag,
}

#[derive(clap::Args)]
pub(super) struct EncodingFlag {
    /// The files' encoding, such as utf-8, utf-16le or windows-1250 [default: by the byte-order mark,
    /// or else guessed]
    #[arg(long, value_name = "E", value_parser = crate::source::encoding_of_label)]
    pub(super) encoding: Option<&'static Encoding>,
}

impl CorpusFlags {
    pub(super) fn library(&self) -> anyhow::Result<Library> {
        let mirror = dsgseg_corpus::datasets::choose_mirror(self.mirror.as_deref())?;
        Ok(Library::new(dsgseg_io::cache_dir(), mirror)
            .with_encoding(self.text.encoding)
            .with_level(self.level))
    }
}

#[derive(clap::Args)]
pub(super) struct Compute {
    /// ndarray, or tch-cpu or tch-cuda in a build with the `tch` feature
    #[arg(long, value_name = "B", default_value_t)]
    pub(super) backend: Backend,
}

impl Compute {
    pub(super) fn context(&self) -> anyhow::Result<Context> {
        self.backend.check()?;
        Ok(Context { backend: self.backend, cache: dsgseg_io::cache_dir() })
    }
}

#[derive(clap::Args)]
pub(super) struct Overrides {
    /// Change a setting, such as train.epochs=5; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

impl Overrides {
    /// The settings of the model called `name`, with these changes.
    pub(super) fn settings(&self, name: &str) -> anyhow::Result<Settings> {
        self.apply(Settings::preset(name).map_err(usage)?)
    }

    /// Whether the user has set this key.
    pub(super) fn has(&self, key: &str) -> bool {
        self.assignments.iter().any(|it| it.split('=').next().is_some_and(|own| own.trim() == key))
    }

    pub(super) fn apply(&self, mut settings: Settings) -> anyhow::Result<Settings> {
        for assignment in &self.assignments {
            let (key, value) = dsgseg_models::parse_assignment(assignment).map_err(usage)?;
            settings.set(&key, &value).map_err(usage)?;
        }
        Ok(settings)
    }
}
