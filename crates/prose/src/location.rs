//! Where a stretch of text lies: its lines, its page, its sections and its time.

use std::ops::{Range, RangeInclusive};

use dsgseg_corpus::text::trimmed;

use crate::Prose;
use crate::block::Block;
use crate::content::push_running;

/// A heading is cut to this many bytes, since every segment below it repeats it.
const MAX_HEADING: usize = 300;

/// Where a stretch of text lies.
#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    /// The lines of its first and last characters that are not white space, from 1.
    pub lines: RangeInclusive<usize>,
    /// The page on which it starts, from 1, if the text has form feeds or marks of pages.
    pub page: Option<usize>,
    /// The titles of the sections that enclose its start, outermost first. The first may be the title
    /// in front matter, or that of a web page.
    pub headings: Vec<String>,
    /// Whether it starts with the last of those.
    pub has_heading: bool,
    /// When it is spoken, if the text is timed.
    pub seconds: Option<Range<f64>>,
}

impl Prose<'_> {
    /// The place of each stretch. They must be in order, and must not overlap.
    pub fn places(
        &self,
        stretches: impl Iterator<Item = Range<usize>>,
    ) -> impl Iterator<Item = Location> {
        let (text, pages) = (self.text, &self.pages);
        let title = self.read.title.as_deref().map(one_line).filter(|title| !title.is_empty());
        let (mut counted, mut line) = (0, 1);
        let mut blocks = self.read.blocks.iter().peekable();
        let mut open: Vec<(u8, &Block)> = Vec::new();
        stretches.map(move |bytes| {
            let ink = Some(trimmed(text, bytes.clone()))
                .filter(|ink| !ink.is_empty())
                .unwrap_or(bytes.start..bytes.start);
            line += line_ends(text, counted..ink.start);
            counted = ink.start;
            // A running header and its form feed may come before the first word.
            let first_word = self
                .read
                .blocks_in(&bytes)
                .next()
                .map_or(ink.start, |block| block.range.start.max(ink.start));

            let opens = |block: &&Block| {
                block.range.end <= bytes.start
                    || block.kind.leads() && block.range.start < bytes.end
            };
            while let Some(block) = blocks.next_if(opens) {
                if let Some(level) = block.kind.level() {
                    open.retain(|(earlier, _)| *earlier < level);
                    open.push((level, block));
                }
            }
            let mut headings: Vec<_> = open.iter().map(|(_, block)| self.title_of(block)).collect();
            headings.retain(|heading| !heading.is_empty());
            if let Some(title) = &title
                && !headings.first().is_some_and(|first| first.eq_ignore_ascii_case(title))
            {
                headings.insert(0, title.clone());
            }
            Location {
                lines: line..=line + line_ends(text, ink.clone()),
                page: pages[..pages.partition_point(|&(at, _)| at <= first_word)]
                    .last()
                    .map(|&(_, page)| page),
                headings,
                has_heading: open.last().is_some_and(|(_, heading)| {
                    heading.range.end > bytes.start && !self.title_of(heading).is_empty()
                }),
                seconds: self.seconds(bytes),
            }
        })
    }

    /// When these bytes are spoken. Inside a cue, time is taken to pass evenly with the text.
    pub fn seconds(&self, bytes: Range<usize>) -> Option<Range<f64>> {
        let cues = &self.read.cues;
        let time = |cue: usize, at: usize| {
            let crate::block::Cue { bytes, seconds } = &cues[cue];
            let share =
                (at.clamp(bytes.start, bytes.end) - bytes.start) as f64 / bytes.len().max(1) as f64;
            (1000.0 * (seconds.start + share * (seconds.end - seconds.start))).round() / 1000.0
        };
        let first = cues
            .partition_point(|cue| cue.bytes.end <= bytes.start)
            .min(cues.len().checked_sub(1)?);
        let last =
            cues.partition_point(|cue| cue.bytes.start < bytes.end).saturating_sub(1).max(first);
        Some(time(first, bytes.start)..time(last, bytes.end))
    }

    /// The line of a code fence that is never closed, which makes all the rest one block of code.
    pub fn unclosed_fence(&self) -> Option<usize> {
        self.read.unclosed_fence.map(|at| 1 + line_ends(self.text, 0..at))
    }

    /// The size in bytes of the last words, if the text says when they start but not when they end.
    pub fn open_end(&self) -> usize {
        let last = self.read.cues.last().filter(|_| self.read.has_open_end);
        last.map_or(0, |cue| self.read.visible.of(cue.bytes.clone()).len())
    }

    fn title_of(&self, heading: &Block) -> String {
        let seen = self.read.seen(heading);
        // Plain text keeps the marks of a lone Markdown heading.
        one_line(seen.trim_start_matches('#').strip_prefix(' ').unwrap_or(seen))
    }
}

fn one_line(heading: &str) -> String {
    let mut line = String::new();
    push_running(&heading[..heading.floor_char_boundary(MAX_HEADING)], &mut line);
    line.replace('\n', " ")
}

/// The number of line ends in these bytes. A carriage return alone is one.
fn line_ends(text: &str, bytes: Range<usize>) -> usize {
    let text = text.as_bytes();
    bytes
        .filter(|&at| text[at] == b'\n' || text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'))
        .count()
}
