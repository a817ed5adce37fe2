//! A small SVG chart, drawn on in the units of its data. Its marks are styled in `figure.css`.

use super::axis::Axis;
use crate::report::render::escape_html;

pub(super) const WIDTH: f64 = 290.0;
const RIGHT: f64 = WIDTH - 12.0;
const TOP: f64 = 6.0;
/// Room for the ticks and the label below the plot.
const FOOT: f64 = 32.0;
/// The height of a labelled row, and about the width of a character of its label.
const ROW: f64 = 15.0;
const CHARACTER: f64 = 5.7;
const MAX_LABEL_CHARS: usize = 26;

pub(super) struct Panel {
    /// Already escaped.
    pub(super) title: String,
    pub(super) shapes: String,
    x: Axis,
    y: Axis,
    /// The edges of the plot, in pixels.
    left: f64,
    bottom: f64,
}

impl Panel {
    /// A panel with a labelled row for each name. A mark's y is the number of its row.
    pub(super) fn with_rows(title: &str, x: Axis, names: &[&str]) -> Self {
        let labels: Vec<String> = names.iter().map(|name| shortened(name)).collect();
        let longest = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
        let (left, bottom) = (longest as f64 * CHARACTER + 14.0, TOP + labels.len() as f64 * ROW);
        let mut panel = Self::new(title, x, Axis::of_rows(labels.len()), left, bottom);
        for (row, label) in labels.iter().enumerate() {
            panel.y_tick(row as f64, label);
        }
        panel
    }

    pub(super) fn with_axes(title: &str, x: Axis, y: &Axis) -> Self {
        let mut panel = Self::new(title, x, y.clone(), 46.0, 152.0);
        for (value, text) in y.ticks() {
            panel.y_tick(value, &text);
        }
        panel.shapes += "<g transform=\"rotate(-90)\">";
        panel.text("middle", -(TOP + panel.bottom) / 2.0, 10.0, &y.label);
        panel.shapes += "</g>";
        panel
    }

    fn new(title: &str, x: Axis, y: Axis, left: f64, bottom: f64) -> Self {
        let title = escape_html(title);
        let mut panel = Self { title, shapes: String::new(), x: x.clone(), y, left, bottom };
        for (value, text) in x.ticks() {
            panel.vertical("grid", value);
            panel.text("middle", panel.pixel_x(value), bottom + 13.0, &text);
        }
        panel.text("middle", (left + RIGHT) / 2.0, bottom + 27.0, &x.label);
        panel
    }

    pub(super) fn height(&self) -> f64 {
        self.bottom + FOOT
    }

    /// A line through the points. A `tip` shows under the pointer.
    pub(super) fn line(&mut self, class: &str, points: &[(f64, f64)], tip: &str) {
        let pixel = |&(x, y): &(f64, f64)| format!("{:.1},{:.1}", self.pixel_x(x), self.pixel_y(y));
        let pixels: Vec<String> = points.iter().map(pixel).collect();
        self.shape("polyline", class, &format!("points=\"{}\"", pixels.join(" ")), tip);
    }

    pub(super) fn vertical(&mut self, class: &str, x: f64) {
        let (x, bottom) = (self.pixel_x(x), self.bottom);
        self.shape("polyline", class, &format!("points=\"{x:.1},{TOP} {x:.1},{bottom}\""), "");
    }

    pub(super) fn horizontal(&mut self, class: &str, y: f64) {
        let (left, y) = (self.left, self.pixel_y(y));
        self.shape("polyline", class, &format!("points=\"{left:.1},{y:.1} {RIGHT},{y:.1}\""), "");
    }

    pub(super) fn dot(&mut self, class: &str, (x, y): (f64, f64), tip: &str) {
        let (x, y) = (self.pixel_x(x), self.pixel_y(y));
        self.shape("circle", class, &format!("cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"3.4\""), tip);
    }

    fn y_tick(&mut self, y: f64, text: &str) {
        self.horizontal("grid", y);
        self.text("end", self.left - 8.0, self.pixel_y(y) + 3.5, text);
    }

    fn shape(&mut self, tag: &str, class: &str, geometry: &str, tip: &str) {
        self.shapes += &format!("<{tag} class=\"{class}\" {geometry}");
        self.shapes += &match tip {
            "" => "/>".to_owned(),
            _ => format!("><title>{}</title></{tag}>", escape_html(tip)),
        };
    }

    fn text(&mut self, class: &str, x: f64, y: f64, text: &str) {
        let text = escape_html(text);
        self.shapes += &format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{y:.1}\">{text}</text>");
    }

    fn pixel_x(&self, x: f64) -> f64 {
        self.left + self.x.share(x) * (RIGHT - self.left)
    }

    fn pixel_y(&self, y: f64) -> f64 {
        self.bottom - self.y.share(y) * (self.bottom - TOP)
    }
}

/// Keeps the end of a long label, which is where the variants of a sweep differ.
fn shortened(label: &str) -> String {
    let length = label.chars().count();
    if length <= MAX_LABEL_CHARS {
        return label.to_owned();
    }
    let end: String = label.chars().skip(length + 1 - MAX_LABEL_CHARS).collect();
    format!("…{end}")
}
