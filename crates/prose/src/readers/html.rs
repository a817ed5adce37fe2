//! HTML, read by html5gum's tokenizer, which says where each tag is.

use std::ops::Range;

use dsgseg_corpus::text::trimmed;
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::builder::Builder;
use super::is_in;
use crate::block::{Blocks, Break, Kind, LINE_ENDS};
use crate::visible::Style;

/// Elements that are no part of a page's text.
const HIDDEN: &str =
    "title script style template noscript nav footer button select textarea svg math iframe rt";
/// Footnote marks and links beside headings, as MediaWiki, Sphinx and GitHub write them.
const HIDDEN_CLASSES: &str = "reference mw-editsection headerlink footnote-ref sr-only navbox";
const PARAGRAPHS: &str =
    "p div section article main header aside blockquote details summary address";

pub(super) fn read(text: &str) -> Blocks {
    let mut found = Builder::new(text);
    Html::default().read(text, 0, &mut found);
    found.finish()
}

/// What must be remembered between stretches of HTML, which Markdown may interrupt.
#[derive(Default)]
pub(super) struct Html {
    /// The hidden element that is open, and how many of that name are.
    hidden: Option<(String, usize)>,
    is_link: bool,
    is_code: bool,
}

impl Html {
    pub(super) fn is_hiding(&self) -> bool {
        self.hidden.is_some()
    }

    /// Reads `html`, which starts at `offset` in the text.
    pub(super) fn read(&mut self, html: &str, offset: usize, found: &mut Builder) {
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        let place = |span: html5gum::Span| {
            let [start, end] =
                [span.start, span.end].map(|at| offset + html.floor_char_boundary(at));
            start..end.max(start)
        };
        for Ok(token) in Tokenizer::new_with_emitter(html, emitter) {
            match token {
                Token::StartTag(tag) => self.open(&tag, place(tag.span), found),
                Token::EndTag(tag) => {
                    self.close(&String::from_utf8_lossy(&tag.name), place(tag.span), found);
                }
                // In a table, only a row's end may start a line.
                Token::String(text) if !self.is_hiding() && found.is_in_table() => {
                    show_words(place(text.span), found);
                }
                Token::String(text) if !self.is_hiding() => {
                    let link = if self.is_link { Style::Link } else { Style::Text };
                    show_text(
                        place(text.span),
                        if self.is_code { Style::Code } else { link },
                        found,
                    );
                }
                _ => {}
            }
        }
    }

    fn open(&mut self, tag: &StartTag<usize>, range: Range<usize>, found: &mut Builder) {
        let name = &*String::from_utf8_lossy(&tag.name);
        if let Some((hidden, depth)) = &mut self.hidden {
            *depth += usize::from(hidden == name && !tag.self_closing);
            return;
        }
        if is_hidden(name, tag) {
            self.hidden = (!tag.self_closing).then(|| (name.to_owned(), 1));
            return;
        }
        match name {
            "a" => self.is_link = !tag.self_closing,
            "code" | "kbd" | "tt" => self.is_code = true,
            "br" => found.space(range.end),
            "td" | "th" => found.cell(range.clone()),
            "tr" => found.end_row(range.start),
            "table" => found.begin(range.start, Kind::Table),
            "hr" => found.separate(Break::Section),
            "ul" | "ol" | "dl" => found.lists += 1,
            "pre" | "figure" => found.begin(range.start, Kind::Whole),
            _ => heading_level(name)
                .into_iter()
                .for_each(|it| found.begin(range.start, Kind::Heading(it))),
        }
        if starts_block(name) && !found.is_in_table() {
            found.space(range.start);
            found.paragraph();
            found.opens_at(range.start);
        }
    }

    fn close(&mut self, name: &str, range: Range<usize>, found: &mut Builder) {
        if let Some((hidden, depth)) = &mut self.hidden {
            *depth -= usize::from(hidden == name);
            self.hidden.take_if(|(_, depth)| *depth == 0);
            return;
        }
        match name {
            "a" => self.is_link = false,
            "code" | "kbd" | "tt" => self.is_code = false,
            "ul" | "ol" | "dl" => found.lists = found.lists.saturating_sub(1),
            "tr" | "caption" => found.end_row(range.end),
            "table" => {
                found.end_row(range.start);
                found.end(range.end);
            }
            "pre" | "figure" => found.end(range.end),
            _ => heading_level(name).into_iter().for_each(|_| found.end(range.end)),
        }
        if starts_block(name) {
            (self.is_link, self.is_code) = (false, false);
            found.separate(Break::Plain);
            found.forget_opening();
        }
    }
}

fn starts_block(name: &str) -> bool {
    is_in(PARAGRAPHS, name) || is_in("ul ol dl li dt dd", name)
}

fn heading_level(name: &str) -> Option<u8> {
    name.strip_prefix('h')?.parse().ok().filter(|level| (1..=6).contains(level))
}

fn is_hidden(name: &str, tag: &StartTag<usize>) -> bool {
    let has = |attribute: &str, values: &str| {
        let found = tag.attributes.get(attribute.as_bytes());
        let found = found.map(|value| String::from_utf8_lossy(&value.value)).unwrap_or_default();
        found.split_whitespace().any(|value| is_in(values, value))
    };
    // Only these are sure to have an end tag. Sphinx calls every link a reference.
    let by_attribute = is_in("div span sup a section aside ul", name)
        && (has("role", "navigation contentinfo search")
            || has("class", HIDDEN_CLASSES) && !(name == "a" && has("class", "reference")));
    is_in(HIDDEN, name) || by_attribute
}

/// Shows text with its lines joined, and nothing if it is only indentation.
fn show_words(range: Range<usize>, found: &mut Builder) {
    let Some(text) =
        found.text.get(range.clone()).filter(|text| !text.trim().is_empty() || *text == " ")
    else {
        return;
    };
    let mut start = range.start;
    for part in text.split_inclusive(LINE_ENDS) {
        let line = trimmed(found.text, start..start + part.len());
        let line = if part.len() == text.len() && !part.ends_with(LINE_ENDS) {
            range.clone()
        } else {
            line
        };
        if line.start > range.start && !line.is_empty() {
            found.space(line.start);
        }
        show_text(line, Style::Text, found);
        start += part.len();
    }
}

/// Shows text that may hold entities such as `&eacute;`.
pub(super) fn show_text(range: Range<usize>, style: Style, found: &mut Builder) {
    let Some(text) = found.text.get(range.clone()) else { return };
    let mut shown = range.start;
    for (at, _) in text.match_indices('&') {
        let name =
            text[at + 1..].bytes().take_while(|it| it.is_ascii_alphanumeric() || *it == b'#');
        let entity = text.get(at..at + name.count() + 2).filter(|entity| entity.ends_with(';'));
        if let Some(entity) = entity {
            let start = range.start + at;
            found.show(shown..start, style);
            shown = start + entity.len();
            found.replace(start..shown, &html_escape::decode_html_entities(entity));
        }
    }
    found.show(shown..range.end, style);
}
