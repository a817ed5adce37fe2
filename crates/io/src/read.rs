//! Reading whole files, within size limits.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::{Encoding, Error, Result, decode};

/// The size limit of a text file, in bytes.
pub const MAX_TEXT_BYTES: u64 = 1 << 30;
const MAX_BYTES: u64 = 8 << 30;

/// Reads a text file of at most 1 GiB in any encoding that [`decode`] knows.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_as(path, None)
}

/// As [`read_text`], in the encoding that the user has named, if any.
pub fn read_text_as(path: &Path, encoding: Option<&'static Encoding>) -> Result<String> {
    decode(read_at_most(path, MAX_TEXT_BYTES)?, encoding, path)
}

/// Reads a file of at most 8 GiB.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_at_most(path, MAX_BYTES)
}

/// Reads a file of at most `limit` bytes.
pub fn read_at_most(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let failed = Error::reading(path);
    let too_large = || Error::TooLarge { path: path.into(), limit };

    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(|cause| failed(cause.into()))?;
    // A pipe reports no size, so the limit is checked again on what arrives.
    file.take(limit + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_past_the_limit_is_refused_unread() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MAX_TEXT_BYTES + 1).unwrap();
        let message = read_text(file.path()).unwrap_err().to_string();
        assert!(message.ends_with("is larger than the limit of 1024 MiB"), "{message}");
    }

    #[test]
    fn a_file_at_the_limit_is_read() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "four").unwrap();
        assert_eq!(read_at_most(file.path(), 4).unwrap(), b"four");
        assert!(matches!(read_at_most(file.path(), 3), Err(Error::TooLarge { .. })));
    }

    #[test]
    fn a_missing_file_is_named() {
        let message = read(Path::new("no such file")).unwrap_err().to_string();
        assert!(message.starts_with("cannot read no such file: "), "{message}");
    }
}
