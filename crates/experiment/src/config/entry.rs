//! An experiment file as a flat list of assignments, each knowing where it was written.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::{Error, Result};

/// The newest experiment format that this build reads.
const FORMAT: i64 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;
/// The one key below `data.` that a grid or a model may set for itself.
pub(super) const CORPUS: &str = "data.corpus";

/// One `dotted.key = value`, from a file or from `--set`.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub(super) key: String,
    pub(super) value: Value,
    /// `FILE:LINE`, or the command-line argument.
    pub(super) origin: String,
}

/// The entries of `path`, after those of the files that it extends, so that later ones win.
pub(super) fn read(path: &Path) -> Result<Vec<Entry>> {
    read_chain(path, &mut Vec::new())
}

fn read_chain(path: &Path, visited: &mut Vec<PathBuf>) -> Result<Vec<Entry>> {
    let refuse = |cause: String| Error::config(path.display(), cause);
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(refuse("an experiment file may hold at most 1 MiB".into()));
    }
    let text = dsgseg_io::read_text(path).map_err(|error| Error::Config(error.to_string()))?;
    visited.push(identity(path));

    let mut entries = parse(&text, path)?;
    if let Some(format) = take(&mut entries, "format") {
        check_format(&format)?;
    }
    let Some(extends) = take(&mut entries, "extends") else {
        return Ok(entries);
    };
    let parent = path.with_file_name(extends.text()?);
    if !parent.is_file() {
        return Err(extends.refuse(format!("there is no file {}", parent.display())));
    }
    if visited.contains(&identity(&parent)) {
        return Err(extends.refuse(format!("{} ends up extending itself", parent.display())));
    }
    let mut inherited = read_chain(&parent, visited)?;
    // Mark an inherited description as adapted. What it says of the parent file, such as that it
    // follows the paper's protocol, may not be true of this one.
    for description in inherited.iter_mut().filter(|entry| entry.key == "description") {
        let name = parent.file_stem().unwrap_or_default().display();
        description.value = format!("adapted from {name} ({})", description.text()?).into();
    }
    inherited.extend(entries);
    Ok(inherited)
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn take(entries: &mut Vec<Entry>, key: &str) -> Option<Entry> {
    let position = entries.iter().position(|entry| entry.key == key)?;
    Some(entries.remove(position))
}

fn check_format(entry: &Entry) -> Result<()> {
    match entry.value.as_integer() {
        Some(1..=FORMAT) => Ok(()),
        Some(newer) if newer > FORMAT => Err(entry.refuse(format!(
            "format {newer} is newer than this version of dsgseg reads ({FORMAT}); update dsgseg"
        ))),
        _ => Err(entry.expected("the number 1")),
    }
}

fn parse(text: &str, path: &Path) -> Result<Vec<Entry>> {
    let line_starts: Vec<usize> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    let origin = |offset: usize| {
        let line = line_starts.partition_point(|&start| start <= offset) + 1;
        format!("{}:{line}", path.display())
    };
    let refuse = |error: toml::de::Error| {
        Error::config(origin(error.span().map_or(0, |span| span.start)), error.message())
    };
    // Parse twice: `DeTable` has the keys' positions, and `Table` has the values.
    let positions = DeTable::parse(text).map_err(refuse)?;
    let values: Table = text.parse().map_err(refuse)?;
    let mut entries = Vec::new();
    flatten("", positions.get_ref(), &values, &origin, &mut entries);
    Ok(entries)
}

fn flatten(
    prefix: &str,
    positions: &DeTable,
    values: &Table,
    origin: &dyn Fn(usize) -> String,
    entries: &mut Vec<Entry>,
) {
    for (name, position) in positions {
        let key = format!("{prefix}{}", name.get_ref());
        match (position.get_ref(), &values[name.get_ref().as_ref()]) {
            (DeValue::Table(positions), Value::Table(values)) => {
                flatten(&format!("{key}."), positions, values, origin, entries);
            }
            (_, value) => {
                entries.push(Entry { key, value: value.clone(), origin: origin(name.span().start) })
            }
        }
    }
}

impl Entry {
    pub(super) fn with_key(&self, key: &str) -> Self {
        Self { key: key.to_owned(), ..self.clone() }
    }

    pub(super) fn refuse(&self, cause: impl Display) -> Error {
        Error::config(&self.origin, cause)
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        self.refuse(format!("`{}` must be {what}, not {}", self.key, self.value))
    }

    pub(super) fn text(&self) -> Result<&str> {
        self.value.as_str().ok_or_else(|| self.expected("a string"))
    }

    /// A positive number, or `None` for `"all"`, which lifts an inherited cap.
    pub(super) fn cap(&self) -> Result<Option<usize>> {
        match &self.value {
            Value::String(word) if word == "all" => Ok(None),
            &Value::Integer(count) if count > 0 => Ok(usize::try_from(count).ok()),
            _ => Err(self.expected("a positive whole number or \"all\"")),
        }
    }

    /// The distinct items of a list, each read by `item`. A lone value is a list of one.
    pub(super) fn list<T>(&self, what: &str, item: impl Fn(&Value) -> Option<T>) -> Result<Vec<T>> {
        let values = match &self.value {
            Value::Array(values) => values.as_slice(),
            value => std::slice::from_ref(value),
        };
        if values.len() > super::MAX_RUNS {
            return Err(self.refuse(format!("a list may hold at most {} items", super::MAX_RUNS)));
        }
        if let Some(twice) = (0..values.len()).find(|&at| values[..at].contains(&values[at])) {
            return Err(self.refuse(format!("`{}` lists {} twice", self.key, values[twice])));
        }
        let items: Option<Vec<T>> = values.iter().map(item).collect();
        items.ok_or_else(|| self.expected(&format!("a list of {what}")))
    }

    pub(super) fn names(&self) -> Result<Vec<String>> {
        self.list("strings", |value| value.as_str().map(str::to_owned))
    }

    pub(super) fn not_empty<T>(&self, items: Vec<T>) -> Result<Vec<T>> {
        if items.is_empty() {
            return Err(self.refuse(format!("`{}` must not be empty", self.key)));
        }
        Ok(items)
    }
}

impl Display for Entry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.value {
            Value::String(sum) if self.key == CORPUS => {
                write!(formatter, "{}={}", self.key, crate::names::portable_sum(sum))
            }
            Value::String(word) => {
                write!(formatter, "{}={}", self.key, crate::names::portable(word))
            }
            value => write!(formatter, "{}={value}", self.key),
        }
    }
}
