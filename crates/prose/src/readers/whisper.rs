//! Timed text in JSON, as Whisper, whisper.cpp and the transformers library write it.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::cues::{self, Piece, RawCue};
use crate::block::Blocks;

#[derive(Deserialize)]
struct Transcript<'a> {
    #[serde(borrow, alias = "transcription", alias = "chunks")]
    segments: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow)]
    text: &'a RawValue,
    start: Option<f64>,
    end: Option<f64>,
    duration: Option<f64>,
    /// whisper.cpp's, in milliseconds.
    offsets: Option<Offsets>,
    /// The transformers library's.
    timestamp: Option<[Option<f64>; 2]>,
}

#[derive(Deserialize)]
struct Offsets {
    from: f64,
    to: f64,
}

/// `None` if the text is no such JSON.
pub(super) fn read(text: &str) -> Option<Blocks> {
    let entries = entries(text)?;
    cues::read(text, || entries.iter().filter_map(|entry| cue(text, entry)))
}

pub(crate) fn is_whisper(text: &str) -> bool {
    entries(text).is_some()
}

/// The list of cues, which may also stand alone.
fn entries(text: &str) -> Option<Vec<&RawValue>> {
    let listed = serde_json::from_str::<Transcript>(text)
        .ok()
        .filter(|_| text.trim_start().starts_with('{'));
    let entries = listed.map(|it| it.segments).or_else(|| serde_json::from_str(text).ok())?;
    cue(text, entries.first()?).map(|_| entries)
}

fn cue(text: &str, raw: &RawValue) -> Option<RawCue> {
    let entry: Entry = serde_json::from_str(raw.get()).ok()?;
    let (start, end) = match (entry.start, entry.offsets, entry.timestamp) {
        (Some(start), ..) => (start, Some(entry.end.or(entry.duration.map(|it| start + it))?)),
        (_, Some(Offsets { from, to }), _) => (from / 1000.0, Some(to / 1000.0)),
        (.., Some([start, end])) => (start?, end),
        _ => return None,
    };
    let place = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let words = entry.text.get().strip_prefix('"')?.strip_suffix('"')?;
    // The indentation before a cue goes with it.
    let opening = text[..place(raw.get())].trim_end_matches([' ', '\t']).len();
    let pieces = unescaped(text, place(words)..place(words) + words.len());
    Some(RawCue { opening, start, end, is_turn: false, pieces })
}

/// The inside of a JSON string. Each escape is a piece, or each pair of them that is one character.
fn unescaped(text: &str, mut rest: Range<usize>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some(at) = text[rest.clone()].find('\\').map(|at| rest.start + at) {
        pieces.extend((rest.start < at).then_some(Piece(rest.start..at, None)));
        let decode = |length: usize| {
            let escape = text[at..rest.end].get(..length)?;
            Some((length, serde_json::from_str::<Box<str>>(&format!("\"{escape}\"")).ok()?))
        };
        // Half of a surrogate pair is no character.
        let (length, seen) =
            [2, 6, 12].into_iter().find_map(decode).unwrap_or((6, "\u{fffd}".into()));
        pieces.push(Piece(at..at + length, Some(seen)));
        rest.start = at + length;
    }
    pieces.push(Piece(rest, None));
    pieces
}
