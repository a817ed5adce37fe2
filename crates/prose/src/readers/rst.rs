//! reStructuredText, read line by line. Indentation says which list, quotation or directive a line is in.

mod containers;
mod directives;
mod inline;
mod starts;

use std::ops::Range;

use self::inline::Substitutions;
use super::tree::Tree;
use super::without_lone_returns;
use crate::block::Blocks;

/// Markers that are nested deeper than this stay as they are written.
const MAX_DEPTH: usize = 100;

pub(super) fn read(text: &str) -> Blocks {
    let source = without_lone_returns(text);
    let mut reader = Reader {
        tree: Tree::new(text),
        source: &source,
        lines: lines(&source),
        at: 0,
        open: Vec::new(),
        adornments: Vec::new(),
        substitutions: inline::substitutions(&source),
        expects_literal: false,
    };
    while reader.at < reader.lines.len() {
        reader.step();
    }
    reader.close_deeper_than(None);
    reader.tree.finish()
}

/// A line without the white space around it. Once a marker has been read, it is the rest of the line.
#[derive(Clone)]
struct Line {
    indent: usize,
    range: Range<usize>,
}

fn lines(text: &str) -> Vec<Line> {
    let mut end = 0;
    let line = |line: &str| {
        let content = line.trim_start_matches([' ', '\t', '\x0c']);
        let margin = line[..line.len() - content.len()].bytes();
        end += line.len();
        let start = end - content.len();
        let indent = margin
            .fold(0, |column, byte| if byte == b'\t' { column / 8 * 8 + 8 } else { column + 1 });
        Line { indent, range: start..start + content.trim_end().len() }
    };
    text.split_inclusive('\n').map(line).collect()
}

/// An element that holds the lines with at least its indentation.
struct Container {
    name: &'static str,
    indent: usize,
}

struct Reader<'a> {
    tree: Tree<'a>,
    source: &'a str,
    lines: Vec<Line>,
    /// The line that is read next.
    at: usize,
    open: Vec<Container>,
    /// Each style of title so far: its character, and whether it has an overline. The order of their
    /// first use gives the levels.
    adornments: Vec<(u8, bool)>,
    substitutions: Substitutions<'a>,
    /// Whether the last paragraph ended in `::`.
    expects_literal: bool,
}

impl<'a> Reader<'a> {
    /// Reads one block, or one marker that opens a container.
    fn step(&mut self) {
        let (Line { indent, range }, line) = (self.lines[self.at].clone(), self.line(self.at));
        if line.is_empty() {
            self.at += 1;
            return;
        }
        let margin = self.open.last().map_or(0, |open| open.indent);
        if std::mem::take(&mut self.expects_literal) && indent > margin {
            return self.literal(range.start, self.end_of_block(self.at, margin));
        }
        self.close_deeper_than(Some(indent));
        let marker = starts::item(line).filter(|marker| self.is_item(marker));
        // Any block but an item ends the list at its own indentation.
        while marker.is_none()
            && self.open.last().is_some_and(|open| is_list(open) && open.indent == indent)
        {
            self.close_last();
        }
        if self.open.len() >= MAX_DEPTH {
            self.paragraph();
        } else if let Some(marker) = marker {
            self.item(marker);
        } else if self.title().is_some() {
        } else if starts::is_adornment(line) && line.len() >= 4 && self.line(self.at + 1).is_empty()
        {
            self.tree.open("hr", range);
            self.at += 1;
        } else if line == ".." || line.starts_with(".. ") {
            self.explicit_markup();
        } else if line.starts_with("__ ") {
            self.at = self.end_of_block(self.at + 1, indent);
        } else if starts::is_table(line) || line.starts_with(">>>") {
            self.literal(range.start, self.end_of_table());
        } else if let Some(name) = starts::field(line) {
            self.enter("figure", name.len() + 2);
            self.inline(range.start + 1..range.start + name.len() + 2);
            self.tree.space(range.start + name.len() + 2);
        } else {
            self.paragraph();
        }
    }

