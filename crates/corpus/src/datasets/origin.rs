//! The places that a corpus is installed from.

use std::path::{Path, PathBuf};

use dsgseg_io::fetch::{Address, Archive, Compression};

use crate::datasets::checksum::corpus_files;
use crate::datasets::registry::Entry;
use crate::datasets::{Error, Result};

/// Reads a file's content on demand, because a sample skips most files of WIKI-727K.
pub(crate) type Content<'a> = &'a mut dyn FnMut() -> Result<Vec<u8>>;

pub(crate) enum Origin {
    /// An archive or a folder.
    Mirror(PathBuf),
    /// The addresses of an archive; there is at least one.
    Public(Vec<Address>),
}

impl Origin {
    /// The mirror if it has the corpus, and otherwise the public source.
    pub(crate) fn find(entry: &Entry, mirror: Option<&Path>) -> Result<Self> {
        if let Some(mirror) = mirror {
            if !mirror.is_dir() {
                return Err(Error::NoMirror { mirror: mirror.into() });
            }
            let own =
                ["", ".tar.xz", ".tar.gz", ".tar.bz2"].map(|end| format!("{}{end}", entry.name));
            let names = own.iter().chain(&entry.mirror_names);
            if let Some(path) = names.map(|name| mirror.join(name)).find(|path| path.exists()) {
                return Ok(Self::Mirror(path));
            }
        }
        let lack = match entry.addresses()? {
            addresses if addresses.is_empty() => "it has no public source",
            _ if dsgseg_io::fetch::is_offline() => "DSGSEG_OFFLINE is set",
            addresses => return Ok(Self::Public(addresses)),
        };
        let reason = match mirror {
            Some(_) => format!("it is not in the mirror, and {lack}"),
            None => format!("no mirror is given (DSGSEG_MIRROR), and {lack}"),
        };
        Err(Error::Missing { name: entry.name.clone(), reason })
    }
}

/// Visits, by id, each of the corpus's files in an archive or a folder. `origin` names it in errors.
pub(crate) fn for_each_file(
    entry: &Entry,
    path: &Path,
    origin: &str,
    mut visit: impl FnMut(String, Content) -> Result<()>,
) -> Result<()> {
    if path.is_dir() {
        let mut files = corpus_files(entry, path)?.into_iter();
        return files.try_for_each(|file| visit(file.id, &mut || Ok(dsgseg_io::read(&file.path)?)));
    }
    // A mirror's archive shows its compression by its extension. A download has no such extension,
    // so the registry's compression is used.
    let registered = entry.source.as_ref().map(|source| source.compression).unwrap_or_default();
    let archive = Archive::open(path, Compression::of(path).unwrap_or(registered), origin)?;
    archive.for_each(|mut member| match entry.id_of(member.name()) {
        Some(id) => visit(id, &mut || Ok(member.read()?)),
        None => Ok(()),
    })
}
