//! MediaWiki's wikitext, read in two passes: one pairs the brackets, and one reads the text between them.

mod brackets;
mod lines;
mod links;
mod templates;

use std::ops::Range;

use self::brackets::{Brackets, Kind};
use super::html::Embedded;
use super::tree::Tree;
use super::{is_in, tag_name, without_lone_returns};
use crate::block::Blocks;

/// Brackets that are nested deeper than this stay as they are written, which bounds the recursion.
const MAX_DEPTH: usize = 40;
/// Besides those that start with `NO` or name the `TOC`.
const SWITCHES: &str = "DISAMBIG HIDDENCAT INDEX STATICREDIRECT NEWSECTIONLINK";

/// What differs from one wiki to another.
#[derive(Default)]
pub struct Wiki {
    /// Its own names for files and for categories, in lower case.
    files: Vec<String>,
    categories: Vec<String>,
}

impl Wiki {
    /// A wiki that has these names for its files and categories, besides the English ones.
    pub fn new(files: &[&str], categories: &[&str]) -> Self {
        let lower = |names: &[&str]| names.iter().map(|name| name.to_lowercase()).collect();
        Self { files: lower(files), categories: lower(categories) }
    }

    pub(crate) fn read(&self, text: &str) -> Blocks {
        let source = without_lone_returns(text);
        let brackets = Brackets::new(&source);
        let html = Embedded::new(&source, brackets.tags());
        let (tree, brackets) = (Tree::new(text), &brackets);
        let mut reader = Reader { wiki: self, source: &source, brackets, html, tree, depth: 0 };
        reader.lines(0..text.len());
        reader.tree.finish()
    }
}

struct Reader<'a> {
    wiki: &'a Wiki,
    source: &'a str,
    brackets: &'a Brackets,
    html: Embedded,
    tree: Tree<'a>,
    /// How many brackets are open.
    depth: usize,
}

impl Reader<'_> {
    /// Reads bytes whose line starts mean nothing.
    fn inline(&mut self, range: Range<usize>) {
        let mut shown = range.start;
        for (outer, kind) in self.brackets.within(range.clone()) {
            self.words(shown..outer.start);
            shown = outer.end;
            self.depth += 1;
            match kind {
                Kind::Comment => {}
                _ if self.depth > MAX_DEPTH => self.tree.show(outer),
                Kind::Template => self.template(outer),
                Kind::Link => self.link(outer),
                Kind::Address => self.address(outer),
                Kind::Tag => self.html.read(self.source, outer, &mut self.tree),
                Kind::Extension(inner) => self.extension(outer, inner.clone()),
            }
            self.depth -= 1;
        }
        self.words(shown..range.end);
    }

    /// Shows text without the quotes of bold and italics, and without switches such as `__NOTOC__`.
    fn words(&mut self, range: Range<usize>) {
        let (mut shown, mut at) = (range.start, range.start);
        while let Some(next) = self.source[at..range.end].find(['\'', '_']) {
            let (start, rest) = (at + next, &self.source[at + next..range.end]);
            let quotes = rest.len() - rest.trim_start_matches('\'').len();
            let switch = rest.strip_prefix("__").and_then(|after| {
                let name = after.split(|c: char| !c.is_ascii_uppercase()).next()?;
                let is_known =
                    name.contains("TOC") || name.starts_with("NO") || is_in(SWITCHES, name);
                (is_known && after[name.len()..].starts_with("__")).then_some(name.len() + 4)
            });
            at = start + switch.unwrap_or(quotes.max(1));
            let hidden = switch.unwrap_or(match quotes {
                0 | 1 => 0,
                4 => 3,
                _ => quotes.min(5),
            });
            if hidden > 0 {
                self.tree.show_escaped(shown..at - hidden);
                shown = at;
            }
        }
        self.tree.show_escaped(shown..range.end);
    }

    /// An element such as `<math>` or `<ref>`, which MediaWiki does not read as HTML.
    fn extension(&mut self, outer: Range<usize>, inner: Range<usize>) {
        let tag = &self.source[outer.start..inner.start];
        match &*tag_name(&tag[1..]).to_ascii_lowercase() {
            _ if inner.is_empty() => {}
            "nowiki" => self.tree.show_escaped(inner),
            "math" | "chem" | "ce" if !self.is_alone(&outer) => {
                self.tree.wrap("code", outer, inner)
            }
            "source" | "syntaxhighlight" if tag.contains("inline") => {
                self.tree.wrap("code", outer, inner)
            }
            "math" | "chem" | "ce" | "pre" | "source" | "syntaxhighlight" => {
                self.tree.wrap("pre", outer, inner)
            }
            "ref" => {
                self.tree.open_note(outer.start..inner.start);
                self.inline(inner);
                self.tree.close_note(outer.end);
            }
            "gallery" | "imagemap" => self.gallery(outer, inner),
            "references" => self.inline(inner),
            "hiero" | "score" => self.tree.show(inner),
            _ => {}
        }
    }

    /// Whether nothing but white space and other templates shares a line with these bytes.
    fn is_alone(&self, range: &Range<usize>) -> bool {
        let before = self.source[..range.start].trim_end_matches([' ', '\t']);
        let after = self.source[range.end..].trim_start_matches([' ', '\t']);
        let starts =
            before.is_empty() || ["\n", "\n:", "-->"].iter().any(|mark| before.ends_with(mark));
        let ends = after.is_empty()
            || ["\r", "\n", "{{", "<!--"].iter().any(|mark| after.starts_with(mark));
        ends && (starts || before.ends_with("}}") && self.source[range.clone()].contains('\n'))
    }

    /// The first place of any of `marks` in these bytes, outside brackets.
    fn find(&self, marks: &[&str], range: Range<usize>) -> Option<usize> {
        let (bytes, mut inner) =
            (&self.source.as_bytes()[..range.end], self.brackets.within(range.clone()));
        let (mut at, mut next) = (range.start, inner.next());
        while at < range.end {
            if let Some((outer, _)) = next.as_ref().filter(|(outer, _)| outer.start == at) {
                (at, next) = (outer.end, inner.next());
            } else if marks.iter().any(|mark| {
                mark.as_bytes()[0] == bytes[at] && bytes[at..].starts_with(mark.as_bytes())
            }) {
                return Some(at);
            } else {
                at += 1;
            }
        }
        None
    }

    /// Divides these bytes at each `mark` that is outside brackets.
    fn split(&self, mark: &str, mut range: Range<usize>) -> Vec<Range<usize>> {
        let mut parts = Vec::new();
        while let Some(at) = self.find(&[mark], range.clone()) {
            parts.push(range.start..at);
            range.start = at + mark.len();
        }
        parts.push(range);
        parts
    }
}
