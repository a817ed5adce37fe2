//! Where each file lives. A store and an output folder share one layout.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const ID_DIGITS: usize = 16;
pub(crate) const CHECKPOINTS: &str = "checkpoints";
const NO_TEXT: &str = ".no-corpus-text";

/// The name of a run or a test set: 16 hexadecimal digits of a hash, and so a safe file name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Id(String);

impl Id {
    pub(crate) fn of_hash(hex: &str) -> Self {
        Self(hex.chars().take(ID_DIGITS).collect())
    }
}

impl FromStr for Id {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.len() == ID_DIGITS && text.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(Self(text.to_owned()))
        } else {
            Err(format!("`{text}` is not {ID_DIGITS} hexadecimal digits"))
        }
    }
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// The paths below one store or output folder.
#[derive(Clone, Debug)]
pub(crate) struct Paths {
    pub(crate) root: PathBuf,
}

impl Paths {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.to_owned() }
    }

    pub(crate) fn manifest(&self) -> PathBuf {
        self.root.join("manifest.json")
    }

    pub(crate) fn run(&self, run: &Id) -> PathBuf {
        self.root.join("runs").join(&run.0)
    }

    pub(crate) fn record(&self, run: &Id) -> PathBuf {
        self.run(run).join("record.json")
    }

    pub(crate) fn failure(&self, run: &Id) -> PathBuf {
        self.run(run).join("failure.json")
    }

    pub(crate) fn run_lock(&self, run: &Id) -> PathBuf {
        self.run(run).join("lock")
    }

    pub(crate) fn probabilities_folder(&self, run: &Id) -> PathBuf {
        self.run(run).join("probabilities")
    }

    pub(crate) fn probabilities(&self, run: &Id, test_set: &Id) -> PathBuf {
        self.probabilities_folder(run).join(format!("{test_set}.safetensors"))
    }

    /// In an output folder, the folder for an unfinished run's checkpoint.
    pub(crate) fn portable_checkpoint(&self, run: &Id) -> PathBuf {
        self.root.join(CHECKPOINTS).join(&run.0)
    }

    pub(crate) fn test_set(&self, test_set: &Id) -> PathBuf {
        self.root.join(format!("test-sets/{test_set}.json"))
    }

    pub(crate) fn text(&self, test_set: &Id) -> PathBuf {
        self.root.join(format!("text/{test_set}.json"))
    }

    pub(crate) fn whole_text(&self, test_set: &Id) -> PathBuf {
        self.root.join(format!("text/{test_set}-all.json"))
    }

    /// Whether the folder may hold corpus text. The corpora are not ours to publish, so a folder
    /// that is meant to be committed forbids it with a `.no-corpus-text` file, in it or in any
    /// folder above.
    pub(crate) fn may_hold_text(&self) -> bool {
        let is_marked = |folder: &Path| folder.join(NO_TEXT).exists();
        self.root.canonicalize().is_ok_and(|path| !path.ancestors().any(is_marked))
    }
}
