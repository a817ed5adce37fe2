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
    let text = |segment| printable(shown(segment, result.layout()));
    for (number, segment) in (1..).zip(result.segments()) {
        let name = format!("{number} of {}", result.segments().len());
        if segment.children().len() < 2 {
            writeln!(out, "──── {name}{} ────\n{}\n", facts(segment), text(segment))?;
            continue;
        }
        writeln!(out, "════ {name}{} ════\n", facts(segment))?;
        for (part, child) in (1..).zip(segment.children()) {
            writeln!(out, "──── {number}.{part}{} ────\n{}\n", facts(child), text(child))?;
        }
    }
    Ok(())
}

/// The time, the score and the title, as far as the segment has them.
fn facts(segment: &Segment) -> String {
    let mut facts = String::new();
    if let Some(seconds) = segment.seconds() {
        facts += &format!(" · {}", clock(seconds.start));
    }
    if segment.byte_range().start > 0 {
        facts += &format!(" · score {:.2}", segment.score());
    }
    if !segment.has_heading && !segment.title().is_empty() {
        facts += &format!(" · {}", printable(segment.title()));
    }
    facts
}

pub(super) fn markdown(
    out: &mut impl Write,
    title: Option<String>,
    result: &Segmented,
) -> io::Result<()> {
    if let Some(title) = title {
        writeln!(out, "# `{}`\n", printable(&title).replace(['`', '\n'], " "))?;
    }
    sections(out, result, result.segments(), None)
}

/// The segments under their headings. `parent` is the number of the segment whose children they are.
fn sections(
    out: &mut impl Write,
    result: &Segmented,
    segments: &[Segment],
    parent: Option<usize>,
) -> io::Result<()> {
    let (marks, prefix) = match parent {
        Some(parent) => ("###", format!("{parent}.")),
        None => ("##", String::new()),
    };
    // A size limit may cut where there is no gap, as in a code block, and nothing may go in there.
    let starts_at_no_gap = |segment: &Segment| {
        result.gaps().binary_search_by_key(&segment.byte_range().start, Gap::offset).is_err()
    };
    let layout = result.layout();
    let mut number = 1;
    for parts in segments.chunk_by(|_, next| starts_at_no_gap(next)) {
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
            writeln!(out, "<!-- segment {prefix}{number}, score {:.2} -->\n", segment.score())?;
        }
        // Front matter must stay first.
        let has_front_matter = layout == Layout::Markdown
            && segment.byte_range().start == 0
            && (text.starts_with("---") || text.starts_with("+++"));
        if !segment.has_heading && !has_front_matter {
            match segment.title() {
                "" => writeln!(out, "{marks} Segment {prefix}{number}\n")?,
                title => writeln!(out, "{marks} {}\n", escaped(&printable(title)))?,
            }
        }
        match segment.children() {
            [] | [_] if layout == Layout::Markdown => writeln!(out, "{text}\n")?,
            [] | [_] => writeln!(out, "{}\n", escaped(&text))?,
            children => sections(out, result, children, Some(number))?,
        }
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
