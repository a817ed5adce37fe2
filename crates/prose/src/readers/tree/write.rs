//! What is seen of each element of a tree.

mod blocks;
mod inline;

use std::ops::Range;

use super::element::{Element, Role};
use super::marker::Counter;
use super::nodes::{Data, Id, Nodes};
use super::table::{Grid, is_layout};
use super::text_writer::{Layout, TextWriter};
use crate::block::{Break, Kind};
use crate::readers::builder::Builder;
use crate::readers::entities::entities;
use crate::visible::Style;

/// A heading of more bytes than this ends at the first block inside it.
const LONG_HEADING: usize = 200;

/// Writes all that is below `top`. Without `notes`, a footnote stays where it is.
pub(super) fn write<'a>(
    nodes: &Nodes,
    top: Id,
    builder: &mut Builder<'a>,
    notes: Option<&mut Builder<'a>>,
) {
    let out = TextWriter::new(builder);
    let mut writer = TreeWriter { nodes, out, notes, lists: Vec::new(), grid: None, heading: None };
    // A loop, since deep nesting would overflow the stack of a recursion.
    let mut open = vec![(nodes[top].children.iter(), None)];
    while let Some((children, _)) = open.last_mut() {
        let Some(&id) = children.next() else {
            if let Some((_, Some(entered))) = open.pop() {
                writer.leave(entered);
            }
            continue;
        };
        let (source, out) = (nodes[id].source.clone(), &mut writer.out);
        match &nodes[id].data {
            Data::Text => out.show(source),
            Data::Escaped => show_escaped(source, out),
            Data::Replaced(text) => out.replace(source, text),
            Data::Element(element) => {
                if let Some(entered) = writer.enter(id, element) {
                    open.push((nodes[id].children.iter(), Some(entered)));
                }
            }
        }
    }
}

struct TreeWriter<'a, 'b, 'c> {
    nodes: &'b Nodes,
    out: TextWriter<'a, 'b>,
    notes: Option<&'c mut Builder<'a>>,
    lists: Vec<Counter>,
    /// Of the outermost table that is no mere layout. The cells of a table in it are only blocks.
    grid: Option<(Id, Option<Grid>)>,
    /// The heading or label that is being written.
    heading: Option<&'b Element>,
}

/// An open element, and what to restore when it ends.
struct Entered<'b> {
    element: &'b Element,
    /// Its role in this place.
    role: Role,
    /// What stands before and after its words.
    marks: [&'static str; 2],
    outside: (Layout, Style, bool),
}

