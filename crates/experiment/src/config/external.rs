//! Rows that an experiment only scores: saved models, or another system's answers.

use dsgseg_models::{Decoder, Select};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::entry::Entry;
use super::layers::{Layers, ModelTable};
use crate::Result;
use crate::input_file::InputFile;

#[derive(Clone, Debug)]
pub(crate) struct External {
    pub(crate) content: Content,
    /// One for each seed, in order.
    pub(crate) files: Vec<InputFile>,
    /// Whether the system has no randomness, so that its one file is used for every seed.
    pub(crate) is_deterministic: bool,
}

/// What the files of such a row hold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    Model,
    Cuts { invalid: Invalid },
    Probabilities { decoder: Decoder, select: Select },
}

/// What becomes of a document whose answer is missing or bad.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Invalid {
    Error,
    NeverCut,
}

impl External {
    /// Reads a `[model.NAME]` whose files are named by `source`.
    pub(super) fn of(layers: &Layers, table: &ModelTable, source: &Entry) -> Result<Self> {
        let mut content = match source.key.as_str() {
            "saved" => Content::Model,
            "cuts" => Content::Cuts { invalid: Invalid::Error },
            _ => decoding(layers, table)?,
        };
        let mut is_deterministic = false;
        for entry in table.entries().filter(|entry| entry.key != source.key) {
            match (entry.key.as_str(), &mut content) {
                ("deterministic", _) => is_deterministic = entry.parse()?,
                ("invalid", Content::Cuts { invalid }) => *invalid = entry.parse()?,
                ("decoder" | "train.select", Content::Probabilities { .. }) => {}
                (_, content) => {
                    let (key, others) = (&source.key, content.other_keys());
                    return Err(
                        entry.refuse(format!("a row with `{key}` takes no other key but {others}"))
                    );
                }
            }
        }

        let mut files = Vec::new();
        for file in source.not_empty()?.names()? {
            let seeds = match content {
                Content::Model => InputFile::model(&file.name).map(|(file, _)| vec![file]),
                Content::Cuts { .. } => InputFile::cuts(&file.name).map(|file| vec![file]),
                Content::Probabilities { .. } => InputFile::probabilities(&file.name),
            };
            files.extend(seeds.map_err(|error| source.refuse(error))?);
        }
        if is_deterministic && files.len() > 1 {
            return Err(source.refuse("a deterministic row has one file, for every seed"));
        }
        Ok(Self { content, files, is_deterministic })
    }

    /// A file's seed is its position in the list. A deterministic row has none.
    pub(crate) fn seeds(&self) -> Vec<Option<u64>> {
        if self.is_deterministic {
            vec![None]
        } else {
            (0..self.files.len() as u64).map(Some).collect()
        }
    }

    /// The file of one of [`Self::seeds`].
    pub(crate) fn file(&self, seed: Option<u64>) -> Option<&InputFile> {
        self.files.get(self.seeds().iter().position(|own| *own == seed)?)
    }

    /// The keys that are hashed into the name of `file`'s run, in place of a model's settings.
    pub(crate) fn identity(
        &self,
        file: &InputFile,
        fold: Option<usize>,
    ) -> Vec<(&'static str, Value)> {
        let digest = json!(file.fingerprint);
        match self.content {
            Content::Model => vec![("saved", digest)],
            Content::Cuts { invalid: Invalid::Error } => vec![("cuts", digest)],
            Content::Cuts { invalid } => vec![("cuts", digest), ("invalid", json!(invalid))],
            Content::Probabilities { decoder, select } => vec![
                ("probabilities", digest),
                ("part", json!(file.part)),
                ("fold", json!(fold)),
                ("decoder", json!(decoder)),
                ("train.select", json!(select)),
            ],
        }
    }

    /// The row's files in words, for the note under the tables.
    pub(crate) fn description(&self) -> String {
        let what = match self.content {
            Content::Model if self.files.len() == 1 => "the saved model",
            Content::Model => "the saved models",
            Content::Cuts { .. } => "the cuts in",
            Content::Probabilities { decoder: Decoder::Threshold, .. } => {
                "a threshold, chosen on dev, on the probabilities in"
            }
            Content::Probabilities { .. } => "the least expected Pk by the probabilities in",
        };
        let mut names: Vec<&str> = self.files.iter().map(|file| file.name.as_str()).collect();
        names.dedup();
        format!("{what} {}", names.join(", "))
    }
}

/// A row of probabilities takes these two settings from the same tables as a trained row does.
fn decoding(layers: &Layers, table: &ModelTable) -> Result<Content> {
    let (mut decoder, mut select) = (Decoder::Threshold, Select::Pk);
    for entry in layers.shared.iter().chain(&table.settings).chain(&layers.overrides) {
        match entry.key.as_str() {
            "decoder" => decoder = entry.parse()?,
            "train.select" => select = entry.parse()?,
            _ => {}
        }
    }
    Ok(Content::Probabilities { decoder, select })
}

impl Content {
    fn other_keys(self) -> &'static str {
        match self {
            Self::Model => "`deterministic`",
            Self::Cuts { .. } => "`deterministic` and `invalid`",
            Self::Probabilities { .. } => "`deterministic`, `decoder` and `train.select`",
        }
    }
}
