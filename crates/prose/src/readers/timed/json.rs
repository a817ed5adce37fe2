//! Timed text in JSON: a list of objects, each with some words and their time.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::value::RawValue;

use super::clock;
use super::cues::{self, Piece, RawCue};
use super::fields::Field;
use crate::block::Blocks;

/// The keys under which tools put the list, or an object that holds it, best first.
const LISTS: [&str; 16] = [
    "segments",
    "transcription",
    "chunks",
    "utterances",
    "audio_segments",
    "sentences",
    "phrases",
    "paragraphs",
    "cues",
    "captions",
    "entries",
    "transcript",
    "results",
    "data",
    "body",
    "words",
];
/// The list lies within this many objects.
const DEEPEST: usize = 3;

type Object<'a> = BTreeMap<String, &'a RawValue>;

/// `None` if the text is no such JSON.
pub(super) fn read(text: &str) -> Option<Blocks> {
    let (key, entries) = entries(text, text, 0)?;
    let cues = |units| entries.iter().filter_map(move |entry| cue(text, entry, units));
    // Whisper's numbers are always seconds.
    let units = if key == "segments" { 1.0 } else { cues::units_a_second(text, cues(1.0)) };
    cues::read(text, || cues(units))
}

pub(crate) fn is_json_transcript(text: &str) -> bool {
    entries(text, text, 0).is_some()
}

/// The list of cues in `json`, which is a part of `text`, and its key.
fn entries<'a>(
    text: &str,
    json: &'a str,
    depth: usize,
) -> Option<(&'static str, Vec<&'a RawValue>)> {
    if let Ok(list) = serde_json::from_str::<Vec<&RawValue>>(json) {
        // A list that stands alone may be one of documents, which have no `end` or speaker.
        let is_spoken = |cue: &RawCue| {
            depth > 0 || cue.end.is_some() || matches!(cue.pieces.first(), Some(Piece::Voice(..)))
        };
        let mut cues = list.iter().take(200).filter_map(|entry| cue(text, entry, 1.0));
        // Words in a shape that we do not know would be lost, so such a file is not read at all.
        let is_unknown = |entry: &&RawValue| {
            (entry.get().starts_with('"') || entry.get().contains("\"words\""))
                && cue(text, entry, 1.0).is_none()
        };
        let is_read =
            cues.any(|cue| cue.start.is_some() && is_spoken(&cue)) && !list.iter().any(is_unknown);
        return is_read.then_some(("", list));
    }
    let object = serde_json::from_str::<Object>(json).ok().filter(|_| depth < DEEPEST)?;
    LISTS.iter().find_map(|&key| {
        let (inner, list) = entries(text, object.get(key)?.get(), depth + 1)?;
        Some((if inner.is_empty() { key } else { inner }, list))
    })
}

/// `None` if the entry has no words. `units` of its bare numbers make a second.
fn cue(text: &str, entry: &RawValue, units: f64) -> Option<RawCue> {
    let object: Object = serde_json::from_str(entry.get()).ok()?;
    let fields =
        Vec::from_iter(object.iter().filter_map(|(key, it)| Some((Field::of(key)?, it.get()))));
    let values = |wanted: Field| fields.iter().filter(move |it| it.0 == wanted).map(|it| it.1);
    let number = |json: &str| clock::value(json.trim_matches('"'));
    let time = |plain: Field, milliseconds: Field| {
        let exact = values(milliseconds).find_map(number).map(|it| it / 1000.0);
        exact.or_else(|| values(plain).find_map(number).map(|it| it / units))
    };
    let [start, end] = paired_times(&object).unwrap_or_else(|| {
        let start = time(Field::Start, Field::StartMs);
        let after = start.zip(time(Field::Length, Field::LengthMs)).map(|(start, it)| start + it);
        [start, time(Field::End, Field::EndMs).or(after)]
    });

    let place = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let words = [Field::Text, Field::OtherText]
        .into_iter()
        .flat_map(values)
        .find_map(|it| it.strip_prefix('"')?.strip_suffix('"'))?;
    // The indentation before a cue goes with it.
    let opening = text[..place(entry.get())].trim_end_matches([' ', '\t']).len();
    let name = [Field::Speaker, Field::SpeakerId].into_iter().flat_map(values).find_map(speaker);
    let mut pieces =
        Vec::from_iter(name.map(|name| Piece::Voice(opening..place(words), name.into())));
    pieces.extend(unescaped(text, place(words)..place(words) + words.len()));
    Some(RawCue { opening, start, end, pieces })
}

/// whisper.cpp's `offsets`, in milliseconds, or the transformers library's `timestamp`.
fn paired_times(entry: &Object) -> Option<[Option<f64>; 2]> {
    if let Some(offsets) = entry.get("offsets") {
        let offsets: Object = serde_json::from_str(offsets.get()).ok()?;
        return Some(
            ["from", "to"].map(|key| Some(clock::value(offsets.get(key)?.get())? / 1000.0)),
        );
    }
    let pair: [&RawValue; 2] = serde_json::from_str(entry.get("timestamp")?.get()).ok()?;
    Some(pair.map(|time| clock::value(time.get())))
}

/// The name in a string, a number or an object with a `name`.
fn speaker(json: &str) -> Option<String> {
    let value: serde_json::Value = serde_json::from_str(json).ok()?;
    let name = value.get("name").unwrap_or(&value);
    let numbered = || name.as_u64().map(|number| format!("Speaker {number}"));
    name.as_str().map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).or_else(numbered)
}

/// The inside of a JSON string. Each escape is a piece, or each pair of them that is one character.
fn unescaped(text: &str, mut rest: Range<usize>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some(at) = text[rest.clone()].find('\\').map(|at| rest.start + at) {
        pieces.extend((rest.start < at).then_some(Piece::Copy(rest.start..at)));
        let decode = |length: usize| {
            let escape = text[at..rest.end].get(..length)?;
            Some((length, serde_json::from_str::<Box<str>>(&format!("\"{escape}\"")).ok()?))
        };
        // Half of a surrogate pair is no character.
        let (length, seen) =
            [2, 6, 12].into_iter().find_map(decode).unwrap_or((6, "\u{fffd}".into()));
        pieces.push(Piece::Other(at..at + length, seen));
        rest.start = at + length;
    }
    pieces.push(Piece::Copy(rest));
    pieces
}
