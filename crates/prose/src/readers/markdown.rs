//! Markdown, read by pulldown-cmark.

mod dialects;
mod fences;
mod front_matter;
mod wrappers;

use std::collections::HashSet;
use std::iter::Peekable;
use std::mem::take;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use self::dialects::as_commonmark;
use self::fences::Fences;
use self::front_matter::front_matter;
use self::wrappers::{Wrapper, fence_title, lone_shortcodes, shortcode_title};
use super::html::Embedded;
use super::tree::Tree;
use super::without_lone_returns;
use crate::block::Blocks;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_DEFINITION_LIST)
    .union(Options::ENABLE_MATH);

pub(super) fn read(text: &str) -> Blocks {
    let (mut tree, mut source) = (Tree::new(text), without_lone_returns(text));
    let mut title = None;
    if let Some((end, stated)) = front_matter(&source) {
        title = stated;
        tree.front_matter(end);
        source.replace_range(..end, &"\n".repeat(end));
    }
    let (source, wrappers) = as_commonmark(source);
    let events = || Parser::new_ext(&source, EXTENSIONS).into_offset_iter();

    // Tags are paired before any is read. Only a text with an end tag needs the extra parse.
    let tags = wrappers.iter().filter(|wrapper| wrapper.is_html);
    let mut html: Vec<_> = tags.map(|wrapper| wrapper.range.clone()).collect();
    if text.contains("</") {
        for (event, range) in events() {
            if matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_)) {
                html.push(range);
            }
        }
    }
    html.sort_by_key(|range| range.start);

    let mut reader = Reader {
        tree,
        source: &source,
        html: Embedded::new(text, html.into_iter()),
        wrappers: wrappers.into_iter().peekable(),
        lone_shortcodes: lone_shortcodes(text),
        numbers: Vec::new(),
        image: None,
        is_in_head: false,
        unclosed_fence: None,
    };
    events().for_each(|(event, range)| reader.take(event, range));
    reader.take_wrappers(text.len());
    Blocks { title, unclosed_fence: reader.unclosed_fence, ..reader.tree.finish() }
}

