//! The nodes of a tree, and what each holds.

use std::ops::{Index, Range};

use super::element::{Element, Role, Summary};

pub(in crate::readers) type Id = usize;
pub(in crate::readers) const ROOT: Id = 0;

pub(in crate::readers) struct Nodes(Vec<Node>);

pub(in crate::readers) struct Node {
    pub(in crate::readers) parent: Option<Id>,
    pub(in crate::readers) children: Vec<Id>,
    /// The bytes of a text, or of an element's start tag.
    pub(super) source: Range<usize>,
    pub(super) data: Data,
}

pub(super) enum Data {
    Element(Box<Element>),
    /// The source as it is.
    Text,
    /// The source, with entities to decode.
    Escaped,
    Replaced(Box<str>),
}

impl Data {
    /// `None` for an element. Entities are left as they are.
    pub(super) fn text<'a>(&'a self, text: &'a str, source: &Range<usize>) -> Option<&'a str> {
        match self {
            Self::Element(_) => None,
            Self::Text | Self::Escaped => text.get(source.clone()),
            Self::Replaced(seen) => Some(seen),
        }
    }
}

impl Nodes {
    pub(super) fn new() -> Self {
        let mut nodes = Self(Vec::new());
        nodes.add(0..0, Data::Element(Box::new(Element::new("html", Vec::new()))));
        nodes
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// A node that has no parent yet.
    pub(super) fn add(&mut self, source: Range<usize>, data: Data) -> Id {
        self.0.push(Node { parent: None, children: Vec::new(), source, data });
        self.0.len() - 1
    }

    pub(super) fn append(&mut self, parent: Id, child: Id) {
        self.0[child].parent = Some(parent);
        self.0[parent].children.push(child);
    }

    pub(super) fn detach(&mut self, child: Id) {
        let Some(parent) = self.0[child].parent.take() else { return };
        let siblings = &mut self.0[parent].children;
        if let Some(place) = siblings.iter().rposition(|sibling| *sibling == child) {
            siblings.remove(place);
        }
    }

    pub(super) fn move_children(&mut self, from: Id, to: Id) {
        for child in std::mem::take(&mut self.0[from].children) {
            self.append(to, child);
        }
    }

    pub(in crate::readers) fn element(&self, id: Id) -> Option<&Element> {
        match &self.0[id].data {
            Data::Element(element) => Some(element),
            _ => None,
        }
    }

    pub(in crate::readers) fn element_mut(&mut self, id: Id) -> &mut Element {
        match &mut self.0[id].data {
            Data::Element(element) => element,
            _ => unreachable!("only an element's id is passed"),
        }
    }

    /// The node and all below it that is not hidden, in order.
    pub(super) fn descendants(&self, id: Id) -> impl Iterator<Item = Id> {
        let mut open: Vec<std::slice::Iter<Id>> = vec![self.0[id].children.iter()];
        let below = std::iter::from_fn(move || {
            loop {
                match open.last_mut()?.next() {
                    Some(&next)
                        if self.element(next).is_some_and(|child| child.role == Role::Hidden) => {}
                    Some(&next) => {
                        open.push(self.0[next].children.iter());
                        return Some(next);
                    }
                    None => drop(open.pop()),
                }
            }
        });
        std::iter::once(id).chain(below)
    }

    /// The texts in the first few nodes of a short element, such as a power or a link.
    pub(super) fn preview(&self, id: Id, text: &str) -> String {
        let first = self.descendants(id).take(16);
        let texts = first.filter_map(|id| self.0[id].data.text(text, &self.0[id].source));
        texts.map(|text| &text[..text.floor_char_boundary(64)]).collect()
    }

    /// Gives each element its [`Summary`].
    pub(super) fn summarize(&mut self, text: &str) {
        // In reverse order, each node comes before its parent.
        for id in self.descendants(ROOT).collect::<Vec<_>>().into_iter().rev() {
            let node = &self.0[id];
            let Some(parent) = node.parent else { continue };
            let seen = node.data.text(text, &node.source);
            let is_words = seen.is_some_and(|seen| seen.contains(char::is_alphanumeric));
            let own = match seen {
                Some(seen) => Summary {
                    text: seen.trim().len(),
                    has_more_than_digits: seen.contains(|c: char| {
                        !c.is_ascii_digit() && !c.is_whitespace() && !".:|".contains(c)
                    }),
                    ..Summary::default()
                },
                None => self.summary_for_parent(id),
            };
            let all = &mut self.element_mut(parent).summary;
            all.text += own.text;
            all.linked += own.linked;
            all.longest_cell = all.longest_cell.max(own.longest_cell);
            all.widest_row = all.widest_row.max(own.widest_row);
            all.has_own_text |= is_words;
            all.has_heading |= own.has_heading;
            all.h1s += own.h1s;
            all.has_main |= own.has_main;
            all.has_table |= own.has_table;
            all.has_listing |= own.has_listing;
            all.has_more_than_digits |= own.has_more_than_digits;
            all.has_header_cell |= own.has_header_cell;
        }
    }

    /// What an element holds, with what it is itself.
    fn summary_for_parent(&self, id: Id) -> Summary {
        let Some(element) = self.element(id) else { return Summary::default() };
        let mut own = element.summary;
        own.has_main |= element.is_main();
        match element.role {
            Role::Link if element.get("href").is_some() => own.linked = own.text,
            Role::Preformatted => own.has_listing = true,
            Role::Note => own = Summary::default(),
            Role::Image => own.text = element.get("alt").map_or(0, |alt| alt.trim().len()),
            Role::Heading(level) => {
                own.has_heading = true;
                own.h1s += usize::from(level == 1);
            }
            Role::Table => (own.has_table, own.has_header_cell) = (true, false),
            Role::Cell => {
                own.longest_cell = own.text;
                own.has_header_cell |= element.name() == "th";
            }
            Role::Row => {
                let cells = self.0[id].children.iter().filter_map(|child| self.element(*child));
                own.widest_row = cells.filter(|child| child.role == Role::Cell).count();
            }
            _ => {}
        }
        own
    }
}

impl Index<Id> for Nodes {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.0[id]
    }
}
