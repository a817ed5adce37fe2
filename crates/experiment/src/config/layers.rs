//! The tables of an experiment file that shape its rows, kept in the order in which they apply.

use dsgseg_models::{MODEL_NAMES, Settings};

use super::entry::{CORPUS, Entry};
use super::external::{self, CUTS, SAVED};
use super::grid::{Axis, Grid};
use crate::{Error, Result};

/// The keys of `[model.NAME]` that say which model a variant starts from.
pub(super) const BASE: &str = "base";
pub(super) const INIT: &str = "init";

/// Settings apply in this order, and later ones win: the built-in or saved model, `shared`, the
/// model's own table (a variant's after its base's), the grid, `overrides`.
#[derive(Debug, Default)]
pub(super) struct Layers {
    pub(super) shared: Vec<Entry>,
    /// Each entry of a `[model.NAME]`, with that name.
    models: Vec<(String, Entry)>,
    pub(super) grid: Grid,
    /// Each axis of a `[model.NAME.grid]`, with that name.
    own_axes: Vec<(String, Axis)>,
    pub(super) overrides: Vec<Entry>,
}

impl Layers {
    pub(super) fn add_shared(&mut self, entry: Entry) -> Result<()> {
        check(&entry)?;
        self.shared.push(entry);
        Ok(())
    }

    /// Takes `NAME.KEY = value`, from below `model.`.
    pub(super) fn add_for_model(&mut self, entry: Entry) -> Result<()> {
        let Some((model, key)) = entry.key.split_once('.') else {
            return Err(entry.expected("a table of settings"));
        };
        let plain = |letter: char| letter.is_alphanumeric() || "-_+".contains(letter);
        if model.is_empty() || !model.chars().all(plain) {
            return Err(entry.refuse("a model's name may hold only letters, digits, -, _ and +"));
        }
        if let Some(key) = key.strip_prefix("grid.") {
            self.own_axes.push((model.to_owned(), checked_axis(&entry.with_key(key))?));
            return Ok(());
        }
        let own = entry.with_key(key);
        if ![BASE, INIT].contains(&key) && !external::KEYS.contains(&key) {
            check(&own)?;
        }
        // A later value replaces an inherited axis, as it does an inherited value.
        self.own_axes.retain(|(name, axis)| name != model || axis.key != key);
        self.models.push((model.to_owned(), own));
        Ok(())
    }

    pub(super) fn add_axis(&mut self, entry: Entry) -> Result<()> {
        self.grid.add(checked_axis(&entry)?);
        Ok(())
    }

    pub(super) fn add_override(&mut self, entry: Entry) -> Result<()> {
        check(&entry)?;
        self.grid.remove(&entry.key);
        self.own_axes.retain(|(_, axis)| axis.key != entry.key);
        self.overrides.push(entry);
        Ok(())
    }

    /// Refuses a table for a model that does not exist, even if no row would use it.
    pub(super) fn check_models(&self) -> Result<()> {
        let axes =
            self.own_axes.iter().filter_map(|(name, axis)| Some((name, axis.values.first()?)));
        if let Some((model, entry)) = axes.clone().find(|(model, _)| self.is_external(model)) {
            return Err(entry.refuse(format!("`{model}` is only scored, so it can have no grid")));
        }
        for (model, entry) in self.models.iter().map(|(name, entry)| (name, entry)).chain(axes) {
            if self.is_external(model) {
                continue;
            }
            if external::KEYS.contains(&entry.key.as_str()) {
                return Err(
                    entry.refuse(format!("`{}` needs a row with `cuts` or `saved`", entry.key))
                );
            }
            self.lineage(model, &entry.origin)?;
        }
        Ok(())
    }

    /// The entries of `[model.NAME]`, without its grid.
    pub(super) fn table<'a>(&'a self, model: &'a str) -> impl Iterator<Item = &'a Entry> + Clone {
        self.models.iter().filter(move |(name, _)| name == model).map(|(_, entry)| entry)
    }

