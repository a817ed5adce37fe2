//! Formats that we do not read, and the commands that convert them.

use std::fmt;
use std::path::Path;

use crate::Markup;
use crate::readers::lines::lines;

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

/// A format that we do not read. It displays as the end of a sentence that starts with the file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unread {
    name: &'static str,
    converter: &'static str,
}

impl Unread {
    /// The format with this usual extension.
    pub fn with_extension(extension: &str) -> Option<Self> {
        let has_it = |known: &str| known.split(' ').any(|it| it.eq_ignore_ascii_case(extension));
        let &(_, name, converter) = FORMATS.iter().find(|(known, ..)| has_it(known))?;
        Some(Self { name, converter })
    }

    /// The format of a text file, by its extension or else by how it starts.
    pub fn of(path: &Path, text: &str) -> Option<Self> {
        if Markup::of_file(path).is_some() || text.trim().is_empty() {
            return None;
        }
        let by_name = path.extension().and_then(|it| Self::with_extension(it.to_str()?));
        let found = by_name.or_else(|| Self::with_extension(extension_by_look(text)?))?;
        // Transcripts come as JSON and as tables, and web pages as XML.
        let may_be_read = ["json", "csv", "xml"].map(Self::with_extension).contains(&Some(found));
        let is_read = may_be_read && matches!(Markup::detect(text), Markup::Timed | Markup::Html);
        (!is_read).then_some(found)
    }
}

impl fmt::Display for Unread {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, converter } = self;
        write!(
            formatter,
            "is {name}, not text that dsgseg reads; convert it first, as in `{converter} | dsgseg segment`"
        )
    }
}

/// The usual extension of the format that a text shows itself to be in.
fn extension_by_look(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    let head = Vec::from_iter(lines(text).take(200).map(|line| &text[line]));
    let starts = |line: &str, mark: &str| {
        line.get(..mark.len()).is_some_and(|it| it.eq_ignore_ascii_case(mark))
    };
    let has = |lines: &[&str], mark: &str| lines.iter().any(|line| starts(line, mark));
    let header = head.split(|line| line.is_empty()).next()?;
    let is_xml = starts(text, "<?xml");
    let is_section = |line: &&str| line.starts_with("== ") && !line.ends_with('=');
    let signs = [
        ("rtf", starts(text, "{\\rtf")),
        ("ps", starts(text, "%!PS")),
        (
            "ass",
            starts(text, "[Script Info]")
                || starts(text, "<SAMI>")
                || starts(text, "Scenarist_SCC"),
        ),
        (
            "ttml",
            starts(text, "<tt ") || is_xml && head.iter().take(5).any(|it| it.contains("<tt ")),
        ),
        ("xml", is_xml),
        ("texi", starts(text, "\\input texinfo")),
        ("man", text.starts_with(['.', '\'']) && has(&head, ".TH ")),
        ("org", has(header, "#+title:")),
        ("adoc", text.starts_with("= ") && !head[0].ends_with('=') && head.iter().any(is_section)),
        (
            "eml",
            has(header, "From:")
                && (has(header, "MIME-Version:") || has(header, "Content-Transfer-Encoding:")),
        ),
    ];
    let is_json = || {
        text.starts_with(['{', '['])
            && text.contains('"')
            && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
    };
    signs.iter().find(|it| it.1).map(|it| it.0).or_else(|| is_json().then_some("json"))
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
                Unread::of(Path::new("-"), text),
                extension.and_then(Unread::with_extension),
                "{text}"
            );
        }
    }
}
