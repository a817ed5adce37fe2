//! A text as a list of sentences.

use std::ops::Range;

use dsgseg_text::{Language, Sentence, trimmed};
use rayon::prelude::*;

use crate::block::{Block, Blocks, Break, Kind, LINE_ENDS, ends_sentence};
use crate::fragments::{self, Fragment};
use crate::span::Span;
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
    text: &'a str,
    visible: Visible,
    spans: Vec<Span>,
}

impl<'a> Prose<'a> {
    /// Finds the sentences of `text`, in time linear in its length. Markup that cannot be parsed is
    /// read as plain text.
    pub fn read(text: &'a str, markup: Markup) -> Self {
        Self::read_in(text, markup, None)
    }

    /// As [`Self::read`]. The language is detected unless it is given.
    pub fn read_in(text: &'a str, markup: Markup, language: Option<Language>) -> Self {
        let read = readers::read(text, markup).unwrap_or_else(|| readers::plain::read(text));
        let language = language.unwrap_or_else(|| read.language());
        let Blocks { visible, blocks } = read;
        let bodies: Vec<_> =
            blocks.par_iter().map(|block| bodies(text, &visible, block, language)).collect();

        let mut spans = Vec::new();
        let mut previous_end = 0;
        // Where the headings that wait for a sentence start.
        let mut headings = None;
        for (block, bodies) in blocks.iter().zip(bodies) {
            let (mut before, mut opening) = (block.before, Some(block.range.start));
            for body in bodies.into_iter().filter(|body| !body.is_empty()) {
                if body.start < previous_end {
                    continue;
                }
                let start = match opening.take() {
                    Some(opening) => {
                        cut_before_block(text, previous_end..opening.max(previous_end))
                    }
                    None => cut_in_block(text, &visible, previous_end..body.start),
                };
                previous_end = body.end;
                if matches!(block.kind, Kind::Heading(_)) {
                    headings.get_or_insert(start);
                } else if let Some(start) = headings.take() {
                    spans.push(Span { start, body, before: Break::Section });
                } else {
                    spans.push(Span { start, body, before });
                }
                before = Break::Plain;
            }
        }
        match spans.first_mut() {
            Some(first) => first.start = 0,
            None if text.trim().is_empty() => {}
            None => spans.push(Span { start: 0, body: 0..text.len(), before: Break::Plain }),
        }
        Self { text, visible, spans }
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
        let seen = self.visible.of(bytes);
        Sentence::new(&seen[..seen.floor_char_boundary(MAX_READ)])
    }

    /// For each gap, what the text's structure adds to the log-odds of a boundary.
    ///
    /// The weights are relative to the text's average gap, so structure moves boundaries to
    /// paragraph breaks and headings more than it adds them, and says nothing (exactly 0) when
    /// every gap looks the same.
    pub fn structure(&self) -> Vec<f32> {
        let weights = self.spans.iter().skip(1).map(|span| span.before.weight());
        let mean = weights.clone().sum::<f64>() / weights.len() as f64;
        weights.map(|weight| (weight / mean).ln() as f32).collect()
    }

    /// Whether a model of English can be expected to read this text.
    pub fn is_english(&self) -> bool {
        const SAMPLE: usize = 500;
        let sample = (0..self.spans.len()).step_by(self.spans.len() / SAMPLE + 1);
        dsgseg_text::is_english(&sample.map(|index| self.sentence(index)).collect::<Vec<_>>())
    }

    /// The sentences' spans, with any that exceeds `max_chars` divided until none does. They tile
    /// the text, even a blank one.
    pub fn fragments(&self, max_chars: Option<usize>) -> Vec<Fragment> {
        let blank = [Span { start: 0, body: 0..0, before: Break::Plain }];
        let spans = if self.spans.is_empty() { &blank } else { &self.spans[..] };
        fragments::fit(self.text, spans, max_chars.unwrap_or(usize::MAX))
    }
}

/// The sentences of a block.
fn bodies(text: &str, visible: &Visible, block: &Block, language: Language) -> Vec<Range<usize>> {
    if !block.kind.is_running() {
        return vec![trimmed(text, block.range.clone())];
    }
    let mut bodies = Vec::new();
    for body in visible.sentences(block.range.clone(), language) {
        let seen = visible.of(body.clone());
        let limit = if ends_sentence(seen) { MAX_STOPPED } else { MAX_UNSTOPPED };
        if seen.len() > limit && seen.chars().nth(limit).is_some() {
            let parts = fragments::divide(text, body, STAND_IN_LENGTH).into_iter();
            let parts = parts.filter(|part| !visible.of(part.clone()).trim().is_empty());
            bodies.extend(parts.map(|part| trimmed(text, part)));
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
    match stretch.rfind(LINE_ENDS) {
        Some(line_end) => between.start + line_end + 1,
        None => {
            between.end
                - stretch.trim_start_matches(|c: char| !c.is_whitespace()).trim_start().len()
        }
    }
}

#[cfg(test)]
mod tests;
