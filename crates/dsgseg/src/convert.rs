//! Reading other formats through `pdftotext` and `pandoc`.
//!
//! A document reaches them on standard input, so no file name can be taken for an option or an address.

use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::{Error, Layout, Source, program};

/// A damaged or hostile document must not hold up a folder for ever.
const PATIENCE: Duration = Duration::from_secs(600);

/// A program that prints a document's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Converter {
    Pdftotext,
    /// With pandoc's name for the format.
    Pandoc(&'static str),
}

impl Converter {
    /// `path` and `kind`, such as "a PDF file", are only for messages.
    pub(crate) fn convert(self, bytes: Vec<u8>, path: &Path, kind: &str) -> Result<Source, Error> {
        let (mut command, layout, package) = match self {
            Self::Pdftotext => {
                let mut command = Command::new("pdftotext");
                command.args(["-enc", "UTF-8", "-eol", "unix", "-", "-"]);
                (command, Layout::Text, "`apt install poppler-utils` or `brew install poppler`")
            }
            Self::Pandoc(format) => {
                let mut command = Command::new("pandoc");
                // The sandbox keeps a document from including other files or fetching anything, and
                // the cap on memory stops an archive that unpacks without end.
                command.args(["+RTS", "-M4g", "-RTS", "--sandbox", "--quiet", "--from", format]);
                // Only a standalone document keeps its title, as front matter.
                command.args(["--to", "gfm", "--standalone", "--wrap=none", "--eol=lf"]);
                (command, Layout::Markdown, "`apt install pandoc` or `brew install pandoc`")
            }
        };
        let (name, path) = (command.get_program().display().to_string(), path.display());
        let bytes =
            if self == Self::Pandoc("rtf") { with_escaped_fallbacks(&bytes) } else { bytes };
        match program::run(&mut command, bytes, PATIENCE) {
            Ok(text) if self == Self::Pdftotext && text.trim().is_empty() => {
                Err(Error::Read(format!(
                    "{path} is a PDF file with no text in it; if it is a scan, `ocrmypdf` can add the text"
                )))
            }
            Ok(text) => Ok(Source { text, layout }),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(Error::Format(format!(
                "{path} is {kind}, which dsgseg reads with `{name}`, and that is not installed; install \
                 it with {package}, or from conda-forge"
            ))),
            Err(error) => {
                Err(Error::Read(format!("`{name}` could not read {path} as {kind}: {error}")))
            }
        }
    }
}

/// RTF writes `è` as `\u232?`, where the `?` is for old readers. Debian 12's pandoc drops the letter after
/// such a `?`, but not after the same character written as `\'3f`.
fn with_escaped_fallbacks(rtf: &[u8]) -> Vec<u8> {
    let mut escaped = String::new();
    for part in String::from_utf8_lossy(rtf).split_inclusive('?') {
        let is_number = |c: char| c.is_ascii_digit() || c == '-';
        match part.strip_suffix('?') {
            Some(before) if before.trim_end_matches(is_number).ends_with("\\u") => {
                escaped += before;
                escaped += "\\'3f";
            }
            _ => escaped += part,
        }
    }
    escaped.into_bytes()
}
