use crate::block;

/// How a text is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Markup {
    /// Running or hard-wrapped text.
    Plain,
    /// CommonMark, with tables, footnotes and front matter.
    Markdown,
    /// Each line that is not blank is one sentence.
    Lines,
}

impl Markup {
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
