//! A figure's panels and key, laid out as HTML for the page or as an SVG file.

use super::panel::{Panel, WIDTH};
use crate::report::render::escape_html;

pub(super) const STYLE: &str = include_str!("figure.css");
const COLUMNS: usize = 3;
/// The height of a title, and of a line of the key.
const LINE: f64 = 20.0;

/// A figure without panels does not apply to the experiment, and is left out.
#[derive(Default)]
pub(super) struct Figure {
    pub(super) title: String,
    pub(super) caption: String,
    /// Each mark in SVG, and what it means.
    pub(super) key: Vec<(String, String)>,
    pub(super) panels: Vec<Panel>,
    /// HTML that follows the panels on the page.
    pub(super) details: String,
}

impl Figure {
    pub(super) fn new(title: &str, caption: &str) -> Self {
        Self { title: escape_html(title), caption: escape_html(caption), ..Self::default() }
    }

    pub(super) fn explain_dot(&mut self, class: &str, meaning: &str) {
        let mark = format!("<circle class=\"{class}\" cx=\"8\" cy=\"5\" r=\"3.4\"/>");
        self.key.push((mark, escape_html(meaning)));
    }

    pub(super) fn explain_line(&mut self, class: &str, meaning: &str) {
        let mark = format!("<polyline class=\"{class}\" points=\"0,5 16,5\"/>");
        self.key.push((mark, escape_html(meaning)));
    }

    pub(super) fn html(&self) -> String {
        let mut text = format!("<h2>{}</h2>\n<p>{}</p>\n", self.title, self.caption);
        text += "<ul class=\"key\">";
        for (mark, meaning) in &self.key {
            text += &format!("<li><svg>{mark}</svg>{meaning}</li>");
        }
        text += "</ul>\n<div class=\"panels\">\n";
        for panel in &self.panels {
            let (title, height, shapes) = (&panel.title, panel.height(), &panel.shapes);
            text += &format!(
                "<figure><figcaption>{title}</figcaption><svg viewBox=\"0 0 {WIDTH} {height}\" \
                 role=\"img\" aria-label=\"{title}\">{shapes}</svg></figure>\n"
            );
        }
        text + "</div>\n" + &self.details
    }

    pub(super) fn svg(&self) -> String {
        let (pitch, columns) = (WIDTH + 16.0, self.panels.len().min(COLUMNS));
        let group = |column: usize, top: f64, content: String| {
            let left = 8.0 + column as f64 * pitch;
            format!("<g transform=\"translate({left} {top})\">{content}</g>\n")
        };
        let (mut body, mut top) = (String::new(), LINE);
        for row in self.panels.chunks(columns) {
            for (column, Panel { title, shapes, .. }) in row.iter().enumerate() {
                let content = format!("<text y=\"-3\" font-weight=\"bold\">{title}</text>{shapes}");
                body += &group(column, top, content);
            }
            top += row.iter().map(Panel::height).fold(0.0, f64::max) + LINE;
        }
        for row in self.key.chunks(columns) {
            for (column, (mark, meaning)) in row.iter().enumerate() {
                body +=
                    &group(column, top, format!("{mark}<text x=\"22\" y=\"9\">{meaning}</text>"));
            }
            top += LINE;
        }
        let width = columns as f64 * pitch;
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{top}\" \
             viewBox=\"0 0 {width} {top}\" font-family=\"sans-serif\">\n<style>\n{STYLE}</style>\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
        )
    }
}
