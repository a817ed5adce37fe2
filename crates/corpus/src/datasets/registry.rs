//! The corpora that have a name.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use dsgseg_io::fetch::{Address, Compression};
use serde::Deserialize;

use crate::datasets::{Error, Result};
use crate::text::WordRule;

pub(crate) const SPLITS: [&str; 3] = ["train", "dev", "test"];

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Registry {
    pub(crate) corpus: Vec<Entry>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) about: String,
    /// Which of [`SPLITS`] it has a folder for.
    #[serde(default)]
    pub(crate) splits: Vec<String>,
    /// For a corpus that is all for training: the corpus whose dev and test splits go with it.
    pub(crate) scored_on: Option<String>,
    /// The word rule that decides which sentences are too short to keep. The default is Unicode.
    pub(crate) words: Option<WordRule>,
    /// For a corpus whose files give every heading level 2: the deepest level that they really have.
    pub(crate) level: Option<u32>,
    /// Whether fetching it means gigabytes, so that it is fetched only by name.
    #[serde(default)]
    pub(crate) is_large: bool,
    /// Other names in a mirror for this corpus, or for the corpus that it is sampled from.
    #[serde(default)]
    pub(crate) mirror_names: Vec<String>,
    /// If the corpus is only part of a mirror's archive, the path prefix of its files there.
    pub(crate) mirror_prefix: Option<String>,
    /// A checksum of the unpacked files. The archive's own would not do, since a host may pack the
    /// same files differently each time.
    pub(crate) checksum: Option<String>,
    pub(crate) draw: Option<Draw>,
    pub(crate) source: Option<PublicArchive>,
}

/// How a corpus is sampled from a larger one.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Draw {
    pub(crate) seed: u64,
    /// How many documents to draw from each split.
    pub(crate) documents: BTreeMap<String, usize>,
}

/// A public archive that holds a corpus.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PublicArchive {
    /// Tried in turn.
    pub(crate) addresses: Vec<Address>,
    #[serde(default)]
    pub(crate) compression: Compression,
    /// The size of the download, as text to show the user.
    pub(crate) size: String,
    /// Maps folders of the archive, at any depth, to folders of the corpus.
    pub(crate) folders: BTreeMap<String, String>,
    /// The extensions of the files to keep, if not all are.
    pub(crate) extensions: Option<Vec<String>>,
}

impl Registry {
    pub(crate) fn built_in() -> Self {
        toml::from_str(dsgseg_data::REGISTRY).expect("a test parses the registry")
    }

    /// The entry and the path below its folder that `name`, `name/split` or `name/split/part` means.
    pub(crate) fn find<'a>(&self, corpus: &'a str) -> Result<(&Entry, Option<&'a str>)> {
        let trimmed = corpus.trim_end_matches('/');
        let (name, split) = match trimmed.split_once('/') {
            Some((name, split)) => (name, Some(split)),
            None => (trimmed, None),
        };
        let unknown = || Error::Unknown { name: corpus.into(), hint: self.hint(corpus) };
        let entry = self.corpus.iter().find(|entry| entry.name == name).ok_or_else(unknown)?;
        match (split.and_then(|path| path.split('/').next()), &entry.scored_on) {
            (None, _) => Ok((entry, None)),
            (Some(wanted), _) if entry.has_split(wanted) => Ok((entry, split)),
            (Some("dev" | "test"), Some(other)) => Ok((self.find(other)?.0, split)),
            (Some("train"), _) if !entry.splits.is_empty() => {
                Err(Error::NoTrainingSplit { name: name.into() })
            }
            _ => Err(unknown()),
        }
    }

    fn hint(&self, corpus: &str) -> String {
        let names: Vec<&str> = self.corpus.iter().map(|entry| entry.name.as_str()).collect();
        let mut parts = Vec::new();
        for entry in &self.corpus {
            parts.extend(entry.splits.iter().map(|split| format!("{}/{split}", entry.name)));
        }
        let known = names.iter().copied().chain(parts.iter().map(String::as_str));
        crate::text::did_you_mean(corpus, known)
            .unwrap_or_else(|| format!("the named corpora are {}", names.join(", ")))
    }
}

