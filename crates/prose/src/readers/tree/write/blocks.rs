//! Where the blocks of a tree start and end.

use super::Writer;
use crate::block::{Break, Kind};
use crate::readers::tree::element::{Element, Role};
use crate::readers::tree::pen::Layout;
use crate::readers::tree::table::Grid;

/// Items are indented to at most this depth.
const MAX_INDENT: usize = 8;

impl Writer<'_, '_, '_> {
    pub(super) fn start_block(&mut self, at: usize) {
        self.pen.part();
        if self.heading.is_none() && self.pen.layout == Layout::Running {
            self.pen.found.paragraph();
            self.pen.found.opens_at(at);
        }
    }

    pub(super) fn end_block(&mut self) {
        self.pen.part();
        self.pen.found.separate(Break::Plain);
        self.pen.found.forget_opening();
    }

    pub(super) fn start_item(&mut self, item: &Element, at: usize) {
        self.start_block(at);
        let marker = self.lists.last_mut().map_or("- ".into(), |list| list.marker(item));
        let pen = &mut self.pen;
        if pen.layout != Layout::Running || self.heading.is_some() {
            if item.summary.text > 0 && (pen.layout != Layout::Cell || marker != "- ") {
                pen.prefix += &marker;
            }
            return;
        }
        if pen.found.marker.is_empty() {
            pen.found.marker = "  ".repeat(self.lists.len().saturating_sub(1).min(MAX_INDENT));
        }
        pen.found.marker += &marker;
    }

    /// The table's block starts with its first row, so a caption is a paragraph before it.
    pub(super) fn start_table_part(&mut self, part: &Element, at: usize) {
        let Some((table, grid)) = self.grid.take() else { return };
        let grid = grid.or_else(|| {
            self.begin(at, Kind::Table, Layout::Cell);
            self.nodes.element(table).map(Grid::new)
        });
        let Some(grid) = &mut self.grid.insert((table, grid)).1 else { return };
        match part.role {
            Role::Rows => grid.start_group(),
            Role::Row => grid.next_row(at, &mut self.pen),
            _ => grid.start_cell(part, &mut self.pen),
        }
    }

    /// Starts a block that takes all text until [`Self::end`].
    pub(super) fn begin(&mut self, at: usize, kind: Kind, layout: Layout) {
        self.pen.part();
        self.pen.found.begin(at, kind);
        (self.pen.layout, self.pen.is_fresh) = (layout, true);
    }

    pub(super) fn end(&mut self, at: usize, layout: Layout) {
        self.pen.end_struck();
        self.pen.found.end(at);
        (self.pen.layout, self.pen.is_fresh) = (layout, true);
    }

    pub(super) fn end_heading(&mut self, at: usize) {
        if self.heading.take().is_some() {
            self.end(at, Layout::Running);
        }
    }
}
