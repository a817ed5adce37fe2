//! Telling a text's markup from the text itself.

use crate::Markup;
use crate::readers::is_timed;
use crate::readers::lines::lines;

impl Markup {
    /// The markup that a text shows by itself. One `#` line is too little for Markdown, unless it is
    /// the first.
    pub fn detect(text: &str) -> Self {
        let start = text.trim_start();
        let opens = |mark: &str| {
            start.get(..mark.len()).is_some_and(|head| head.eq_ignore_ascii_case(mark))
        };
        // An XML declaration or a comment may come first.
        let head = start[..start.floor_char_boundary(1000)].to_ascii_lowercase();
        let is_later = (opens("<?xml") || opens("<!--"))
            && (head.contains("<html") || head.contains("<!doctype html"));
        if opens("<!doctype html") || opens("<html") || is_later {
            return Self::Html;
        }
        if is_timed(text) {
            return Self::Timed;
        }
        if lines(start).take(30).any(|line| start[line].starts_with("\\documentclass")) {
            return Self::Latex;
        }
        let [mut headings, mut fences, mut directives, mut indented, mut all] = [0; 5];
        for line in text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
            let title = line.trim_start_matches('#');
            let is_heading =
                (1..=6).contains(&(line.len() - title.len())) && title.starts_with(' ');
            headings += usize::from(is_heading) * if all == 0 { 2 } else { 1 };
            fences += usize::from(line.trim_start().starts_with("```") || is_tilde_fence(line));
            directives += usize::from(
                line.starts_with(".. _") || line.starts_with(".. ") && line.contains("::"),
            );
            indented += usize::from(line.starts_with("    "));
            all += 1;
        }
        if directives > 1 && fences == 0 {
            return Self::Rst;
        }
        let is_mdx = opens("import ") && start.contains("\n<");
        // Markdown would take text that is mostly indented for code.
        if is_mdx || fences > 1 || headings > 1 && 2 * indented <= all {
            Self::Markdown
        } else {
            Self::Text
        }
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
        for text in [
            "# Title\nText.",
            "Text.\r\n\r\n### Part\r\n## More",
            "Run:\n```sh\nls\n```",
            "~~~\nx\n~~~",
        ] {
            assert_eq!(Markup::detect(text), Markup::Markdown, "{text:?}");
        }
        for text in [
            "",
            "#1 in the charts.",
            "Press # to go on.",
            "Text.\n# of pages: 1",
            "# of pages\n    Text.\n    More.",
            "9:00 Tea\n9:30 Talk\n10:00 End",
            "Results\nAnn Vale 2:10\nBo Reed 2:15\nCy Dole 2:31",
            "Ann: The lap took\n1:23\nBo: and the next\n1:45\nAnn: Right.",
            &String::from_iter(
                (16..19).map(|it| format!("Heaps 3:{it}\n{}\n", "It was warm. ".repeat(9))),
            ),
            r#"{"readings": [{"time": 0, "value": "1.5"}, {"time": 2, "tags": ["wet"]}]}"#,
            "time,value\n0,1.5\n2,1.7",
            "10:00:01 INFO started\n10:00:02 INFO ready\n10:00:09 WARN slow",
            "Title\n~~~~~\nText.",
        ] {
            assert_eq!(Markup::detect(text), Markup::Text, "{text:?}");
        }
    }
}
