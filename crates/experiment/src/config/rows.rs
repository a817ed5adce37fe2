//! Models × grid: the rows of an experiment's tables, each with its settings resolved.

use std::collections::BTreeSet;

use dsgseg_models::{Decoder, Settings};

use super::entry::{CORPUS, Entry};
use super::external::{Content, External};
use super::layers::Layers;
use crate::input_file::InputFile;
use crate::names::Named;
use crate::{Error, Result};

/// The settings that may hold a path.
pub(crate) const LOCATIONS: [&str; 2] = ["vectors.source", "bert.model"];

/// One model at one point of the grid.
#[derive(Clone, Debug)]
pub(crate) struct RowConfig {
    /// The name in the tables: `model`, then the grid's values.
    pub(crate) label: String,
    /// The name in `models`: a built-in model or a variant of one.
    pub(crate) model: String,
    /// The built-in model that the settings started from, or the row that has `init`.
    pub(crate) preset: String,
    /// What a variant changes in `preset`, each as `KEY=VALUE`.
    pub(crate) changes: Vec<String>,
    pub(crate) settings: Settings,
    /// Whether the row reads word vectors and leaves their source to `data.vectors`.
    pub(crate) shared_vectors: bool,
    /// Whether its word rule is set by `words` or by `init`. Otherwise it is chosen from the
    /// corpus.
    pub(crate) has_own_words: bool,
    /// What it trains on, if not on the experiment's corpus.
    pub(crate) corpus: Option<Named>,
    /// The saved model that it fine-tunes.
    pub(crate) init: Option<InputFile>,
    /// Present if the row is only scored. Its settings are then those of a baseline.
    pub(crate) external: Option<External>,
}

impl RowConfig {
    fn plain(model: &str, preset: &str, settings: Settings) -> Self {
        Self {
            label: model.to_owned(),
            model: model.to_owned(),
            preset: preset.to_owned(),
            changes: Vec::new(),
            settings,
            shared_vectors: false,
            has_own_words: false,
            corpus: None,
            init: None,
            external: None,
        }
    }

    pub(crate) fn corpus_name(&self) -> Option<&str> {
        self.corpus.as_ref().map(|corpus| corpus.name.as_str())
    }

    /// How it decodes another system's probabilities, if it is such a row.
    pub(crate) fn outside_decoder(&self) -> Option<Decoder> {
        match self.external.as_ref()?.content {
            Content::Probabilities { decoder, .. } => Some(decoder),
            Content::Model | Content::Cuts { .. } => None,
        }
    }

    /// Whether it chooses an epoch or a threshold on a training corpus's dev set.
    pub(crate) fn needs_dev(&self) -> bool {
        self.settings.is_trained() || self.outside_decoder() == Some(Decoder::Threshold)
    }

    /// The files that it starts from or scores.
    pub(crate) fn files(&self) -> impl Iterator<Item = &InputFile> {
        self.init.iter().chain(self.external.iter().flat_map(|external| &external.files))
    }

    fn runs_like(&self, other: &Self) -> bool {
        self.shared_vectors == other.shared_vectors
            && self.corpus_name() == other.corpus_name()
            && self.settings.identity() == other.settings.identity()
    }
}

/// The rows of one model. A label names only the grid values that change the model. An axis that
/// the model does not use thus adds no rows, and the row with its usual settings has its plain
/// name.
pub(super) fn of_model(layers: &Layers, model: &str, origin: &str) -> Result<Vec<RowConfig>> {
    let table = layers.table(model);
    if let Some(source) = table.source() {
        let external = Some(External::of(layers, table, source)?);
        return Ok(vec![RowConfig {
            external,
            ..RowConfig::plain(model, model, preset("never-cut")?)
        }]);
    }
    let lineage = layers.lineage(model, origin)?;
    let recipe = Recipe::of(layers, &lineage)?;
    let (mut rows, mut labels) = (Vec::new(), BTreeSet::new());
    let mut has_own_cut_rule = false;
    for mut point in layers.grid(&lineage).points() {
        let mut row = recipe.row_at(&point)?;
        has_own_cut_rule |= row.settings.segment != recipe.start.settings.segment;
        for axis in (0..point.len()).rev() {
            let mut fewer = point.clone();
            fewer.remove(axis);
            let simpler = recipe.row_at(&fewer)?;
            if simpler.runs_like(&row) {
                (point, row) = (fewer, simpler);
            }
        }
        if labels.insert(row.label.clone()) {
            rows.push(row);
        }
    }
    if has_own_cut_rule && recipe.start.settings.is_trained() {
        tracing::warn!(
            "{model}: `segment.*` makes no new run, and no table reads it; to score such a rule, use \
             `dsgseg eval CORPUS --model FOLDER --set segment.share=X`"
        );
    }
    Ok(rows)
}

