//! Where a file can be had, and how to tell that it is the right one.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use serde::Deserialize;
use sha2::Digest;

use crate::fetch::{Error, Result, Url};

/// One place that serves a file. Whatever is known of the file is checked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `url`")]
pub struct Address {
    /// Where the file is.
    pub url: Url,
    /// The file's size.
    pub bytes: Option<u64>,
    /// Its SHA-256, in hexadecimal.
    pub sha256: Option<String>,
    /// Its MD5, where the publisher gives nothing better.
    pub md5: Option<String>,
    /// What `git hash-object` prints for it.
    pub git_blob: Option<String>,
    /// Set if only so many bytes at the file's start are wanted. The hashes are then of those.
    #[serde(skip)]
    pub first_bytes: Option<u64>,
}

/// The addresses of the corpus or vector set `name`: those in the TOML file that `DSGSEG_SOURCES`
/// names, or else `built_in`.
pub fn addresses_of(name: &str, built_in: &[Address]) -> Result<Vec<Address>> {
    let Some(path) = crate::path_variable("DSGSEG_SOURCES") else { return Ok(built_in.to_vec()) };
    let mut lists = parse_sources(&crate::read_text(&path)?, &path)?;
    Ok(lists.remove(name).unwrap_or_else(|| built_in.to_vec()))
}

pub(super) fn parse_sources(text: &str, path: &Path) -> Result<BTreeMap<String, Vec<Address>>> {
    // The parser's own report would quote the whole line, password and all.
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let offset = error.span().unwrap_or_default().start;
        let line = text[..text.floor_char_boundary(offset)].split('\n').count();
        let cause = crate::hide_credentials(error.message());
        Error::Content(format!("{}: line {line}: {cause}", path.display()))
    })
}

impl Address {
    /// An address of a file about which nothing is known.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: Url { text: url.into(), token: None }, ..Self::default() }
    }

    /// The same, with a bearer token that is sent to this host alone.
    pub fn with_token(mut self, token: Option<String>) -> Self {
        self.url.token = token;
        self
    }

    /// A failure of this address that another try would not mend.
    pub fn failure(&self, cause: impl Display) -> Error {
        Error::Transfer { url: self.url.clone(), cause: cause.to_string() }
    }

    pub(super) fn check_size(&self, found: u64) -> Result<()> {
        match self.bytes {
            Some(expected) if found != expected => {
                Err(self.failure(format!("its size is {found}, not {expected}")))
            }
            _ => Ok(()),
        }
    }

    /// Checks a downloaded file against the size and the hashes that are known.
    pub(super) fn check(&self, path: &Path) -> Result<()> {
        let size = path.metadata().map_err(crate::Error::reading(path))?.len();
        self.check_size(size)?;
        self.check_hash(path, "SHA-256", sha2::Sha256::new(), &self.sha256)?;
        self.check_hash(path, "MD5", md5::Md5::new(), &self.md5)?;
        let git_id = sha1::Sha1::new_with_prefix(format!("blob {size}\0"));
        self.check_hash(path, "git id", git_id, &self.git_blob)
    }

    fn check_hash(
        &self,
        path: &Path,
        name: &str,
        mut hash: impl Digest + io::Write,
        expected: &Option<String>,
    ) -> Result<()> {
        let Some(expected) = expected else { return Ok(()) };
        File::open(path)
            .and_then(|file| io::copy(&mut BufReader::with_capacity(1 << 16, file), &mut hash))
            .map_err(crate::Error::reading(path))?;
        let found: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        if !found.eq_ignore_ascii_case(expected) {
            return Err(self.failure(format!("its {name} is {found}, not {expected}")));
        }
        Ok(())
    }
}
