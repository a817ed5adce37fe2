//! Finding a corpus by its path or its name, and loading it.

use std::fmt;
use std::path::{Path, PathBuf};

use dsgseg_io::Encoding;
use dsgseg_io::fetch::Address;
use glob::{MatchOptions, Pattern};

use crate::datasets::origin::Origin;
use crate::datasets::registry::{Entry, Registry, SPLITS};
use crate::datasets::{Error, Result, bundled, checksum, install};
use crate::text::WordRule;
use crate::{Corpus, Document, Reader, Split};

/// Finds corpora by path or by name: on disk, then in the mirror, then at their public source.
///
/// A name is one such as `choi` or `wiki-10k/dev`. A path that exists is taken before a name.
#[derive(Clone, Debug)]
pub struct Library {
    cache: PathBuf,
    mirror: Option<PathBuf>,
    encoding: Option<&'static Encoding>,
    level: u32,
    pub(crate) registry: Registry,
}

/// Where a corpus would be loaded from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Availability {
    /// It is on disk and only needs reading.
    OnDisk,
    /// It must be unpacked from the mirror.
    InMirror,
    /// It must be downloaded from one of these addresses. `size` is text to show the user.
    Download { addresses: Vec<Address>, size: String },
    /// It is not on disk or in the mirror, and cannot be downloaded.
    Missing { reason: String },
}

/// The parts of a corpus, as arguments for [`Library::load`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splits {
    /// The training split, or the whole corpus if it has no splits.
    pub train: String,
    /// The dev split, if there is one.
    pub dev: Option<String>,
    /// The test split, if there is exactly one.
    pub test: Option<String>,
}

/// The mirror folder: `flag` if given, or else `DSGSEG_MIRROR`. The flag is checked now, but the
/// variable only when a corpus is looked for there.
pub fn choose_mirror(flag: Option<&Path>) -> Result<Option<PathBuf>> {
    match flag {
        Some(mirror) if mirror.is_dir() => Ok(Some(mirror.into())),
        Some(mirror) => Err(Error::NoMirror { mirror: mirror.into() }),
        None => Ok(dsgseg_io::path_variable("DSGSEG_MIRROR")),
    }
}

impl Library {
    /// A library that unpacks corpora under `cache`. Touches nothing yet.
    pub fn new(cache: PathBuf, mirror: Option<PathBuf>) -> Self {
        Self {
            cache,
            mirror,
            encoding: None,
            level: crate::DEFAULT_LEVEL,
            registry: Registry::built_in(),
        }
    }

    /// Reads the user's own files in this encoding, in place of a guess.
    pub fn with_encoding(self, encoding: Option<&'static Encoding>) -> Self {
        Self { encoding, ..self }
    }

    /// Cuts at headings down to this level.
    pub fn with_level(self, level: u32) -> Self {
        Self { level, ..self }
    }

    /// Reads a corpus, or its first `limit` documents, fetching it if need be.
    pub fn load(&self, corpus: &str, limit: Option<usize>) -> Result<Vec<Document>> {
        self.read_with(corpus, limit, Reader::read)
    }

    /// As [`Self::load`], leaving the text on disk.
    pub fn open(&self, corpus: &str, limit: Option<usize>) -> Result<Corpus> {
        self.read_with(corpus, limit, Reader::open)
    }

