//! What the readers of timed text share: turning cues into running text, so that sentences run
//! across them.

use std::collections::HashSet;
use std::mem::take;
use std::ops::Range;

use super::rolling::{is_rolling, repeated};
use super::timeline::{Timeline, Times};
use crate::block::{Blocks, Break};
use crate::readers::builder::Builder;
use crate::visible::Style;

/// How a file's cues are written is judged from this many of them.
pub(super) const SAMPLE: usize = 200;
/// Nobody says a word in fewer seconds, on average.
const FASTEST_WORD: f64 = 0.15;

/// A cue as its file has it.
#[derive(Default)]
pub(super) struct RawCue {
    /// Where it starts in the text, with its number and its times.
    pub(super) opening: usize,
    pub(super) times: Times,
    /// In the order of the text.
    pub(super) pieces: Vec<Piece>,
}

/// Some bytes of a cue.
pub(super) enum Piece {
    /// Words that are seen as they are.
    Copy(Range<usize>),
    /// Words that are seen as this text.
    Other(Range<usize>, Box<str>),
    /// A speaker's name from a tag, a field, a label or a timing line. It is shown when the speaker changes.
    Voice(Range<usize>, Box<str>),
    /// Someone with no name starts to speak at this byte.
    Turn(usize),
}

impl RawCue {
    /// What is said, with one space between words and a line feed between lines.
    pub(super) fn words(&self, text: &str) -> String {
        let said = String::from_iter(self.pieces.iter().map(|piece| match piece {
            Piece::Copy(source) => &text[source.clone()],
            Piece::Other(_, seen) => seen,
            _ => "",
        }));
        let lines = said.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn speaker(&self) -> Option<Box<str>> {
        self.pieces.iter().find_map(|piece| match piece {
            Piece::Voice(_, name) => Some(name.clone()),
            _ => None,
        })
    }

    /// Whether this cue only keeps on screen the `words` that it shares with the one before. It does if a
    /// highlight has moved, or if it is too brief to say them again, which a chorus is not.
    fn holds_line_of(&self, previous: &Self, words: &str) -> bool {
        let (Some(start), Some(end)) = (self.times.start, self.times.end) else { return false };
        let count = words.split_whitespace().count();
        let is_brief = count > 2 && end - start < FASTEST_WORD * count as f64;
        previous.times.end.is_some_and(|before| start - before < 1.0)
            && self.speaker() == previous.speaker()
            && (is_brief || !self.runs().eq(previous.runs()))
    }

    /// The length of each run of words between two tags.
    fn runs(&self) -> impl Iterator<Item = usize> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Copy(source) => Some(source.len()),
            _ => None,
        })
    }
}

/// `None` if no cue has a time.
pub(super) fn read(text: &str, mut cues: impl Iterator<Item = RawCue>) -> Option<Blocks> {
    let sample: Vec<_> = cues.by_ref().take(SAMPLE).collect();
    let is_rolling = is_rolling(sample.iter().map(|cue| cue.words(text)));
    let units = units_a_second(text, &sample);
    let cues = sample.into_iter().chain(cues);
    let mut cues = cues.map(|cue| RawCue { times: cue.times.in_seconds(units), ..cue }).peekable();

    let mut script = Script { builder: Builder::new(text), ..Script::default() };
    let (mut timeline, mut seen) = (Timeline::default(), HashSet::new());
    let (mut previous, mut previous_words) = (RawCue::default(), String::new());
    while let Some(cue) = cues.next() {
        let words = cue.words(text);
        // Joined streams repeat the cues at each joint, times and all. A list that adds the speakers may
        // repeat every word.
        if let Some((start, end)) = cue.times.start.zip(cue.times.end) {
            let key = |speaker| (start.to_bits(), end.to_bits(), speaker, words.clone());
            if seen.contains(&key(None)) || !seen.insert(key(cue.speaker())) {
                continue;
            }
        }
        if words == previous_words && cue.holds_line_of(&previous, &words) {
            timeline.prolong(cue.times.end);
            previous = cue;
            continue;
        }
        let overlap = if is_rolling { repeated(&previous_words, &words) } else { 0 };
        let (old, new) = words.split_at(overlap);
        let joint = Joint {
            old_letters: old.chars().filter(|c| !c.is_whitespace()).count(),
            is_in_word: overlap > 0 && !new.starts_with(char::is_whitespace),
        };
        if let Some(bytes) = script.show(&cue, joint) {
            timeline.add(bytes, cue.times, cues.peek().and_then(|next| next.times.start));
        }
        if !words.is_empty() {
            (previous, previous_words) = (cue, words);
        }
    }
    timeline.finish(Blocks { speakers: script.speakers, ..script.builder.finish() })
}

