//! What the readers of timed text share: turning cues into running text, so that sentences run
//! across them.

use std::collections::HashSet;
use std::ops::Range;

use dsgseg_corpus::text::ends_sentence;

use super::rolling::{is_rolling, repeated};
use crate::block::{Blocks, Break, Cue};
use crate::readers::builder::Builder;
use crate::visible::Style;

/// A start that is this many seconds past the next cue's is a slip of the pen.
const MISTYPED: f64 = 60.0;

/// A cue as its file has it.
#[derive(Default)]
pub(super) struct RawCue {
    /// Where it starts in the text, with its number and its times.
    pub(super) opening: usize,
    pub(super) start: Option<f64>,
    pub(super) end: Option<f64>,
    /// In the order of the text.
    pub(super) pieces: Vec<Piece>,
}

/// Some bytes of a cue.
pub(super) enum Piece {
    /// Words that are seen as they are.
    Copy(Range<usize>),
    /// Words that are seen as this text.
    Other(Range<usize>, Box<str>),
    /// A speaker's name from a tag, a field or a timing line. It is shown when the speaker changes.
    Voice(Range<usize>, Box<str>),
    /// A speaker's name that is written among the words. It is shown unless it interrupts that
    /// speaker's own sentence.
    Label(Range<usize>, Box<str>),
    /// Someone with no name starts to speak at this byte.
    Turn(usize),
}

impl RawCue {
    /// What is said, with one space between words and a line feed between lines.
    fn words(&self, text: &str) -> String {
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
            Piece::Voice(_, name) | Piece::Label(_, name) => Some(name.clone()),
            _ => None,
        })
    }
}

/// `None` if no cue has a time. `cues` is called twice, so that the cues need not all be held.
pub(super) fn read<I: Iterator<Item = RawCue>>(text: &str, cues: impl Fn() -> I) -> Option<Blocks> {
    let is_rolling = is_rolling(cues().map(|cue| cue.words(text)));
    let mut script = Script { builder: Builder::new(text), speaker: None, end: 0 };
    let (mut timeline, mut seen, mut previous) =
        (Timeline::default(), HashSet::new(), String::new());
    let (mut cues, mut is_in_sentence) = (cues().peekable(), false);
    while let Some(cue) = cues.next() {
        let words = cue.words(text);
        // Joined streams repeat the cues at each joint, times and all.
        let times = cue.start.zip(cue.end).map(|(start, end)| [start, end].map(f64::to_bits));
        if times.is_some_and(|times| !seen.insert((times, cue.speaker(), words.clone()))) {
            continue;
        }
        let overlap = if is_rolling { repeated(&previous, &words) } else { 0 };
        let (old, new) = words.split_at(overlap);
        let joint = Joint {
            old_letters: old.chars().filter(|c| !c.is_whitespace()).count(),
            is_in_word: overlap > 0 && !new.starts_with(char::is_whitespace),
            is_in_sentence,
        };
        if let Some(bytes) = script.show(&cue, joint) {
            timeline.add(bytes, &cue, cues.peek().and_then(|next| next.start));
        }
        if !words.is_empty() {
            (is_in_sentence, previous) = (!ends_sentence(&words), words);
        }
    }
    timeline.latest.map(|_| Blocks {
        cues: timeline.cues,
        has_open_end: !timeline.has_end,
        ..script.builder.finish()
    })
}

/// How a cue goes on from the one before.
struct Joint {
    /// How many characters it repeats, white space aside.
    old_letters: usize,
    is_in_word: bool,
    is_in_sentence: bool,
}

/// The running text so far.
struct Script<'a> {
    builder: Builder<'a>,
    speaker: Option<Box<str>>,
    /// Where the last thing that was shown ends.
    end: usize,
}