    fn read_with<T: From<Vec<Document>>>(
        &self,
        corpus: &str,
        limit: Option<usize>,
        read: fn(Reader, &Path, Option<usize>) -> crate::Result<T>,
    ) -> Result<T> {
        if is_path(corpus) {
            if self.registry.find(corpus).is_ok() {
                tracing::warn!("reading ./{corpus}, not the named corpus {corpus}");
            }
            let reader = Reader { encoding: self.encoding, level: self.level, ..Reader::default() };
            return Ok(read(reader, Path::new(corpus), limit)?);
        }
        let (entry, split) = self.registry.find(corpus)?;
        if !entry.splits.is_empty() && split.is_none() {
            let splits =
                if entry.has_split("train") { "train, dev and test" } else { "dev and test" };
            return Err(Error::NeedsSplit { name: entry.name.clone(), splits });
        }
        self.fetch(corpus)?;
        let mut folder = self.folder(entry);
        folder.extend(split);
        if split.is_some_and(|split| split.contains('/')) && !folder.exists() {
            let hint = format!("{} has no such part", entry.name);
            return Err(Error::Unknown { name: corpus.into(), hint });
        }
        let reader = Reader {
            encoding: None,
            rule: entry.words.unwrap_or(WordRule::Unicode),
            level: self.level.max(entry.level.unwrap_or(0)),
        };
        match split {
            Some(split) if entry.name == bundled::NAME => {
                Ok(bundled::documents(reader, split, limit)?.into())
            }
            _ => Ok(read(reader, &folder, limit)?),
        }
    }

    /// The corpora that a glob matches, in order of name: paths, or else parts of a named corpus's
    /// split, as in `wild/test/*`. That corpus is fetched if need be.
    pub fn expand(&self, pattern: &str) -> Result<Vec<String>> {
        let unknown = |hint: String| Error::Unknown { name: pattern.into(), hint };
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let matches = |pattern: &str| -> Result<Vec<PathBuf>> {
            let paths =
                glob::glob_with(pattern, options).map_err(|error| unknown(error.msg.into()))?;
            paths.map(|path| path.map_err(|error| unknown(error.to_string()))).collect()
        };
        let mut found = matches(pattern)?;
        if found.is_empty()
            && let Ok((entry, Some(below))) = self.registry.find(pattern)
        {
            self.fetch(pattern)?;
            let folder = self.folder(entry);
            let folder = std::path::absolute(&folder).unwrap_or(folder);
            for path in matches(&format!("{}/{below}", Pattern::escape(&folder.to_string_lossy())))?
            {
                found.extend(
                    path.strip_prefix(&folder).map(|part| Path::new(&entry.name).join(part)),
                );
            }
        }
        if found.is_empty() {
            return Err(unknown("nothing matches this pattern".into()));
        }
        let name = |path: &PathBuf| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Ok(found.iter().map(name).collect())
    }

    /// Where [`load`](Self::load) would get a corpus, without using the network.
    pub fn availability(&self, corpus: &str) -> Result<Availability> {
        if is_path(corpus) {
            return Ok(Availability::OnDisk);
        }
        let (entry, _) = self.registry.find(corpus)?;
        match self.origin(entry) {
            Ok(None) => Ok(Availability::OnDisk),
            Ok(Some(Origin::Mirror(_))) => Ok(Availability::InMirror),
            Ok(Some(Origin::Public(addresses))) => {
                let size = entry.source.as_ref().map_or("size unknown", |source| &source.size);
                Ok(Availability::Download { addresses, size: size.to_owned() })
            }
            Err(Error::Missing { reason, .. }) => Ok(Availability::Missing { reason }),
            Err(error) => Err(error),
        }
    }