    /// The entry that takes effect for `key` in `[model.NAME]`, which is the last one.
    pub(super) fn last<'a>(&'a self, model: &'a str, key: &str) -> Option<&'a Entry> {
        self.table(model).filter(|entry| entry.key == key).last()
    }

    /// The axes of `[model.NAME.grid]`.
    pub(super) fn own_axes<'a>(&'a self, model: &'a str) -> impl Iterator<Item = &'a Axis> {
        self.own_axes.iter().filter(move |(name, _)| name == model).map(|(_, axis)| axis)
    }

    pub(super) fn is_external(&self, model: &str) -> bool {
        [SAVED, CUTS].iter().any(|key| self.last(model, key).is_some())
    }

    /// The experiment's grid, plus the `[model.NAME.grid]` axes of a model and its bases. A variant
    /// that sets a key does not inherit its base's axis for that key.
    pub(super) fn grid(&self, lineage: &[&str]) -> Grid {
        let mut grid = self.grid.clone();
        for (place, model) in lineage.iter().enumerate() {
            let is_set_later = |key: &str| {
                lineage[place + 1..].iter().any(|later| self.last(later, key).is_some())
            };
            for axis in self.own_axes(model).filter(|axis| !is_set_later(&axis.key)) {
                grid.add(axis.clone());
            }
        }
        grid
    }

    /// The most rows that `model` can have.
    pub(super) fn grid_size(&self, model: &str) -> usize {
        self.lineage(model, "").map_or(1, |lineage| self.grid(&lineage).size())
    }

    /// The chain of `base` models that leads to `model`, ending with `model` itself. The first is a
    /// built-in model, or has `init`.
    pub(super) fn lineage<'a>(&'a self, model: &'a str, origin: &'a str) -> Result<Vec<&'a str>> {
        let (mut names, mut origin) = (vec![model], origin);
        loop {
            let name = names[0];
            let (base, init) = (self.last(name, BASE), self.last(name, INIT));
            let is_built_in = Settings::preset(name).is_ok();
            match (base, init) {
                (Some(entry), _) | (_, Some(entry)) if is_built_in => {
                    let cause =
                        format!("`{name}` is a built-in model; give the variant a new name");
                    return Err(entry.refuse(cause));
                }
                (Some(_), Some(init)) => {
                    return Err(init.refuse("a model starts from `base` or from `init`, not both"));
                }
                (Some(base), None) if names.contains(&base.text()?) => {
                    return Err(base.refuse(format!("`{name}` ends up as its own base")));
                }
                (Some(base), None) => {
                    names.insert(0, base.text()?);
                    origin = &base.origin;
                }
                (None, init) if is_built_in || init.is_some() => return Ok(names),
                (None, _) => return Err(Error::config(origin, self.unknown_model(name))),
            }
        }
    }

    fn unknown_model(&self, name: &str) -> String {
        let defined = self
            .models
            .iter()
            .filter(|(_, entry)| [BASE, INIT, SAVED, CUTS].contains(&&*entry.key));
        let known = MODEL_NAMES.iter().copied().chain(defined.map(|(name, _)| name.as_str()));
        let mut cause = super::unknown("model", name, known);
        if self.table(name).next().is_some() {
            cause += " (a variant needs `base = \"MODEL\"`)";
        }
        cause
    }
}

fn checked_axis(entry: &Entry) -> Result<Axis> {
    let axis = Axis::of(entry)?;
    axis.values.iter().try_for_each(check)?;
    Ok(axis)
}

/// Tries a setting at once, so that a mistake is found even where no chosen row uses it.
pub(super) fn check(entry: &Entry) -> Result<()> {
    apply(&mut Settings::default(), entry)
}

pub(super) fn apply(settings: &mut Settings, entry: &Entry) -> Result<()> {
    if entry.key == CORPUS {
        return entry.text().map(drop);
    }
    settings.set(&entry.key, &entry.value).map_err(|error| entry.refuse(error))
}
