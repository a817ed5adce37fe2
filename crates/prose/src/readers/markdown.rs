//! Markdown, read by pulldown-cmark.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::builder::Builder;
use super::dialects::{Fences, as_commonmark};
use super::html::{Html, show_text};
use super::without_lone_returns;
use crate::block::{Blocks, Break, Kind};
use crate::visible::Style;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_DEFINITION_LIST)
    .union(Options::ENABLE_MATH);

pub(super) fn read(text: &str) -> Blocks {
    let mut reader = Reader {
        found: Builder::new(text),
        html: Html::default(),
        links: 0,
        images: 0,
        unclosed_fence: None,
    };
    let mut source = without_lone_returns(text);
    if let Some(end) = front_matter(&source) {
        reader.found.begin(0, Kind::Lead);
        reader.found.end(end);
        source.replace_range(..end, &"\n".repeat(end));
    }
    let source = as_commonmark(source);
    for (event, range) in Parser::new_ext(&source, EXTENSIONS).into_offset_iter() {
        reader.take(&event, range, &source);
    }
    Blocks { unclosed_fence: reader.unclosed_fence, ..reader.found.finish() }
}

/// Where YAML or TOML at the very top ends. Further down, `---` is a rule.
fn front_matter(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line.trim_end(), *end))
    });
    let mark =
        lines.find(|(line, _)| !line.is_empty()).filter(|it| ["---", "+++"].contains(&it.0))?.0;
    lines.next().filter(|(line, _)| line.contains([':', '=', '[', '#']))?;
    lines.find(|&(line, _)| line == mark || line == "...").map(|(_, end)| end)
}

struct Reader<'a> {
    found: Builder<'a>,
    html: Html,
    /// How many links are open.
    links: usize,
    /// How many images are open. Their descriptions are not seen.
    images: usize,
    unclosed_fence: Option<usize>,
}

impl Reader<'_> {
    fn take(&mut self, event: &Event, range: Range<usize>, source: &str) {
        let found = &mut self.found;
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                found.begin(range.start, Kind::Heading(*level as u8));
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                found.begin(range.start, Kind::Whole);
                let is_last = source[range.end..].trim_start().is_empty();
                if kind.is_fenced() && is_last && Fences::is_left_open(&source[range.clone()]) {
                    self.unclosed_fence = Some(range.start);
                }
            }
            Event::DisplayMath(_) => found.whole(range),
            Event::Start(Tag::Table(_)) => found.begin(range.start, Kind::Table),
            // The bar or the space before a cell stands for its opener.
            Event::Start(Tag::TableCell) => found.cell(
                range.start - usize::from(source[..range.start].ends_with(['|', ' ']))..range.start,
            ),
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => found.end_row(range.end),
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table) => {
                found.end(range.end)
            }
            Event::Rule => found.separate(Break::Section),
            Event::Start(Tag::Paragraph) => {
                found.abandon();
                found.paragraph();
            }
            Event::Start(Tag::Item | Tag::DefinitionListTitle) => found.separate(Break::Plain),
            Event::Start(Tag::DefinitionListDefinition) => found.separate(Break::Bound),
            Event::Start(Tag::List(_)) => found.lists += 1,
            Event::End(TagEnd::List(_)) => found.lists = found.lists.saturating_sub(1),
            Event::Start(Tag::Link { .. }) => self.links += 1,
            Event::End(TagEnd::Link) => self.links -= 1,
            Event::Start(Tag::Image { .. }) => self.images += 1,
            Event::End(TagEnd::Image) => self.images -= 1,
            Event::Start(Tag::HtmlBlock) => {
                found.separate(Break::Plain);
                self.html.read(&source[range.clone()], range.start, found);
            }
            Event::InlineHtml(_) => self.html.read(&source[range.clone()], range.start, found),
            // An element that is left open must not hide the rest of the document.
            Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock | TagEnd::Item) => {
                self.html = Html::default()
            }
            _ if self.images > 0 || self.html.is_hiding() => {}
            Event::SoftBreak | Event::HardBreak => found.space(range.end),
            Event::InlineMath(_) => found.show(range, Style::Link),
            Event::Text(text) => {
                let style = if self.links > 0 { Style::Link } else { Style::Text };
                // The parser gives an entity as a text of its own.
                match text.len() == range.len() {
                    true => found.show(range, style),
                    false => show_text(range, style, found),
                }
            }
            Event::Code(_) => {
                let source = &found.text[range.clone()];
                let ticks = source.len() - source.trim_start_matches('`').len();
                found.show(range.start + ticks..range.end - ticks, Style::Code);
            }
            _ => {}
        }
    }
}
