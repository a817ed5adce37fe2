//! Formats that we do not read, and the commands that convert them.

use std::path::Path;

use serde::de::IgnoredAny;

use crate::{Error, Layout};

/// The extensions of JSON Lines.
pub(crate) const JSON_LINES: &str = "jsonl ndjson";

const PANDOC: &str = "pandoc FILE -t gfm";

/// Each format's extensions, its name and a command that prints its text.
const FORMATS: [(&str, &str, &str); 25] = [
    ("pdf", "a PDF file", "pdftotext FILE -"),
    ("ps eps", "a PostScript file", "ps2ascii FILE"),
    ("docx", "a DOCX file", PANDOC),
    ("odt", "an ODT file", PANDOC),
    ("rtf", "an RTF file", "pandoc FILE -f rtf -t gfm"),
    ("epub", "an EPUB file", PANDOC),
    ("ipynb", "a Jupyter notebook", PANDOC),
    ("doc", "a DOC file", "antiword FILE"),
    ("pptx", "a PPTX file", "markitdown FILE"),
    ("xlsx xls", "a spreadsheet", "markitdown FILE"),
    ("msg", "an Outlook message", "markitdown FILE"),
    ("eml mbox mht mhtml", "a mail message or MIME archive", "mshow ./FILE"),
    ("adoc asciidoc", "an AsciiDoc file", "asciidoctor FILE -o -"),
    ("org", "an Org file", "pandoc FILE -f org -t gfm"),
    ("textile", "a Textile file", PANDOC),
    ("typ", "a Typst file", PANDOC),
    ("fb2 opml", "an XML book or outline", PANDOC),
    ("texi texinfo", "a Texinfo file", "makeinfo --plaintext FILE"),
    ("pod", "a POD file", "pod2text FILE"),
    ("man roff", "a manual page", "pandoc FILE -f man -t gfm"),
    (
        "ass ssa smi sami scc",
        "a subtitle file in a format other than SRT or WebVTT",
        "ffmpeg -i FILE -f srt -",
    ),
    ("ttml dfxp itt", "a TTML subtitle file", "tt convert -i FILE -o /dev/stdout --otype SRT"),
    ("xml dbk nxml", "an XML file", "xmllint --xpath 'string(/)' FILE"),
    ("csv tsv", "a table with no times", PANDOC),
    ("json", "a JSON file with no transcript", "jq -r '.. | strings' FILE"),
];

/// A format that has no reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    name: &'static str,
    converter: &'static str,
}

impl Format {
    /// The format with this usual extension.
    pub(crate) fn with_extension(extension: &str) -> Option<Self> {
        let extension = extension.to_ascii_lowercase();
        let has_it = |all: &str| all.split(' ').any(|known| known == extension);
        let &(_, name, converter) = FORMATS.iter().find(|(all, ..)| has_it(all))?;
        Some(Self { name, converter })
    }

    pub(crate) fn of_file(path: &Path) -> Option<Self> {
        Self::with_extension(path.extension()?.to_str()?)
    }

    /// The format of a text file, by its extension or else by how it starts. JSON that is broken or
    /// holds records is an error.
    pub(crate) fn of_text(path: &Path, text: &str) -> Result<Option<Self>, Error> {
        let start = text.trim_start();
        if start.is_empty() {
            return Ok(None);
        }
        let found = Self::of_file(path).or_else(|| Self::with_extension(extension_by_look(start)?));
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

    pub(crate) fn refusal(self, path: &Path) -> Error {
        let (Self { name, converter }, path) = (self, path.display());
        Error::Format(format!(
            "{path} is {name}, not text that dsgseg reads; convert it first, as in `{converter} | dsgseg segment`"
        ))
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
