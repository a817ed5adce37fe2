//! What a segment's content holds, and dividing the fragments whose content is over a limit.
//!
//! Content is a lead and then the segment's own words. The lead is what is repeated from earlier in the
//! text: the headings above, if the options ask for them, and the header of a divided table.

use std::ops::Range;

use dsgseg_prose::{Fragment, Prose};
use rayon::prelude::*;

use crate::tokens::TokenCounter;
use crate::{Error, Options};

const BETWEEN_HEADINGS: &str = " > ";

/// A length in the units that are limited. In a unit that is not, it is 0.
#[derive(Clone, Copy)]
pub(super) struct Size {
    pub(super) chars: usize,
    pub(super) tokens: usize,
}

/// A fragment that fits in a segment of its own.
pub(super) struct Measured {
    pub(super) fragment: Fragment,
    /// What it adds to a segment's content.
    pub(super) own: Size,
    /// The lead of a segment that starts with it.
    pub(super) lead: Size,
}

/// The text from `start` up to the next section, with the headings that enclose it.
struct Section {
    start: usize,
    headings: Vec<String>,
}

pub(super) struct ContentWriter<'a> {
    text: &'a str,
    prose: &'a Prose<'a>,
    /// Only if tokens are limited.
    counter: Option<&'a TokenCounter>,
    /// The limits, less the tokenizer's special tokens. Where there is none, it is `usize::MAX`.
    pub(super) room: Size,
    /// Empty unless the options ask for context.
    sections: Vec<Section>,
}

impl<'a> ContentWriter<'a> {
    pub(super) fn new(
        text: &'a str,
        prose: &'a Prose<'a>,
        options: &Options,
        counter: Option<&'a TokenCounter>,
        fragments: &[Fragment],
    ) -> Self {
        let counter = counter.filter(|_| options.max_tokens.is_some());
        let special_tokens = counter.map_or(0, TokenCounter::added);
        let room = Size {
            chars: options.max_chars.unwrap_or(usize::MAX),
            tokens: options.max_tokens.unwrap_or(usize::MAX).saturating_sub(special_tokens),
        };
        let mut writer = Self { text, prose, counter, room, sections: Vec::new() };
        if options.context {
            let mut sections = sections(prose, fragments);
            sections.par_iter_mut().for_each(|section| writer.shorten(&mut section.headings));
            writer.sections = sections;
        }
        writer
    }

    /// The content of these bytes. Where they hold nothing to read, it has no lead either.
    pub(super) fn content(&self, bytes: Range<usize>) -> String {
        let own = self.prose.content(bytes.clone());
        let lead = self.lead(bytes.start, &own);
        if own.is_empty() || lead.is_empty() { own } else { lead + &own }
    }

    /// The fragment, or parts of it that each fit in a segment. One character that stands for more
    /// than the limit on characters, as a macro's may, cannot be divided and is given as it is.
    pub(super) fn fit(&self, fragment: Fragment) -> Result<Vec<Measured>, Error> {
        let words = self.prose.content(fragment.bytes.clone());
        let lead_text = self.lead(fragment.bytes.start, &words);
        let lead = self.size(&lead_text);
        // Inside a segment a space comes first, which changes the tokens.
        let own = Size { chars: self.chars(&words), tokens: self.tokens(&format!(" {words}")) };
        let mut whole = Size { chars: lead.chars + own.chars, tokens: lead.tokens + own.tokens };
        // Counting it as a segment would give nearly the same, so that is done only near the limit.
        if 4 * whole.tokens + 32 >= self.room.tokens {
            whole.tokens = self.tokens(&(lead_text + &words));
        }
        let special_tokens = self.counter.map_or(0, TokenCounter::added);
        if fragment.chars == 1 && self.tokens(&words) > self.room.tokens {
            let tokens = self.tokens(&words) + special_tokens;
            return Err(Error::InvalidOption(format!(
                "the limit on tokens is too low: one character of this text takes {tokens}"
            )));
        }
        if whole.fits_in(self.room) || fragment.chars == 1 {
            return Ok(vec![Measured { fragment, own, lead }]);
        }
        let mut parts = Vec::new();
        for part in self.prose.divide(&fragment, self.part_length(&fragment, whole)) {
            parts.extend(self.fit(part)?);
        }
        Ok(parts)
    }

