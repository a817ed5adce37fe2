//! Lays out a figure's panels and its key twice: as HTML for the page, and as an SVG file.

use std::collections::BTreeMap;
use std::path::Path;

use super::chart::{Figure, WIDTH};
use crate::report::render::escape_html;

pub(super) const STYLE: &str = include_str!("figure.css");
/// Every figure's name, so that the file of one that no longer applies can be removed.
pub(crate) const NAMES: [&str; 9] = [
    "paper",
    "seeds",
    "differences",
    "learning",
    "loss",
    "training-size",
    "thresholds",
    "cut-rates",
    "examples",
];
const COLUMNS: usize = 3;
/// The height of a title, and of a line of the key.
const LINE: f64 = 20.0;

/// The SVG files of the figures so far.
#[derive(Default)]
pub(crate) struct Figures(BTreeMap<&'static str, String>);

/// Each mark's class, and what it means.
type Key<'a> = [(&'a str, &'a str)];

impl Figures {
    /// Stores the figure as an SVG file to write later, and returns its HTML for the page.
    pub(super) fn add(
        &mut self,
        name: &'static str,
        key: &Key,
        panels: impl IntoIterator<Item = Figure>,
    ) -> String {
        let panels = Vec::from_iter(panels);
        self.0.insert(name, svg(key, &panels));
        let entry = |(class, meaning): &(&str, &str)| {
            format!("<li><i class=\"{class}\"></i>{}</li>", escape_html(meaning))
        };
        let panel = |Figure { title, height, shapes }: &Figure| {
            format!(
                "<figure><figcaption>{title}</figcaption><svg viewBox=\"0 0 {WIDTH} {height}\" \
                 role=\"img\" aria-label=\"{title}\">{shapes}</svg></figure>\n"
            )
        };
        let (key, panels): (String, String) =
            (key.iter().map(entry).collect(), panels.iter().map(panel).collect());
        format!("<ul class=\"key\">{key}</ul>\n<div class=\"panels\">\n{panels}</div>\n")
    }

    pub(crate) fn write(&self, folder: &Path) -> dsgseg_io::Result<()> {
        dsgseg_io::remove_abandoned_writes(folder);
        let path = |name| folder.join(format!("{name}.svg"));
        for stale in NAMES.iter().filter(|name| !self.0.contains_key(*name)) {
            let _ = std::fs::remove_file(path(stale));
        }
        self.0.iter().try_for_each(|(name, svg)| dsgseg_io::write(&path(name), svg.as_bytes()))
    }
}

fn svg(key: &Key, panels: &[Figure]) -> String {
    let (pitch, columns) = (WIDTH + 16.0, panels.len().clamp(1, COLUMNS));
    let (mut body, mut top) = (String::new(), 0.0);
    let mut place = |column: usize, top: f64, content: String| {
        body += &format!(
            "<g transform=\"translate({} {top})\">{content}</g>\n",
            8.0 + column as f64 * pitch
        );
    };
    for row in panels.chunks(columns) {
        for (column, Figure { title, shapes, .. }) in row.iter().enumerate() {
            place(
                column,
                top + LINE,
                format!("<text y=\"-6\" font-weight=\"bold\">{title}</text>{shapes}"),
            );
        }
        top += row.iter().map(|panel| panel.height).fold(0.0, f64::max) + 1.5 * LINE;
    }
    for row in key.chunks(columns) {
        for (column, (class, meaning)) in row.iter().enumerate() {
            let mark = match ["ours", "theirs", "seed"].contains(class) {
                true => format!("<circle class=\"{class}\" cx=\"8\" r=\"3.4\"/>"),
                false => format!("<polyline class=\"{class}\" points=\"0,0 16,0\"/>"),
            };
            place(
                column,
                top,
                format!("{mark}<text x=\"22\" y=\"3.5\">{}</text>", escape_html(meaning)),
            );
        }
        top += LINE;
    }
    let width = columns as f64 * pitch;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{top}\" viewBox=\"0 0 {width} {top}\" \
         font-family=\"sans-serif\">\n<style>\n{STYLE}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}
