//! Models × grid: the rows of an experiment's tables, each with its settings resolved.

use dsgseg_inference::{MODEL_NAMES, Settings};
use toml::Value;

use super::entry::Entry;
use crate::{Error, Result};

/// One model at one point of the grid.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// The name in the tables: `model`, then the grid's values.
    pub(crate) label: String,
    /// The name in `models`: a built-in model or a variant of one.
    pub(crate) model: String,
    /// The built-in model that the settings started from.
    pub(crate) preset: String,
    pub(crate) settings: Settings,
    /// Whether the row reads word vectors and leaves their source to `data.vectors`.
    pub(crate) shared_vectors: bool,
}

impl Row {
    fn runs_like(&self, other: &Self) -> bool {
        self.shared_vectors == other.shared_vectors
            && self.settings.effective() == other.settings.effective()
    }
}

/// Everything that shapes a row. In order of application: the built-in model, `shared`, the
/// model's own table (a variant's after its base's), the grid, `overrides`.
#[derive(Debug, Default)]
pub(super) struct Layers {
    shared: Vec<Entry>,
    models: Vec<(String, Entry)>,
    grid: Vec<(Entry, Vec<Value>)>,
    overrides: Vec<Entry>,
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
        let own = entry.with_key(key);
        if key != "base" {
            check(&own)?;
        }
        self.models.push((model.to_owned(), own));
        Ok(())
    }

    /// An axis replaces an inherited one of the same key; an empty list removes it.
    pub(super) fn add_axis(&mut self, entry: Entry) -> Result<()> {
        let values = entry.list("values", |value| Some(value.clone()))?;
        for value in &values {
            check(&Entry { value: value.clone(), ..entry.clone() })?;
        }
        self.grid.retain(|(axis, _)| axis.key != entry.key);
        if !values.is_empty() {
            self.grid.push((entry, values));
        }
        Ok(())
    }

    pub(super) fn add_override(&mut self, entry: Entry) -> Result<()> {
        check(&entry)?;
        self.grid.retain(|(axis, _)| axis.key != entry.key);
        self.overrides.push(entry);
        Ok(())
    }

    /// Refuses a table for a model that does not exist, even if no row would use it.
    pub(super) fn check_models(&self) -> Result<()> {
        self.models
            .iter()
            .try_for_each(|(model, entry)| self.lineage(model, &entry.origin).map(drop))
    }

    pub(super) fn grid_size(&self) -> usize {
        self.grid.iter().fold(1, |size, (_, values)| size.saturating_mul(values.len()))
    }

    /// The rows of one model. A label names only the grid values that change the model, so an
    /// axis that it does not use makes no extra rows, and its usual settings keep its plain name.
    pub(super) fn rows(&self, model: &str, origin: &str) -> Result<Vec<Row>> {
        let (preset, lineage) = self.lineage(model, origin)?;
        let own =
            lineage.iter().flat_map(|name| self.table(name)).filter(|entry| entry.key != "base");
        let fixed: Vec<&Entry> = self.shared.iter().chain(own).collect();
        let row_at = |point: &[Entry]| -> Result<Row> {
            let mut settings = preset.clone();
            let mut own_vectors = false;
            for entry in fixed.iter().copied().chain(point).chain(&self.overrides) {
                apply(&mut settings, entry)?;
                own_vectors |= entry.key == "vectors.source";
            }
            Ok(Row {
                label: point
                    .iter()
                    .fold(model.to_owned(), |label, entry| format!("{label} {entry}")),
                model: model.to_owned(),
                preset: lineage[0].to_owned(),
                shared_vectors: settings.vector_source().is_some() && !own_vectors,
                settings,
            })
        };

        let mut rows: Vec<Row> = Vec::new();
        for mut point in self.grid_points() {
            let mut row = row_at(&point)?;
            for axis in (0..point.len()).rev() {
                let fewer = [&point[..axis], &point[axis + 1..]].concat();
                let simpler = row_at(&fewer)?;
                if simpler.runs_like(&row) {
                    (point, row) = (fewer, simpler);
                }
            }
            if rows.iter().all(|earlier| earlier.label != row.label) {
                rows.push(row);
            }
        }
        Ok(rows)
    }

    fn grid_points(&self) -> Vec<Vec<Entry>> {
        self.grid.iter().fold(vec![Vec::new()], |points, (axis, values)| {
            let extend = |point: &Vec<Entry>, value: &Value| {
                let entry = Entry { value: value.clone(), ..axis.clone() };
                point.iter().cloned().chain([entry]).collect()
            };
            points
                .iter()
                .flat_map(|point| values.iter().map(move |value| extend(point, value)))
                .collect()
        })
    }

    fn table<'a>(&'a self, model: &'a str) -> impl Iterator<Item = &'a Entry> {
        self.models.iter().filter(move |(name, _)| name == model).map(|(_, entry)| entry)
    }

    /// The built-in model behind `model`, and the names from that one down to `model`.
    fn lineage<'a>(&'a self, model: &'a str, origin: &'a str) -> Result<(Settings, Vec<&'a str>)> {
        let (mut names, mut origin) = (vec![model], origin);
        while let Some(base) = self.table(names[0]).filter(|entry| entry.key == "base").last() {
            if Settings::preset(names[0]).is_ok() {
                let cause =
                    format!("`{}` is a built-in model; give the variant a new name", names[0]);
                return Err(base.refuse(cause));
            }
            if names.contains(&base.text()?) {
                return Err(base.refuse(format!("`{}` ends up as its own base", names[0])));
            }
            names.insert(0, base.text()?);
            origin = &base.origin;
        }
        let preset = Settings::preset(names[0]).map_err(|_| {
            let variants = self.models.iter().filter(|(_, entry)| entry.key == "base");
            let known = MODEL_NAMES.iter().copied().chain(variants.map(|(name, _)| name.as_str()));
            let mut cause = super::unknown("model", names[0], known);
            if self.table(names[0]).next().is_some() {
                cause += " (a variant needs `base = \"MODEL\"`)";
            }
            Error::config(origin, cause)
        })?;
        Ok((preset, names))
    }
}

/// Tries a setting at once, so that a mistake is found even where no chosen row uses it.
pub(super) fn check(entry: &Entry) -> Result<()> {
    let mut settings = Settings::preset("dsg-seg").map_err(|error| entry.refuse(error))?;
    apply(&mut settings, entry)
}

fn apply(settings: &mut Settings, entry: &Entry) -> Result<()> {
    settings.set(&entry.key, &entry.value).map_err(|error| entry.refuse(error))
}
