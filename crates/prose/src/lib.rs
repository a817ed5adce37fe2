//! Sentences, and the places where a cut may fall, in text as people write it.
//!
//! A reader for each [`Layout`] finds blocks; [`Prose`] splits them into sentences whose spans
//! tile the text. A place where a cut is forbidden is simply not a gap: a code block is one
//! sentence, and a heading shares the span of the sentence after it. Only [`Prose::pieces`] goes
//! inside a span, and only to meet a size limit.

mod block;
mod language;
mod markdown;
mod pieces;
mod plain;
mod prose;

pub use language::words;
pub use pieces::Piece;
pub use prose::Prose;

/// How a text is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Running or hard-wrapped text.
    Plain,
    /// CommonMark, with tables, footnotes and front matter.
    Markdown,
    /// Each line that is not blank is one sentence.
    Lines,
}

impl Layout {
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
            assert_eq!(Layout::detect(text), Layout::Markdown, "{text:?}");
        }
        for text in ["", "#1 in the charts.", "Press # to go on.", "Title\n~~~~~\nText."] {
            assert_eq!(Layout::detect(text), Layout::Plain, "{text:?}");
        }
    }
}
