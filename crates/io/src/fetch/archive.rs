//! Reading a compressed tar archive.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use crate::fetch::{Error, Result};
use crate::{MAX_TEXT_BYTES, Progress};

/// A tar archive compressed with gzip, bzip2 or xz, read once from start to end.
pub struct Archive {
    origin: String,
    tar: tar::Archive<Box<dyn Read>>,
}

/// How an archive is compressed. The registry spells it as its extension.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compression {
    /// gzip
    #[default]
    Gz,
    /// bzip2
    Bz2,
    /// xz
    Xz,
}

impl Compression {
    /// The compression that a file's extension names.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "gz" => Some(Self::Gz),
            "bz2" => Some(Self::Bz2),
            "xz" => Some(Self::Xz),
            _ => None,
        }
    }

    /// The plain bytes of `input`, which may be several compressed streams in a row.
    pub fn decoder(self, input: impl Read + 'static) -> Box<dyn Read> {
        let input = BufReader::with_capacity(1 << 16, input);
        match self {
            Self::Gz => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Self::Bz2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Self::Xz => Box::new(liblzma::bufread::XzDecoder::new_multi_decoder(input)),
        }
    }
}

/// A regular file in an [`Archive`].
pub struct Member<'a> {
    origin: &'a str,
    name: String,
    size: u64,
    content: &'a mut dyn Read,
}

impl Archive {
    /// Opens an archive on disk. `origin` names it in errors.
    pub fn open(path: &Path, compression: Compression, origin: &str) -> Result<Self> {
        let failed = crate::Error::reading(path);
        let file = File::open(path).map_err(failed)?;
        let progress = Progress::bytes("unpacking", Some(file.metadata().map_err(failed)?.len()));
        Ok(Self::new(origin.into(), compression, progress.counting(file)))
    }

    /// Visits each regular file; links and devices are passed over. Fails on a name that points
    /// outside the archive, and on any damage, up to the last byte.
    pub fn for_each<E: From<Error>>(
        mut self,
        mut visit: impl FnMut(Member) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let origin = self.origin.as_str();
        let failed = |cause| damaged(origin, cause);
        for entry in self.tar.entries().map_err(failed)? {
            let mut entry = entry.map_err(failed)?;
            if entry.header().entry_type().is_file() {
                let name = inside(origin, &String::from_utf8_lossy(&entry.path_bytes()))?;
                visit(Member { origin, name, size: entry.size(), content: &mut entry })?;
            }
        }
        // The compression's own checksum comes after the end of the tar.
        io::copy(&mut self.tar.into_inner(), &mut io::sink()).map_err(failed)?;
        Ok(())
    }

    fn new(origin: String, compression: Compression, input: impl Read + 'static) -> Self {
        Self { origin, tar: tar::Archive::new(compression.decoder(input)) }
    }
}

impl Member<'_> {
    /// The path within the archive, with `/`. Joined to a folder, it stays inside that folder.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content, of at most 1 GiB.
    pub fn read(&mut self) -> Result<Vec<u8>> {
        if self.size > MAX_TEXT_BYTES {
            let path = Path::new(self.origin).join(&self.name);
            return Err(crate::Error::TooLarge { path, limit: MAX_TEXT_BYTES }.into());
        }
        let mut bytes = Vec::new();
        self.content.read_to_end(&mut bytes).map_err(|cause| damaged(self.origin, cause))?;
        Ok(bytes)
    }
}

fn inside(origin: &str, name: &str) -> Result<String> {
    let parts: Vec<_> = name.split(['/', '\\']).filter(|&part| !matches!(part, "" | ".")).collect();
    // On Windows a colon names a drive.
    let escapes = |part: &&str| *part == ".." || (cfg!(windows) && part.contains(':'));
    if name.starts_with(['/', '\\']) || parts.iter().any(escapes) {
        return Err(Error::Content(format!(
            "{origin}: the entry {name:?} points outside the archive"
        )));
    }
    Ok(parts.join("/"))
}

fn damaged(origin: &str, cause: io::Error) -> Error {
    Error::Content(format!("{origin}: the archive is damaged or cut short ({cause})"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetch::test_support::tar_gz;

    fn members(compression: Compression, bytes: &[u8]) -> Result<Vec<String>> {
        let mut found = Vec::new();
        Archive::new("a".into(), compression, io::Cursor::new(bytes.to_vec())).for_each(
            |mut member| {
                let content = String::from_utf8(member.read()?).unwrap();
                found.push(format!("{}={content}", member.name()));
                Ok::<_, Error>(())
            },
        )?;
        Ok(found)
    }

    fn in_each_compression() -> [(Compression, Vec<u8>); 3] {
        let gzip = tar_gz(&[("./top//one", "1"), ("link@", ""), ("two words", "2")]);
        let plain = || flate2::read::GzDecoder::new(gzip.as_slice());
        let (mut bzip2, mut xz) = (Vec::new(), Vec::new());
        bzip2::read::BzEncoder::new(plain(), Default::default()).read_to_end(&mut bzip2).unwrap();
        liblzma::read::XzEncoder::new(plain(), 0).read_to_end(&mut xz).unwrap();
        [(Compression::Gz, gzip), (Compression::Bz2, bzip2), (Compression::Xz, xz)]
    }

    #[test]
    fn gives_regular_files_in_each_compression() {
        for (compression, archive) in in_each_compression() {
            assert_eq!(members(compression, &archive).unwrap(), ["top/one=1", "two words=2"]);
        }
    }

    #[test]
    fn an_archive_cut_anywhere_is_refused() {
        for (compression, archive) in in_each_compression() {
            for length in 3..archive.len() {
                let message = members(compression, &archive[..length]).unwrap_err().to_string();
                assert!(message.starts_with("a: the archive is damaged or cut short"), "{message}");
            }
        }
    }

    #[test]
    fn names_that_leave_the_folder_are_refused() {
        for name in ["../x", "top/../../x", "/x", "..\\x"] {
            let message = members(Compression::Gz, &tar_gz(&[(name, "")])).unwrap_err().to_string();
            assert_eq!(message, format!("a: the entry {name:?} points outside the archive"));
        }
    }

    #[test]
    fn a_member_that_claims_a_huge_size_is_not_read() {
        let content = &mut io::repeat(0);
        let mut member = Member { origin: "a", name: "x".into(), size: 1 << 40, content };
        assert!(member.read().unwrap_err().to_string().contains("limit of 1024 MiB"));
    }
}
