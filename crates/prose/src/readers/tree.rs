//! The tree of elements that each markup is read into.
//!
//! A reader says which HTML tag each of its constructs stands for. html5ever's tree builder closes
//! what the author left open, as a browser does. `write.rs` then decides what is seen of each element,
//! so a table, a list or a power reads the same in every markup.

mod element;
mod formula;
mod marker;
mod nodes;
mod sink;
mod table;
mod text_writer;
mod write;

use std::cell::RefCell;
use std::ops::Range;

use html5ever::interface::Tracer;
use html5ever::tokenizer::{Tag, TagKind, Token, TokenSink, TokenSinkResult};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};

pub(super) use element::{Attributes, Element, Role, Summary};
pub(super) use nodes::{Id, Nodes, ROOT};

use self::element::local_name;
use self::nodes::Data;
use self::sink::{Sink, stand_in};
use super::builder::Builder;
use crate::block::{Blocks, Kind};

/// The tree builder searches the open elements for most tags. So that this takes bounded time, they
/// are all closed once there are more than this many.
const MAX_OPEN: usize = 256;
/// The open elements are counted after this many start tags.
const COUNT_EVERY: usize = 32;
/// A tree of this many nodes is written out and freed at the next paragraph.
const ENOUGH_NODES: usize = 4096;

pub(super) struct Tree<'a> {
    pub(super) text: &'a str,
    parser: TreeBuilder<Id, Sink>,
    start_tags: usize,
    builder: Builder<'a>,
    notes: Builder<'a>,
}

