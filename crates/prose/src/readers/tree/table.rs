//! Tables, as one line a row with bars between the cells.

use super::element::{Element, Role};
use super::nodes::{Id, Nodes};
use super::text_writer::TextWriter;
use crate::visible::Style;

/// A table with no header cell only lays out a page if one of its cells has this many bytes.
const LONG_CELL: usize = 600;
/// Any table does if a cell has this many.
const PAGE_IN_A_CELL: usize = 2000;
/// Spans may add this many empty cells for each real cell, so that a huge span cannot swell the text.
const EMPTY_CELLS: usize = 16;
const MAX_HEADER_ROWS: usize = 5;

/// Whether a table only places the parts of a page, so that its cells are paragraphs.
pub(super) fn is_layout(table: &Element) -> bool {
    let holds = table.summary;
    let has_parts = holds.has_heading || holds.has_table || holds.longest_cell > LONG_CELL;
    let is_column = holds.widest_row == 1 && holds.longest_cell > LONG_CELL / 4;
    // Highlighters put a listing beside the numbers of its lines.
    let is_listing = holds.has_listing && holds.widest_row <= 2;
    table.has("role", "presentation none")
        || holds.longest_cell > PAGE_IN_A_CELL
        || !holds.has_header_cell && (has_parts || is_column || is_listing)
}

/// The rows of a table's header: those of its `<thead>`, or else the first, and each row of header cells
/// below one that has a span.
pub(super) fn header_rows(nodes: &Nodes, table: Id) -> u8 {
    let children = |id: Id, role: Role| {
        let elements = nodes[id].children.iter().filter_map(|&id| Some((id, nodes.element(id)?)));
        elements.filter(move |(_, element)| element.role == role && element.summary.text > 0)
    };
    let Some((group, first)) = children(table, Role::Rows).next() else { return 1 };
    let mut rows = children(group, Role::Row).take(MAX_HEADER_ROWS).map(|(row, _)| row).peekable();
    let mut count = 1;
    while let Some((above, &row)) = rows.next().zip(rows.peek()) {
        let has_span = children(above, Role::Cell)
            .any(|(_, cell)| cell.number("colspan") > Some(1) || cell.number("rowspan") > Some(1));
        let is_header = children(row, Role::Cell).all(|(_, cell)| cell.name() == "th");
        if first.name() != "thead" && !(has_span && is_header) {
            break;
        }
        count += 1;
    }
    count
}

/// The place in a table. A cell that spans others is followed by empty ones, so that each cell stays
/// in its column.
pub(super) struct Grid {
    /// The rows that have begun.
    row: usize,
    column: usize,
    /// The columns of the row that have been written.
    written: usize,
    width: usize,
    /// For each column, the last row that a cell so far covers.
    covered: Vec<usize>,
    /// How many more empty cells may be written.
    budget: usize,
    /// Whether the row has a word.
    has_words: bool,
}

impl Grid {
    pub(super) fn new(table: &Element) -> Self {
        let (width, covered) = (table.summary.widest_row, Vec::new());
        Self { row: 0, column: 0, written: 0, width, covered, budget: 256, has_words: false }
    }

    /// No span reaches from a table's head into its body.
    pub(super) fn start_group(&mut self) {
        self.covered.clear();
    }

    /// Ends the last row at `at`, and starts the next.
    pub(super) fn next_row(&mut self, at: usize, out: &mut TextWriter) {
        out.end_struck();
        if self.has_words || !out.is_at_start {
            self.pass_covered();
            self.fill(self.column.min(self.width), out);
            out.prefix += if self.written == 0 { "\n" } else { " |\n" };
            out.builder.put(at..at, &out.prefix, Style::Text);
        }
        out.prefix.clear();
        out.is_at_start = true;
        (self.row, self.column, self.written, self.has_words) = (self.row + 1, 0, 0, false);
    }

    pub(super) fn start_cell(&mut self, cell: &Element, out: &mut TextWriter) {
        out.end_struck();
        self.has_words |= !out.is_at_start;
        out.is_at_start = true;
        self.budget += EMPTY_CELLS;
        self.pass_covered();
        self.fill(self.column + 1, out);
        self.width = self.width.max(self.written);

        let span = |name| cell.number(name).and_then(|span| usize::try_from(span).ok());
        let extra = span("colspan").unwrap_or(1).saturating_sub(1).min(self.budget);
        self.budget -= extra;
        let last_row = match span("rowspan").unwrap_or(1) {
            0 => usize::MAX,
            rows => self.row + rows - 1,
        };
        let columns = self.column..self.column + 1 + extra;
        self.covered.resize(self.covered.len().max(columns.end), 0);
        self.column = columns.end;
        self.covered[columns].fill(last_row);
    }

    /// Moves past the columns that cells from above reach into.
    fn pass_covered(&mut self) {
        while self.budget > 0 && self.covered.get(self.column).is_some_and(|row| *row >= self.row) {
            self.column += 1;
            self.budget -= 1;
        }
    }

    /// Opens cells until the row has `count`.
    fn fill(&mut self, count: usize, out: &mut TextWriter) {
        while self.written < count {
            out.prefix += if self.written == 0 { "| " } else { " | " };
            self.written += 1;
        }
    }
}
