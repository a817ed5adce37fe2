//! The markups that have a reader.

use std::path::Path;

/// How a text is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// Running or hard-wrapped text.
    Plain,
    /// CommonMark, with tables, footnotes and front matter.
    Markdown,
    /// A web page, or a part of one.
    Html,
    /// reStructuredText.
    Rst,
    /// LaTeX.
    Latex,
    /// MediaWiki's markup.
    Wikitext,
    /// Subtitles, or a transcript with times, in lines, in JSON or in a table.
    Timed,
    /// Each line that is not blank is one sentence.
    Lines,
}

impl Markup {
    /// The markup that a file's extension stands for.
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" | "mdown" | "mkd" | "qmd" | "rmd" => Some(Self::Markdown),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "rst" | "rest" => Some(Self::Rst),
            "tex" | "latex" => Some(Self::Latex),
            "wiki" | "wikitext" | "mediawiki" => Some(Self::Wikitext),
            _ => None,
        }
    }
}
