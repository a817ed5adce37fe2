//! Reads an experiment file and the command line's changes to it, refusing mistakes before any work.

mod data;
mod entry;
mod external;
mod file;
mod grid;
mod layers;
mod rows;

use std::collections::BTreeSet;
use std::path::Path;

pub(crate) use self::data::DataSettings;
use self::entry::Entry;
pub(crate) use self::external::{Content, External, Invalid};
use self::grid::Axis;
use self::layers::Layers;
pub(crate) use self::rows::{LOCATIONS, RowConfig};
use crate::names::Named;
use crate::{Error, Result};

const MAX_RUNS: usize = 10_000;
const VALUES: [&str; 6] = ["format", "extends", "description", "models", "add_models", "seeds"];
const TABLES: [&str; 4] = ["data", "settings", "model", "grid"];

/// Models × seeds × a grid of settings, and the data to run them on.
#[derive(Debug, Default)]
pub struct Experiment {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) data: DataSettings,
    /// Every row of the tables, including models that the command line did not choose to run.
    pub(crate) rows: Vec<RowConfig>,
    /// The file's seeds.
    pub(crate) seeds: Vec<u64>,
    /// The `--set` arguments, for captions.
    pub(crate) overrides: Vec<String>,
    pub(crate) selection: Selection,
    models: Vec<Named>,
    /// The `add_models` that came after the last `models`.
    added_models: Vec<Named>,
    layers: Layers,
}

/// What the command line changes.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The models to run; all of the experiment's if empty.
    pub models: Vec<String>,
    /// The seeds to run; the experiment's if empty.
    pub seeds: Vec<u64>,
    /// `KEY=VALUE` for a setting, or for a key below `data`, `model` or `grid`.
    pub overrides: Vec<String>,
    /// Whether a run whose record lacks `ap` counts as unfinished.
    pub rerun: bool,
    /// Whether to leave out the rows that are only scored, whose files may not exist yet.
    pub omits_external: bool,
}

impl Experiment {
    /// Reads the file and those that it extends, and resolves every row's settings.
    pub fn load(path: &Path, selection: &Selection) -> Result<Self> {
        let mut experiment = Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            seeds: vec![0],
            selection: selection.clone(),
            ..Self::default()
        };
        for entry in file::read(path, &mut Vec::new())? {
            experiment.set(entry)?;
        }
        for assignment in &selection.overrides {
            experiment.set_from_command_line(assignment)?;
        }
        let refuse = |cause: &str| Err(Error::config(path.display(), cause));
        if experiment.models.is_empty() {
            return refuse("`models` is missing");
        }
        if experiment.data.folds.is_some() && experiment.data.scores_dev {
            return refuse(
                "with `data.folds` every document is tested, so `data.score_on` cannot be dev",
            );
        }
        experiment.layers.check_models()?;

