//! Timed text in JSON of any shape.
//!
//! An item of a list is a cue if it has a time and words, in its own fields or further inside. Where an
//! object holds several lists of cues, such as words and sentences, the one with the most text is read.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use dsgseg_corpus::text::is_full_stop;
use serde_json::value::RawValue;

use super::cues::{self, Piece, RawCue, SAMPLE};
use super::fields::{Edge, Field, Record};
use super::timeline::Times;
use crate::block::Blocks;

/// Each level parses its text again, so lists and objects are followed only this deep.
const DEEPEST: usize = 12;

type Object<'a> = BTreeMap<String, &'a RawValue>;

/// Words that belong together, with whatever is known of them so far.
#[derive(Default)]
struct Entry<'a> {
    /// The value that holds them.
    json: &'a str,
    /// The inside of each string. There is at least one.
    words: Vec<&'a str>,
    times: Times,
    speaker: Option<String>,
}

/// Where a value stands.
#[derive(Clone, Copy, Default)]
struct Context<'a> {
    depth: usize,
    /// The key of the value, or of the list that it is in.
    key: &'a str,
    is_item: bool,
    /// Whether an item around it has a time.
    is_in_cue: bool,
}

/// `None` if the text is no such JSON.
pub(super) fn read(text: &str) -> Option<Blocks> {
    let mut entries = transcript(text, usize::MAX)?;
    entries.retain(|entry| entry.words.iter().any(|words| !words.trim().is_empty()));
    // Where words bring their own spaces, one without a space is the rest of a word.
    let spaced = entries.iter().filter(|entry| entry.words[0].starts_with(' ')).count();
    let has_own_spaces = 2 * spaced > entries.len();
    let is_suffix = |entry: &Entry| match entry.words[..] {
        [word] if has_own_spaces => word.starts_with(char::is_lowercase) && !word.contains(' '),
        _ => false,
    };
    let is_punctuation =
        |entry: &Entry| entry.words[0].chars().all(|c| is_full_stop(c) || ",;:，、".contains(c));
    let mut entries = entries.into_iter().peekable();
    let cues = std::iter::from_fn(|| {
        let mut cue = cue(text, entries.next()?);
        while let Some(next) = entries.next_if(|next| is_punctuation(next) || is_suffix(next)) {
            add_words(text, &next.words, &mut cue);
            cue.times.end = next.times.end.or(cue.times.end);
        }
        Some(cue)
    });
    cues::read(text, cues)
}

pub(crate) fn is_json_transcript(text: &str) -> bool {
    transcript(text, SAMPLE).is_some()
}

/// The entries of a transcript. Of one list, or of JSON Lines, only the first `limit` items are read.
fn transcript(text: &str, limit: usize) -> Option<Vec<Entry<'_>>> {
    let list = serde_json::from_str::<Vec<&RawValue>>(text).ok().or_else(|| {
        let lines = text.trim().lines().filter(|line| !line.trim().is_empty());
        lines.clone().nth(1)?;
        lines.take(limit).map(|line| serde_json::from_str(line).ok()).collect()
    });
    let entries = match &list {
        Some(items) => in_list(&items[..items.len().min(limit)], Context::default()),
        None => in_object(text, Context::default()),
    };
    let is_spoken = |entry: &Entry| {
        // A list that stands alone may be one of documents, which have no end or speaker.
        entry.times.start.is_some()
            && entry.words.iter().any(|words| words.contains(char::is_alphabetic))
            && (list.is_none() || entry.times.end.is_some() || entry.speaker.is_some())
    };
    entries.iter().any(is_spoken).then_some(entries)
}

fn in_value<'a>(json: &'a str, context: Context) -> Vec<Entry<'a>> {
    if context.depth > DEEPEST || !json.starts_with(['[', '{']) {
        return Vec::new();
    }
    let Ok(mut items) = serde_json::from_str::<Vec<&RawValue>>(json) else {
        return in_object(json, context);
    };
    // A recogniser's other guesses repeat the same speech.
    if ["alternatives", "nbest"].iter().any(|key| key.eq_ignore_ascii_case(context.key)) {
        items.truncate(1);
    }
    // As in `"timestamps": [["word", 0.5, 0.8]]`.
    if let [word, start, end] = items[..]
        && let Some(word) = inside(word.get()).filter(|_| context.is_item)
        && Field::of(context.key).is_some()
        && inside(start.get()).is_none()
    {
        let edges = [(Edge::Start, start), (Edge::End, end)];
        let fields = edges.map(|(edge, time)| (Field::Time(edge, None), time.get()));
        let times = Record(fields.into()).times();
        return vec![Entry { json, words: vec![word], times, speaker: None }];
    }
    in_list(&items, context)
}

fn in_list<'a>(items: &[&'a RawValue], context: Context) -> Vec<Entry<'a>> {
    let holds_text = matches!(Field::of(context.key), Some(Field::Text(_)))
        || items.iter().any(|item| item.get().starts_with('{'));
    let context = Context { depth: context.depth + 1, is_item: true, ..context };
    let mut entries = Vec::new();
    for json in items.iter().map(|item| item.get()) {
        match inside(json).filter(|_| holds_text) {
            Some(words) => entries.push(Entry { json, words: vec![words], ..Entry::default() }),
            None => entries.extend(in_value(json, context)),
        }
    }
    // Whisper's numbers are seconds, and a few brief cues are too few to show that they are not.
    let is_brief =
        |Times { start, end, .. }| end.zip(start).is_none_or(|(end, start)| end - start < 500.0);
    if context.key == "segments"
        && entries.len() < 10
        && entries.iter().any(|entry| is_brief(entry.times))
    {
        entries.iter_mut().for_each(|entry| entry.times.is_bare = false);
    }
    entries
}

