//! The places that a corpus is installed from.

use std::fmt;
use std::path::{Path, PathBuf};

use dsgseg_fetch::Archive;

use crate::checksum::corpus_files;
use crate::registry::{Entry, Source};
use crate::{Error, Result};

/// Gives a file's content. Most of WIKI-727K is never asked for.
pub(crate) type Content<'a> = &'a mut dyn FnMut() -> Result<Vec<u8>>;

pub(crate) enum Origin<'a> {
    /// An archive or a folder.
    Mirror(PathBuf),
    Public(&'a Source),
}

impl<'a> Origin<'a> {
    /// The mirror if it has the corpus, and otherwise the public source.
    pub(crate) fn find(entry: &'a Entry, mirror: Option<&Path>) -> Result<Self> {
        if let Some(mirror) = mirror {
            if !mirror.is_dir() {
                return Err(Error::NoMirror { mirror: mirror.into() });
            }
            let own =
                ["", ".tar.xz", ".tar.gz", ".tar.bz2"].map(|end| format!("{}{end}", entry.name));
            let names = own.iter().chain(entry.draw.iter().flat_map(|draw| &draw.mirror_names));
            if let Some(path) = names.map(|name| mirror.join(name)).find(|path| path.exists()) {
                return Ok(Self::Mirror(path));
            }
        }
        let lack = match &entry.source {
            Some(source) if !dsgseg_fetch::is_offline() => return Ok(Self::Public(source)),
            Some(_) => "DSGSEG_OFFLINE is set",
            None => "it has no public source",
        };
        let reason = match mirror {
            Some(_) => format!("it is not in the mirror, and {lack}"),
            None => format!("no mirror is given (DSGSEG_MIRROR), and {lack}"),
        };
        Err(Error::Missing { name: entry.name.clone(), reason })
    }

    /// Visits each of the corpus's files by id. `scratch` is a path that may be used meanwhile.
    pub(crate) fn for_each(
        &self,
        entry: &Entry,
        scratch: &Path,
        mut visit: impl FnMut(String, Content) -> Result<()>,
    ) -> Result<()> {
        let archive = match self {
            Self::Mirror(folder) if folder.is_dir() => {
                return corpus_files(entry, folder)?.into_iter().try_for_each(|file| {
                    visit(file.id, &mut || Ok(dsgseg_files::read(&file.path)?))
                });
            }
            Self::Mirror(path) => Archive::open(path)?,
            Self::Public(Source { url, git_blob: None, .. }) => Archive::stream(url)?,
            Self::Public(Source { url, git_blob: Some(expected), .. }) => {
                dsgseg_fetch::download(url, scratch)?;
                let found = git_blob(&dsgseg_files::read(scratch)?);
                if found != *expected {
                    return Err(
                        entry.unexpected(url, format!("its git id is {found}, not {expected}"))
                    );
                }
                Archive::open(scratch)?
            }
        };
        archive.for_each(|mut member| match entry.id_of(member.name()) {
            Some(id) => visit(id, &mut || Ok(member.read()?)),
            None => Ok(()),
        })
    }
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Mirror(path) => path.display().fmt(formatter),
            Self::Public(source) => source.url.fmt(formatter),
        }
    }
}

/// What `git hash-object` prints.
pub(crate) fn git_blob(bytes: &[u8]) -> String {
    let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", bytes.len()));
    hash.update(bytes);
    hash.digest().to_string()
}
