//! Versioned JSON files, laid out to be small and to diff well.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The version of every format in this crate.
pub(crate) const VERSION: u32 = 1;
/// A list goes on to a new line once it has passed this column.
const LIST_WIDTH: usize = 100;

/// Writes `value`, a struct, with a leading `version` field.
pub(crate) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u32,
        #[serde(flatten)]
        value: T,
    }
    let versioned = Versioned { version: VERSION, value };
    let compact = serde_json::to_string(&versioned).map_err(|cause| Error::invalid(path, cause))?;
    let text = lay_out(&compact);
    // An output folder is published after every run, and most of it has not changed.
    if std::fs::read(path).is_ok_and(|stored| stored == text.as_bytes()) {
        return Ok(());
    }
    Ok(dsgseg_files::write(path, text.as_bytes())?)
}

/// Reads what [`write`] wrote, refusing a newer version.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let text = dsgseg_files::read_text(path)?;
    let invalid = |cause| Error::invalid(path, cause);
    let Header { version } = serde_json::from_str(&text).map_err(invalid)?;
    if version > VERSION {
        return Err(Error::Newer { path: path.to_owned(), found: version, supported: VERSION });
    }
    serde_json::from_str(&text).map_err(invalid)
}

/// As [`read`], with `None` for a file that does not exist.
pub(crate) fn read_if_present<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    path.is_file().then(|| read(path)).transpose()
}

/// As [`read_if_present`], with a warning and `None` for a damaged file. One from a newer version,
/// or one that the system refuses to read, is still an error.
pub(crate) fn read_if_intact<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    use dsgseg_files::Error::{Binary, Encoding, TooLarge};

    // A sweep reads each record again after every run.
    static WARNED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    match read_if_present(path) {
        Err(
            error @ (Error::Invalid { .. }
            | Error::File(Binary { .. } | Encoding { .. } | TooLarge { .. })),
        ) => {
            if WARNED.lock().is_ok_and(|mut warned| warned.insert(path.to_owned())) {
                tracing::warn!("a damaged file counts as absent: {error}");
            }
            Ok(None)
        }
        read => read,
    }
}

/// Removes a file, if it exists.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => Err(Error::io(path)(cause)),
        _ => Ok(()),
    }
}

/// Spreads compact JSON over lines: one field a line outside lists, one object a line inside
/// them, and other items side by side. serde's pretty printer would give each number a line.
fn lay_out(compact: &str) -> String {
    let mut text = String::new();
    let mut line_start = 0;
    let mut indent = 0;
    // Brackets and braces open since the outermost list began.
    let mut nesting = 0;
    let (mut in_string, mut escaped) = (false, false);
    let mut characters = compact.chars().peekable();
    while let Some(character) = characters.next() {
        if in_string {
            in_string = escaped || character != '"';
            escaped = !escaped && character == '\\';
            text.push(character);
            continue;
        }
        let next = characters.peek().copied();
        let mut break_after = false;
        match (character, nesting) {
            ('"', _) => in_string = true,
            ('{', 0) => (indent, break_after) = (indent + 1, next != Some('}')),
            ('}', 0) => {
                indent -= 1;
                if !text.ends_with('{') {
                    line_start = new_line(&mut text, indent);
                }
            }
            (',', 0) => break_after = true,
            (',', 1) => break_after = next == Some('{') || text.len() - line_start > LIST_WIDTH,
            ('[', 0) => (nesting, break_after) = (1, next == Some('{')),
            ('[' | '{', _) => nesting += 1,
            (']' | '}', _) => nesting -= 1,
            _ => {}
        }
        text.push(character);
        if break_after {
            line_start = new_line(&mut text, indent + nesting);
        } else if character == ':' && nesting == 0 {
            text.push(' ');
        }
    }
    text + "\n"
}

/// Starts an indented line, and returns where it begins.
fn new_line(text: &mut String, indent: usize) -> usize {
    text.push('\n');
    let start = text.len();
    text.push_str(&"  ".repeat(indent));
    start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_and_listed_objects_get_a_line_each() {
        let compact = r#"{"a":{"b":[1,2],"c":{}},"d":[{"e":[[3]]},{"f":"}\",[\\"}],"g":[]}"#;
        let expected = r#"{
  "a": {
    "b": [1,2],
    "c": {}
  },
  "d": [
    {"e":[[3]]},
    {"f":"}\",[\\"}],
  "g": []
}
"#;
        assert_eq!(lay_out(compact), expected);
    }

    #[test]
    fn long_lists_fill_their_lines() {
        let value = serde_json::json!({ "lengths": vec![[10, 20, 30]; 1000] });
        let text = lay_out(&value.to_string());
        assert!(text.lines().count() < 120);
        assert!(text.lines().all(|line| line.len() < LIST_WIDTH + 20));
        assert_eq!(text.parse::<serde_json::Value>().unwrap(), value);
    }
}