fn in_object<'a>(json: &'a str, context: Context) -> Vec<Entry<'a>> {
    let Ok(object) = serde_json::from_str::<Object>(json) else { return Vec::new() };
    let record = record(&object);
    let times = if context.is_item { record.times() } else { Times::default() };
    let is_in_cue = context.is_in_cue || times.start.is_some();
    let own = record.words();

    let mut entries = Vec::new();
    if own.is_none() || !is_in_cue {
        let lists = object.iter().map(|(key, value)| {
            in_value(
                value.get(),
                Context { depth: context.depth + 1, key, is_item: false, is_in_cue },
            )
        });
        let best = lists.max_by_key(|list| {
            let has_speakers = list.iter().any(|entry| entry.speaker.is_some());
            (is_timed(list), letters(list), has_speakers, Reverse(list.len()))
        });
        entries = best.unwrap_or_default();
    }
    // A list that holds little of the object's own text only marks parts of it, such as names.
    if let Some(own) =
        own.filter(|own| !is_timed(&entries) || own.len() > 2 * letters(&entries) + 200)
    {
        entries = vec![Entry { json, words: vec![own], ..Entry::default() }];
    }
    if times.start.is_some() && !entries.is_empty() && !is_timed(&entries) {
        let speaker = entries[0].speaker.take();
        let words = entries.into_iter().flat_map(|entry| entry.words).collect();
        entries = vec![Entry { json, words, times, speaker }];
    }
    // A speaker's name is repeated in each entry, so a long one is none.
    if let Some(speaker) = record.speaker().filter(|name| name.len() <= 200) {
        for entry in entries.iter_mut().filter(|entry| entry.speaker.is_none()) {
            entry.speaker = Some(speaker.clone());
        }
    }
    entries
}

fn is_timed(entries: &[Entry]) -> bool {
    entries.iter().any(|entry| entry.times.start.is_some())
}

/// The bytes of these words, without spaces.
fn letters(entries: &[Entry]) -> usize {
    let words = entries.iter().flat_map(|entry| &entry.words);
    words.map(|words| words.bytes().filter(|&byte| byte != b' ').count()).sum()
}

/// The fields of an object. A time may be `[start, end]`, `{"from": 1, "to": 2}` or `{"seconds": 1}`,
/// and a speaker may be an object with a `name`.
fn record<'a>(object: &Object<'a>) -> Record<'a> {
    let mut record = Record::default();
    let mut add = |field, json: &'a str| match inside(json) {
        Some(text) => record.0.push((field, text)),
        None if json.parse::<f64>().is_ok() && !matches!(field, Field::Text(_)) => {
            record.0.push((field, json));
        }
        None => {}
    };
    for (key, value) in object {
        let (Some(field), json) = (Field::of(key), value.get()) else { continue };
        add(field, json);
        if matches!(field, Field::Text(_)) || !json.starts_with(['[', '{']) {
            continue;
        }
        if let (Field::Time(Edge::Start, units), Ok([start, end])) =
            (field, serde_json::from_str::<[&RawValue; 2]>(json))
        {
            add(field, start.get());
            add(Field::Time(Edge::End, units), end.get());
        }
        for (key, value) in serde_json::from_str::<Object>(json).unwrap_or_default() {
            match (field, Field::of(&key)) {
                (Field::Time(_, units), Some(Field::Time(edge, own))) => {
                    add(Field::Time(edge, own.or(units)), value.get());
                }
                _ if ["name", "seconds", "relative"].contains(&&*key) => add(field, value.get()),
                _ => {}
            }
        }
    }
    record
}

/// The text between the quotation marks, if the value is a string.
fn inside(json: &str) -> Option<&str> {
    json.strip_prefix('"')?.strip_suffix('"')
}

fn cue(text: &str, entry: Entry) -> RawCue {
    // The indentation before a cue goes with it.
    let opening = text[..range_in(text, entry.json).start].trim_end_matches([' ', '\t']).len();
    let mut cue = RawCue { opening, times: entry.times, pieces: Vec::new() };
    if let Some(name) = entry.speaker.filter(|name| !name.trim().is_empty()) {
        let name = serde_json::from_str::<String>(&format!("\"{name}\"")).unwrap_or(name);
        let before_words = opening..range_in(text, entry.words[0]).start;
        cue.pieces.push(Piece::Voice(before_words, name.trim().into()));
    }
    add_words(text, &entry.words, &mut cue);
    cue
}

/// Adds the strings of one entry, and parts them unless they bring their own spaces.
fn add_words(text: &str, strings: &[&str], cue: &mut RawCue) {
    let has_own_spaces = strings.iter().any(|words| words.starts_with(' ') || words.ends_with(' '));
    for (index, words) in strings.iter().enumerate() {
        let range = range_in(text, words);
        if index > 0 && !has_own_spaces {
            cue.pieces.push(Piece::Other(range.start..range.start, "\n".into()));
        }
        cue.pieces.extend(unescaped(text, range));
    }
}

/// Where a slice of `text` lies in it.
fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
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