/// How a cue goes on from the one before.
struct Joint {
    /// How many characters it repeats, white space aside.
    old_letters: usize,
    is_in_word: bool,
}

/// The running text so far.
#[derive(Default)]
struct Script<'a> {
    builder: Builder<'a>,
    speaker: Option<Box<str>>,
    speakers: HashSet<Box<str>>,
    /// Where a turn starts whose first words are still to come.
    turn: Option<usize>,
    /// A name that has no bytes before its words, and so shares those of their first letter.
    prefix: String,
    /// Where the last thing that was shown ends.
    end: usize,
}

impl Script<'_> {
    /// Shows what is new in a cue, and returns where that is.
    fn show(&mut self, cue: &RawCue, mut joint: Joint) -> Option<Range<usize>> {
        let mut first = None::<usize>;
        for piece in &cue.pieces {
            let named;
            let (mut source, mut seen) = match piece {
                Piece::Copy(source) => (source.clone(), &self.builder.text[source.clone()]),
                Piece::Other(source, seen) => (source.clone(), &**seen),
                // The turn began in the words that are repeated.
                _ if joint.old_letters > 0 => continue,
                Piece::Turn(at) => {
                    self.turn = Some(*at);
                    continue;
                }
                Piece::Voice(source, name) => {
                    if self.speaker.replace(name.clone()).as_ref() == Some(name) {
                        continue;
                    }
                    self.speakers.insert(name.clone());
                    (self.turn, named) = (Some(source.start), format!("{name}: "));
                    if source.is_empty() {
                        self.prefix = named;
                        continue;
                    }
                    (source.clone(), named.as_str())
                }
            };
            seen = seen.trim_start_matches(|c: char| {
                let is_old = joint.old_letters > 0 || first.is_none() && c.is_whitespace();
                joint.old_letters =
                    joint.old_letters.saturating_sub(usize::from(!c.is_whitespace()));
                is_old
            });
            if seen.is_empty() {
                continue;
            }
            if first.is_none() && !joint.is_in_word {
                // A line end, so that text with no punctuation is divided between cues.
                self.builder.replace(self.end..cue.opening, "\n");
            }
            if let Some(at) = self.turn.take() {
                self.builder.separate(Break::Plain);
                self.builder.opens_at(if first.is_none() { cue.opening } else { at });
            }
            if let Piece::Copy(_) = piece {
                source.start = source.end - seen.len();
                let mut rest = source.clone();
                if !self.prefix.is_empty() {
                    let letter = &seen[..seen.ceil_char_boundary(1)];
                    rest.start += letter.len();
                    self.builder
                        .replace(source.start..rest.start, &(take(&mut self.prefix) + letter));
                }
                self.builder.show(rest, Style::Text);
            } else {
                self.builder.replace(source.clone(), seen);
            }
            first.get_or_insert(source.start);
            self.end = source.end;
        }
        Some(first?..self.end)
    }
}

/// How many of the units that a file's bare numbers count make a second: 1000 or 1. Tools differ, and
/// none says which it uses. Speech takes about 60 milliseconds a byte, so the two are far apart.
pub(super) fn units_a_second(text: &str, cues: &[RawCue]) -> f64 {
    let (mut first, mut last, mut bytes, mut count) = (f64::MAX, 0.0_f64, 0.0, 0.0);
    for cue in cues {
        for time in [cue.times.start, cue.times.end].into_iter().flatten() {
            if time.fract() != 0.0 {
                return 1.0;
            }
            (first, last) = (first.min(time), last.max(time));
        }
        (bytes, count) = (bytes + cue.words(text).len() as f64, count + 1.0);
    }
    if last - first > f64::max(10.0 * bytes, 100.0 * count) { 1000.0 } else { 1.0 }
}