struct Reader<'a> {
    tree: Tree<'a>,
    /// The text as CommonMark. Each byte is in its place.
    source: &'a str,
    html: Embedded,
    wrappers: Peekable<std::vec::IntoIter<Wrapper>>,
    lone_shortcodes: HashSet<usize>,
    /// For each open list, its last item's number.
    numbers: Vec<Option<u64>>,
    /// The bytes of the open image, its title, and its description so far.
    image: Option<(Range<usize>, String, String)>,
    is_in_head: bool,
    unclosed_fence: Option<usize>,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        if self.image.is_some() {
            return self.take_in_image(event, range);
        }
        if !matches!(event, Event::End(_)) {
            self.take_wrappers(range.start);
        }
        let (tree, written) = (&mut self.tree, &self.source[range.clone()]);
        let original = tree.text.get(range.clone()).unwrap_or_default();
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(TagEnd::Strikethrough) if !written.starts_with("~~") => {
                tree.show(range.end - 1..range.end);
            }
            Event::End(tag) => {
                if matches!(tag, TagEnd::List(_)) {
                    self.numbers.pop();
                }
                self.is_in_head &= tag != TagEnd::TableHead;
                self.name_of(tag).inspect(|name| self.tree.close(name, range.end));
            }
            Event::Text(seen) if *seen == *written => tree.show(range),
            Event::Text(seen) => tree.replace(range, &seen),
            Event::Code(_) => {
                let ticks = written.len() - written.trim_start_matches('`').len();
                tree.wrap("code", range.clone(), range.start + ticks..range.end - ticks);
            }
            Event::InlineMath(_) => tree.wrap("code", range.clone(), range),
            Event::DisplayMath(_) => tree.wrap("pre", range.clone(), range),
            Event::InlineHtml(_) if self.lone_shortcodes.contains(&range.start) => tree.show(range),
            Event::InlineHtml(_) if original.starts_with('{') => {
                tree.replace(range, shortcode_title(original));
            }
            Event::InlineHtml(_) => self.html.read(self.source, range, tree),
            Event::TaskListMarker(is_done) => {
                tree.replace(range, if is_done { "[x] " } else { "[ ] " })
            }
            // The rewritten text has spaces at the ends of lines where the author put none.
            Event::HardBreak if original.starts_with('\\') || original.starts_with("  ") => {
                tree.open("br", range);
            }
            Event::SoftBreak | Event::HardBreak => tree.space(range.end),
            Event::Rule => tree.open("hr", range),
            Event::Html(_) | Event::FootnoteReference(_) => {}
        }
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        let (tree, written) = (&mut self.tree, &self.source[range.clone()]);
        let here = range.start..range.start;
        match tag {
            Tag::Paragraph => return tree.paragraph(range.start),
            Tag::HtmlBlock => {
                tree.paragraph(range.start);
                tree.close("p", range.start);
                return self.html.read(self.source, range, tree);
            }
            Tag::Item => return self.item(range),
            Tag::Image { title, .. } => {
                return self.image = Some((range, title.into_string(), String::new()));
            }
            // Single tildes are more often an index, or "about", than struck text.
            Tag::Strikethrough if !written.starts_with("~~") => {
                return tree.show(range.start..range.start + 1);
            }
            Tag::Link { ref dest_url, .. } => {
                tree.open_with("a", here, vec![("href", dest_url.chars().take(1).collect())]);
                return;
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(ref info)) => {
                let is_last = self.source[range.end..].trim_start().is_empty();
                if is_last && Fences::is_left_open(written) {
                    self.unclosed_fence = Some(range.start);
                }
                let first_line = written.find('\n').unwrap_or(written.len());
                self.tree.label(range.start..range.start + first_line, &fence_title(info));
            }
            Tag::List(_) => self.numbers.push(None),
            Tag::TableHead => self.is_in_head = true,
            _ => {}
        }
        self.name_of(tag.to_end()).inspect(|name| self.tree.open(name, here));
    }

    fn name_of(&self, tag: TagEnd) -> Option<&'static str> {
        Some(match tag {
            TagEnd::Paragraph => "p",
            TagEnd::Heading(level) => ["h1", "h2", "h3", "h4", "h5", "h6"][level as usize - 1],
            TagEnd::CodeBlock => "pre",
            TagEnd::List(_) => "ul",
            TagEnd::Item => "li",
            TagEnd::DefinitionListTitle => "dt",
            TagEnd::DefinitionListDefinition => "dd",
            TagEnd::Table => "table",
            TagEnd::TableHead | TagEnd::TableRow => "tr",
            TagEnd::TableCell if self.is_in_head => "th",
            TagEnd::TableCell => "td",
            TagEnd::Strikethrough => "del",
            TagEnd::Link => "a",
            _ => return None,
        })
    }

    /// An item keeps the number that its author wrote. Where each has the same, they count up.
    fn item(&mut self, range: Range<usize>) {
        let written = self.source[range.clone()].trim_start();
        let rest = written.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = written[..written.len() - rest.len()].parse::<u64>().ok();
        let (Some(number), Some(last)) = (number, self.numbers.last_mut()) else {
            return self.tree.item(range.start..range.start, None);
        };
        let number = *last.insert(last.map_or(number, |last| number.max(last + 1)));
        // A year that ends a sentence may stand alone on its line.
        let is_empty = rest[1..].trim_start().is_empty();
        let marker = if is_empty { String::new() } else { format!("{number}{}", &rest[..1]) };
        self.tree.item(range.start..range.start, Some(marker));
        if is_empty {
            self.tree.show(range);
        }
    }

    fn take_in_image(&mut self, event: Event, range: Range<usize>) {
        let Some((image, title, description)) = &mut self.image else { return };
        match event {
            Event::Text(seen) | Event::Code(seen) | Event::InlineMath(seen) => {
                *description += &seen
            }
            Event::SoftBreak | Event::HardBreak => description.push(' '),
            Event::End(TagEnd::Image) if range == *image => {
                self.tree.open_with(
                    "img",
                    range,
                    vec![("alt", take(description)), ("title", take(title))],
                );
                self.image = None;
            }
            _ => {}
        }
    }

    /// Reads the wrappers that start before `at`.
    fn take_wrappers(&mut self, at: usize) {
        while let Some(wrapper) = self.wrappers.next_if(|wrapper| wrapper.range.start < at) {
            if wrapper.is_html {
                self.html.read(self.tree.text, wrapper.range.clone(), &mut self.tree);
            }
            self.tree.label(wrapper.range, &wrapper.title);
        }
    }
}
