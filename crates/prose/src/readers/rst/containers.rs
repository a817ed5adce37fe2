//! Opening and closing the elements of reStructuredText that hold indented lines.

use super::{Container, Line, Reader, is_list, starts};

impl Reader<'_> {
    /// A numbered line is running text if the next line goes on at the same indentation.
    pub(super) fn is_item(&self, marker: &str) -> bool {
        let next = self.line(self.at + 1);
        starts::is_bullet(marker)
            || next.is_empty()
            || self.lines[self.at + 1].indent != self.lines[self.at].indent
            || starts::item(next).is_some()
    }

    pub(super) fn item(&mut self, marker: &str) {
        let Line { indent, range } = self.lines[self.at].clone();
        let here = range.start..range.start;
        // In a `list-table`, the outer items are rows and the inner ones are cells.
        let name = match self.open.last().map(|open| open.name) {
            Some("table") => "tr",
            Some("tr") => "td",
            _ => "li",
        };
        if name != "li" {
            return self.enter(name, marker.len());
        }
        if !self.open.last().is_some_and(|open| is_list(open) && open.indent == indent) {
            self.tree.open("ol", here.clone());
            self.open.push(Container { name: "ol", indent });
        }
        let shown = if starts::is_bullet(marker) { "-" } else { marker };
        self.tree.item(here, (!marker.contains('#')).then(|| shown.into()));
        self.pass_marker("li", marker.len());
    }

    /// Opens an element for the marker of this length that starts the line.
    pub(super) fn enter(&mut self, name: &'static str, marker: usize) {
        let start = self.lines[self.at].range.start;
        self.tree.open(name, start..start);
        self.pass_marker(name, marker);
    }

    /// The rest of the line, and the indented lines below it, are in the element that was just opened.
    fn pass_marker(&mut self, name: &'static str, marker: usize) {
        let Line { indent, range } = self.lines[self.at].clone();
        let rest = self.line(self.at)[marker..].trim_start();
        let column = indent + self.source[range.start..range.end - rest.len()].chars().count();
        // An item's text lines up with its first word. Any other body lines up with its second line.
        let below = (self.at + 1..self.lines.len()).take(3).find(|&at| !self.line(at).is_empty());
        let below = below.map(|at| self.lines[at].indent).filter(|&below| below > indent);
        let inner = if matches!(name, "li" | "tr" | "td") && !rest.is_empty() {
            column.min(below.unwrap_or(column))
        } else {
            below.unwrap_or(indent + 1)
        };
        let first = if matches!(name, "li" | "tr" | "td") && starts::item(rest).is_some() {
            column
        } else {
            inner
        };
        self.lines[self.at] = Line { indent: first, range: range.end - rest.len()..range.end };
        self.open.push(Container { name, indent: inner });
    }

    /// Closes the containers that a line with this indentation is not in. `None` closes all.
    pub(super) fn close_deeper_than(&mut self, indent: Option<usize>) {
        while self.open.last().is_some_and(|open| indent.is_none_or(|indent| open.indent > indent))
        {
            self.close_last();
        }
    }

    pub(super) fn close_last(&mut self) {
        let Some(container) = self.open.pop() else { return };
        let last = self.lines[..self.at].iter().rfind(|line| !line.range.is_empty());
        self.tree.close(container.name, last.map_or(0, |line| line.range.end));
    }
}
