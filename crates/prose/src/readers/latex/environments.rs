//! LaTeX's environments, with the items of lists and the cells of tables.

use super::verbatim::{Verbatim, braced_name, name_of};
use super::{Ending, Reader};
use crate::readers::tree::Attributes;
use crate::readers::{capitalized, is_in};

/// Environments that are shown as they are written.
const FORMULAS: &str = "equation align alignat flalign gather multline eqnarray displaymath math \
    tikzpicture picture algorithmic";
const FIGURES: &str = "figure table wrapfigure wraptable sidewaysfigure sidewaystable algorithm listing \
    thebibliography";
const TABLES: &str = "tabular tabularx tabulary longtable supertabular tblr";
/// Environments that only place their text, and whose options say how.
const PLACED: &str = "document center flushleft flushright quote quotation verse titlepage small \
    footnotesize minipage subfigure subtable multicols columns column spacing otherlanguage adjustbox \
    landscape appendices sloppypar";
/// Environments whose first argument is a width, a count or the like.
const ONE_ARGUMENT: &str = "minipage subfigure subtable multicols column spacing otherlanguage \
    adjustbox thebibliography tabular longtable supertabular tblr";
const TWO_ARGUMENTS: &str = "wrapfigure wraptable tabularx tabulary tabular*";
/// Environments that LaTeX heads with their name.
const NAMED: &str = "abstract theorem lemma corollary proposition definition remark example proof";
/// What may stand between the rows of a table.
const RULES: &str = "hline toprule midrule bottomrule cline cmidrule addlinespace noalign rowcolor \
    endhead endfirsthead endfoot endlastfoot end";
/// An `\end` closes one of this many innermost environments, or none.
const REACH: usize = 8;

