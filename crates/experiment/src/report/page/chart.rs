//! Small SVG panels. Colours and strokes come from classes in `figure.css`.

use super::axis::Axis;
use crate::report::render::escape_html;

pub(super) const WIDTH: f64 = 290.0;
/// The height of a labelled row.
const ROW: f64 = 15.0;
/// Room for tick labels below a plot.
const FOOT: f64 = 18.0;
/// About the width of a character of a label.
const CHARACTER: f64 = 5.7;
const MAX_LABEL_CHARS: usize = 26;

/// One panel. Its title is already escaped.
pub(super) struct Figure {
    pub(super) title: String,
    pub(super) height: f64,
    pub(super) shapes: String,
}

/// One SVG image under construction.
pub(super) struct Panel {
    size: (f64, f64),
    shapes: String,
}

impl Panel {
    /// A panel with one labelled row for each name, and the span that is left for plotting.
    pub(super) fn with_rows(labels: &[&str]) -> (Self, (f64, f64)) {
        let mut panel = Self::new((WIDTH, labels.len() as f64 * ROW + FOOT));
        let longest = labels.iter().map(|label| label.chars().count()).max();
        let margin = longest.unwrap_or(0).min(MAX_LABEL_CHARS) as f64 * CHARACTER + 6.0;
        for (row, label) in labels.iter().enumerate() {
            panel.text("end", (margin, Self::row(row) + 3.5), &shortened(label));
        }
        (panel, (margin + 10.0, WIDTH - 12.0))
    }

    fn new(size: (f64, f64)) -> Self {
        let shapes = String::new();
        Self { size, shapes }
    }

    /// The middle of a labelled row.
    pub(super) fn row(row: usize) -> f64 {
        (row as f64 + 0.5) * ROW
    }

    /// A line from the top of the plot to its bottom.
    pub(super) fn vertical(&mut self, class: &str, x: f64) {
        self.path(class, &[(x, 0.0), (x, self.size.1 - FOOT)], "");
    }

    /// Grid lines and their labels along the bottom.
    pub(super) fn x_axis(&mut self, axis: Axis, span: (f64, f64)) {
        for (value, label) in axis.ticks() {
            let x = axis.place(value, span);
            self.vertical("grid", x);
            self.text("middle", (x, self.size.1 - 5.0), &label);
        }
    }

    /// A line through the points. A `tip` shows under the pointer.
    pub(super) fn path(&mut self, class: &str, points: &[(f64, f64)], tip: &str) {
        let points = Vec::from_iter(points.iter().map(|(x, y)| format!("{x:.1},{y:.1}"))).join(" ");
        self.shape("polyline", &format!("class=\"{class}\" points=\"{points}\""), tip);
    }

    pub(super) fn dot(&mut self, class: &str, (x, y): (f64, f64), tip: &str) {
        let attributes = format!("class=\"{class}\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3.4\"");
        self.shape("circle", &attributes, tip);
    }

    fn shape(&mut self, tag: &str, attributes: &str, tip: &str) {
        self.shapes += &match tip {
            "" => format!("<{tag} {attributes}/>"),
            _ => format!("<{tag} {attributes}><title>{}</title></{tag}>", escape_html(tip)),
        };
    }

    pub(super) fn text(&mut self, class: &str, (x, y): (f64, f64), text: &str) {
        let text = escape_html(text);
        self.shapes += &format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y:.1}\">{text}</text>");
    }

    /// The finished image under its title.
    pub(super) fn figure(self, title: &str) -> Figure {
        Figure { title: escape_html(title), height: self.size.1, shapes: self.shapes }
    }
}

/// A panel with two axes, drawn on in the units of the data.
pub(super) struct Plot {
    pub(super) panel: Panel,
    x: Axis,
    y: Axis,
}

impl Plot {
    const HEIGHT: f64 = 170.0;
    const ACROSS: (f64, f64) = (34.0, WIDTH - 12.0);
    const UP: (f64, f64) = (Self::HEIGHT - FOOT, 6.0);

    pub(super) fn new(x: Axis, y: Axis) -> Self {
        let mut panel = Panel::new((WIDTH, Self::HEIGHT));
        panel.x_axis(x, Self::ACROSS);
        let (left, right) = Self::ACROSS;
        for (value, label) in y.ticks() {
            let height = y.place(value, Self::UP);
            panel.path("grid", &[(left, height), (right, height)], "");
            panel.text("end", (left - 6.0, height + 3.5), &label);
        }
        Self { panel, x, y }
    }

    pub(super) fn place(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (self.x.place(x, Self::ACROSS), self.y.place(y, Self::UP))
    }

    pub(super) fn curve(&mut self, class: &str, points: &[(f64, f64)], tip: &str) {
        let points: Vec<_> = points.iter().map(|&point| self.place(point)).collect();
        self.panel.path(class, &points, tip);
    }
}

/// Keeps the end of a long label, which is where the variants of a sweep differ.
fn shortened(label: &str) -> String {
    match label.chars().count().checked_sub(MAX_LABEL_CHARS + 1) {
        Some(excess) => format!("…{}", String::from_iter(label.chars().skip(excess + 2))),
        None => label.to_owned(),
    }
}
