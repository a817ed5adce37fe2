//! Markdown, read by pulldown-cmark.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::block::{Block, Blocks, Break, Kind, LINE_ENDS, is_full_stop};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);

/// The blocks of a Markdown text. Only what a reader would see is kept in the clean copy.
pub(crate) fn read(text: &str) -> Blocks {
    let mut reader = Reader {
        text,
        found: Blocks { clean: String::with_capacity(text.len()), blocks: Vec::new() },
        before: None,
        lists: 0,
        links: 0,
    };
    for (event, range) in
        Parser::new_ext(&without_lone_returns(text), EXTENSIONS).into_offset_iter()
    {
        reader.take(&event, range);
    }
    reader.pad_to(text.len());
    reader.found
}

/// A copy with a line feed for each lone carriage return, byte for byte. The parser takes one for a
/// line end in only some places, and not in code blocks.
fn without_lone_returns(text: &str) -> String {
    let is_lone = |at: usize| !text[at + 1..].starts_with('\n');
    text.char_indices().map(|(at, c)| if c == '\r' && is_lone(at) { '\n' } else { c }).collect()
}

struct Reader<'a> {
    text: &'a str,
    found: Blocks,
    /// The break before the next text, or `None` if that text continues the last block.
    before: Option<Break>,
    /// How many lists are open.
    lists: usize,
    /// How many links and images are open.
    links: usize,
}

impl Reader<'_> {
    fn take(&mut self, event: &Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::Heading { .. } | Tag::MetadataBlock(_)) => {
                self.push(range, Kind::Heading)
            }
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Table(_)) => {
                self.push(range, Kind::Whole);
            }
            Event::Rule => self.separate(Break::Section),
            // A list continues the sentence that introduces it, and its items continue each other.
            Event::Start(Tag::Paragraph) if self.lists == 0 => self.separate(Break::Paragraph),
            Event::Start(Tag::Paragraph | Tag::Item) => self.separate(Break::Plain),
            Event::Start(Tag::List(_)) => self.lists += 1,
            Event::End(TagEnd::List(_)) => self.lists -= 1,
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => self.links += 1,
            Event::End(TagEnd::Link | TagEnd::Image) => self.links -= 1,
            Event::Text(_) => self.show(range, self.links > 0),
            Event::Code(_) => self.show(range, true),
            _ => {}
        }
    }

    fn separate(&mut self, by: Break) {
        self.before = self.before.max(Some(by));
    }

    fn push(&mut self, range: Range<usize>, kind: Kind) {
        let start = self.found.blocks.last().map_or(0, |last| last.range.end).max(range.start);
        let before = self.before.take().unwrap_or(Break::Plain);
        self.found.blocks.push(Block { range: start..range.end.max(start), kind, before });
    }

    /// Adds visible text. No sentence may end inside a link or inline code, so if `is_unbroken`
    /// its full stops are left out.
    fn show(&mut self, range: Range<usize>, is_unbroken: bool) {
        if range.start < self.found.clean.len() {
            return;
        }
        let is_hidden =
            |c| LINE_ENDS.contains(&c) || (is_unbroken && (is_full_stop(c) || c == '`'));
        self.pad_to(range.start);
        for (offset, c) in self.text[range.clone()].char_indices().filter(|&(_, c)| !is_hidden(c)) {
            self.pad_to(range.start + offset);
            self.found.clean.push(c);
        }
        match self.found.blocks.last_mut() {
            Some(last) if range.start < last.range.end => {}
            Some(last) if last.kind == Kind::Running && self.before.is_none() => {
                last.range.end = range.end
            }
            _ => self.push(range, Kind::Running),
        }
    }

    fn pad_to(&mut self, length: usize) {
        let clean = &mut self.found.clean;
        clean.extend(std::iter::repeat_n(' ', length - clean.len()));
    }
}
