//! What a reader, or an embedding model, should see of a stretch of text.

use std::ops::Range;

use dsgseg_corpus::text::is_unspaced;

use crate::Prose;
use crate::block::{Block, Blocks, Break, Kind, LINE_ENDS};

/// A first row of more bytes than this is too long to repeat in each part of a divided table.
const MAX_HEADER: usize = 500;

impl Prose<'_> {
    /// These bytes without markup, timings or page furniture. Running text is on one line a paragraph,
    /// and code and tables keep their lines. Footnotes come last.
    pub fn content(&self, bytes: Range<usize>) -> String {
        let mut content = String::new();
        self.read.push_content(&bytes, &mut content);
        if let Some(notes) = &self.read.notes {
            notes.push_content(&bytes, &mut content);
        }
        content
    }

    /// The header of the table that a cut at `at` would divide, if that comes before the cut.
    pub fn table_header(&self, at: usize) -> Option<&str> {
        let table = self.blocks_in(&(at..at)).find(|block| block.kind == Kind::Table)?;
        let has_rest = !self.read.visible.of(at..table.range.end).trim_start().is_empty();
        let before = self.read.visible.of(table.range.start..at).trim_start();
        let (header, _) = before[..before.floor_char_boundary(MAX_HEADER)].split_once('\n')?;
        has_rest.then_some(header)
    }

    /// The blocks that overlap these bytes, or that hold the place of an empty range.
    pub(crate) fn blocks_in(&self, bytes: &Range<usize>) -> impl Iterator<Item = &Block> {
        self.read.blocks_in(bytes)
    }
}

impl Blocks {
    fn push_content(&self, bytes: &Range<usize>, content: &mut String) {
        let mut after_paragraph = true;
        for block in self.blocks_in(bytes).filter(|block| block.kind != Kind::Lead) {
            let part = block.range.start.max(bytes.start)..block.range.end.min(bytes.end);
            let seen = self.visible.of(part.clone());
            if seen.trim().is_empty() {
                continue;
            }
            let is_set_off = block.kind.leads() || matches!(block.kind, Kind::Whole | Kind::Table);
            if !content.is_empty() {
                let is_apart = after_paragraph || is_set_off || block.before >= Break::Paragraph;
                *content += if is_apart { "\n\n" } else { "\n" };
            }
            after_paragraph = is_set_off;
            if self.visible.of(block.range.start..part.start).trim_start().is_empty() {
                *content += self.marker(block);
            }
            match block.kind {
                Kind::Whole | Kind::Table => {
                    *content += seen.trim_start_matches(LINE_ENDS).trim_end()
                }
                _ => push_as_line(seen, content),
            }
        }
    }

    fn marker(&self, block: &Block) -> &str {
        let found = self.markers.binary_search_by_key(&block.range.start, |(start, _)| *start);
        found.map_or("", |place| &self.markers[place].1)
    }

    fn blocks_in(&self, bytes: &Range<usize>) -> impl Iterator<Item = &Block> {
        let end = bytes.end;
        let first = self.blocks.partition_point(|block| block.range.end <= bytes.start);
        self.blocks[first..].iter().take_while(move |block| block.range.start < end)
    }
}

/// Appends `text` with single spaces. Where Chinese or Thai was only wrapped, none is put in.
pub(crate) fn push_as_line(text: &str, line: &mut String) {
    let start = line.len();
    for part in text.split(LINE_ENDS) {
        for (place, word) in part.split_whitespace().enumerate() {
            let is_wrap =
                place == 0 && word.starts_with(is_unspaced) && line.ends_with(is_unspaced);
            if line.len() > start && !is_wrap {
                line.push(' ');
            }
            line.push_str(word);
        }
    }
}
