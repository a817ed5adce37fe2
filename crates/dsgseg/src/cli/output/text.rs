//! Output for reading: plain text and Markdown.

use std::io::{self, Write};

use dsgseg_io::command::printable;

use super::chapters::clock;
use super::{shown, without_blank_lines};
use crate::{Gap, Layout, Segment, Segmented};

pub(super) fn plain(
    out: &mut impl Write,
    title: Option<String>,
    result: &Segmented,
) -> io::Result<()> {
    if let Some(title) = title {
        writeln!(out, "==> {} <==\n", printable(&title))?;
    }
    for (number, segment) in (1..).zip(result.segments()) {
        write!(out, "──── {number} of {}", result.segments().len())?;
        if let Some(seconds) = segment.seconds() {
            write!(out, " · {}", clock(seconds.start))?;
        }
        if number > 1 {
            write!(out, " · score {:.2}", segment.score())?;
        }
        if !segment.keywords().is_empty() {
            write!(out, " · {}", segment.keywords().join(", "))?;
        }
        writeln!(out, " ────\n{}\n", printable(shown(segment, result.layout())))?;
    }
    Ok(())
}

pub(super) fn markdown(
    out: &mut impl Write,
    title: Option<String>,
    result: &Segmented,
) -> io::Result<()> {
    if let Some(title) = title {
        writeln!(out, "# `{}`\n", printable(&title).replace(['`', '\n'], " "))?;
    }
    // A size limit may cut where there is no gap, as in a code block, and nothing may go in there.
    let starts_at_no_gap = |segment: &Segment| {
        result.gaps().binary_search_by_key(&segment.byte_range().start, Gap::offset).is_err()
    };
    let layout = result.layout();
    let mut number = 1;
    for parts in result.segments().chunk_by(|_, next| starts_at_no_gap(next)) {
        let text = match layout {
            Layout::Timed | Layout::Html => {
                Vec::from_iter(parts.iter().map(Segment::content)).join(" ")
            }
            _ => String::from_iter(parts.iter().map(Segment::text)),
        };
        let (segment, text) = (&parts[0], printable(without_blank_lines(&text)));
        if number > 1 {
            writeln!(out, "<!-- segment {number}, score {:.2} -->\n", segment.score())?;
        }
        if layout != Layout::Markdown || !has_own_heading(&text) {
            match segment.keywords() {
                [] => writeln!(out, "## Segment {number}\n")?,
                keywords => writeln!(out, "## {}\n", escaped(&keywords.join(", ")))?,
            }
        }
        writeln!(
            out,
            "{}\n",
            if layout == Layout::Markdown { text } else { escaped(&text).into() }
        )?;
        number += parts.len();
    }
    Ok(())
}

/// Whether the text opens with a heading, or with front matter, which must stay first.
fn has_own_heading(text: &str) -> bool {
    let opening = text.lines().filter(|line| !line.starts_with("<a ") && !line.trim().is_empty());
    opening.clone().take(1).any(|line| line.starts_with('#') || line.starts_with("+++"))
        || text.lines().take(2).any(|line| line.starts_with("---") || line.starts_with("==="))
}

/// Text that Markdown shows as it is. Indentation goes, since it would make code.
fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for line in text.split_inclusive('\n').map(|line| line.trim_start_matches([' ', '\t'])) {
        let digits = line.bytes().take_while(u8::is_ascii_digit).count();
        for (at, c) in line.char_indices() {
            let opens_block =
                at == 0 && "#-+=:".contains(c) || at == digits && at > 0 && ".)".contains(c);
            match c {
                '<' => escaped += "&lt;",
                '>' => escaped += "&gt;",
                '&' => escaped += "&amp;",
                _ if opens_block || "\\`*_[]|~$".contains(c) => escaped.extend(['\\', c]),
                _ => escaped.push(c),
            }
        }
    }
    escaped
}
