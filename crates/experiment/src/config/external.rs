//! Rows that an experiment only scores: saved models, or another system's cuts.

use super::entry::Entry;
use crate::Result;
use crate::input_file::InputFile;

/// The keys of `[model.NAME]` that make such a row.
pub(super) const SAVED: &str = "saved";
pub(super) const CUTS: &str = "cuts";
const DETERMINISTIC: &str = "deterministic";
const INVALID: &str = "invalid";
pub(super) const KEYS: [&str; 4] = [SAVED, CUTS, DETERMINISTIC, INVALID];

#[derive(Clone, Debug)]
pub(crate) struct External {
    /// One for each seed, in order.
    pub(crate) files: Vec<InputFile>,
    /// Whether the files are saved models, and not cuts.
    pub(crate) is_model: bool,
    /// Whether the system has no randomness, so that its one file is used for every seed.
    pub(crate) is_deterministic: bool,
    /// Whether a missing or bad answer is scored as a document with no cuts, instead of failing.
    pub(crate) forgives_invalid: bool,
}

impl External {
    /// Reads a `[model.NAME]` that has `saved` or `cuts`.
    pub(super) fn of<'a>(table: impl Iterator<Item = &'a Entry> + Clone) -> Result<Self> {
        let last = |keys: &[&str]| table.clone().filter(|it| keys.contains(&&*it.key)).last();
        let source = last(&[SAVED, CUTS]).expect("the caller has found one of the two");
        let is_model = source.key == SAVED;
        let allowed: &[&str] =
            if is_model { &[SAVED, DETERMINISTIC] } else { &[CUTS, DETERMINISTIC, INVALID] };
        if let Some(other) = table.clone().find(|entry| !allowed.contains(&&*entry.key)) {
            let (key, others) = (&source.key, allowed[1..].join("` and `"));
            return Err(
                other.refuse(format!("a row with `{key}` takes no other key but `{others}`"))
            );
        }

        let mut files = Vec::new();
        for name in source.not_empty(source.names()?)? {
            let file = match is_model {
                true => InputFile::model(&name).map(|(file, _)| file),
                false => InputFile::cuts(&name),
            };
            files.push(file.map_err(|error| source.refuse(error))?);
        }
        let is_deterministic = match last(&[DETERMINISTIC]) {
            None => false,
            Some(entry) => match entry.value.as_bool() {
                None => return Err(entry.expected("true or false")),
                Some(true) if files.len() > 1 => {
                    return Err(entry.refuse("a deterministic row has one file, for every seed"));
                }
                Some(value) => value,
            },
        };
        let forgives_invalid = match last(&[INVALID]) {
            None => false,
            Some(entry) => match entry.text()? {
                "never-cut" => true,
                "error" => false,
                _ => return Err(entry.expected("\"never-cut\" or \"error\"")),
            },
        };
        Ok(Self { files, is_model, is_deterministic, forgives_invalid })
    }

    /// A file's seed is its place in the list. A deterministic row has none.
    pub(crate) fn seeds(&self) -> Vec<Option<u64>> {
        match self.is_deterministic {
            true => vec![None],
            false => (0..self.files.len() as u64).map(Some).collect(),
        }
    }

    /// The file of one of [`Self::seeds`].
    pub(crate) fn file(&self, seed: Option<u64>) -> Option<&InputFile> {
        self.files.get(self.seeds().iter().position(|own| *own == seed)?)
    }

    /// The keys that are hashed into the name of `file`'s run, in place of a model's settings.
    pub(crate) fn identity(&self, file: &InputFile) -> Vec<(&'static str, String)> {
        let mut keys = vec![(if self.is_model { SAVED } else { CUTS }, file.fingerprint.clone())];
        keys.extend(self.forgives_invalid.then(|| (INVALID, "never-cut".to_owned())));
        keys
    }

    /// The row's files in words, for the note under the tables.
    pub(crate) fn description(&self) -> String {
        let what = match (self.is_model, self.files.len()) {
            (true, 1) => "the saved model",
            (true, _) => "the saved models",
            (false, _) => "the cuts in",
        };
        format!("{what} {}", Vec::from_iter(self.files.iter().map(|it| &*it.name)).join(", "))
    }
}
