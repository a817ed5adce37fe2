//! Reads an experiment file and the command line's changes to it, refusing mistakes before any work.

mod data;
mod entry;
mod external;
mod grid;
mod layers;
mod rows;

use std::path::Path;

pub(crate) use self::data::DataSettings;
use self::entry::Entry;
pub(crate) use self::external::External;
use self::layers::Layers;
pub(crate) use self::rows::Row;
use crate::{Error, Result};

const MAX_RUNS: usize = 10_000;
const KEYS: &[&str] = &[
    "format",
    "extends",
    "description",
    "models",
    "add_models",
    "seeds",
    "data",
    "settings",
    "model",
    "grid",
];

/// Models × seeds × a grid of settings, and the data to run them on.
#[derive(Debug)]
pub struct Experiment {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) data: DataSettings,
    /// Every row of the tables, including models that the command line did not choose to run.
    pub(crate) rows: Vec<Row>,
    /// The file's seeds.
    pub(crate) seeds: Vec<u64>,
    /// Whether the command line chose models or seeds.
    pub(crate) narrowed: bool,
    /// The `--set` arguments, for captions.
    pub(crate) overrides: Vec<String>,
    /// The models and seeds to run now.
    pub(crate) chosen_models: Vec<String>,
    pub(crate) chosen_seeds: Vec<u64>,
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
    /// Whether to leave out the rows that are only scored, whose files may not exist yet.
    pub omits_external: bool,
}

#[derive(Default)]
struct PartialExperiment {
    description: String,
    models: Option<Entry>,
    /// The `add_models` entries that came after the last `models` entry.
    added: Vec<Entry>,
    seeds: Vec<u64>,
    data: DataSettings,
    layers: Layers,
    overrides: Vec<String>,
}

impl Experiment {
    /// Reads the file and those that it extends, and resolves every row's settings.
    pub fn load(path: &Path, selection: &Selection) -> Result<Self> {
        let mut draft = PartialExperiment { seeds: vec![0], ..PartialExperiment::default() };
        for entry in entry::read(path)? {
            draft.set(entry)?;
        }
        for assignment in &selection.overrides {
            draft.set_from_command_line(assignment)?;
        }
        let PartialExperiment { description, models, added, seeds, data, layers, overrides } =
            draft;
        let missing = |key| Error::config(path.display(), format!("`{key}` is missing"));
        let listed = models.ok_or_else(|| missing("models"))?;
        layers.check_models()?;
        if data.folds.is_some() && data.scores_dev {
            let cause =
                "with `data.folds` every document is tested, so `data.score_on` cannot be dev";
            return Err(Error::config(path.display(), cause));
        }

        let mut models = listed.not_empty(listed.names()?)?;
        for entry in &added {
            for model in entry.names()? {
                // A variant goes below its base, where a reader will compare them.
                let lineage = match layers.is_external(&model) {
                    true => Vec::new(),
                    false => layers.lineage(&model, &entry.origin)?,
                };
                let base = models.iter().rposition(|listed| lineage.contains(&listed.as_str()));
                if !models.contains(&model) {
                    models.insert(base.map_or(models.len(), |base| base + 1), model);
                }
            }
        }
        let mut experiment = Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            description,
            data,
            rows: Vec::new(),
            chosen_models: chosen(&selection.models, &models),
            chosen_seeds: chosen(&selection.seeds, &seeds),
            seeds,
            narrowed: !(selection.models.is_empty() && selection.seeds.is_empty()),
            overrides,
            layers,
        };
        let mut runs = 0_usize;
        for model in chosen(&[models.clone(), selection.models.clone()].concat(), &[]) {
            let repeats = experiment.chosen_seeds.len() * experiment.data.folds.unwrap_or(1);
            runs = runs.saturating_add(experiment.layers.grid_size(&model).saturating_mul(repeats));
        }
        if runs > MAX_RUNS {
            let cause =
                format!("models × grid × seeds × folds gives {runs} runs; the limit is {MAX_RUNS}");
            return Err(Error::config(path.display(), cause));
        }
        for model in &models {
            if !(selection.omits_external && experiment.layers.is_external(model)) {
                experiment.add_model(model, &listed.origin)?;
            }
        }
        for model in &selection.models {
            experiment.add_model(model, "--models")?;
        }
        // If every trained row names its own corpus, replace the experiment's corpus with one of
        // them, so that an unused corpus is not downloaded.
        let mut trained = experiment.rows.iter().filter(|row| row.settings.is_trained());
        if trained.clone().all(|row| row.corpus.is_some())
            && let Some(first) = trained.find_map(|row| row.corpus.clone())
        {
            experiment.data.corpus = vec![first];
        }
        if experiment.data.corpus.is_empty() {
            return Err(missing("data.corpus"));
        }
        Ok(experiment)
    }

    /// The file's name without its extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds the rows of a model that has none yet.
    pub(crate) fn add_model(&mut self, model: &str, origin: &str) -> Result<()> {
        if self.rows.iter().all(|row| row.model != model) {
            self.rows.extend(rows::of_model(&self.layers, model, origin)?);
        }
        Ok(())
    }
}

