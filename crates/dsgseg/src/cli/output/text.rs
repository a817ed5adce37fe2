//! Output for reading: plain text and Markdown.

use std::io::{self, Write};

use super::without_blank_lines;
use crate::{Gap, Segment, Segmented};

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
    // A size limit may cut where there is no gap, as in a code block, and nothing may go in there.
    let starts_at_no_gap = |segment: &Segment| {
        result.gaps().binary_search_by_key(&segment.byte_range().start, Gap::offset).is_err()
    };
    let mut number = 1;
    for parts in result.segments().chunk_by(|_, next| starts_at_no_gap(next)) {
        let (segment, text) = (&parts[0], String::from_iter(parts.iter().map(Segment::text)));
        let text = without_blank_lines(&text);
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
        number += parts.len();
    }
    Ok(())
}

/// Whether the text opens with a heading, or with front matter, which must stay first.
fn has_own_heading(text: &str) -> bool {
    text.starts_with('#')
        || text.lines().take(2).any(|line| line.starts_with("---") || line.starts_with("==="))
}