    /// The splits of a folder or of a named corpus.
    pub fn splits(&self, corpus: &str) -> Result<Splits> {
        let whole = Splits { train: corpus.into(), dev: None, test: None };
        if !is_path(corpus) {
            return Ok(match self.registry.find(corpus)? {
                (Entry { name, splits, scored_on, .. }, None) if !splits.is_empty() => {
                    let part =
                        |split| Some(format!("{}/{split}", scored_on.as_ref().unwrap_or(name)));
                    Splits { train: format!("{name}/train"), dev: part("dev"), test: part("test") }
                }
                _ => whole,
            });
        }
        let [train, dev, test] =
            SPLITS.map(|split| format!("{}/{split}", corpus.trim_end_matches('/')));
        if [&train, &dev, &test].iter().all(|split| Path::new(split).is_dir()) {
            return Ok(Splits { train, dev: Some(dev), test: Some(test) });
        }
        let found = crate::find_splits(Path::new(corpus));
        let named = |wanted: Split| -> Vec<String> {
            let parts = found.iter().filter(|(split, _)| *split == wanted);
            parts.map(|(_, path)| path.to_string_lossy().into_owned()).collect()
        };
        let [mut train, mut dev, mut test] = [Split::Train, Split::Dev, Split::Test].map(named);
        if train.is_empty() && dev.is_empty() {
            return Ok(whole);
        }
        // Beside `cooking/` and `music/`, a folder `steam-train/` is a subject and not a split.
        let is_subject =
            |train: &str| Path::new(train).is_dir() && crate::has_unsplit_folder(Path::new(corpus));
        if train.len() != 1 || dev.len() > 1 || is_subject(&train[0]) {
            return Err(Error::UnclearSplits { folder: corpus.into() });
        }
        let test = if test.len() == 1 { test.pop() } else { None };
        Ok(Splits { train: train.remove(0), dev: dev.pop(), test })
    }

    /// Each corpus's name and a line about it.
    pub fn corpora(&self) -> impl Iterator<Item = (&str, &str)> {
        self.registry.corpus.iter().map(|entry| (entry.name.as_str(), entry.about.as_str()))
    }

    /// The public addresses of a named corpus, whether or not it is on disk.
    pub fn addresses(&self, name: &str) -> Result<Vec<Address>> {
        self.registry.find(name)?.0.addresses()
    }

    /// Whether fetching a named corpus means a download of gigabytes.
    pub fn is_large(&self, name: &str) -> bool {
        self.registry.find(name).is_ok_and(|(entry, _)| entry.is_large)
    }

    /// Puts a named corpus on disk, checked, unless it is there.
    pub fn fetch(&self, name: &str) -> Result<()> {
        let (entry, _) = self.registry.find(name)?;
        match self.origin(entry)? {
            Some(origin) => install::install(entry, &origin, &self.folder(entry)),
            None => Ok(()),
        }
    }

    /// Checks that a named corpus is on disk, with no file changed, added or lost.
    pub fn verify(&self, name: &str) -> Result<()> {
        let (entry, _) = self.registry.find(name)?;
        let folder = self.folder(entry);
        if entry.name == bundled::NAME {
            Ok(())
        } else if folder.is_dir() {
            checksum::verify(entry, &folder)
        } else {
            Err(entry.unexpected(folder.display(), "it has not been fetched"))
        }
    }

    /// Where to install the corpus from, or `None` if it is already installed or bundled.
    fn origin(&self, entry: &Entry) -> Result<Option<Origin>> {
        if entry.name == bundled::NAME || self.folder(entry).is_dir() {
            return Ok(None);
        }
        Origin::find(entry, self.mirror.as_deref()).map(Some)
    }

    fn folder(&self, entry: &Entry) -> PathBuf {
        self.cache.join("corpora").join(&entry.name)
    }
}

/// Whether `corpus` is an existing path. A path that we lack permission to examine is assumed to
/// exist, so that reading it reports the real cause.
pub(crate) fn is_path(corpus: &str) -> bool {
    let denied = |error: std::io::Error| error.kind() == std::io::ErrorKind::PermissionDenied;
    Path::new(corpus).try_exists().unwrap_or_else(denied)
}

impl fmt::Display for Availability {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OnDisk => write!(formatter, "on disk"),
            Self::InMirror => write!(formatter, "in the mirror"),
            Self::Download { addresses, size } => {
                let urls: Vec<String> =
                    addresses.iter().map(|address| address.url.to_string()).collect();
                write!(formatter, "to download ({size}) from {}", urls.join(" or "))
            }
            Self::Missing { reason } => write!(formatter, "missing: {reason}"),
        }
    }
}
