//! What is seen of the elements inside a line: links, powers, images and formulas.

use std::ops::Range;

use super::TreeWriter;
use crate::block::Kind;
use crate::readers::entities::decoded;
use crate::readers::is_in;
use crate::readers::tree::element::{Element, Role};
use crate::readers::tree::formula::{as_line, is_simple};
use crate::readers::tree::nodes::Id;
use crate::readers::tree::text_writer::Layout;
use crate::visible::Style;

/// An image's description of more bytes than this is a figure, even in the middle of a paragraph.
const LONG_DESCRIPTION: usize = 80;

impl TreeWriter<'_, '_, '_> {
    /// Whether a link only gives the address of its own place, as the `#` beside a heading does.
    pub(super) fn is_permalink(&self, id: Id, link: &Element) -> bool {
        let is_local =
            link.get("href").is_some_and(|href| href.starts_with('#') || self.heading.is_some());
        is_local && (1..=16).contains(&link.summary.text) && {
            let seen = decoded(&self.nodes.preview(id, self.out.builder.text));
            is_in("# ¶ 🔗 ↩ ↩\u{fe0e}", seen.trim())
                || self.heading.is_some_and(|heading| heading.summary.text > link.summary.text)
                    && (!seen.contains(char::is_alphanumeric) || seen.trim() == "Permalink")
        }
    }

    /// What stands before and after a quotation, a power or an index.
    pub(super) fn marks(&self, id: Id, element: &Element) -> [&'static str; 2] {
        let seen = decoded(&self.nodes.preview(id, self.out.builder.text));
        let (seen, last) = (seen.trim(), self.out.builder.last_char().unwrap_or(' '));
        let is_ordinal = last.is_ascii_digit() && is_in("st nd rd th er re ème º ª", seen);
        let is_note_mark =
            element.summary.linked > 0 || ".,;:".contains(last) && self.out.is_in_word();
        match element.role {
            Role::Quotation => ["“", "”"],
            Role::Subscript if is_simple(seen) => ["_", ""],
            Role::Subscript => ["_(", ")"],
            _ if is_ordinal || is_in("® ™ © * † ‡", seen) || seen.starts_with('[') => {
                ["", ""]
            }
            _ if is_note_mark => ["[", "]"],
            _ if is_simple(seen) => ["^", ""],
            _ => ["^(", ")"],
        }
    }

    /// An image is seen as its description.
    pub(super) fn image(&mut self, id: Id, image: &Element, tag: Range<usize>) {
        let alt = image.get("alt").unwrap_or_default().trim();
        let is_file_name =
            alt.rsplit_once('.').is_some_and(|(_, end)| is_in("png jpg jpeg gif svg", end));
        if alt.is_empty() || is_file_name {
            return;
        }
        let above = std::iter::successors(self.nodes[id].parent, |id| self.nodes[*id].parent);
        let block = above
            .take(4)
            .filter_map(|id| self.nodes.element(id))
            .find(|element| !matches!(element.role, Role::Inline | Role::Link));
        let is_alone = block.is_some_and(|block| block.summary.text == alt.len());
        let is_formula = image.get("class").is_some_and(|class| class.contains("math"));
        let is_figure = (is_alone || alt.len() > LONG_DESCRIPTION && !is_formula)
            && self.out.layout == Layout::Running
            && self.heading.is_none();
        if is_figure {
            let title = image.get("title").filter(|title| title.trim() != alt).unwrap_or_default();
            self.begin(tag.start, Kind::Whole, Layout::Figure);
            self.out.replace(tag.clone(), format!("{alt} {title}").trim_end());
            self.end(tag.end, Layout::Running);
        } else {
            let style = std::mem::replace(&mut self.out.style, Style::Link);
            self.out.space(tag.start);
            self.out.replace(tag.clone(), alt);
            self.out.style = style;
            if self.out.builder.text[tag.end..]
                .starts_with(|c: char| c.is_alphanumeric() || c == '<')
            {
                self.out.space(tag.end);
            }
        }
    }

    pub(super) fn formula(&mut self, id: Id, math: &Element, start: usize) {
        let last = self.nodes.descendants(id).last().unwrap_or(id);
        let end = math.end.unwrap_or(self.nodes[last].source.end);
        let line = as_line(self.nodes, id, self.out.builder.text);
        let style = std::mem::replace(&mut self.out.style, Style::Code);
        self.out.replace(start..end.max(start), line.trim());
        self.out.style = style;
    }
}
