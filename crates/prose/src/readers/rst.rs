//! reStructuredText, read by its tree-sitter grammar.

use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

use super::builder::Builder;
use super::without_lone_returns;
use crate::block::{Blocks, Break, Kind, LINE_ENDS};
use crate::visible::Style;

/// The parser's tree takes some fifty times the text's size, so it sees about this much at once.
const AT_ONCE: usize = 1 << 16;

pub(super) fn read(text: &str) -> Option<Blocks> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_rst::LANGUAGE.into()).ok()?;
    let source = without_lone_returns(text).replace("\r\n", " \n");
    let mut reader = Reader { found: Builder::new(text), adornments: Vec::new(), offset: 0 };
    while reader.offset < source.len() {
        let rest = &source[reader.offset..];
        // Nothing spans a blank line that is followed by a letter in the first column.
        let from = rest.floor_char_boundary(AT_ONCE);
        let mut ends = rest[from..].match_indices('\n').map(|(at, _)| from + at + 1);
        let is_safe = |&end: &usize| {
            rest[end..].starts_with(char::is_alphabetic)
                && rest[..end - 1].trim_end_matches(' ').ends_with('\n')
        };
        let length = ends.find(is_safe).unwrap_or(rest.len());
        reader.walk(&parser.parse(&rest[..length], None)?);
        reader.offset += length;
    }
    Some(reader.found.finish())
}

struct Reader<'a> {
    found: Builder<'a>,
    /// Each style of title so far: its character, and whether it has an overline. The order of their
    /// first use gives the levels.
    adornments: Vec<(Option<char>, bool)>,
    /// Where the part that is being read starts.
    offset: usize,
}

impl Reader<'_> {
    /// A loop, since deep nesting would overflow the stack of a recursion.
    fn walk(&mut self, tree: &Tree) {
        let mut cursor = tree.walk();
        loop {
            if self.enter(cursor.node()) && cursor.goto_first_child() {
                continue;
            }
            loop {
                self.leave(cursor.node());
                if cursor.goto_next_sibling() {
                    break;
                }
                if !cursor.goto_parent() {
                    return;
                }
            }
        }
    }

    /// Returns whether the node's children are still to be read.
    fn enter(&mut self, node: Node) -> bool {
        let range = self.offset + node.start_byte()..self.offset + node.end_byte();
        let found = &mut self.found;
        let Some(text) = found.text.get(range.clone()) else { return false };
        if found.text[..range.start].ends_with(' ') {
            found.show(range.start - 1..range.start, Style::Text);
        } else if found.text[..range.start].ends_with(char::is_whitespace) {
            found.space(range.start);
        }
        match node.kind() {
            "section" => {
                let style = (text.trim_end().chars().next_back(), node.child_count() > 2);
                if !self.adornments.contains(&style) {
                    self.adornments.push(style);
                }
                let level = self.adornments.iter().take_while(|known| **known != style).count();
                found.begin(range.start, Kind::Heading(level.min(99) as u8 + 1));
                return true;
            }
            // The grammar has no tables.
            "paragraph" | "definition_list" if is_table(text) => found.whole(range),
            "directive" => {
                found.begin(range.start, Kind::Whole);
                // Its name, and a listing's language, are markup.
                let name = text.find("::").map_or(0, |at| at + 2);
                let is_code = text[..name].contains("code");
                let hidden = text.find(LINE_ENDS).filter(|_| is_code).unwrap_or(name);
                found.show(range.start + hidden..range.end, Style::Text);
                found.end(range.end);
            }
            "literal_block" | "doctest_block" | "field_list" | "footnote" | "citation" => {
                found.whole(range);
            }
            "target" | "comment" | "substitution_definition" => found.opens_at(range.start),
            "transition" => found.separate(Break::Section),
            "paragraph" | "term" | "line" => {
                found.paragraph();
                return true;
            }
            "bullet_list" | "enumerated_list" => {
                found.lists += 1;
                return true;
            }
            // Of "Example::" one colon is seen, and of "Example ::" none.
            "::" if found
                .text
                .get(..range.start)
                .is_some_and(|it| !it.ends_with(char::is_whitespace)) =>
            {
                found.replace(range, ":");
            }
            "text" if text.starts_with('\\') => found.show(range.start + 1..range.end, Style::Text),
            "text" => found.show(range, Style::Text),
            "emphasis" | "strong" | "substitution_reference" => {
                found.show(inside(text, range, &['*', '|', '_']), Style::Text);
            }
            "literal" | "standalone_hyperlink" => {
                found.show(inside(text, range, &['`']), Style::Code)
            }
            "role" if matches!(text, ":pep:" | ":rfc:") => {
                found.replace(range, &format!("{} ", text.trim_matches(':').to_uppercase()));
            }
            "interpreted_text" | "reference" | "inline_target" if node.child_count() == 0 => {
                let mut label = inside(text, range, &['`', '_', '~', '!']);
                // In `label <address>`, only the label is seen.
                let seen =
                    found.text[label.clone()].strip_suffix('>').and_then(|it| it.rsplit_once('<'));
                label.end = seen.map_or(label.end, |(seen, _)| label.start + seen.trim_end().len());
                found.show(label, Style::Link);
            }
            _ => return true,
        }
        false
    }

    fn leave(&mut self, node: Node) {
        match node.kind() {
            "section" => {
                self.found.end(self.found.text.floor_char_boundary(self.offset + node.end_byte()))
            }
            "bullet_list" | "enumerated_list" => {
                self.found.lists = self.found.lists.saturating_sub(1)
            }
            _ => {}
        }
    }
}

fn is_table(text: &str) -> bool {
    let is_border = |line: &str| {
        let line = line.trim();
        line.len() > 3 && line.starts_with(['+', '=']) && line.chars().all(|c| "+-= ".contains(c))
    };
    let mut lines = text.trim_end().split(LINE_ENDS);
    [lines.next(), lines.next_back()].into_iter().flatten().any(is_border)
}

/// The range of `text` without these marks at either end.
fn inside(text: &str, range: Range<usize>, marks: &[char]) -> Range<usize> {
    let rest = text.trim_start_matches(marks);
    let start = range.start + text.len() - rest.len();
    start..start + rest.trim_end().trim_end_matches(marks).len()
}