impl PartialExperiment {
    fn set(&mut self, entry: Entry) -> Result<()> {
        let (table, below) = entry.key.split_once('.').unwrap_or((&entry.key, ""));
        match (table, below.is_empty()) {
            ("description", true) => self.description = entry.text()?.to_owned(),
            ("models", true) => (self.models, self.added) = (Some(entry), Vec::new()),
            ("add_models", true) => self.added.push(entry),
            ("seeds", true) => {
                let seed = |value: &toml::Value| u64::try_from(value.as_integer()?).ok();
                self.seeds = entry.not_empty(entry.list("whole numbers from 0 up", seed)?)?;
            }
            ("data", false) => self.data.set(&entry.with_key(below))?,
            ("settings", false) => self.layers.add_shared(entry.with_key(below))?,
            ("model", false) => self.layers.add_for_model(entry.with_key(below))?,
            ("grid", false) => self.layers.add_axis(entry.with_key(below))?,
            ("data" | "settings" | "grid", true) => return Err(entry.expected("a table")),
            ("model", true) => return Err(entry.refuse(unknown("key", table, ["models"]))),
            _ if layers::check(&entry).is_ok() => {
                return Err(entry.refuse(format!("`{}` belongs under [settings]", entry.key)));
            }
            _ if KEYS.contains(&table) => {
                return Err(entry.refuse(format!("`{table}` takes a value, not a table")));
            }
            _ => return Err(entry.refuse(unknown("key", table, KEYS.iter().copied()))),
        }
        Ok(())
    }

    fn set_from_command_line(&mut self, assignment: &str) -> Result<()> {
        let origin = format!("--set {assignment}");
        let (key, value) = dsgseg_models::parse_assignment(assignment)
            .map_err(|error| Error::config(&origin, error))?;
        let entry = Entry { key, value, origin };
        self.overrides.push(entry.to_string());
        // Setting a key on the command line fixes its value, so the grid no longer varies it.
        self.layers.grid.remove(&entry.key);
        match entry.key.split_once('.') {
            Some(("data" | "model" | "grid", _)) => self.set(entry),
            Some(("settings", key)) => self.layers.add_override(entry.with_key(key)),
            _ => self.layers.add_override(entry),
        }
    }
}

/// `asked`, or `default` if `asked` is empty, without duplicates.
fn chosen<T: Clone + PartialEq>(asked: &[T], default: &[T]) -> Vec<T> {
    let items = if asked.is_empty() { default } else { asked };
    let first = |&(at, item): &(usize, &T)| !items[..at].contains(item);
    items.iter().enumerate().filter(first).map(|(_, item)| item.clone()).collect()
}

fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    let advice = dsgseg_corpus::text::did_you_mean(name, known.clone())
        .unwrap_or_else(|| format!("expected one of {}", Vec::from_iter(known).join(", ")));
    format!("unknown {what} `{name}`; {advice}")
}

#[cfg(test)]
mod tests;
