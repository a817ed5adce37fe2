//! The kinds of text that have a reader, with their names and extensions.

use std::path::Path;
use std::str::FromStr;

/// How a text is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Markup {
    /// A web page, LaTeX, timed text or Markdown if the text plainly is one, else plain text.
    #[default]
    Auto,
    /// Running or hard-wrapped text. Paragraph breaks are preferred.
    Text,
    /// Markdown. No cut falls in a code block or a table, or between a heading and its text.
    Markdown,
    /// Each line that is not blank is one sentence or utterance.
    Lines,
    /// HTML. Scripts, menus and footers are not read, and no cut falls in a table.
    Html,
    /// reStructuredText.
    Rst,
    /// LaTeX. The macros that the text defines are expanded.
    Latex,
    /// MediaWiki's markup. Templates are not expanded.
    Wikitext,
    /// Subtitles, or a transcript with times in lines, in JSON or in a table.
    Timed,
}

impl Markup {
    /// The names that `--input` and [`str::parse`] take.
    pub const NAMES: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("text", Self::Text),
        ("lines", Self::Lines),
        ("markdown", Self::Markdown),
        ("html", Self::Html),
        ("rst", Self::Rst),
        ("latex", Self::Latex),
        ("wikitext", Self::Wikitext),
        ("srt", Self::Timed),
        ("vtt", Self::Timed),
        ("whisper", Self::Timed),
    ];

    /// What a file's extension stands for.
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" | "mdown" | "mkd" | "qmd" | "rmd" => Some(Self::Markdown),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "rst" | "rest" => Some(Self::Rst),
            "tex" | "latex" => Some(Self::Latex),
            "wiki" | "wikitext" | "mediawiki" => Some(Self::Wikitext),
            "srt" | "sbv" | "vtt" => Some(Self::Timed),
            _ => None,
        }
    }

    /// Whether it has a way to write headings.
    pub fn has_headings(self) -> bool {
        matches!(self, Self::Markdown | Self::Html | Self::Rst | Self::Latex | Self::Wikitext)
    }
}

impl FromStr for Markup {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if let Some(&(_, markup)) = Self::NAMES.iter().find(|(known, _)| *known == name) {
            return Ok(markup);
        }
        let names: Vec<_> = Self::NAMES.iter().map(|(known, _)| *known).collect();
        Err(format!("input must be one of {}, not `{name}`", names.join(", ")))
    }
}