    /// Empty past the end.
    fn line(&self, at: usize) -> &'a str {
        self.lines.get(at).map_or("", |line| &self.source[line.range.clone()])
    }

    /// Reads a section's title, if one starts here.
    fn title(&mut self) -> Option<()> {
        let has_overline = starts::is_adornment(self.line(self.at));
        let at = self.at + usize::from(has_overline);
        let (title, under) = (self.line(at), self.line(at + 1));
        let is_title = !title.is_empty()
            && starts::is_adornment(under)
            && (under.len() >= 4 || under.len() >= title.chars().count())
            && self.lines[at + 1].indent == self.lines[self.at].indent
            && (!has_overline || under == self.line(self.at));
        is_title.then_some(())?;
        let style = (under.as_bytes()[0], has_overline);
        if !self.adornments.contains(&style) {
            self.adornments.push(style);
        }
        let level = self.adornments.iter().take_while(|known| **known != style).count();
        let (name, start) = (format!("h{}", level.min(5) + 1), self.lines[self.at].range.start);
        self.tree.open(&name, start..start);
        self.inline(self.lines[at].range.clone());
        self.tree.close(&name, self.lines[at + 1].range.end);
        self.at = at + 2;
        Some(())
    }

    fn paragraph(&mut self) {
        let Line { indent, range } = self.lines[self.at].clone();
        if self.open.last().map_or(0, |open| open.indent) < indent {
            self.tree.open("blockquote", range.start..range.start);
            self.open.push(Container { name: "blockquote", indent });
        }
        let (first, is_verse) = (self.at, self.line(self.at).starts_with("| "));
        self.at += 1;
        while !self.line(self.at).is_empty() && self.lines[self.at].indent == indent && !is_verse {
            self.at += 1;
        }
        let mut words =
            range.start + if is_verse { 2 } else { 0 }..self.lines[self.at - 1].range.end;
        // Of "Example::" one colon is seen, and of "Example ::" none.
        if let Some(before) = self.source[words.clone()].strip_suffix("::") {
            words.end -=
                if before.is_empty() || before.ends_with(char::is_whitespace) { 2 } else { 1 };
            self.expects_literal = true;
        }
        let is_term = self.at == first + 1
            && !self.line(self.at).is_empty()
            && self.lines[self.at].indent > indent
            && !self.expects_literal;
        let name = if is_term { "summary" } else { "p" };
        match self.open.last() {
            // The name of a field or a footnote shares its line.
            Some(Container { name: "figure", .. }) if !self.starts_line(range.start) => {}
            _ if is_term => self.tree.open(name, range.start..range.start),
            _ => self.tree.paragraph(range.start),
        }
        self.inline(words.clone());
        self.tree.close(name, words.end);
    }

    fn starts_line(&self, at: usize) -> bool {
        let before = self.source[..at].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with('\n')
    }

    /// The first line from `from` on that has text and at most this indentation.
    fn end_of_block(&self, from: usize, indent: usize) -> usize {
        let is_outside = |line: &Line| !line.range.is_empty() && line.indent <= indent;
        from + self.lines[from..].iter().take_while(|line| !is_outside(line)).count()
    }

    /// A table ends at a blank line. In a simple table, that must follow a border.
    fn end_of_table(&self) -> usize {
        let (is_simple, indent) = (self.line(self.at).starts_with('='), self.lines[self.at].indent);
        let is_end = |&at: &usize| match self.line(at) {
            "" => !is_simple || self.line(at - 1).starts_with('=') || self.line(at + 1).is_empty(),
            _ => self.lines[at].indent < indent,
        };
        (self.at + 1..self.lines.len()).find(is_end).unwrap_or(self.lines.len())
    }

    /// Shows the lines up to `end` as they are written. Their markup opens at `opening`.
    fn literal(&mut self, opening: usize, end: usize) {
        let mut lines = self.lines[self.at..end].iter().filter(|line| !line.range.is_empty());
        if let Some(first) = lines.next() {
            let start = self.source[..first.range.start].trim_end_matches([' ', '\t']).len();
            let start = if self.starts_line(start) { start } else { first.range.start };
            let end = lines.next_back().unwrap_or(first).range.end;
            self.tree.wrap("pre", opening.min(start)..end, start..end);
        }
        self.at = end;
    }

    fn inline(&mut self, range: Range<usize>) {
        inline::read(self.source, range, &self.substitutions, &mut self.tree);
    }
}

fn is_list(container: &Container) -> bool {
    container.name == "ol"
}
