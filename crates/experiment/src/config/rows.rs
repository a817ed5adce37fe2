//! Models × grid: the rows of an experiment's tables, each with its settings resolved.

use dsgseg_models::{MODEL_NAMES, Settings};
use toml::Value;

use super::Named;
use super::entry::Entry;
use crate::external::{CUTS, External, SAVED};
use crate::{Error, Result};

/// The one key below `data.` that a grid or a model may set for itself.
pub(super) const CORPUS: &str = "data.corpus";

/// One model at one point of the grid.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// The name in the tables: `model`, then the grid's values.
    pub(crate) label: String,
    /// The name in `models`: a built-in model or a variant of one.
    pub(crate) model: String,
    /// The built-in model that the settings started from.
    pub(crate) preset: String,
    /// What a variant changes in `preset`, each as `KEY=VALUE`.
    pub(crate) changes: Vec<String>,
    pub(crate) settings: Settings,
    /// Whether the row reads word vectors and leaves their source to `data.vectors`.
    pub(crate) shared_vectors: bool,
    /// Whether the experiment names its word rule, which otherwise follows from its corpus.
    pub(crate) has_own_words: bool,
    /// What it trains on, if not on the experiment's corpus.
    pub(crate) corpus: Option<Named>,
    /// Present if the row is only scored. Its settings are then those of a baseline.
    pub(crate) external: Option<External>,
}

impl Row {
    pub(crate) fn corpus_name(&self) -> Option<&str> {
        self.corpus.as_ref().map(|corpus| corpus.name.as_str())
    }

    fn runs_like(&self, other: &Self) -> bool {
        self.shared_vectors == other.shared_vectors
            && self.corpus_name() == other.corpus_name()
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
        if !["base", SAVED, CUTS].contains(&key) {
            check(&own)?;
        }
        self.models.push((model.to_owned(), own));
        Ok(())
    }

    /// An axis replaces an inherited one of the same key; an empty list removes it.
    pub(super) fn add_axis(&mut self, entry: Entry) -> Result<()> {
        let values = entry.list("values", |value| Some(value.clone()))?;
        let mut labels = std::collections::BTreeSet::new();
        for value in &values {
            let point = Entry { value: value.clone(), ..entry.clone() };
            check(&point)?;
            if !labels.insert(point.to_string()) {
                return Err(entry
                    .refuse(format!("two values would both be labelled `{point}`; rename one")));
            }
        }
        self.remove_axis(&entry.key);
        if !values.is_empty() {
            self.grid.push((entry, values));
        }
        Ok(())
    }

    pub(super) fn remove_axis(&mut self, key: &str) {
        self.grid.retain(|(axis, _)| axis.key != key);
    }

    pub(super) fn add_override(&mut self, entry: Entry) -> Result<()> {
        check(&entry)?;
        self.remove_axis(&entry.key);
        self.overrides.push(entry);
        Ok(())
    }

    /// Refuses a table for a model that does not exist, even if no row would use it.
    pub(super) fn check_models(&self) -> Result<()> {
        self.models
            .iter()
            .filter(|(model, _)| self.external(model).is_none())
            .try_for_each(|(model, entry)| self.lineage(model, &entry.origin).map(drop))
    }

    pub(super) fn grid_size(&self) -> usize {
        self.grid.iter().fold(1, |size, (_, values)| size.saturating_mul(values.len()))
    }

    /// The rows of one model. A label names only the grid values that change the model, so an
    /// axis that it does not use makes no extra rows, and its usual settings keep its plain name.
    pub(super) fn rows(&self, model: &str, origin: &str) -> Result<Vec<Row>> {
        if let Some(entry) = self.external(model) {
            return Ok(vec![self.external_row(model, entry)?]);
        }
        let (preset, lineage) = self.lineage(model, origin)?;
        let own = lineage[1..].iter().flat_map(|name| self.table(name));
        let own: Vec<&Entry> = own.filter(|entry| entry.key != "base").collect();
        let inherited = self.shared.iter().chain(self.table(lineage[0]));
        let fixed: Vec<&Entry> = inherited.chain(own.iter().copied()).collect();
        let row_at = |point: &[Entry]| -> Result<Row> {
            let mut settings = preset.clone();
            let entries = Vec::from_iter(fixed.iter().copied().chain(point).chain(&self.overrides));
            entries.iter().try_for_each(|entry| apply(&mut settings, entry))?;
            let last = |key: &str| entries.iter().rfind(|entry| entry.key == key);
            let corpus = last(CORPUS).filter(|_| settings.is_trained()).and_then(|entry| {
                Some(Named { name: entry.value.as_str()?.to_owned(), origin: entry.origin.clone() })
            });
            let holds =
                |entry: &Entry| last(&entry.key).is_some_and(|&last| std::ptr::eq(last, entry));
            Ok(Row {
                label: point
                    .iter()
                    .fold(model.to_owned(), |label, entry| format!("{label} {entry}")),
                model: model.to_owned(),
                preset: lineage[0].to_owned(),
                changes: own.iter().filter(|entry| holds(entry)).map(|it| it.to_string()).collect(),
                shared_vectors: settings.vector_source().is_some()
                    && last("vectors.source").is_none(),
                has_own_words: last("words").is_some(),
                corpus,
                external: None,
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

    fn external<'a>(&'a self, model: &'a str) -> Option<&'a Entry> {
        self.table(model).filter(|entry| [SAVED, CUTS].contains(&entry.key.as_str())).last()
    }

    fn external_row(&self, model: &str, entry: &Entry) -> Result<Row> {
        if Settings::preset(model).is_ok() {
            return Err(
                entry.refuse(format!("`{model}` is a built-in model; give this row a new name"))
            );
        }
        if let Some(other) = self.table(model).find(|other| other.key != entry.key) {
            return Err(other.refuse(format!("a row with `{}` takes no other key", entry.key)));
        }
        Ok(Row {
            label: model.to_owned(),
            model: model.to_owned(),
            preset: model.to_owned(),
            changes: Vec::new(),
            settings: Settings::preset("never-cut").map_err(|error| entry.refuse(error))?,
            shared_vectors: false,
            has_own_words: false,
            corpus: None,
            external: Some(
                External::open(&entry.key, entry.text()?).map_err(|it| entry.refuse(it))?,
            ),
        })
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
            let variants = self
                .models
                .iter()
                .filter(|(_, entry)| ["base", SAVED, CUTS].contains(&&*entry.key));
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
    if entry.key == CORPUS {
        return entry.text().map(drop);
    }
    settings.set(&entry.key, &entry.value).map_err(|error| entry.refuse(error))
}
