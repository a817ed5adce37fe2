//! A text as a list of sentences.

use std::ops::Range;

use dsgseg_corpus::text::{Language, Sentence, ends_sentence, trimmed};
use rayon::prelude::*;

use crate::block::{Block, Blocks, Break, Kind, LINE_ENDS};
use crate::divide::{cut_point, divide};
use crate::grain::{self, GRAIN};
use crate::visible::Visible;
use crate::{Markup, readers};

/// Past these lengths, in characters, a "sentence" with or without a full stop is taken for
/// unpunctuated text, and divided into stand-in sentences so that it can still be cut by topic.
const MAX_STOPPED: usize = 2000;
const MAX_UNSTOPPED: usize = 600;
const STAND_IN_LENGTH: usize = 150;

/// Scorers read this many bytes of a sentence, which bounds the memory that one can take.
const MAX_READ: usize = 8000;

/// A text and its sentences. A blank text has none; any other has at least one.
pub struct Prose<'a> {
    pub(crate) text: &'a str,
    pub(crate) read: Blocks,
    pub(crate) spans: Vec<Span>,
    /// Where each page starts, and its number.
    pub(crate) pages: Vec<(usize, usize)>,
    language: Language,
}

/// A sentence with the headings before it and the white space after it.
pub(crate) struct Span {
    /// Where a cut before this sentence falls. The span ends where the next one starts.
    pub(crate) start: usize,
    /// The sentence itself.
    pub(crate) body: Range<usize>,
    pub(crate) before: Break,
    /// The highest level among the headings before it, or 0 if it has none.
    pub(crate) level: u8,
}

impl<'a> Prose<'a> {
    /// Finds the sentences of `text`, in time linear in its length. Markup that cannot be parsed is
    /// read as plain text.
    pub fn read(text: &'a str, markup: Markup) -> Self {
        Self::read_in(text, markup, None)
    }

    /// As [`Self::read`]. The language is detected unless it is given.
    pub fn read_in(text: &'a str, markup: Markup, language: Option<Language>) -> Self {
        let read = readers::read(text, markup)
            .or_else(|| readers::read(text, Markup::Text))
            .unwrap_or_default();
        let language = language.unwrap_or_else(|| read.language());
        let mut spans = spans(text, &read, language);
        match spans.first_mut() {
            Some(first) => first.start = 0,
            None if text.trim().is_empty() => {}
            None => {
                spans.push(Span { start: 0, body: 0..text.len(), before: Break::Plain, level: 0 })
            }
        }
        let pages = readers::page_starts(text, &read.visible);
        Self { text, read, spans, pages, language }
    }

    /// The language that was given or detected.
    pub fn language(&self) -> Language {
        self.language
    }

    /// Whether the text says when its words are spoken.
    pub fn is_timed(&self) -> bool {
        !self.read.cues.is_empty()
    }

    /// The number of sentences.
    pub fn sentence_count(&self) -> usize {
        self.spans.len()
    }

    /// A sentence as a scorer should read it: no heading and no markup. The models were trained
    /// on text without either.
    pub fn sentence(&self, index: usize) -> Sentence {
        self.excerpt(self.spans[index].body.clone())
    }

    /// What a reader sees of these bytes of the text, or of the first few thousand.
    pub fn excerpt(&self, bytes: Range<usize>) -> Sentence {
        let seen = self.read.visible.of(bytes);
        Sentence::new(&seen[..seen.floor_char_boundary(MAX_READ)])
    }

    /// What the author put at each gap.
    pub fn breaks(&self) -> impl ExactSizeIterator<Item = Break> + Clone {
        self.spans.iter().skip(1).map(|span| span.before)
    }

    /// The level of the highest heading above each sentence, where 1 is the highest.
    pub fn heading_levels(&self) -> impl Iterator<Item = Option<usize>> {
        self.spans.iter().map(|span| (span.level > 0).then_some(span.level.into()))
    }

    /// Whether a heading of this level, or of a higher one, stands at this gap.
    pub fn has_heading(&self, gap: usize, level: usize) -> bool {
        (1..=level).contains(&self.spans[gap + 1].level.into())
    }
}

