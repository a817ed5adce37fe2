//! Markdown, read by pulldown-cmark.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::builder::Builder;
use super::html::{Html, show_text};
use super::without_lone_returns;
use crate::block::{Blocks, Break, Kind};
use crate::visible::Style;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

pub(super) fn read(text: &str) -> Blocks {
    let mut reader =
        Reader { found: Builder::new(text), html: Html::default(), links: 0, images: 0 };
    let mut source = without_lone_returns(text);
    if let Some(end) = front_matter(&source) {
        reader.found.begin(0, Kind::Heading(0));
        reader.found.end(end);
        source.replace_range(..end, &"\n".repeat(end));
    }
    let source = without_kramdown(&source);
    for (event, range) in Parser::new_ext(&source, EXTENSIONS).into_offset_iter() {
        reader.take(&event, range, &source);
    }
    reader.found.finish()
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

/// A copy, byte for byte, in which CommonMark sees what Jekyll's and MkDocs's dialect means.
/// Attributes such as `{: .note}` and `{#id}` become empty tags, and a line that only opens an element
/// with Markdown inside becomes blank.
fn without_kramdown(text: &str) -> String {
    let mut copy = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let content = line.trim();
        let opens = content.starts_with('<') && content.contains(" markdown=");
        if opens && content.find('>') == Some(content.len() - 1) || content == "</div>" {
            copy.push_str(&" ".repeat(line.len() - 1));
            copy.push('\n');
            continue;
        }
        for part in line.split_inclusive('}') {
            let start = part.rfind('{').filter(|&at| {
                part.ends_with('}')
                    && (part[at..].starts_with("{:") || part[at..].starts_with("{#"))
            });
            copy.push_str(&part[..start.unwrap_or(part.len())]);
            // An unknown, empty element is seen as nothing.
            copy.extend(start.map(|at| format!("<{}>", "x".repeat(part.len() - at - 2))));
        }
    }
    copy
}

struct Reader<'a> {
    found: Builder<'a>,
    html: Html,
    /// How many links are open.
    links: usize,
    /// How many images are open. Their descriptions are not seen.
    images: usize,
}

impl Reader<'_> {
    fn take(&mut self, event: &Event, range: Range<usize>, source: &str) {
        let found = &mut self.found;
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                found.begin(range.start, Kind::Heading(*level as usize));
            }
            Event::Start(Tag::CodeBlock(_) | Tag::Table(_)) => {
                found.begin(range.start, Kind::Whole)
            }
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Table) => {
                found.end(range.end)
            }
            Event::Rule => found.separate(Break::Section),
            Event::Start(Tag::Paragraph) => {
                found.abandon();
                found.paragraph();
            }
            Event::Start(Tag::Item) => found.separate(Break::Plain),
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
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::TableCell) => {
                found.space(range.end)
            }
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
