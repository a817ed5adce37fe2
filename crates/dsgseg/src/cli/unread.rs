//! Formats that `segment` does not read, and the commands that convert them.

use std::path::Path;

use anyhow::anyhow;

/// Each format's extension, its name and a command that prints its text.
const FORMATS: [(&str, &str, &str); 8] = [
    ("pdf", "a PDF file", "pdftotext FILE -"),
    ("docx", "a DOCX file", "pandoc FILE -t gfm"),
    ("odt", "an ODT file", "pandoc FILE -t gfm"),
    ("rtf", "an RTF file", "pandoc FILE -f rtf -t gfm"),
    ("epub", "an EPUB file", "pandoc FILE -t gfm"),
    ("ipynb", "a Jupyter notebook", "pandoc FILE -t gfm"),
    ("doc", "a DOC file", "antiword FILE"),
    ("pptx", "a PPTX file", "markitdown FILE"),
];

/// The refusal of a file in the format with this extension, if that is one of them.
pub(super) fn refusal(name: &str, extension: &str) -> Option<anyhow::Error> {
    let (_, format, command) =
        FORMATS.iter().find(|(known, ..)| known.eq_ignore_ascii_case(extension))?;
    Some(anyhow!(
        "{name} is {format}, not text; convert it first, as in `{command} | dsgseg segment`"
    ))
}

/// The same, by the file's own extension.
pub(super) fn refusal_by_name(path: &Path) -> Option<anyhow::Error> {
    refusal(&path.to_string_lossy(), path.extension()?.to_str()?)
}
