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
        if !segment.has_heading && !segment.title().is_empty() {
            write!(out, " · {}", printable(segment.title()))?;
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
                parts.iter().map(Segment::content).collect::<Vec<_>>().join(" ")
            }
            _ if parts.iter().any(|part| part.has_included_text) => {
                parts.iter().map(Segment::content).collect::<Vec<_>>().join("\n\n")
            }
            _ => parts.iter().map(Segment::text).collect(),
        };
        let (segment, text) = (&parts[0], printable(without_blank_lines(&text)));
        if number > 1 {
            writeln!(out, "<!-- segment {number}, score {:.2} -->\n", segment.score())?;
        }
        // Front matter must stay first.
        let has_front_matter = layout == Layout::Markdown
            && number == 1
            && (text.starts_with("---") || text.starts_with("+++"));
        if !segment.has_heading && !has_front_matter {
            match segment.title() {
                "" => writeln!(out, "## Segment {number}\n")?,
                title => writeln!(out, "## {}\n", escaped(&printable(title)))?,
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
