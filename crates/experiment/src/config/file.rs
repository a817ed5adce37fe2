//! Reads an experiment file, and those that it extends, into entries that know their lines.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Value;
use toml::de::{DeTable, DeValue};

use super::entry::Entry;
use crate::{Error, Result};

/// The newest experiment format that this build reads.
const FORMAT: u64 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The entries of `path`, after those of the files that it extends, so that later ones win.
/// `children` are the files that extend it.
pub(super) fn read(path: &Path, children: &mut Vec<PathBuf>) -> Result<Vec<Entry>> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
        return Err(Error::config(path.display(), "an experiment file may hold at most 1 MiB"));
    }
    let text = dsgseg_io::read_text(path).map_err(|error| Error::Config(error.to_string()))?;
    let file = File { path, line_ends: text.match_indices('\n').map(|(end, _)| end).collect() };
    let table = DeTable::parse(&text).map_err(|error| file.refuse(&error))?;
    children.extend(path.canonicalize());

    let (mut inherited, mut own) = (Vec::new(), Vec::new());
    for entry in file.entries("", table.into_inner())? {
        match entry.key.as_str() {
            "format" => check_format(&entry)?,
            "extends" => inherited = read_parent(path, &entry, children)?,
            _ => own.push(entry),
        }
    }
    inherited.extend(own);
    Ok(inherited)
}

fn read_parent(path: &Path, extends: &Entry, children: &mut Vec<PathBuf>) -> Result<Vec<Entry>> {
    let parent = path.with_file_name(extends.text()?);
    if !parent.is_file() {
        return Err(extends.refuse(format!("there is no file {}", parent.display())));
    }
    if parent.canonicalize().is_ok_and(|parent| children.contains(&parent)) {
        return Err(extends.refuse(format!("{} ends up extending itself", parent.display())));
    }
    let mut entries = read(&parent, children)?;
    // What the parent says of itself, such as that it follows the paper, may not hold for its child.
    entries.retain(|entry| entry.key != "description");
    Ok(entries)
}

fn check_format(entry: &Entry) -> Result<()> {
    let format: NonZeroU64 = entry.parse().map_err(|_| entry.expected("the number 1"))?;
    if format.get() > FORMAT {
        return Err(entry.refuse(format!(
            "format {format} is newer than this version of dsgseg reads ({FORMAT}); update dsgseg"
        )));
    }
    Ok(())
}

struct File<'a> {
    path: &'a Path,
    line_ends: Vec<usize>,
}

impl File<'_> {
    /// Each value below `table`, under its dotted key.
    fn entries(&self, prefix: &str, table: DeTable) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for (name, value) in table {
            let key = format!("{prefix}{}", name.get_ref());
            if let DeValue::Table(inner) = value.get_ref() {
                entries.extend(self.entries(&format!("{key}."), inner.clone())?);
            } else {
                let value = Value::deserialize(value.into_deserializer());
                let value = value.map_err(|error| self.refuse(&error))?;
                entries.push(Entry { key, value, origin: self.origin(name.span().start) });
            }
        }
        Ok(entries)
    }

    fn origin(&self, offset: usize) -> String {
        let line = self.line_ends.partition_point(|&end| end < offset) + 1;
        format!("{}:{line}", self.path.display())
    }

    fn refuse(&self, error: &toml::de::Error) -> Error {
        Error::config(self.origin(error.span().map_or(0, |span| span.start)), error.message())
    }
}