impl Entry {
    pub(crate) fn has_split(&self, split: &str) -> bool {
        self.splits.iter().any(|own| own == split)
    }

    /// The addresses of its public archive, if it has one.
    pub(crate) fn addresses(&self) -> Result<Vec<Address>> {
        let built_in = self.source.as_ref().map_or(&[][..], |source| &source.addresses);
        Ok(dsgseg_io::fetch::addresses_of(&self.name, built_in)?)
    }

    /// The id within this corpus of a file in a mirror's or the source's archive, if it is one of
    /// this corpus's files.
    pub(crate) fn id_of(&self, path: &str) -> Option<String> {
        let in_mirror = path.strip_prefix(&format!("{}/", self.name));
        let in_other = self.mirror_prefix.as_ref().and_then(|prefix| path.strip_prefix(prefix));
        if let Some(id) = in_mirror.or(in_other) {
            return Some(id.to_owned());
        }
        let source = self.source.as_ref()?;
        let extension = Path::new(path).extension().unwrap_or_default().to_string_lossy();
        if source.extensions.as_ref().is_some_and(|kept| !kept.contains(&extension.to_string())) {
            return None;
        }
        source.folders.iter().find_map(|(from, to)| {
            let rooted = format!("/{path}");
            let (_, below) = rooted.split_once(&format!("/{from}/"))?;
            Some(format!("{to}/{below}").trim_start_matches('/').to_owned())
        })
    }

    pub(crate) fn unexpected(&self, origin: impl Display, cause: impl Into<String>) -> Error {
        Error::Content { name: self.name.clone(), origin: origin.to_string(), cause: cause.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_names_and_splits_and_suggests_others() {
        let registry = Registry::built_in();
        let find = |name| {
            let found = registry.find(name).map(|(entry, split)| (entry.name.as_str(), split));
            found.map_err(|error| error.to_string())
        };
        assert_eq!(find("choi"), Ok(("choi", None)));
        assert_eq!(find("wiki-10k/dev"), Ok(("wiki-10k", Some("dev"))));
        assert_eq!(find("wiki-en/dev"), Ok(("wiki-standin", Some("dev"))));
        assert_eq!(find("wild/test"), Ok(("wild", Some("test"))));
        assert!(find("wild/train").unwrap_err().starts_with("wild has no training split"));
        assert!(find("chio").unwrap_err().ends_with("did you mean `choi`?"));
        assert!(find("choi/dev").unwrap_err().ends_with("did you mean `choi`?"));
        assert!(find("sample/tset").unwrap_err().ends_with("did you mean `sample/test`?"));
        assert!(find("zzz").unwrap_err().contains("the named corpora are wiki-10k, "));
    }

    #[test]
    fn maps_archive_paths_to_ids() {
        let registry = Registry::built_in();
        let id = |name, path| registry.find(name).unwrap().0.id_of(path);
        assert_eq!(id("choi", "choi/1/3-5/0.ref").unwrap(), "1/3-5/0.ref");
        assert_eq!(id("choi", "repo-874d/data/choi/1/3-5/0.ref").unwrap(), "1/3-5/0.ref");
        assert_eq!(id("choi", "repo-874d/data/choi/notes.txt"), None);
        assert_eq!(id("choi", "repo-874d/metadata/choi/0.ref"), None);
        assert_eq!(id("wiki-50", "repo-86ce/wiki_50/123").unwrap(), "123");
        assert_eq!(id("wiki-10k", "wiki_727/dev/AA/00/12").unwrap(), "dev/AA/00/12");
        assert_eq!(id("wikisection", "en_city_test/a.ref").unwrap(), "en_city_test/a.ref");
        assert_eq!(id("wikisection", "en_city_train/a.ref"), None);
    }
}
