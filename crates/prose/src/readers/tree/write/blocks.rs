//! Where the blocks of a tree start and end.

use super::TreeWriter;
use crate::block::{Break, Kind};
use crate::readers::tree::element::{Element, Role};
use crate::readers::tree::table::{Grid, header_rows};
use crate::readers::tree::text_writer::Layout;

/// Items are indented to at most this depth.
const MAX_INDENT: usize = 8;

impl TreeWriter<'_, '_, '_> {
    pub(super) fn start_block(&mut self, at: usize) {
        self.out.break_block();
        if self.heading.is_none() && self.out.layout == Layout::Running {
            self.out.builder.paragraph();
            self.out.builder.opens_at(at);
        }
    }

    pub(super) fn end_block(&mut self) {
        self.out.break_block();
        self.out.builder.separate(Break::Plain);
        self.out.builder.forget_opening();
    }

    pub(super) fn start_item(&mut self, item: &Element, at: usize) {
        self.start_block(at);
        let marker = self.lists.last_mut().map_or("- ".into(), |list| list.marker(item));
        let out = &mut self.out;
        if out.layout != Layout::Running || self.heading.is_some() {
            if item.summary.text > 0 && (out.layout != Layout::Cell || marker != "- ") {
                out.prefix += &marker;
            }
            return;
        }
        if out.builder.marker.is_empty() {
            out.builder.marker = "  ".repeat(self.lists.len().saturating_sub(1).min(MAX_INDENT));
        }
        out.builder.marker += &marker;
    }

    /// The table's block starts with its first row, so a caption is a paragraph before it.
    pub(super) fn start_table_part(&mut self, part: &Element, at: usize) {
        let Some((table, grid)) = self.grid.take() else { return };
        let grid = grid.or_else(|| {
            self.begin(at, Kind::Table(header_rows(self.nodes, table)), Layout::Cell);
            self.nodes.element(table).map(Grid::new)
        });
        let Some(grid) = &mut self.grid.insert((table, grid)).1 else { return };
        match part.role {
            Role::Rows => grid.start_group(),
            Role::Row => grid.next_row(at, &mut self.out),
            _ => grid.start_cell(part, &mut self.out),
        }
    }

    /// Starts a block that takes all text until [`Self::end`].
    pub(super) fn begin(&mut self, at: usize, kind: Kind, layout: Layout) {
        self.out.break_block();
        self.out.builder.begin(at, kind);
        (self.out.layout, self.out.is_at_start) = (layout, true);
    }

    pub(super) fn end(&mut self, at: usize, layout: Layout) {
        self.out.end_struck();
        self.out.builder.end(at);
        (self.out.layout, self.out.is_at_start) = (layout, true);
    }

    pub(super) fn end_heading(&mut self, at: usize) {
        if self.heading.take().is_some() {
            self.end(at, Layout::Running);
        }
    }
}
