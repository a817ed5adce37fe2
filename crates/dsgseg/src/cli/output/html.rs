//! A self-contained page with the boundary scores drawn. It has no scripts and loads nothing.

use std::io::{self, Write};

use dsgseg_io::command::printable;

use super::shown;
use crate::cli::input::Document;
use crate::{Gap, Layout, Segment, Segmented};

/// A longer text shares each bar between neighbouring gaps, and shows the highest.
const MAX_BARS: usize = 400;

pub(super) fn open(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(
        out,
        "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>",
        escape_html(title),
        include_str!("page.css"),
    )
}

pub(super) fn close(out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "</body>\n</html>")
}

/// One document. `index` keeps its anchors apart from those of the others on the page.
pub(super) fn article(
    out: &mut impl Write,
    index: usize,
    document: &Document,
    result: &Segmented,
) -> io::Result<()> {
    let count = result.segments().len();
    writeln!(out, "<article>\n<h1>{}</h1>", escape_html(&document.name()))?;
    let plural = if count == 1 { "" } else { "s" };
    writeln!(
        out,
        "<p class=\"facts\">{count} segment{plural}, by {}</p>",
        escape_html(result.model())
    )?;
    for note in result.notes() {
        writeln!(out, "<p class=\"note\">Note: {}.</p>", escape_html(&note.to_string()))?;
    }
    if !result.gaps().is_empty() {
        chart(out, index, result)?;
    }
    for (number, segment) in (1..).zip(result.segments()) {
        section(out, &format!("s{index}"), &number.to_string(), "h2", segment, result.layout())?;
    }
    writeln!(out, "</article>")
}

/// A segment under its `heading` tag, with its children inside it. Its id starts with `anchor`.
fn section(
    out: &mut impl Write,
    anchor: &str,
    number: &str,
    heading: &str,
    segment: &Segment,
    layout: Layout,
) -> io::Result<()> {
    writeln!(out, "<section id=\"{anchor}-{number}\">\n<header>")?;
    writeln!(out, "<{heading}><b>{number}</b> {}</{heading}>", escape_html(segment.title()))?;
    write!(out, "<span>{}", escape_html(&segment.keywords().join(", ")))?;
    if segment.byte_range().start > 0 {
        write!(out, " · score {:.2}", segment.score())?;
    }
    writeln!(out, "</span>\n</header>")?;
    if segment.children().len() < 2 {
        writeln!(out, "<div dir=\"auto\">{}</div>", escape_html(shown(segment, layout)))?;
    } else {
        for (part, child) in (1..).zip(segment.children()) {
            section(out, anchor, &format!("{number}.{part}"), "h3", child, layout)?;
        }
    }
    writeln!(out, "</section>")
}

/// A bar for each gap, as high as its score. A cut's bar is coloured and links to its segment.
fn chart(out: &mut impl Write, index: usize, result: &Segmented) -> io::Result<()> {
    let bars = result.gaps().chunks(result.gaps().len().div_ceil(MAX_BARS));
    let opened_by = |gap: &Gap| {
        result
            .segments()
            .binary_search_by_key(&gap.offset(), |segment| segment.byte_range().start)
            .ok()
    };
    writeln!(
        out,
        "<figure>\n<div class=\"chart\">\n<div class=\"axis\"><i>1</i><i>0.5</i><i>0</i></div>"
    )?;
    writeln!(out, "<svg viewBox=\"0 0 {} 100\" preserveAspectRatio=\"none\">", bars.len())?;
    for (x, gaps) in bars.enumerate() {
        let score = gaps.iter().map(Gap::score).fold(0.0, f32::max);
        let height = (100.0 * score).max(1.0);
        let bar = format!(
            "<rect x=\"{x}.1\" y=\"{:.1}\" width=\".8\" height=\"{height:.1}\"/>",
            100.0 - height
        );
        match gaps.iter().find_map(opened_by).map(|segment| segment + 1) {
            Some(number) => writeln!(
                out,
                "<a href=\"#s{index}-{number}\"><title>Segment {number}, score {score:.2}</title>\
                 <rect class=\"band\" x=\"{x}.1\" width=\".8\" height=\"100\"/>{bar}</a>"
            )?,
            None => writeln!(out, "<g><title>{score:.2}</title>{bar}</g>")?,
        }
    }
    writeln!(
        out,
        "</svg>\n</div>\n<figcaption>The score of each gap between sentences, from first to last. \
         A coloured bar is a cut, and leads to the segment that it opens.</figcaption>\n</figure>"
    )
}

fn escape_html(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(&printable(text)).into_owned()
}
