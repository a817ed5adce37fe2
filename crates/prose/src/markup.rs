use std::path::Path;

use crate::block;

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
    /// Each line that is not blank is one sentence.
    Lines,
}

impl Markup {
    /// The markup that a file's extension stands for.
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "md" | "markdown" | "mdx" => Some(Self::Markdown),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "rst" | "rest" => Some(Self::Rst),
            "tex" | "latex" => Some(Self::Latex),
            "wiki" | "wikitext" | "mediawiki" => Some(Self::Wikitext),
            _ => None,
        }
    }

    /// Markdown if a line is a `#` heading or a code fence, else plain text.
    pub fn detect(text: &str) -> Self {
        let is_marked = |line: &str| {
            let title = line.trim_start_matches('#');
            let is_heading =
                (1..=6).contains(&(line.len() - title.len())) && title.starts_with(' ');
            is_heading || line.trim_start().starts_with("```") || is_tilde_fence(line)
        };
        if text.split(block::LINE_ENDS).any(is_marked) { Self::Markdown } else { Self::Plain }
    }
}

/// A longer row of tildes is more often an underline or a rule.
fn is_tilde_fence(line: &str) -> bool {
    line.starts_with("~~~") && !line.starts_with("~~~~")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_and_fences_mark_markdown() {
        for text in
            ["# Title\nText.", "Text.\r\n\r\n### Part\r\n", "Run:\n```sh\nls\n```", "~~~\nx\n~~~"]
        {
            assert_eq!(Markup::detect(text), Markup::Markdown, "{text:?}");
        }
        for text in ["", "#1 in the charts.", "Press # to go on.", "Title\n~~~~~\nText."] {
            assert_eq!(Markup::detect(text), Markup::Plain, "{text:?}");
        }
    }
}