    /// The most characters in each part of a fragment whose content has this size.
    fn part_length(&self, fragment: &Fragment, size: Size) -> usize {
        let fitting = if size.tokens > self.room.tokens {
            fragment.chars * self.room.tokens / size.tokens
        } else {
            fragment.chars * self.room.chars / size.chars
        };
        // Parts of half the limit let the search fill a segment, and seldom need dividing again. But
        // a table's row or a line of code that fits stays whole, with its line end.
        let lines = self.text[fragment.bytes.clone()].lines();
        let lengths = lines.map(|line| line.chars().count() + 2);
        let longest_line = lengths.filter(|&length| length <= fitting).max().unwrap_or(0);
        longest_line.max(fitting / 2).clamp(1, fragment.chars - 1)
    }

    /// What comes before `own`, the words that start at byte `at`. The headings take at most half of
    /// the room. A table's header is repeated if a whole row fits after it, or if it takes at most half of
    /// what the headings leave.
    fn lead(&self, at: usize, own: &str) -> String {
        let started = self.sections.partition_point(|section| section.start <= at);
        let headings = self.sections[..started].last().map_or(&[][..], |last| &last.headings);
        let mut lead = heading_path(headings, own);
        if let Some(header) = self.prose.table_header(at) {
            let header = format!("{header}\n");
            let row = own.lines().next().unwrap_or_default();
            if self.size(&header).fits_in(self.half_of_room_after(self.size(&lead)))
                || self.size(&format!("{lead}{header}{row}")).fits_in(self.room)
            {
                lead += &header;
            }
        }
        lead
    }

    /// Leaves out the longest headings until the rest fit in half of the room.
    fn shorten(&self, headings: &mut Vec<String>) {
        let half = self.half_of_room_after(self.size(""));
        while !self.size(&heading_path(headings, "")).fits_in(half) {
            let longest = (0..headings.len()).max_by_key(|&index| headings[index].len());
            let Some(longest) = longest else { break };
            headings.remove(longest);
        }
    }

    fn half_of_room_after(&self, taken: Size) -> Size {
        Size {
            chars: self.room.chars.saturating_sub(taken.chars) / 2,
            tokens: self.room.tokens.saturating_sub(taken.tokens) / 2,
        }
    }

    fn size(&self, text: &str) -> Size {
        Size { chars: self.chars(text), tokens: self.tokens(text) }
    }

    pub(super) fn chars(&self, text: &str) -> usize {
        if self.room.chars == usize::MAX { 0 } else { text.chars().count() }
    }

    fn tokens(&self, text: &str) -> usize {
        self.counter.map_or(0, |counter| counter.count(text))
    }
}

impl Size {
    fn fits_in(self, room: Self) -> bool {
        self.chars <= room.chars && self.tokens <= room.tokens
    }
}

fn sections(prose: &Prose, fragments: &[Fragment]) -> Vec<Section> {
    let sentences = fragments.chunk_by(|_, next| next.gap.is_none());
    let spans = sentences.map(|parts| parts[0].bytes.start..parts[parts.len() - 1].bytes.end);
    let mut sections: Vec<Section> = Vec::new();
    for (bytes, place) in spans.clone().zip(prose.places(spans)) {
        let mut headings = place.headings;
        // A page's title is often its first heading too.
        headings.dedup();
        if sections.last().is_none_or(|last| last.headings != headings) {
            sections.push(Section { start: bytes.start, headings });
        }
    }
    sections
}

/// The headings, as `Guide > Compost`. Where `own` opens with one of them, the path runs on into it, so
/// that no heading is given twice.
fn heading_path(headings: &[String], own: &str) -> String {
    let mut path = String::new();
    for (index, heading) in headings.iter().enumerate() {
        let rest = own.strip_prefix(heading.as_str());
        if rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('\n')) {
            break;
        }
        path += heading;
        path += if index + 1 < headings.len() { BETWEEN_HEADINGS } else { "\n\n" };
    }
    path
}
