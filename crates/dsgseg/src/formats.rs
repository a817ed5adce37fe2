//! The formats that have no reader of ours, and how each becomes text.

use std::path::Path;

use serde::de::IgnoredAny;

use crate::convert::Converter;
use crate::{Error, Layout, Source, table};

/// The extensions of JSON Lines.
pub(crate) const JSON_LINES: &str = "jsonl ndjson";
/// The binary formats that are converted. Their first bytes give them away too.
const BINARY: &str = "pdf docx odt epub";

/// A format that has no reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    /// With spaces between them.
    extensions: &'static str,
    name: &'static str,
    way: Way,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    /// dsgseg runs this.
    Converted(Converter),
    /// It becomes a table in Markdown.
    Table,
    /// The file is refused, with this command for the user to run.
    Advised(&'static str),
}

const FORMATS: &[Format] = &[
    Format { extensions: "pdf", name: "a PDF file", way: Way::Converted(Converter::Pdftotext) },
    pandoc("docx", "a DOCX file", "docx"),
    pandoc("odt", "an ODT file", "odt"),
    pandoc("epub", "an EPUB file", "epub"),
    pandoc("rtf", "an RTF file", "rtf"),
    pandoc("ipynb", "a Jupyter notebook", "ipynb"),
    pandoc("org", "an Org file", "org"),
    pandoc("textile", "a Textile file", "textile"),
    pandoc("typ", "a Typst file", "typst"),
    pandoc("fb2", "a FictionBook file", "fb2"),
    pandoc("opml", "an OPML outline", "opml"),
    pandoc("dbk", "a DocBook file", "docbook"),
    pandoc("nxml", "a JATS article", "jats"),
    pandoc("man roff", "a manual page", "man"),
    Format { extensions: "csv tsv", name: "a table with no times", way: Way::Table },
    advised("ps eps", "a PostScript file", "ps2ascii FILE"),
    advised("doc", "a DOC file", "antiword FILE"),
    advised("pptx", "a PPTX file", "markitdown FILE"),
    advised("xlsx xls", "a spreadsheet", "markitdown FILE"),
    advised("msg", "an Outlook message", "markitdown FILE"),
    advised("eml mbox mht mhtml", "a mail message or MIME archive", "mshow ./FILE"),
    advised("adoc asciidoc", "an AsciiDoc file", "asciidoctor FILE -o -"),
    advised("texi texinfo", "a Texinfo file", "makeinfo --plaintext FILE"),
    advised("pod", "a POD file", "pod2text FILE"),
    advised(
        "ass ssa smi sami scc",
        "a subtitle file in a format other than SRT or WebVTT",
        "ffmpeg -i FILE -f srt -",
    ),
    advised(
        "ttml dfxp itt",
        "a TTML subtitle file",
        "tt convert -i FILE -o /dev/stdout --otype SRT",
    ),
    advised("xml", "an XML file", "xmllint --xpath 'string(/)' FILE"),
    advised("json", "a JSON file with no transcript", "jq -r '.. | strings' FILE"),
];

const fn pandoc(extensions: &'static str, name: &'static str, reader: &'static str) -> Format {
    Format { extensions, name, way: Way::Converted(Converter::Pandoc(reader)) }
}

const fn advised(extensions: &'static str, name: &'static str, command: &'static str) -> Format {
    Format { extensions, name, way: Way::Advised(command) }
}

impl Format {
    /// The format with this usual extension.
    pub(crate) fn with_extension(extension: &str) -> Option<Self> {
        let has_it = |format: &Self| format.extensions.split(' ').any(|known| known == extension);
        FORMATS.iter().copied().find(has_it)
    }

    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        FORMATS.iter().copied().find(|format| has_extension(path, format.extensions))
    }

    /// The binary format that is converted, by a file's first bytes or else by its extension.
    pub(crate) fn of_binary(path: &Path, bytes: &[u8]) -> Option<Self> {
        let is_converted = |extension: &&str| BINARY.split(' ').any(|known| known == *extension);
        match dsgseg_io::binary_format(bytes).filter(is_converted) {
            Some(extension) => Self::with_extension(extension),
            None => {
                Self::of_file(path).filter(|_| bytes.contains(&0) && has_extension(path, BINARY))
            }
        }
    }

    /// The format of a text file, by its extension or else by how it starts. JSON that is broken or
    /// holds records is an error.
    pub(crate) fn of_text(path: &Path, text: &str) -> Result<Option<Self>, Error> {
        let start = text.trim_start();
        if start.is_empty() {
            return Ok(None);
        }
        let found = Self::of_file(path).or_else(|| Self::with_extension(extension_by_look(start)?));
        // A drawing is read only if the user has named it, and then as it stands.
        let found = found.filter(|_| !has_extension(path, "svg"));
        let is = |extension| found == Self::with_extension(extension);
        let is_records = has_extension(path, JSON_LINES) || is_json_lines(start);
        // Transcripts come as JSON and as tables, and web pages as XML.
        if (is_records || is("json") || is("csv") || is("xml"))
            && matches!(Layout::detect(text), Layout::Timed | Layout::Html)
        {
            return Ok(None);
        }
        let path = path.display();
        if is_records {
            return Err(Error::Format(format!(
                "{path} looks like JSON Lines; give the command `--input jsonl`, or `--input text` to \
                 segment the JSON itself"
            )));
        }
        // One NaN or stray comma is enough to hide a transcript's times.
        if is("json")
            && let Err(cause) = serde_json::from_str::<IgnoredAny>(text)
        {
            return Err(Error::Format(format!("{path} is not JSON ({cause})")));
        }
        Ok(found)
    }

    pub(crate) fn is_converted(self) -> bool {
        !matches!(self.way, Way::Advised(_))
    }

    /// The text of a file in this format, or else an error that says how to get it.
    pub(crate) fn read(self, bytes: Vec<u8>, path: &Path) -> Result<Source, Error> {
        match self.way {
            Way::Converted(converter) => converter.convert(bytes, path, self.name),
            Way::Table => Ok(table::read(&bytes)),
            Way::Advised(command) => Err(Error::Format(format!(
                "{} is {}, not text that dsgseg reads; convert it first, as in `{command} | dsgseg segment`",
                path.display(),
                self.name,
            ))),
        }
    }
}