impl<'b> TreeWriter<'_, 'b, '_> {
    /// `None` if the element's children are not to be written.
    fn enter(&mut self, id: Id, element: &'b Element) -> Option<Entered<'b>> {
        let (role, tag) = (self.role(id, element), self.nodes[id].source.clone());
        if self
            .heading
            .is_some_and(|heading| heading.end.is_none() || heading.summary.text > LONG_HEADING)
            && matches!(role, Role::Block | Role::List)
            && !self.out.is_at_start
        {
            self.end_heading(0);
            return self.enter(id, element);
        }
        let outside = (self.out.layout, self.out.style, self.out.is_struck);
        let mut marks = [""; 2];
        match role {
            Role::Hidden => return None,
            Role::Inline => {}
            Role::Spaced => self.out.space(tag.start),
            Role::LineBreak if outside.0 == Layout::Preformatted => self.out.replace(tag, "\n"),
            Role::LineBreak => {
                self.out.space(tag.end);
                self.out.ends_line = outside.0 != Layout::Cell && self.heading.is_none();
            }
            Role::Block | Role::Term => self.start_block(tag.start),
            Role::Label => {
                self.begin(tag.start, Kind::Label, Layout::Running);
                self.heading = Some(element);
            }
            Role::Rule => {
                self.out.break_block();
                self.out.builder.separate(Break::Section);
            }
            Role::Heading(level) => {
                self.begin(tag.start, Kind::Heading(level), Layout::Running);
                self.heading = Some(element);
            }
            Role::List => {
                self.out.builder.lists += 1;
                self.lists.push(Counter::new(self.nodes, id, element));
                self.start_block(tag.start);
            }
            Role::Item => self.start_item(element, tag.start),
            Role::Preformatted => self.begin(tag.start, Kind::Whole, Layout::Preformatted),
            Role::Figure => self.begin(tag.start, Kind::Whole, Layout::Figure),
            Role::Table => {
                self.out.break_block();
                self.out.builder.separate(Break::Plain);
                self.out.builder.opens_at(tag.start);
                self.grid = Some((id, None));
            }
            Role::Rows | Role::Row | Role::Cell => self.start_table_part(element, tag.start),
            Role::Link if outside.1 == Style::Text => self.out.style = Style::Link,
            Role::Link => {}
            Role::Code => self.out.style = Style::Code,
            Role::Struck => (self.out.is_struck, self.out.style) = (true, Style::Link),
            Role::Quotation | Role::Superscript | Role::Subscript => {
                marks = self.marks(id, element);
                self.out.prefix += marks[0];
            }
            Role::Checkbox => {
                self.out.replace(tag, element.get("checked").map_or("[ ] ", |_| "[x] "));
            }
            Role::Image => self.image(id, element, tag),
            Role::Formula => {
                self.formula(id, element, tag.start);
                return None;
            }
            Role::Note => {
                let notes = self.notes.as_deref_mut()?;
                notes.separate(Break::Plain);
                notes.opens_at(tag.start);
                write(self.nodes, id, notes, None);
                notes.forget_opening();
                return None;
            }
        }
        Some(Entered { element, role, marks, outside })
    }

    fn leave(&mut self, Entered { element, role, marks, outside }: Entered) {
        let out = &mut self.out;
        let end = element.end.unwrap_or(0);
        match role {
            Role::Spaced => out.space(0),
            Role::Block => self.end_block(),
            Role::Term => {
                self.end_block();
                self.out.builder.bind();
            }
            Role::Item => {
                out.builder.marker.clear();
                self.end_block();
            }
            Role::List => {
                out.builder.lists -= 1;
                self.lists.pop();
                self.end_block();
            }
            Role::Heading(_) | Role::Label => self.end_heading(end),
            Role::Preformatted | Role::Figure => self.end(end, outside.0),
            Role::Table => match self.grid.take() {
                Some((_, Some(mut grid))) => {
                    grid.next_row(end, out);
                    self.end(end, outside.0);
                }
                _ => self.end_block(),
            },
            // Any stray text after a cell must not join its last word.
            Role::Cell => out.break_block(),
            Role::Struck if !outside.2 => out.end_struck(),
            Role::Quotation | Role::Superscript | Role::Subscript => {
                match out.prefix.strip_suffix(marks[0]) {
                    // No word has come, so the marks are not needed.
                    Some(before) => out.prefix.truncate(before.len()),
                    None => {
                        out.suffix(marks[1]);
                        out.after_script = marks[1].is_empty();
                    }
                }
            }
            _ => {}
        }
        (self.out.style, self.out.is_struck) = (outside.1, outside.2);
    }

    /// An element's role, given what it holds and where it stands.
    fn role(&self, id: Id, element: &Element) -> Role {
        let (holds, layout) = (element.summary, self.out.layout);
        let is_in_flow = layout == Layout::Running && self.heading.is_none() && self.grid.is_none();
        let is_at_listing = layout == Layout::Preformatted || holds.has_listing;
        match element.role {
            _ if is_at_listing && element.is_line_numbers() => Role::Hidden,
            Role::Link if self.is_permalink(id, element) => Role::Hidden,
            Role::Note if self.notes.is_none() => Role::Spaced,
            Role::Checkbox if layout == Layout::Preformatted => Role::Inline,

            Role::Term | Role::Label if holds.text == 0 => Role::Block,
            Role::Label if !is_in_flow || holds.text > LONG_HEADING => Role::Block,
            Role::Table if !is_in_flow || is_layout(element) => Role::Block,
            Role::Figure if holds.has_table || holds.has_heading || element.end.is_none() => {
                Role::Block
            }
            Role::Heading(_) | Role::Figure | Role::Preformatted if !is_in_flow => Role::Block,
            Role::Rows | Role::Row | Role::Cell => {
                let mut above =
                    std::iter::successors(Some(id), |id| self.nodes[*id].parent).take(4);
                let is_table = |id: &Id| {
                    self.nodes.element(*id).is_some_and(|element| element.role == Role::Table)
                };
                if self.grid.as_ref().is_some_and(|grid| above.find(is_table) == Some(grid.0)) {
                    element.role
                } else {
                    Role::Block
                }
            }
            role => role,
        }
    }
}

fn show_escaped(range: Range<usize>, out: &mut TextWriter) {
    let mut shown = range.start;
    for (entity, seen) in entities(&out.builder.text[range.clone()]) {
        out.show(shown..range.start + entity.start);
        shown = range.start + entity.end;
        out.replace(range.start + entity.start..shown, &seen);
    }
    out.show(shown..range.end);
}
