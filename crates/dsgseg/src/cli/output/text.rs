//! Output for reading: plain text and Markdown.

use std::io::{self, Write};

use super::without_blank_lines;
use crate::Segmented;

pub(super) fn plain(
    out: &mut impl Write,
    title: Option<String>,
    result: &Segmented,
) -> io::Result<()> {
    if let Some(title) = title {
        writeln!(out, "==> {title} <==\n")?;
    }
    for (number, segment) in (1..).zip(result.segments()) {
        write!(out, "──── {number} of {}", result.segments().len())?;
        if number > 1 {
            write!(out, " · score {:.2}", segment.score())?;
        }
        if !segment.keywords().is_empty() {
            write!(out, " · {}", segment.keywords().join(", "))?;
        }
        writeln!(out, " ────\n{}\n", without_blank_lines(segment.text()))?;
    }
    Ok(())
}

pub(super) fn markdown(
    out: &mut impl Write,
    title: Option<String>,
    result: &Segmented,
) -> io::Result<()> {
    if let Some(title) = title {
        writeln!(out, "# `{}`\n", title.replace(['`', '\n'], " "))?;
    }
    for (number, segment) in (1..).zip(result.segments()) {
        let text = without_blank_lines(segment.text());
        if number > 1 {
            writeln!(out, "<!-- segment {number}, score {:.2} -->\n", segment.score())?;
        }
        if !has_own_heading(text) {
            match segment.keywords() {
                [] => writeln!(out, "## Segment {number}\n")?,
                keywords => writeln!(out, "## {}\n", keywords.join(", "))?,
            }
        }
        writeln!(out, "{text}\n")?;
    }
    Ok(())
}

/// Whether the text opens with a heading, or with front matter, which must stay first.
fn has_own_heading(text: &str) -> bool {
    text.starts_with('#')
        || text.lines().take(2).any(|line| line.starts_with("---") || line.starts_with("==="))
}
