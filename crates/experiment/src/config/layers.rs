//! The tables of an experiment file that shape its rows, kept in the order in which they apply.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use dsgseg_models::{MODEL_NAMES, Settings};

use super::entry::Entry;
use super::grid::{Axis, Grid};
use crate::{Error, Result};

/// The keys of `[model.NAME]` that make a row which is only scored.
const SOURCES: [&str; 3] = ["cuts", "probabilities", "saved"];

fn is_external_key(key: &str) -> bool {
    SOURCES.contains(&key) || key == "deterministic" || key == "invalid"
}

/// Settings apply in this order, and later ones win: the built-in or saved model, `shared`, the
/// model's own table (a variant's after its base's), the grid, `overrides`.
#[derive(Debug, Default)]
pub(super) struct Layers {
    pub(super) shared: Vec<Entry>,
    models: BTreeMap<String, ModelTable>,
    pub(super) grid: Grid,
    pub(super) overrides: Vec<Entry>,
}

/// One `[model.NAME]`.
#[derive(Debug, Default)]
pub(super) struct ModelTable {
    /// The model that it is a variant of.
    pub(super) base: Option<Entry>,
    /// The saved model that it fine-tunes.
    pub(super) init: Option<Entry>,
    /// The keys of a row that is only scored.
    pub(super) external: Vec<Entry>,
    pub(super) settings: Vec<Entry>,
    pub(super) grid: Grid,
}

impl Layers {
    /// Takes `NAME.KEY = value`, from below `model.`.
    pub(super) fn add_for_model(&mut self, entry: Entry) -> Result<()> {
        let Some((model, key)) = entry.key.split_once('.') else {
            return Err(entry.expected("a table of settings"));
        };
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_+".contains(letter);
        if model.is_empty() || !model.chars().all(is_plain) {
            return Err(entry.refuse("a model's name may hold only letters, digits, -, _ and +"));
        }
        let own = entry.with_key(key);
        let table = self.models.entry(model.to_owned()).or_default();
        if let Some(key) = key.strip_prefix("grid.") {
            table.grid.add(Axis::of(&entry.with_key(key))?);
        } else if key != "base" && key != "init" && !is_external_key(key) {
            own.check()?;
            // A later value replaces an inherited axis, as it does an inherited value.
            table.grid.remove(key);
            table.settings.push(own);
        } else if Settings::preset(model).is_ok() {
            return Err(
                own.refuse(format!("`{model}` is a built-in model; give this row a new name"))
            );
        } else if key == "base" {
            table.base = Some(own);
        } else if key == "init" {
            table.init = Some(own);
        } else {
            table.external.push(own);
        }
        Ok(())
    }

    pub(super) fn add_override(&mut self, entry: Entry) -> Result<()> {
        entry.check()?;
        // Setting a key on the command line fixes its value, so no grid varies it.
        self.grid.remove(&entry.key);
        for table in self.models.values_mut() {
            table.grid.remove(&entry.key);
        }
        self.overrides.push(entry);
        Ok(())
    }

    /// Refuses a table for a model that does not exist, even if no row would use it.
    pub(super) fn check_models(&self) -> Result<()> {
        for (model, table) in &self.models {
            if table.source().is_some() {
                if let Some(entry) = table.grid.values().next() {
                    let cause = format!("`{model}` is only scored, so it can have no grid");
                    return Err(entry.refuse(cause));
                }
            } else if let Some(entry) = table.external.first() {
                let sources = SOURCES.join("` or `");
                return Err(entry.refuse(format!("`{}` needs a row with `{sources}`", entry.key)));
            } else if let Some(entry) = table.entries().next() {
                self.lineage(model, &entry.origin)?;
            }
        }
        Ok(())
    }

    pub(super) fn table(&self, model: &str) -> &ModelTable {
        static EMPTY: LazyLock<ModelTable> = LazyLock::new(ModelTable::default);
        self.models.get(model).unwrap_or(&EMPTY)
    }

    /// The experiment's grid, plus the `[model.NAME.grid]` axes of a model and its bases. A variant
    /// that sets a key does not inherit its base's axis for that key.
    pub(super) fn grid(&self, lineage: &[&str]) -> Grid {
        let mut own = Grid::default();
        for table in lineage.iter().map(|model| self.table(model)) {
            for entry in &table.settings {
                own.remove(&entry.key);
            }
            for axis in &table.grid.axes {
                own.add(axis.clone());
            }
        }
        let mut grid = self.grid.clone();
        for axis in own.axes {
            grid.add(axis);
        }
        grid
    }

    /// The chain of `base` models that leads to `model`, ending with `model` itself. The first is a
    /// built-in model, or has `init`, or is only scored.
    pub(super) fn lineage<'a>(&'a self, model: &'a str, origin: &'a str) -> Result<Vec<&'a str>> {
        let (mut names, mut origin) = (vec![model], origin);
        while let Some(base) = &self.table(names[0]).base {
            if let Some(init) = &self.table(names[0]).init {
                return Err(init.refuse("a model starts from `base` or from `init`, not both"));
            }
            if names.contains(&base.text()?) {
                return Err(base.refuse(format!("`{}` ends up as its own base", names[0])));
            }
            names.insert(0, base.text()?);
            origin = &base.origin;
        }
        let first = self.table(names[0]);
        let is_external = names.len() == 1 && first.source().is_some();
        if is_external || first.init.is_some() || Settings::preset(names[0]).is_ok() {
            return Ok(names);
        }
        Err(Error::config(origin, self.unknown_model(names[0])))
    }

    fn unknown_model(&self, name: &str) -> String {
        let mut known = MODEL_NAMES.to_vec();
        known.extend(self.models.keys().map(String::as_str).filter(|&other| other != name));
        let mut cause = super::unknown("model", name, &known);
        if self.models.contains_key(name) {
            cause += " (a variant needs `base = \"MODEL\"`)";
        }
        cause
    }
}

impl ModelTable {
    /// The entry that names the files of a row that is only scored.
    pub(super) fn source(&self) -> Option<&Entry> {
        self.external.iter().rfind(|entry| SOURCES.contains(&entry.key.as_str()))
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        let keys = self.base.iter().chain(&self.init).chain(&self.external);
        keys.chain(&self.settings).chain(self.grid.values())
    }
}
