//! The blocks of reStructuredText that start with `..`: directives, footnotes, targets and comments.

use std::ops::Range;

use super::{Container, Reader, starts};
use crate::readers::html::Embedded;
use crate::readers::{capitalized, is_in};

/// Directives that only steer the build.
const UNSEEN: &str = "contents toctree index meta highlight include sectnum section-numbering role \
    default-role default-domain currentmodule tabularcolumns testsetup testcleanup \
    target-notes title raw";
/// Directives whose body is not reStructuredText, and whose argument is a language or a file.
const LISTINGS: &str = "code code-block sourcecode parsed-literal doctest testcode testoutput \
    productionlist ipython plot graphviz mermaid uml console";
/// Boxes that are headed by their own name. Their text may start on the first line.
const ADMONITIONS: &str =
    "note tip hint important warning caution danger attention error seealso todo";
/// Directives whose argument is their title.
const TITLED: &str = "admonition topic sidebar rubric table list-table csv-table tab tab-item \
    group-tab dropdown card centered";
/// Directives whose argument is not seen.
const WRAPPERS: &str = "figure image container compound only epigraph highlights pull-quote glossary \
    hlist tabs tab-set line-block module cssclass rst-class";
/// Options whose value is seen.
const SEEN_OPTIONS: &str = "alt caption header subtitle";
/// A directive's name, or a footnote's label, has at most this many bytes.
const MAX_NAME: usize = 100;

impl Reader<'_> {
    pub(super) fn explicit_markup(&mut self) {
        let (line, start) = (self.line(self.at), self.lines[self.at].range.start);
        let rest = line[2..].trim_start();
        let head = &rest[..rest.floor_char_boundary(MAX_NAME)];
        let is_name = |name: &&str| {
            name.starts_with(char::is_alphanumeric)
                && !name.trim_end().contains(char::is_whitespace)
        };
        let name_start = line.len() - rest.len();
        if let Some(name) = head.split_once("::").map(|(name, _)| name).filter(is_name) {
            let marker = name_start + name.len() + 2;
            self.directive(&name.trim_end().to_lowercase(), start + name_start, marker);
        } else if let Some((label, _)) =
            head.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        {
            let marker = name_start + label.len() + 2;
            self.enter("figure", marker);
            self.tree.show(start + name_start..start + marker);
            self.tree.space(start + marker);
        } else {
            // A comment that is empty takes no block below it.
            let is_empty = rest.is_empty() && self.line(self.at + 1).is_empty();
            let indent = if is_empty { usize::MAX } else { self.lines[self.at].indent };
            self.at = self.end_of_block(self.at + 1, indent);
        }
    }

    /// `marker` is the length of `.. name::`.
    fn directive(&mut self, name: &str, name_start: usize, marker: usize) {
        let (indent, line) = (self.lines[self.at].indent, self.lines[self.at].range.clone());
        let argument = line.end - self.line(self.at)[marker..].trim_start().len()..line.end;
        let here = line.start..line.start;
        if name == "raw" && self.source[argument.clone()].eq_ignore_ascii_case("html") {
            let end = self.end_of_block(self.at + 1, indent);
            let html = line.end..self.lines[end - 1].range.end;
            Embedded::new(self.source, [html.clone()].into_iter()).read(
                self.source,
                html,
                &mut self.tree,
            );
            self.at = end;
            return;
        }
        if is_in(UNSEEN, name) {
            self.at = self.end_of_block(self.at + 1, indent);
            return;
        }
        if is_in(ADMONITIONS, name) {
            self.enter("div", marker);
            let title = if name == "seealso" { "See also".into() } else { capitalized(name) };
            self.tree.label(line.start..line.start + marker, &title);
            return;
        }
        if name == "math" && !argument.is_empty() {
            self.lines[self.at].range = argument;
            return self.literal(line.start, self.end_of_block(self.at + 1, indent));
        }

        let is_listing = is_in(LISTINGS, name) || is_in("math csv-table", name);
        let element = if is_in("figure image", name) { "figure" } else { "div" };
        self.tree.open(element, here.clone());
        self.open.push(Container { name: element, indent: indent + 1 });
        if is_in(TITLED, name) {
            self.inline_in("legend", argument.start, argument);
        } else if !is_listing && !is_in(WRAPPERS, name) {
            self.tree.wrap("summary", line.clone(), name_start..line.end);
        }
        self.at += 1;
        self.options(indent);
        if is_listing {
            self.literal(line.start, self.end_of_block(self.at, indent));
        } else if name == "list-table" {
            self.tree.open("table", here);
            self.open.push(Container { name: "table", indent: indent + 1 });
        }
    }

    /// Reads the lines such as `:width: 20` below a directive that has this indentation.
    fn options(&mut self, indent: usize) {
        while let Some(name) = starts::field(self.line(self.at)) {
            let first = self.lines[self.at].clone();
            if first.indent <= indent {
                return;
            }
            self.at += 1;
            while !self.line(self.at).is_empty() && self.lines[self.at].indent > first.indent {
                self.at += 1;
            }
            let value = first.range.start + name.len() + 2..self.lines[self.at - 1].range.end;
            if is_in(SEEN_OPTIONS, name) {
                self.inline_in("summary", first.range.start, value);
            }
        }
    }

    /// Reads these words into an element whose markup starts at `opening`.
    fn inline_in(&mut self, name: &str, opening: usize, words: Range<usize>) {
        self.tree.open(name, opening..opening);
        self.inline(words.clone());
        self.tree.close(name, words.end);
    }
}