impl Script<'_> {
    /// Shows what is new in a cue, and returns where that is.
    fn show(&mut self, cue: &RawCue, mut joint: Joint) -> Option<Range<usize>> {
        let (mut first, mut turn) = (None::<usize>, None);
        for piece in &cue.pieces {
            let named;
            let (mut source, mut seen) = match piece {
                Piece::Copy(source) => (source.clone(), &self.builder.text[source.clone()]),
                Piece::Other(source, seen) => (source.clone(), &**seen),
                // The turn began in the words that are repeated.
                _ if joint.old_letters > 0 => continue,
                Piece::Turn(at) => {
                    turn = Some(*at);
                    continue;
                }
                Piece::Voice(source, name) | Piece::Label(source, name) => {
                    let is_needless = matches!(piece, Piece::Voice(..))
                        || first.is_none() && joint.is_in_sentence;
                    if self.speaker.replace(name.clone()).as_ref() == Some(name) && is_needless {
                        continue;
                    }
                    (turn, named) = (Some(source.start), format!("{name}: "));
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
            if let Some(at) = turn.take() {
                self.builder.separate(Break::Plain);
                self.builder.opens_at(if first.is_none() { cue.opening } else { at });
            }
            if let Piece::Copy(_) = piece {
                source.start = source.end - seen.len();
                self.builder.show(source.clone(), Style::Text);
            } else {
                self.builder.replace(source.clone(), seen);
            }
            first.get_or_insert(source.start);
            self.end = source.end;
        }
        Some(first?..self.end)
    }
}

/// The times of the words so far. They never go back, whatever the file says.
#[derive(Default)]
struct Timeline {
    cues: Vec<Cue>,
    /// The last start that was read.
    latest: Option<f64>,
    /// Whether the file says when the last cue ends.
    has_end: bool,
}

impl Timeline {
    /// Words with no time of their own lie between the times on either side. A cue with no end lasts
    /// until the next one starts, and the last of all takes no time.
    fn add(&mut self, bytes: Range<usize>, cue: &RawCue, next_start: Option<f64>) {
        let latest = self.latest.unwrap_or(0.0);
        let is_mistyped =
            |start: &f64| next_start.is_some_and(|next| (latest..start - MISTYPED).contains(&next));
        let Some(start) =
            cue.start.filter(|start| !is_mistyped(start)).map(|start| start.max(latest))
        else {
            match self.cues.last_mut() {
                Some(last) if !self.has_end => last.bytes.end = bytes.end,
                last => {
                    let start = last.map_or(0.0, |last| last.seconds.end);
                    self.cues.push(Cue { bytes, seconds: start..start });
                }
            }
            self.has_end = false;
            return;
        };
        // The cue before may have no time of its own, and then the one before that may overlap this.
        let mut end = start;
        for earlier in self.cues.iter_mut().rev().take(2) {
            let is_open = !std::mem::replace(&mut self.has_end, true);
            earlier.seconds.end = if is_open { end } else { earlier.seconds.end.min(end) };
            earlier.seconds.start = earlier.seconds.start.min(end);
            end = earlier.seconds.start;
        }
        self.cues.push(Cue { bytes, seconds: start..cue.end.unwrap_or(start).max(start) });
        (self.latest, self.has_end) = (Some(start), cue.end.is_some());
    }
}

/// How many of the units that a file's bare numbers count make a second: 1000 or 1. Tools differ, and
/// none says which it uses. Speech takes about 60 milliseconds a byte, so the two are far apart.
pub(super) fn units_a_second(text: &str, cues: impl Iterator<Item = RawCue>) -> f64 {
    let (mut first, mut last, mut bytes, mut count) = (f64::MAX, 0.0_f64, 0.0, 0.0);
    for cue in cues.take(200) {
        for time in [cue.start, cue.end].into_iter().flatten() {
            if time.fract() != 0.0 {
                return 1.0;
            }
            (first, last) = (first.min(time), last.max(time));
        }
        (bytes, count) = (bytes + cue.words(text).len() as f64, count + 1.0);
    }
    if last - first > f64::max(10.0 * bytes, 100.0 * count) { 1000.0 } else { 1.0 }
}
