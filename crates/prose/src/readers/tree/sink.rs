//! Where html5ever's tree builder puts its nodes.
//!
//! The builder knows no offsets. So the sink is told of each start tag before the builder sees it, and
//! each text is sent as a stand-in that spells its node's number.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::ops::Range;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, QualName};

use super::element::{Element, Role};
use super::nodes::{Data, Id, Nodes, ROOT};

/// The builder treats white space differently from other text, so each has its own four digits.
const DIGITS: [[char; 4]; 2] = [['0', '1', '2', '3'], [' ', '\t', '\x0c', '\r']];

pub(super) struct Sink {
    pub(super) nodes: RefCell<Nodes>,
    /// Where the token at hand is. An element whose start tag is implied is placed there.
    pub(super) place: Cell<usize>,
    expected: RefCell<Option<(Element, Range<usize>)>>,
}

impl Sink {
    pub(super) fn new(nodes: Nodes) -> Self {
        Self { nodes: nodes.into(), place: Cell::new(0), expected: RefCell::new(None) }
    }

    /// Tells of the start tag that the builder is about to see.
    pub(super) fn expect(&self, element: Element, source: Range<usize>) {
        self.place.set(source.start);
        self.expected.replace(Some((element, source)));
    }

    /// Whether the builder made no element of that start tag.
    pub(super) fn was_ignored(&self) -> bool {
        self.expected.take().is_some()
    }
}

pub(super) fn stand_in(mut id: Id, is_blank: bool) -> StrTendril {
    let mut digits = StrTendril::new();
    while id > 0 {
        digits.push_char(DIGITS[usize::from(is_blank)][id % 4]);
        id /= 4;
    }
    digits
}

fn id_of(stand_in: &str) -> Id {
    let value =
        |digit| DIGITS.as_flattened().iter().position(|known| *known == digit).unwrap_or(0) % 4;
    stand_in.chars().rev().fold(0, |id, digit| 4 * id + value(digit))
}

impl TreeSink for Sink {
    type Handle = Id;
    type Output = ();
    type ElemName<'a> = Ref<'a, QualName>;

    fn get_document(&self) -> Id {
        ROOT
    }

    fn elem_name<'a>(&'a self, id: &'a Id) -> Ref<'a, QualName> {
        Ref::map(self.nodes.borrow(), |nodes| &nodes.element(*id).expect("an element's id").name)
    }

    fn create_element(&self, name: QualName, _: Vec<Attribute>, _: ElementFlags) -> Id {
        let is_expected =
            |(element, _): &mut (Element, _)| element.name.local.eq_ignore_ascii_case(&name.local);
        let implied =
            || (Element::new(&name.local, Vec::new()), self.place.get()..self.place.get());
        let (mut element, source) =
            self.expected.borrow_mut().take_if(is_expected).unwrap_or_else(implied);
        element.name = name;
        self.nodes.borrow_mut().add(source, Data::Element(Box::new(element)))
    }

    fn append(&self, parent: &Id, child: NodeOrText<Id>) {
        let child = match child {
            NodeOrText::AppendNode(id) => id,
            NodeOrText::AppendText(stand_in) => id_of(&stand_in),
        };
        self.nodes.borrow_mut().append(*parent, child);
    }

    /// A browser moves stray text in a table to before the table. Here it stays in the source's order.
    fn append_based_on_parent_node(&self, table: &Id, _: &Id, child: NodeOrText<Id>) {
        let nodes = self.nodes.borrow();
        let is_rows = |id: &Id| {
            nodes.element(*id).is_some_and(|element| matches!(element.role, Role::Rows | Role::Row))
        };
        let mut parent = *table;
        while let Some(last) = nodes[parent].children.last().copied().filter(is_rows) {
            parent = last;
        }
        drop(nodes);
        self.append(&parent, child);
    }

    fn append_before_sibling(&self, table: &Id, child: NodeOrText<Id>) {
        self.append_based_on_parent_node(table, table, child);
    }

    fn remove_from_parent(&self, id: &Id) {
        self.nodes.borrow_mut().detach(*id);
    }

    fn reparent_children(&self, from: &Id, to: &Id) {
        self.nodes.borrow_mut().move_children(*from, *to);
    }

    fn get_template_contents(&self, id: &Id) -> Id {
        *id
    }

    fn same_node(&self, first: &Id, second: &Id) -> bool {
        first == second
    }

    fn create_comment(&self, _: StrTendril) -> Id {
        unreachable!("the builder is sent no comment")
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Id {
        unreachable!("the builder is sent no processing instruction")
    }

    fn finish(self) {}
    fn parse_error(&self, _: Cow<'static, str>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn add_attrs_if_missing(&self, _: &Id, _: Vec<Attribute>) {}
}