impl Reader<'_> {
    pub(super) fn verbatim(&mut self, start: usize, found: Verbatim) {
        let Verbatim { name, mut inner, end } = found;
        if self.text[start..].starts_with("\\begin") && !is_in("verbatim verbatim* alltt", name) {
            self.at = inner.start;
            if self.rest().starts_with(['[', '{']) {
                self.skip_options();
                self.skip_arguments(usize::from(name == "minted"));
            }
            inner.start = self.at.min(inner.end);
        }
        self.at = end;
        match name {
            "comment" | "filecontents" | "filecontents*" | "CCSXML" => {}
            "href" => self.open_element(start, Ending::Element("a")),
            _ if self.text[start..].starts_with("\\begin") => self.wrap("pre", start..end, inner),
            _ => self.wrap("code", start..end, inner),
        }
    }

    pub(super) fn begin(&mut self, start: usize) {
        let Some((name, length)) = braced_name(self.rest()) else { return };
        self.at += length;
        let plain = name.strip_suffix('*').unwrap_or(name);
        if is_in(FORMULAS, plain) {
            let closer = format!("\\end{{{name}}}");
            if let Some(end) = self.search.next(&closer, self.at) {
                let inner = self.advance(end - self.at);
                self.at += closer.len();
                return self.wrap("pre", start..self.at, inner);
            }
        }
        let element = match plain {
            "itemize" | "compactitem" => "ul",
            "enumerate" | "compactenum" => "ol",
            "description" => "dl",
            _ if is_in(TABLES, plain) => "table",
            _ if is_in(FIGURES, plain) => "figure",
            _ => "div",
        };
        // LaTeX counts 1, a, i and A, from the outside in.
        let depth = self
            .environments
            .iter()
            .rev()
            .take(REACH)
            .filter(|(_, element)| *element == "ol")
            .count();
        let option = self.next_option().map_or("", |option| &self.text[option]);
        let numbering = if element == "ol" {
            numbering(option, ["1", "a", "i", "A"][depth % 4])
        } else {
            Vec::new()
        };
        let tag = self.expanded.source(start..start);
        self.tree.open_with(element, tag.clone(), numbering);
        self.environments.push((name, element));

        if element != "div" || is_in(PLACED, plain) {
            if plain != "document" && self.rest().starts_with('[') {
                self.skip_options();
            }
            self.skip_arguments(if is_in(TWO_ARGUMENTS, name) {
                2
            } else {
                is_in(ONE_ARGUMENT, plain).into()
            });
            self.starts_cell = element == "table";
        } else {
            self.box_title(start, plain);
        }
        if plain == "document" {
            // The whole text must not be one open element, or none of it could be freed.
            self.tree.close("div", tag.start);
        }
    }

    /// The title of a theorem, a slide or a box is an option or an argument on its first line.
    fn box_title(&mut self, start: usize, name: &str) {
        if name == "frame" {
            self.skip_options();
        }
        let option = self.next_option().filter(|_| self.rest().starts_with('['));
        if is_in(NAMED, name) {
            self.start_element(start, Ending::Element("legend"));
            self.replace(start, &(capitalized(name) + " "));
        } else if option.is_some() {
            self.start_element(start, Ending::Element("legend"));
        } else if self.rest().starts_with('{') {
            return self.open_element(start, Ending::Element("legend"));
        } else {
            return;
        }
        match option {
            Some(option) => {
                let title =
                    self.text[option.clone()].find("title=").map_or(0, |at| at + "title=".len());
                self.groups.push((option.end, Ending::Element("legend")));
                self.at = option.start + title;
            }
            None => self.tree.close("legend", self.expanded.end(self.at)),
        }
    }

    pub(super) fn end(&mut self, start: usize) {
        let Some((name, length)) = braced_name(self.rest()) else { return };
        self.at += length;
        let found = self.environments.iter().rev().take(REACH).position(|(open, _)| *open == name);
        let kept = self.environments.len() - found.map_or(0, |place| place + 1);
        for (_, element) in self.environments.split_off(kept).into_iter().rev() {
            self.tree.close(element, self.expanded.end(self.at));
        }
        self.starts_cell = false;
        self.paragraph();
        // A file may hold a whole example document before its own end.
        if name == "document" && self.search.next("\\end{document}", start + 1).is_none() {
            self.at = self.text.len();
        }
    }

    /// `\item[label]`, or an entry of a bibliography.
    pub(super) fn item(&mut self, start: usize, is_item: bool) {
        let tag = self.expanded.source(start..start);
        if !is_item {
            self.skip_arguments(1);
            return self.tree.item(tag, None);
        }
        let label = self.next_option();
        self.tree.item(tag, label.as_ref().map(|_| String::new()));
        if let Some(label) = label {
            self.groups.push((label.end, Ending::Text(" ")));
            self.at = label.start;
        }
    }

    /// `\\`, which ends a row in a table.
    pub(super) fn line_break(&mut self, start: usize) {
        self.at += usize::from(self.rest().starts_with('*'));
        // Anything but a length in the brackets is text.
        let is_length = |option: &std::ops::Range<usize>| {
            self.text[option.clone()]
                .starts_with(|c: char| c.is_ascii_digit() || "-.\\".contains(c))
        };
        if let Some(option) =
            self.next_option().filter(is_length).filter(|_| self.rest().starts_with('['))
        {
            self.at = option.end + 1;
        }
        self.tree.open("br", self.expanded.source(start..self.at));
        if self.is_in_table() {
            self.tree.close("tr", self.expanded.end(self.at));
            self.starts_cell = true;
        }
    }

    /// Whether `&` and `\\` part cells here.
    pub(super) fn is_in_table(&self) -> bool {
        let has_own_lines =
            matches!(self.groups.last(), Some((_, Ending::Element("span") | Ending::Note)));
        !has_own_lines && self.environments.last().is_some_and(|(_, element)| *element == "table")
    }

    /// Opens a cell, unless a rule comes first. Returns whether it has read anything.
    pub(super) fn start_cell(&mut self) -> bool {
        let start = self.at;
        let name = if self.rest().starts_with('\\') { name_of(self.rest()) } else { "" };
        if is_in(RULES, name) {
            return false;
        }
        let mut span = None;
        if name == "multicolumn" {
            self.at += 1 + name.len();
            span = self
                .next_group()
                .map(|count| ("colspan", self.text[count].chars().take(9).collect()));
            self.skip_arguments(2);
        }
        self.starts_cell = false;
        self.tree.open_with(
            "th",
            self.expanded.source(start..start),
            span.into_iter().collect::<Vec<_>>(),
        );
        self.at > start
    }
}

/// How a list counts, by an option such as `(a)` or `label=\roman*, start=3`.
fn numbering(option: &str, usual: &str) -> Attributes {
    let styles =
        [("\\arabic", "1"), ("\\alph", "a"), ("\\Alph", "A"), ("\\roman", "i"), ("\\Roman", "I")];
    let sample = option.trim_matches(['(', ')', '.']);
    let style = styles.iter().find(|(command, style)| option.contains(command) || sample == *style);
    let start = option.split_once("start=").and_then(|(_, rest)| rest.split(',').next());
    let attributes = [("type", Some(style.map_or(usual, |(_, style)| style))), ("start", start)];
    attributes.into_iter().filter_map(|(name, value)| Some((name, value?.into()))).collect()
}
