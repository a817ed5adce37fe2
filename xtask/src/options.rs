//! The flags that `reproduce`, `ablate` and `slurm` share, and the plan that they lead to.

use std::num::NonZeroUsize;
use std::path::{self, PathBuf};

use anyhow::Result;
use dsgseg_corpus::datasets::Library;
use dsgseg_experiment::{Downloads, Experiment, Plan, Selection, Setup};
use dsgseg_models::Backend;

use crate::{libtorch, workspace};

#[derive(clap::Args)]
pub(crate) struct RunOptions {
    /// Run only these models; the tables keep the others
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    models: Vec<String>,
    /// Run these seeds; the tables keep those that have finished before
    #[arg(long, value_name = "0,1", value_delimiter = ',')]
    seeds: Vec<u64>,
    /// Change a setting for every model, or a key below data., grid. or model.NAME.
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// ndarray, tch-cpu or tch-cuda
    #[arg(long, default_value_t)]
    pub(crate) backend: Backend,
    /// How many runs share the cores [default: one a core, within the free memory; on a GPU, 1; on
    /// Slurm, no limit]
    #[arg(long, value_name = "N")]
    pub(crate) jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    mirror: MirrorOption,
    /// The folder for the tables and their records [default: out/EXPERIMENT]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    store: StoreOption,
    /// Carry out again the chosen runs whose records lack `ap`. A model that the store holds is only
    /// scored again
    #[arg(long)]
    rerun: bool,
    /// Copy the test sets' text to the output folder, so that its report page quotes them
    #[arg(long)]
    with_text: bool,
    /// List the runs, what is done and what must be downloaded, and stop
    #[arg(long)]
    pub(crate) dry_run: bool,
}

#[derive(clap::Args)]
pub(crate) struct StoreOption {
    /// The run store, which experiments share [default: out/store] [env: DSGSEG_STORE]
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct MirrorOption {
    /// A folder of corpus archives, tried before the network [env: DSGSEG_MIRROR]
    #[arg(long, value_name = "DIR")]
    mirror: Option<PathBuf>,
}

impl RunOptions {
    /// Reads and checks the experiment. Unless this is a dry run, it then makes sure that this
    /// program was built with the backend, which may mean rebuilding and restarting it.
    pub(crate) fn experiment(&self, name: &str) -> Result<Experiment> {
        let selection = Selection {
            models: self.models.clone(),
            seeds: self.seeds.clone(),
            overrides: self.set.clone(),
            rerun: self.rerun,
            omits_external: false,
        };
        let experiment = Experiment::load(&workspace::experiment_file(name)?, &selection)?;
        if !self.dry_run {
            libtorch::ensure_built_for(self.backend)?;
        }
        Ok(experiment)
    }

    /// Finds the experiment's data, and says so if it is not the preferred data.
    pub(crate) fn plan(&self, experiment: Experiment) -> Result<Plan> {
        let out = self.out.clone().unwrap_or_else(|| workspace::out().join(experiment.name()));
        let setup = setup(out, &self.store, &self.mirror, self.backend)?;
        let downloads = if self.dry_run { Downloads::Listed } else { Downloads::Allowed };
        let mut plan = Plan::new(experiment, setup, downloads)?;
        if self.with_text && !self.dry_run {
            plan.copy_text()?;
        }
        for note in plan.substitutions() {
            tracing::warn!("{note}");
        }
        for (commit, runs) in plan.reused()? {
            if !workspace::has_the_code_of(&commit) {
                tracing::warn!(
                    "reusing {runs} finished run{} made by other code, at commit {commit}. If you have \
                     changed an encoder, raise its REVISION or give another --store and --out",
                    if runs == 1 { "" } else { "s" }
                );
            }
        }
        Ok(plan)
    }
}

/// Where an experiment runs, with every path made absolute.
pub(crate) fn setup(
    out: PathBuf,
    store: &StoreOption,
    mirror: &MirrorOption,
    backend: Backend,
) -> Result<Setup> {
    Ok(Setup {
        out: path::absolute(out)?,
        store: store.folder()?,
        cache: path::absolute(dsgseg_io::cache_dir())?,
        mirror: mirror.folder()?,
        backend,
        commit: workspace::commit(),
    })
}

impl StoreOption {
    pub(crate) fn folder(&self) -> Result<PathBuf> {
        // Read here because clap refuses a variable that is set but empty.
        let named = self.store.clone().or_else(|| dsgseg_io::path_variable("DSGSEG_STORE"));
        Ok(path::absolute(named.unwrap_or_else(|| workspace::out().join("store")))?)
    }
}

impl MirrorOption {
    pub(crate) fn library(&self) -> Result<Library> {
        Ok(Library::new(dsgseg_io::cache_dir(), self.folder()?))
    }

    pub(crate) fn folder(&self) -> Result<Option<PathBuf>> {
        Ok(dsgseg_corpus::datasets::choose_mirror(self.mirror.as_deref())?
            .map(path::absolute)
            .transpose()?)
    }
}
