//! Flags that several subcommands share.

use std::path::PathBuf;

use dsgseg_datasets::Library;
use dsgseg_train::{Backend, Context, Settings};

use super::usage;

#[derive(clap::Args)]
pub(super) struct Mirror {
    /// A folder of corpus archives, tried before any download [env: DSGSEG_MIRROR]
    #[arg(long, value_name = "DIR")]
    mirror: Option<PathBuf>,
}

impl Mirror {
    pub(super) fn library(&self) -> anyhow::Result<Library> {
        let mirror = dsgseg_datasets::choose_mirror(self.mirror.as_deref())?;
        Ok(Library::new(dsgseg_files::cache_dir(), mirror))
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
        Ok(Context { backend: self.backend, cache: dsgseg_files::cache_dir() })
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

    pub(super) fn apply(&self, mut settings: Settings) -> anyhow::Result<Settings> {
        for assignment in &self.assignments {
            let (key, value) = dsgseg_train::parse_assignment(assignment).map_err(usage)?;
            settings.set(&key, &value).map_err(usage)?;
        }
        Ok(settings)
    }
}