/// Whether a file has one of these extensions, which have spaces between them.
pub(crate) fn has_extension(path: &Path, extensions: &str) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.split(' ').any(|extension| own.eq_ignore_ascii_case(extension))
}

/// Whether the first line, or the whole text, is an object with a string in its field `text`.
fn is_json_lines(text: &str) -> bool {
    let is_record = |json: &str| {
        serde_json::from_str::<serde_json::Value>(json).is_ok_and(|value| value["text"].is_string())
    };
    text.starts_with('{')
        && (text.split(['\n', '\r']).next().is_some_and(is_record) || is_record(text))
}

/// The usual extension of the format that a text shows itself to be in.
fn extension_by_look(text: &str) -> Option<&'static str> {
    let head: Vec<_> = text.lines().take(200).collect();
    let header = head.split(|line| line.is_empty()).next()?;
    let starts = |line: &str, mark: &str| {
        line.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark))
    };
    let has = |lines: &[&str], mark: &str| lines.iter().any(|line| starts(line, mark));
    let is_xml = starts(text, "<?xml");
    let is_section = |line: &&str| line.starts_with("== ") && !line.ends_with('=');
    let is_mime = has(header, "MIME-Version:") || has(header, "Content-Transfer-Encoding:");

    if starts(text, "{\\rtf") {
        Some("rtf")
    } else if starts(text, "%!PS") {
        Some("ps")
    } else if ["[Script Info]", "<SAMI>", "Scenarist_SCC"].iter().any(|mark| starts(text, mark)) {
        Some("ass")
    } else if starts(text, "<tt ")
        || is_xml && head.iter().take(5).any(|line| line.contains("<tt "))
    {
        Some("ttml")
    } else if is_xml {
        Some("xml")
    } else if starts(text, "\\input texinfo") {
        Some("texi")
    } else if text.starts_with(['.', '\'']) && has(&head, ".TH ") {
        Some("man")
    } else if has(header, "#+title:") {
        Some("org")
    } else if text.starts_with("= ") && !head[0].ends_with('=') && head.iter().any(is_section) {
        Some("adoc")
    } else if has(header, "From:") && is_mime {
        Some("eml")
    } else if text.starts_with(['{', '[']) && text.contains('"') {
        serde_json::from_str::<IgnoredAny>(text).ok().map(|_| "json")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_is_known_without_its_extension() {
        for (text, extension) in [
            ("From: a@example.org\nMIME-Version: 1.0\n\nHello.", Some("eml")),
            ("#+TITLE: Notes\n* Compost", Some("org")),
            ("= Guide\n\n== Compost\n\nIt rots.", Some("adoc")),
            ("[Script Info]\nTitle: Talk", Some("ass")),
            ("<?xml version=\"1.0\"?>\n<tt xmlns=\"a\"/>", Some("ttml")),
            ("<?xml version=\"1.0\"?>\n<book/>", Some("xml")),
            (r#"{"items": ["It rots."]}"#, Some("json")),
            ("<?xml version=\"1.0\"?>\n<html><p>It rots.</p></html>", None),
            (r#"[{"start": 0, "end": 1, "text": "It rots."}]"#, None),
            ("From: Ann\nTo: Bo\n\nHello.", None),
            ("= Guide =\n\n== Compost ==\n", None),
            ("[1] It rots, \"they\" say.", None),
        ] {
            assert_eq!(
                Format::of_text(Path::new("-"), text).unwrap(),
                extension.and_then(Format::with_extension),
                "{text}"
            );
        }
    }
}