fn preset(name: &str) -> Result<Settings> {
    Settings::preset(name).map_err(|error| Error::config(name, error))
}

/// Everything that determines a model's rows, except the grid values.
struct Recipe<'a> {
    start: RowConfig,
    /// What applies before the grid: `[settings]`, and a built-in model's own table.
    inherited: Vec<&'a Entry>,
    /// The tables of its variants, which the notes list as its changes.
    own: Vec<&'a Entry>,
    overrides: &'a [Entry],
}

impl<'a> Recipe<'a> {
    fn of(layers: &'a Layers, lineage: &[&'a str]) -> Result<Self> {
        let (first, model) = (lineage[0], lineage[lineage.len() - 1]);
        let settings_in = |names: &[&str]| -> Vec<&'a Entry> {
            names.iter().flat_map(|name| &layers.table(name).settings).collect()
        };
        let mut inherited: Vec<&Entry> = layers.shared.iter().collect();
        let overrides = &layers.overrides;
        let Some(init) = &layers.table(first).init else {
            inherited.extend(settings_in(&lineage[..1]));
            let start = RowConfig::plain(model, first, preset(first)?);
            return Ok(Self { start, inherited, own: settings_in(&lineage[1..]), overrides });
        };

        let (file, saved) = InputFile::model(init.text()?).map_err(|error| init.refuse(error))?;
        let mut start = RowConfig {
            init: Some(file),
            ..RowConfig::plain(model, first, saved.tuning_settings())
        };
        let mut own = settings_in(lineage);
        // These keys only say where the saved model's vectors now are, so they may change. Loading
        // the model checks that the vectors are the same.
        for moved in own.extract_if(.., |entry| LOCATIONS.contains(&entry.key.as_str())) {
            moved.apply(&mut start.settings)?;
        }
        let axes = lineage.iter().flat_map(|name| layers.table(name).grid.values());
        for entry in own.iter().copied().chain(axes) {
            if changes_the_weights(entry, &start.settings) {
                let key = &entry.key;
                return Err(entry.refuse(format!(
                    "`{key}` cannot change with `init`, because the saved weights depend on it"
                )));
            }
        }
        Ok(Self { start, inherited, own, overrides })
    }

    fn row_at(&self, point: &[&Entry]) -> Result<RowConfig> {
        let mut row = self.start.clone();
        let is_tuned = row.init.is_some();
        let mut entries = [&self.inherited[..], &self.own, point].concat();
        entries.extend(self.overrides);
        // A fine-tuned row ignores settings that its saved weights fix, such as a width that is
        // meant for the models trained from scratch.
        entries.retain(|entry| !is_tuned || !changes_the_weights(entry, &self.start.settings));
        for entry in &entries {
            entry.apply(&mut row.settings)?;
        }
        for entry in point {
            row.label += &format!(" {entry}");
        }

        let last = |key: &str| entries.iter().copied().rfind(|entry| entry.key == key);
        for &entry in &self.own {
            if last(&entry.key).is_some_and(|last| std::ptr::eq(last, entry)) {
                row.changes.push(entry.to_string());
            }
        }
        row.shared_vectors =
            !is_tuned && row.settings.vector_source().is_some() && last("vectors.source").is_none();
        row.has_own_words = is_tuned || last("words").is_some();
        if let Some(entry) = last(CORPUS).filter(|_| row.settings.is_trained()) {
            row.corpus =
                Some(Named { name: entry.text()?.to_owned(), origin: entry.origin.clone() });
        }
        Ok(row)
    }
}

/// Whether the entry would change a setting that saved weights with these settings depend on.
fn changes_the_weights(entry: &Entry, saved: &Settings) -> bool {
    let mut changed = saved.clone();
    // A bad value is reported when the row is made.
    entry.apply(&mut changed).is_ok() && saved.fixed_difference(&changed).is_some()
}