fn spans(text: &str, read: &Blocks, language: Language) -> Vec<Span> {
    /// Blocks that are split into sentences side by side.
    const AT_ONCE: usize = 4096;
    let split = |block| (block, bodies(text, read, block, language));
    let blocks = read
        .blocks
        .chunks(AT_ONCE)
        .flat_map(|blocks| blocks.par_iter().map(split).collect::<Vec<_>>());

    let (mut spans, mut previous_end) = (Vec::new(), 0);
    // The headings that wait for a sentence.
    let mut waiting: Option<Span> = None;
    for (block, bodies) in blocks {
        let (mut before, mut opening) = (block.before, Some(block.range.start));
        for body in bodies {
            if body.is_empty() || body.start < previous_end {
                continue;
            }
            let start = match opening.take() {
                Some(opening) => cut_before_block(text, previous_end..opening.max(previous_end)),
                None => cut_in_block(text, &read.visible, previous_end..body.start),
            };
            previous_end = body.end;
            let mut span = waiting.take().unwrap_or(Span { start, body: 0..0, before, level: 0 });
            if block.kind.leads() {
                let is_weak = block.kind == Kind::Label;
                span.before =
                    span.before.max(if is_weak { Break::Paragraph } else { Break::Section });
                if let Some(level) = block.kind.level() {
                    span.level = if span.level == 0 { level } else { span.level.min(level) };
                }
                waiting = Some(span);
            } else {
                spans.push(Span { body, ..span });
            }
            before = Break::Plain;
        }
    }
    spans
}

/// The sentences of a block.
fn bodies(text: &str, read: &Blocks, block: &Block, language: Language) -> Vec<Range<usize>> {
    if !block.kind.is_running() {
        return vec![trimmed(text, block.range.clone())];
    }
    let visible = &read.visible;
    let mut sentences = visible.sentences(block.range.clone(), language);
    if !read.cues.is_empty() {
        sentences =
            sentences.into_iter().flat_map(|body| readers::divide_speech(read, body)).collect();
    }
    let is_tiny =
        grain::applies(text, || (block.range.len(), sentences.len())) && sentences.len() > 8;
    let mut bodies: Vec<Range<usize>> = Vec::new();
    for body in sentences {
        let seen = visible.of(body.clone());
        let limit = if ends_sentence(seen) { MAX_STOPPED } else { MAX_UNSTOPPED };
        if seen.len() > limit
            && seen.split_whitespace().map(|word| word.chars().count() + 1).sum::<usize>() > limit
        {
            bodies.extend(visible.divide(body, |seen, range| {
                divide(seen, range, STAND_IN_LENGTH, &|at, next| cut_point(&seen[..at], next))
            }));
        } else if let Some(last) = bodies.last_mut().filter(|last| is_tiny && last.len() < GRAIN) {
            last.end = body.end;
        } else {
            bodies.push(body);
        }
    }
    bodies
}

/// Where to cut between two sentences of a block: after the space that is seen there, and so never
/// inside a tag or a footnote. Indentation goes with the second sentence.
fn cut_in_block(text: &str, visible: &Visible, between: Range<usize>) -> usize {
    let end = visible.end_of(between.clone()).unwrap_or(between.start);
    let space = between.start + text[between.start..end].trim_end().len();
    text[space..end].rfind(LINE_ENDS).map_or(end, |line_end| space + line_end + 1)
}

/// Where to cut in the stretch between two blocks, so that closing markup stays with the first
/// and opening markup and indentation go with the second.
fn cut_before_block(text: &str, between: Range<usize>) -> usize {
    let stretch = &text[between.clone()];
    let Some(last_line_end) = stretch.rfind(LINE_ENDS) else {
        return between.end
            - stretch.trim_start_matches(|c: char| !c.is_whitespace()).trim_start().len();
    };
    // Lines such as `<a id="x"></a>` and `:::tip` open what follows them.
    let opens = |line: &str| {
        let is_opener =
            ["<", "!!!", "???", ":::", "\\begin", ".. _"].iter().any(|mark| line.starts_with(mark));
        is_opener && !line.starts_with("</") && line != ":::"
    };
    let (mut cut, mut end) = (last_line_end + 1, last_line_end);
    while let Some(line_end) = stretch[..end].rfind(LINE_ENDS) {
        match stretch[line_end + 1..end].trim() {
            "" => {}
            line if opens(line) => cut = line_end + 1,
            _ => break,
        }
        end = line_end;
    }
    between.start + cut
}

#[cfg(test)]
mod tests;
