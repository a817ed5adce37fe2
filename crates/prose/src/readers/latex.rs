//! LaTeX. Only TeX itself can parse it, so this knows the common commands and expands the document's
//! own macros. Any other command stays as it is written.

mod commands;
mod environments;
mod expand;
mod expanded;
mod groups;
mod inputs;
mod pending;
mod symbols;
mod verbatim;

use std::collections::HashMap;
use std::ops::Range;

use self::expanded::Expanded;
use self::groups::{Ending, closers};
pub use self::inputs::{LatexFile, LatexInput};
use super::search::Search;
use super::tree::Tree;
use super::without_lone_returns;
use crate::block::{Blocks, Kind};

const LIGATURES: [(&str, &str); 5] =
    [("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("~", " ")];

pub(super) fn read(text: &str) -> Blocks {
    let expanded = expand::expand(&without_lone_returns(text));
    let mut reader = Reader::new(text, &expanded);
    reader.preamble();
    reader.paragraph();
    reader.read_to(expanded.text.len());
    let mut read = reader.tree.finish();
    // Level 1 is a chapter in a book, and a section in an article.
    let levels = read.blocks.iter().filter_map(|block| block.kind.level());
    let above = levels.min().map_or(0, |highest| highest - 1);
    for block in &mut read.blocks {
        if let Kind::Heading(level) = &mut block.kind {
            *level -= above;
        }
    }
    read
}

/// Its places are in the expanded text.
struct Reader<'a> {
    tree: Tree<'a>,
    text: &'a str,
    expanded: &'a Expanded,
    search: Search<'a>,
    closers: HashMap<usize, usize>,
    /// How far the text has been read.
    at: usize,
    /// The place of the closing bracket of each open group that matters.
    groups: Vec<(usize, Ending)>,
    /// The name of each open environment, and its element.
    environments: Vec<(&'a str, &'static str)>,
    /// Whether the next text starts a table's cell.
    starts_cell: bool,
}

impl<'a> Reader<'a> {
    fn new(source: &'a str, expanded: &'a Expanded) -> Self {
        Self {
            tree: Tree::new(source),
            text: &expanded.text,
            expanded,
            search: Search::new(&expanded.text),
            closers: closers(&expanded.text),
            at: 0,
            groups: Vec::new(),
            environments: Vec::new(),
            starts_cell: false,
        }
    }

    /// Of the preamble, only the title page's words are seen.
    fn preamble(&mut self) {
        let Some(body) = self.end_of_preamble() else { return };
        for (start, _) in self.text[..body].match_indices('\\') {
            let name = verbatim::name_of(&self.text[start..]);
            if start >= self.at && super::is_in(commands::TITLE_PAGE, name) {
                self.at = start;
                self.step();
                self.read_to(self.groups.last().map_or(0, |(end, _)| end + 1));
            }
        }
        self.at = self.at.max(body);
    }

    /// Where `\begin{document}` is. One that is quoted, is in braces or follows a heading does not count.
    fn end_of_preamble(&mut self) -> Option<usize> {
        let mut at = 0;
        loop {
            at += self.text[at..].find(['\\', '{'])?;
            let rest = &self.text[at..];
            if rest.starts_with('{') {
                at = self.closers.get(&at).unwrap_or(&at) + 1;
            } else if rest.starts_with("\\begin{document}") {
                return Some(at);
            } else if commands::is_heading(rest) {
                return None;
            } else {
                at = verbatim::end_of_command(self.text, at, &mut self.search);
            }
        }
    }

    fn read_to(&mut self, end: usize) {
        while self.at < end {
            self.step();
        }
    }

    fn step(&mut self) {
        if let Some((end, ending)) = self.groups.pop_if(|(end, _)| *end <= self.at) {
            self.at = self.at.max(end + 1);
            return self.end_group(end, ending);
        }
        let (start, rest) = (self.at, self.rest());
        if rest.starts_with(char::is_whitespace) {
            let space = self.advance(rest.len() - rest.trim_start().len());
            self.expanded.show(space.clone(), &mut self.tree);
            if self.text[space].matches('\n').nth(1).is_some() {
                self.paragraph();
            }
            return;
        }
        if self.starts_cell && self.start_cell() {
            return;
        }
        if let Some((mark, seen)) = LIGATURES.iter().find(|(mark, _)| rest.starts_with(mark)) {
            self.at += mark.len();
            return self.replace(start, seen);
        }
        match rest.as_bytes()[0] {
            b'{' | b'}' => self.at += 1,
            b'&' if self.is_in_table() => (self.at, self.starts_cell) = (start + 1, true),
            b'$' if rest.starts_with("$$") => self.formula(start + 2, "$$"),
            b'$' => self.formula(start + 1, "$"),
            b'\\' => self.command(),
            _ => {
                let first = rest.ceil_char_boundary(1);
                let length =
                    rest[first..].find(['\\', '{', '}', ']', '$', '~', '&', '`', '\'', '-', '\n']);
                let words = self.advance(length.map_or(rest.len(), |length| first + length));
                self.expanded.show(words, &mut self.tree);
            }
        }
    }

    /// A formula from here, whose TeX starts at `inner`. It keeps its dollars if it has commands.
    fn formula(&mut self, inner: usize, closer: &str) {
        let mut end = self.search.next(closer, inner);
        while let Some(at) = end.filter(|&at| is_escaped(&self.text[inner..at])) {
            end = self.search.next(closer, at + 1);
        }
        let paragraph_end =
            ["\n\n", "\n\r\n"].map(|blank| self.search.next(blank, inner).unwrap_or(usize::MAX));
        let Some(end) = end.filter(|end| paragraph_end.iter().all(|blank| end < blank)) else {
            let opener = self.advance(inner - self.at);
            return self.expanded.show(opener, &mut self.tree);
        };
        let outer = self.advance(end + closer.len() - self.at);
        match closer {
            "$$" | "\\]" => self.wrap("pre", outer, inner..end),
            _ if self.text[inner..end].contains(['\\', '{']) => {
                self.wrap("code", outer.clone(), outer)
            }
            _ => self.wrap("code", outer, inner..end),
        }
    }

    fn paragraph(&mut self) {
        self.tree.paragraph(self.expanded.source(self.at..self.at).start);
    }

    /// The bytes from `start` to here are seen as `text`.
    fn replace(&mut self, start: usize, text: &str) {
        self.tree.replace(self.expanded.source(start..self.at), text);
    }

    fn wrap(&mut self, name: &str, outer: Range<usize>, inner: Range<usize>) {
        self.tree.open(name, self.expanded.source(outer.start..outer.start));
        self.expanded.show(inner, &mut self.tree);
        self.tree.close(name, self.expanded.end(outer.end));
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn advance(&mut self, length: usize) -> Range<usize> {
        self.at += length;
        self.at - length..self.at
    }
}

/// Whether a backslash escapes whatever follows this text.
fn is_escaped(before: &str) -> bool {
    (before.len() - before.trim_end_matches('\\').len()) % 2 == 1
}
