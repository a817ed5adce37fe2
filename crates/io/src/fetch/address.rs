//! Where a file can be had, and how to tell that it is the right one.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Deserialize;
use sha2::Digest;

use crate::fetch::{Error, Result};

/// Names a TOML file whose lists of addresses replace the built-in ones.
const OVERRIDES: &str = "DSGSEG_SOURCES";

/// One place that serves a file. Whatever is known of the file is checked.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(from = "WrittenAddress")]
pub struct Address {
    /// The HTTP or HTTPS address without any credentials, for showing and storing.
    pub url: String,
    /// The file's size.
    pub bytes: Option<u64>,
    /// Its SHA-256, in hexadecimal.
    pub sha256: Option<String>,
    /// Its MD5, where the publisher gives nothing better.
    pub md5: Option<String>,
    /// What `git hash-object` prints for it.
    pub git_blob: Option<String>,
    /// What only a request may use.
    pub secrets: Secrets,
}

/// The parts of an [`Address`] that may hold credentials. Only the HTTP client can read them.
#[derive(Clone, PartialEq, Eq)]
pub struct Secrets {
    /// The address as it was given.
    pub(super) url: String,
    pub(super) token: Option<String>,
}

impl fmt::Debug for Secrets {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Secrets").finish_non_exhaustive()
    }
}

/// An address as a TOML file has it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `url`")]
struct WrittenAddress {
    url: String,
    bytes: Option<u64>,
    sha256: Option<String>,
    md5: Option<String>,
    git_blob: Option<String>,
}

impl From<WrittenAddress> for Address {
    fn from(WrittenAddress { url, bytes, sha256, md5, git_blob }: WrittenAddress) -> Self {
        Self { bytes, sha256, md5, git_blob, ..Self::new(url) }
    }
}

/// The addresses of the corpus or vector set `name`: those in the file that `DSGSEG_SOURCES`
/// names, or else `built_in`.
pub fn addresses_of(name: &str, built_in: &[Address]) -> Result<Vec<Address>> {
    let Some(path) = crate::path_variable(OVERRIDES) else { return Ok(built_in.to_vec()) };
    let mut lists = parse_sources(&crate::read_text(&path)?, &path)?;
    Ok(lists.remove(name).unwrap_or_else(|| built_in.to_vec()))
}

fn parse_sources(text: &str, path: &Path) -> Result<BTreeMap<String, Vec<Address>>> {
    // The parser's own report would quote the whole line, password and all.
    toml::from_str(text).map_err(|error: toml::de::Error| {
        let before = &text[..text.floor_char_boundary(error.span().map_or(0, |span| span.start))];
        let cause = crate::hide_credentials(error.message());
        Error::Sources { path: path.into(), line: 1 + before.matches('\n').count(), cause }
    })
}

impl Address {
    /// An address of a file about which nothing is known.
    pub fn new(url: impl Into<String>) -> Self {
        let secrets = Secrets { url: url.into(), token: None };
        let url = crate::without_credentials(&secrets.url);
        Self { url, bytes: None, sha256: None, md5: None, git_blob: None, secrets }
    }

    /// The same, with a bearer token that is sent to this host alone.
    pub fn with_token(mut self, token: Option<String>) -> Self {
        self.secrets.token = token;
        self
    }

    pub(crate) fn check_size(&self, found: Option<u64>) -> Result<()> {
        match (found, self.bytes) {
            (Some(found), Some(bytes)) if found != bytes => Err(self.wrong("size", found, bytes)),
            _ => Ok(()),
        }
    }

    /// Checks a whole file against the size and the hashes that are known.
    pub(crate) fn check(&self, path: &Path) -> Result<()> {
        let unreadable = |cause| crate::Error::Read { path: path.into(), cause };
        let size = path.metadata().map_err(unreadable)?.len();
        self.check_size(Some(size))?;
        let hashes = [
            ("SHA-256", &self.sha256, digest::<sha2::Sha256> as fn(_) -> _),
            ("MD5", &self.md5, digest::<md5::Md5>),
            ("git id", &self.git_blob, git_blob),
        ];
        for (name, expected, hash) in hashes {
            let Some(expected) = expected else { continue };
            let found = File::open(path).and_then(hash).map_err(unreadable)?;
            if !found.eq_ignore_ascii_case(expected) {
                return Err(self.wrong(name, found, expected));
            }
        }
        Ok(())
    }

    fn wrong(&self, what: &'static str, found: impl ToString, expected: impl ToString) -> Error {
        let (found, expected) = (found.to_string(), expected.to_string());
        Error::WrongFile { url: self.url.clone(), what, found, expected }
    }
}

/// What `sha256sum` prints for a file.
pub fn sha256(path: &Path) -> io::Result<String> {
    File::open(path).and_then(digest::<sha2::Sha256>)
}

fn digest<D: Digest + io::Write>(file: File) -> io::Result<String> {
    let mut hash = D::new();
    io::copy(&mut io::BufReader::with_capacity(1 << 16, file), &mut hash)?;
    Ok(hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}

fn git_blob(mut file: File) -> io::Result<String> {
    let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", file.metadata()?.len()));
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hash.digest().to_string()),
            count => hash.update(&buffer[..count]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetch::test_support::{Server, reply};

    #[test]
    fn each_hash_is_that_of_the_usual_tool() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for pin in [
            "bytes = 6",
            "sha256 = '5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03'",
            "md5 = 'b1946ac92492d2347c6235b4d2611184'",
            "git_blob = 'ce013625030ba8dba906f756967f9e9ca394464a'",
        ] {
            let address: Address = toml::from_str(&format!("url = 'x'\n{pin}")).unwrap();
            std::fs::write(&file, "hello\n").unwrap();
            address.check(file.path()).unwrap();
            std::fs::write(&file, "hello").unwrap();
            assert!(matches!(address.check(file.path()), Err(Error::WrongFile { .. })), "{pin}");
        }
    }

    #[test]
    fn credentials_are_sent_and_never_shown() {
        let server = Server::start(vec![reply(404, "", b"")]);
        let url = server.url("file?key=secret").replace("://", "://ann:secret@");
        let address: Address = toml::from_str(&format!("url = '{url}'")).unwrap();
        assert_eq!(address.url, server.url("file?key=***"));
        let refused = address.ask().unwrap_err();
        assert!(matches!(refused, Error::Status { status: 404, .. }), "{refused}");
        let request = &server.requests()[0];
        assert!(
            request.contains("get /file?key=secret ") && request.contains("authorization: basic")
        );

        let malformed = ["ann:secret@", "http://ann:top secret@"]
            .map(|start| Address::new(server.url("").replace("http://", start)).ask().unwrap_err());
        let mistyped = [format!("a = [{{ url = '{url}' ]"), format!("\na = ['{url}']")]
            .map(|text| parse_sources(&text, Path::new("f")).unwrap_err());
        assert!(mistyped[1].to_string().starts_with("f: line 2: invalid type"), "{}", mistyped[1]);
        let address = address.with_token(Some("secret".into()));
        let shown = format!("{address:?} {refused:?} {malformed:?} {mistyped:?}");
        assert!(!shown.contains("secret@") && !shown.contains("=secret"), "{shown}");
        assert!(!shown.contains("\"secret"), "{shown}");
    }
}
