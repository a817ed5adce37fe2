//! Reading other formats through `pdftotext` and `pandoc`.
//!
//! A document reaches them on standard input, so no file name can be taken for an option or an address.

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::{Error, Layout, Source, program};

/// A damaged or hostile document must not hold up a folder for ever.
const PATIENCE: Duration = Duration::from_secs(600);

/// The Markdown that our reader knows. pandoc's `gfm` writes formulas in other ways, by its version.
const MARKDOWN: &str =
    "commonmark+pipe_tables+strikeout+task_lists+footnotes+tex_math_dollars+yaml_metadata_block";
/// pandoc moves the paragraphs of a title page into front matter, of which only the title is read. So
/// the others are written again above the body.
const TEMPLATE: &str = "$titleblock$\n\n$subtitle$\n\n$for(author)$$author$\n\n$endfor$$date$\n\n$abstract$\n\n$body$\n";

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
        // The file must last until pandoc has run.
        let template;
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
                template = template_file().map_err(|error| {
                    Error::Read(format!("cannot write a temporary file for `pandoc`: {error}"))
                })?;
                command.args(["--to", MARKDOWN, "--wrap=none", "--eol=lf", "--template"]);
                command.arg(template.path());
                if format == "epub" {
                    // A book's date only says when its file was made.
                    command.arg("--variable=date:");
                }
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

fn template_file() -> io::Result<NamedTempFile> {
    // pandoc would add an extension to a name that has none.
    let mut file = NamedTempFile::with_suffix(".md")?;
    file.write_all(TEMPLATE.as_bytes())?;
    Ok(file)
}

/// RTF writes `è` as `\u232?` or `\u232e`, where the last character is for old readers. Debian 12's pandoc
/// drops the letter after that character, unless it is escaped, as in `\'3f`.
fn with_escaped_fallbacks(rtf: &[u8]) -> Vec<u8> {
    let rtf = String::from_utf8_lossy(rtf);
    let mut escaped = String::new();
    let mut copied = 0;
    for (at, mark) in rtf.match_indices("\\u") {
        let after_mark = &rtf[at + mark.len()..];
        let number = after_mark.strip_prefix('-').unwrap_or(after_mark);
        let after_number = number.trim_start_matches(|c: char| c.is_ascii_digit());
        // One space only ends the number.
        let rest = after_number.strip_prefix(' ').unwrap_or(after_number);
        if after_number.len() < number.len()
            && let Some(fallback) = rest.bytes().next()
            && (b' '..=b'~').contains(&fallback)
            && !br"\{}".contains(&fallback)
        {
            let place = rtf.len() - rest.len();
            escaped += &rtf[copied..place];
            escaped += &format!("\\'{fallback:02x}");
            copied = place + 1;
        }
    }
    (escaped + &rtf[copied..]).into_bytes()
}
