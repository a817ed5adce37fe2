//! What the readers of timed text share: turning cues into running text, so that sentences run
//! across them.

use std::ops::Range;

use super::builder::Builder;
use crate::block::{Blocks, Break, Cue};

/// How long speech takes when a transcript gives only its start.
const BYTES_A_SECOND: f64 = 15.0;

/// A cue as its file has it.
#[derive(Default)]
pub(super) struct RawCue {
    /// Where it starts in the text, with its number and its times.
    pub(super) opening: usize,
    pub(super) start: f64,
    pub(super) end: Option<f64>,
    /// Whether another person starts to speak.
    pub(super) is_turn: bool,
    /// Its words, in order.
    pub(super) pieces: Vec<Piece>,
}

/// Some bytes of a cue, and what is seen of them if that is something else.
pub(super) struct Piece(pub(super) Range<usize>, pub(super) Option<Box<str>>);

impl Piece {
    fn seen<'a>(&'a self, text: &'a str) -> &'a str {
        self.1.as_deref().unwrap_or(&text[self.0.clone()])
    }
}

/// `None` if there is no cue. `cues` is called twice, so that the cues need not all be held.
pub(super) fn read<I: Iterator<Item = RawCue>>(text: &str, cues: impl Fn() -> I) -> Option<Blocks> {
    // Rolling captions repeat the end of each cue at the start of the next.
    let (mut count, mut repeating, mut previous) = (0, 0, String::new());
    for cue in cues().take(200) {
        let words = words_of(text, &cue);
        repeating += usize::from(repeated(&previous, &words) > 8);
        (count, previous) = (count + 1, words);
    }
    let is_rolling = 3 * repeating >= count;

    let (mut found, mut timed, mut previous) =
        (Builder::new(text), Vec::<Cue>::new(), String::new());
    let mut has_end = true;
    for cue in cues() {
        let words = words_of(text, &cue);
        let skipped = if is_rolling { repeated(&previous, &words) } else { 0 };
        let Some(bytes) = show(&cue, skipped, timed.last(), &mut found) else {
            previous = if words.is_empty() { previous } else { words };
            continue;
        };
        // Times never go back, whatever the file says.
        let start = cue.start.max(timed.last().map_or(0.0, |last| last.seconds.start));
        if let Some(last) = timed.last_mut() {
            last.seconds.end = if has_end { last.seconds.end.min(start) } else { start };
        }
        let end = cue.end.unwrap_or(start + words.len() as f64 / BYTES_A_SECOND).max(start);
        timed.push(Cue { bytes, seconds: start..end });
        (previous, has_end) = (words, cue.end.is_some());
    }
    (count > 0).then(|| Blocks { cues: timed, ..found.finish() })
}

/// Shows a cue without its first `skipped` bytes that are not white space. Returns where its words are.
fn show(
    cue: &RawCue,
    mut skipped: usize,
    last: Option<&Cue>,
    found: &mut Builder,
) -> Option<Range<usize>> {
    let mut shown: Option<Range<usize>> = None;
    for piece in &cue.pieces {
        let whole = piece.seen(found.text);
        let is_old = |c: char| {
            let is_old = skipped > 0 || shown.is_none() && c.is_whitespace();
            skipped = skipped.saturating_sub(if c.is_whitespace() { 0 } else { c.len_utf8() });
            is_old
        };
        let seen = whole.trim_start_matches(is_old);
        if seen.is_empty() {
            continue;
        }
        let range =
            if piece.1.is_some() { piece.0.clone() } else { piece.0.end - seen.len()..piece.0.end };
        if shown.is_none() {
            // A line end, so that text with no punctuation is divided between cues.
            found.replace(last.map_or(0, |last| last.bytes.end)..cue.opening, "\n");
            if cue.is_turn {
                found.separate(Break::Plain);
                found.opens_at(cue.opening);
            }
        }
        match piece.1 {
            Some(_) => found.replace(range.clone(), seen),
            None => found.show(range.clone(), crate::visible::Style::Text),
        }
        shown = Some(shown.map_or(range.start, |shown| shown.start)..range.end);
    }
    shown
}

fn words_of(text: &str, cue: &RawCue) -> String {
    let seen = String::from_iter(cue.pieces.iter().map(|piece| piece.seen(text)));
    Vec::from_iter(seen.split_whitespace()).join(" ")
}

/// How many bytes, spaces aside, are in the most whole words that end `previous` and start `next`.
fn repeated(previous: &str, next: &str) -> usize {
    const LONGEST: usize = 500;
    let ends = next.match_indices(' ').map(|(at, _)| at).chain([next.len()]);
    let is_shared = |&end: &usize| {
        previous
            .strip_suffix(&next[..end])
            .is_some_and(|rest| rest.is_empty() || rest.ends_with(' '))
    };
    let end = ends.take_while(|&end| end <= LONGEST).filter(is_shared).last().unwrap_or(0);
    next[..end].bytes().filter(|&byte| byte != b' ').count()
}