impl<'a> Tree<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let [builder, notes] = [text; 2].map(Builder::new);
        Self { text, parser: parser(Nodes::new()), start_tags: 0, builder, notes }
    }

    /// The text up to `end` is front matter, which says nothing itself.
    pub(super) fn front_matter(&mut self, end: usize) {
        self.builder.begin(0, Kind::Lead);
        self.builder.end(end);
    }

    /// These bytes stand for a start tag.
    pub(super) fn open(&mut self, name: &str, source: Range<usize>) {
        self.open_with(name, source, Vec::new());
    }

    /// The same with attributes. The answer says how an HTML tokenizer must go on.
    pub(super) fn open_with(
        &mut self,
        name: &str,
        source: Range<usize>,
        attributes: Attributes,
    ) -> Option<TokenSinkResult<Id>> {
        let source = self.whole_chars(source);
        self.start_tags += 1;
        if self.start_tags.is_multiple_of(COUNT_EVERY) && self.open_elements().len() > MAX_OPEN {
            let nodes = self.parser.sink.nodes.replace(Nodes::new());
            self.parser = parser(nodes);
        }
        let element = Element::new(name, attributes);
        let is_inline = element.role == Role::Inline;
        self.parser.sink.expect(element, source.clone());
        let answer = self.parser.process_token(tag(TagKind::StartTag, name), 1);
        // A cell outside any table is ignored, but its words are still apart from the last ones.
        if self.parser.sink.was_ignored() && !is_inline {
            self.space(source.start);
        }
        Some(answer).filter(|answer| *answer != TokenSinkResult::Continue)
    }

    /// An end tag ends at `end`.
    pub(super) fn close(&mut self, name: &str, end: usize) {
        let end = self.text.floor_char_boundary(end);
        if Element::needs_end(name) {
            let (open, wanted) = (self.open_elements(), local_name(name));
            let mut nodes = self.parser.sink.nodes.borrow_mut();
            let is_wanted =
                |id: &Id| nodes.element(*id).is_some_and(|element| element.name.local == wanted);
            if let Some(id) = open.into_iter().rfind(is_wanted) {
                nodes.element_mut(id).end = Some(end);
            }
        }
        self.parser.sink.place.set(end);
        let _ = self.parser.process_token(tag(TagKind::EndTag, name), 1);
    }

    /// Starts a paragraph.
    pub(super) fn paragraph(&mut self, at: usize) {
        if self.parser.sink.nodes.borrow().len() >= ENOUGH_NODES {
            let open = self.open_elements();
            let nodes = self.parser.sink.nodes.borrow();
            let is_outer = |id: &Id| {
                nodes
                    .element(*id)
                    .is_none_or(|element| matches!(element.name(), "html" | "head" | "body" | "p"))
            };
            let is_at_top = open.iter().all(is_outer);
            drop(nodes);
            if is_at_top {
                self.write(|_| {});
            }
        }
        self.open("p", at..at);
    }

    /// An element that spans `outer`, and shows the bytes of `inner` as they are.
    pub(super) fn wrap(&mut self, name: &str, outer: Range<usize>, inner: Range<usize>) {
        self.open(name, outer.start..inner.start);
        self.show(inner);
        self.close(name, outer.end);
    }

    /// Starts a list item. Without a marker, its list gives it a bullet or the next number.
    pub(super) fn item(&mut self, source: Range<usize>, marker: Option<String>) {
        let attribute = marker.map(|marker| (element::MARKER, marker));
        self.open_with("li", source, attribute.into_iter().collect());
    }

    /// These bytes are seen as the title of a box or a tab, if there is one.
    pub(super) fn label(&mut self, source: Range<usize>, title: &str) {
        if !title.is_empty() {
            self.open("legend", source.start..source.start);
            self.replace(source.clone(), title);
            self.close("legend", source.end);
        }
    }

    /// Starts a footnote. No tag inside an `object` closes an element outside it.
    pub(super) fn open_note(&mut self, source: Range<usize>) {
        self.open_with("object", source, vec![(element::NOTE, String::new())]);
    }

    pub(super) fn close_note(&mut self, end: usize) {
        self.close("object", end);
    }

    /// These bytes are seen as they are.
    pub(super) fn show(&mut self, source: Range<usize>) {
        self.add_text(source, Data::Text);
    }

    /// The same, but for entities such as `&eacute;`.
    pub(super) fn show_escaped(&mut self, source: Range<usize>) {
        self.add_text(source, Data::Escaped);
    }

    /// These bytes are seen as `text`.
    pub(super) fn replace(&mut self, source: Range<usize>, text: &str) {
        self.add_text(source, Data::Replaced(text.into()));
    }

    /// Keeps the words on either side of `at` apart.
    pub(super) fn space(&mut self, at: usize) {
        self.replace(at..at, " ");
    }

    /// Whether the innermost open element is MathML's or SVG's.
    pub(super) fn is_in_foreign_element(&self) -> bool {
        self.parser.adjusted_current_node_present_but_not_in_html_namespace()
    }

    /// The text of the first `<title>` that is no picture's.
    pub(super) fn page_title(&self) -> Option<String> {
        let nodes = self.parser.sink.nodes.borrow();
        let is_title = |element: &Element| element.name() == "title" && element.is_html();
        let title = (0..nodes.len()).find(|&id| nodes.element(id).is_some_and(is_title))?;
        Some(formula::words(&nodes, title, self.text))
    }

    pub(super) fn finish(self) -> Blocks {
        self.finish_after(|_| {})
    }

    /// `prune` may hide elements first.
    pub(super) fn finish_after(mut self, prune: impl FnOnce(&mut Nodes)) -> Blocks {
        self.write(prune);
        let notes = Some(Box::new(self.notes.finish())).filter(|notes| !notes.blocks.is_empty());
        Blocks { notes, ..self.builder.finish() }
    }

    /// Writes the tree out, and starts an empty one.
    fn write(&mut self, prune: impl FnOnce(&mut Nodes)) {
        let _ = self.parser.process_token(Token::EOFToken, 1);
        let mut nodes = self.parser.sink.nodes.replace(Nodes::new());
        self.parser = parser(Nodes::new());
        nodes.summarize(self.text);
        prune(&mut nodes);
        write::write(&nodes, ROOT, &mut self.builder, Some(&mut self.notes));
    }

    /// A reader may parse a rewritten copy of the text, whose characters have other lengths.
    fn whole_chars(&self, range: Range<usize>) -> Range<usize> {
        self.text.floor_char_boundary(range.start)..self.text.floor_char_boundary(range.end)
    }

    fn add_text(&mut self, source: Range<usize>, data: Data) {
        let source = self.whole_chars(source);
        let Some(seen) = data.text(self.text, &source).filter(|seen| !seen.is_empty()) else {
            return;
        };
        let is_blank = seen.trim_ascii_start().is_empty();
        self.parser.sink.place.set(source.start);
        let id = self.parser.sink.nodes.borrow_mut().add(source, data);
        let _ = self.parser.process_token(Token::CharacterTokens(stand_in(id, is_blank)), 1);
    }

    /// Outermost first. The document, the head and formatting that waits to be reopened count too.
    fn open_elements(&self) -> Vec<Id> {
        struct Collect(RefCell<Vec<Id>>);
        impl Tracer for Collect {
            type Handle = Id;
            fn trace_handle(&self, id: &Id) {
                self.0.borrow_mut().push(*id);
            }
        }
        let open = Collect(RefCell::default());
        self.parser.trace_handles(&open);
        open.0.into_inner()
    }
}

fn parser(nodes: Nodes) -> TreeBuilder<Id, Sink> {
    // With scripting off, `<noscript>` holds elements. With `iframe_srcdoc`, no doctype is needed.
    let options =
        TreeBuilderOpts { scripting_enabled: false, iframe_srcdoc: true, ..Default::default() };
    let parser = TreeBuilder::new(Sink::new(nodes), options);
    // What belongs in a page's head is hidden in its body too, so the body starts at once.
    let _ = parser.process_token(tag(TagKind::StartTag, "body"), 1);
    parser
}

/// With attributes, the builder would reopen any number of unclosed `<b>`s in each paragraph. Without
/// them, it reopens at most three.
fn tag(kind: TagKind, name: &str) -> Token {
    Token::TagToken(Tag { kind, name: local_name(name), self_closing: false, attrs: Vec::new() })
}