        let models = experiment.all_models()?;
        let repeats = experiment.chosen_seeds().len() * experiment.data.folds.unwrap_or(1);
        let mut runs = 0_usize;
        for model in &models {
            let lineage = experiment.layers.lineage(&model.name, &model.origin)?;
            runs = runs
                .saturating_add(experiment.layers.grid(&lineage).size().saturating_mul(repeats));
        }
        if runs > MAX_RUNS {
            return refuse(&format!(
                "models × grid × seeds × folds gives {runs} runs; the limit is {MAX_RUNS}"
            ));
        }
        for model in &models {
            if !(selection.omits_external
                && experiment.layers.table(&model.name).source().is_some())
            {
                experiment.add_model(&model.name, &model.origin)?;
            }
        }
        // If every trained row names its own corpus, replace the experiment's corpus with one of
        // them, so that an unused corpus is not downloaded.
        let mut trained = experiment.rows.iter().filter(|row| row.settings.is_trained());
        if trained.clone().all(|row| row.corpus.is_some())
            && let Some(first) = trained.find_map(|row| row.corpus.clone())
        {
            experiment.data.corpus = vec![first];
        }
        if let Some(cause) = experiment.need_for_corpus() {
            let origin = experiment.data.corpus_origin.unwrap_or(path.display().to_string());
            return Err(Error::config(origin, format!("`data.corpus` is missing, and {cause}")));
        }
        Ok(experiment)
    }

    /// Why it cannot do without the corpus that it lacks, if that is so.
    fn need_for_corpus(&self) -> Option<String> {
        if !self.data.corpus.is_empty() {
            return None;
        }
        match self.rows.iter().find(|row| row.needs_dev()) {
            Some(row) if row.settings.is_trained() => Some(format!("{} trains on it", row.model)),
            Some(row) => Some(format!("{} chooses its threshold on its dev set", row.model)),
            None if self.data.folds.is_some() => Some("`data.folds` divides it".to_owned()),
            None if self.data.tests.is_empty() => Some("`data.tests` is missing too".to_owned()),
            None => None,
        }
    }

    /// The file's name without its extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the command line chose models or seeds.
    pub(crate) fn is_narrowed(&self) -> bool {
        !self.selection.models.is_empty() || !self.selection.seeds.is_empty()
    }

    /// Whether this row is to run now.
    pub(crate) fn is_chosen(&self, row: &RowConfig) -> bool {
        self.selection.models.is_empty() || self.selection.models.contains(&row.model)
    }

    pub(crate) fn chosen_rows(&self) -> impl Iterator<Item = &RowConfig> {
        self.rows.iter().filter(|row| self.is_chosen(row))
    }

    /// The seeds to run now, each once.
    pub(crate) fn chosen_seeds(&self) -> Vec<u64> {
        let seeds =
            if self.selection.seeds.is_empty() { &self.seeds } else { &self.selection.seeds };
        let mut seen = BTreeSet::new();
        seeds.iter().copied().filter(|&seed| seen.insert(seed)).collect()
    }

    /// Adds the rows of a model that has none yet.
    pub(crate) fn add_model(&mut self, model: &str, origin: &str) -> Result<()> {
        if self.rows.iter().all(|row| row.model != model) {
            self.rows.extend(rows::of_model(&self.layers, model, origin)?);
        }
        Ok(())
    }

    /// The models of `models`, `add_models` and `--models`, each once and in the tables' order.
    fn all_models(&self) -> Result<Vec<Named>> {
        let mut models = self.models.clone();
        for added in &self.added_models {
            // A variant goes below its base, where a reader will compare them.
            let lineage = self.layers.lineage(&added.name, &added.origin)?;
            let base = models.iter().rposition(|model| lineage.contains(&model.name.as_str()));
            models.insert(base.map_or(models.len(), |base| base + 1), added.clone());
        }
        for name in &self.selection.models {
            models.push(Named { name: name.clone(), origin: "--models".to_owned() });
        }
        let mut seen = BTreeSet::new();
        models.retain(|model| seen.insert(model.name.clone()));
        Ok(models)
    }

    fn set(&mut self, entry: Entry) -> Result<()> {
        let (name, below) = entry.key.split_once('.').unwrap_or((&entry.key, ""));
        let inner = entry.with_key(below);
        match (name, below) {
            ("description", "") => self.description = entry.parse()?,
            ("models", "") => {
                self.models = entry.not_empty()?.names()?;
                self.added_models.clear();
            }
            ("add_models", "") => self.added_models.extend(entry.names()?),
            ("seeds", "") => {
                let seed = |item: &Entry| {
                    item.parse().map_err(|_| item.expected("whole numbers from 0 up"))
                };
                self.seeds = entry.not_empty()?.items()?.iter().map(seed).collect::<Result<_>>()?;
            }
            ("model", "") => return Err(entry.refuse(unknown("key", name, &["models"]))),
            (_, "") if TABLES.contains(&name) => return Err(entry.expected("a table")),
            ("data", _) => self.data.set(&inner)?,
            ("settings", _) => {
                inner.check()?;
                self.layers.shared.push(inner);
            }
            ("model", _) => self.layers.add_for_model(inner)?,
            ("grid", _) => self.layers.grid.add(Axis::of(&inner)?),
            _ if VALUES.contains(&name) => {
                return Err(entry.refuse(format!("`{name}` takes a value, not a table")));
            }
            _ if entry.check().is_ok() => {
                return Err(entry.refuse(format!("`{}` belongs under [settings]", entry.key)));
            }
            _ => return Err(entry.refuse(unknown("key", name, &[&VALUES[..], &TABLES].concat()))),
        }
        Ok(())
    }

    fn set_from_command_line(&mut self, assignment: &str) -> Result<()> {
        let origin = format!("--set {assignment}");
        let (key, value) = dsgseg_models::parse_assignment(assignment)
            .map_err(|error| Error::config(&origin, error))?;
        let entry = Entry { key, value, origin };
        self.overrides.push(entry.to_string());
        // `data.corpus` is no setting, but a grid may vary it.
        self.layers.grid.remove(&entry.key);
        match entry.key.split_once('.') {
            Some(("data" | "model" | "grid", _)) => self.set(entry),
            Some(("settings", key)) => self.layers.add_override(entry.with_key(key)),
            _ => self.layers.add_override(entry),
        }
    }
}

fn unknown(what: &str, name: &str, known: &[&str]) -> String {
    let advice = dsgseg_corpus::text::did_you_mean(name, known.iter().copied())
        .unwrap_or_else(|| format!("expected one of {}", known.join(", ")));
    format!("unknown {what} `{name}`; {advice}")
}

#[cfg(test)]
mod tests;
