//! Timed text in lines: subtitles, and transcripts with a time on each turn.

use std::iter::Peekable;
use std::ops::Range;

use dsgseg_corpus::text::trimmed;

use super::clock::clock;
use super::cues::{self, Piece, RawCue};
use super::style::{NamePosition, Style, timed_lines};
use super::timeline::Times;
use super::timing::Timing;
use crate::block::Blocks;
use crate::names::{in_brackets, is_name, label};
use crate::readers::capitalized;
use crate::readers::entities::decoded;

/// A tag or an entity has at most this many bytes.
const MAX_TAG: usize = 200;
const DAY: f64 = 86_400.0;

/// `None` if no time can be read.
pub(super) fn read(text: &str) -> Option<Blocks> {
    let style = Style::of(text);
    let is_vtt = text.trim_start_matches('\u{feff}').trim_start().starts_with("WEBVTT");
    cues::read(
        text,
        Cues { text, lines: timed_lines(text).peekable(), style: &style, is_vtt, above: None },
    )
}

struct Cues<'a, L: Iterator> {
    text: &'a str,
    lines: Peekable<L>,
    style: &'a Style<'a>,
    is_vtt: bool,
    /// The line above the next timing, if it belongs to that cue: its number, its id or its speaker.
    above: Option<Range<usize>>,
}

impl<L: Iterator<Item = Range<usize>>> Iterator for Cues<'_, L> {
    type Item = RawCue;

    fn next(&mut self) -> Option<RawCue> {
        let (mut cue, mut is_after_blank) = (None::<RawCue>, true);
        while let Some(line) = self.lines.peek().cloned() {
            let own = &self.text[line.clone()];
            let timing = self.style.timing(own);
            if timing.is_some() && cue.is_some() {
                break;
            }
            self.lines.next();
            let mut ends_block = own.is_empty();
            if let Some(timing) = timing {
                cue = Some(self.open(line, &timing));
            } else if is_after_blank && self.is_comment(own) {
                let is_inside = |line: &Range<usize>| {
                    !line.is_empty() && self.style.timing(&self.text[line.clone()]).is_none()
                };
                while self.lines.next_if(is_inside).is_some() {}
            } else if !own.is_empty() {
                // In a transcript, a blank line may stand between a name and its time.
                while !self.is_vtt && self.lines.next_if(Range::is_empty).is_some() {
                    ends_block = true;
                }
                if self.opens_next_cue(own, is_after_blank, ends_block) {
                    self.above = Some(line);
                } else {
                    let untimed = || RawCue { opening: line.start, ..RawCue::default() };
                    self.add_line(line.clone(), cue.get_or_insert_with(untimed));
                }
            }
            is_after_blank = ends_block;
        }
        cue
    }
}

impl<L: Iterator<Item = Range<usize>>> Cues<'_, L> {
    /// Whether this line starts WebVTT's header, a comment or a style sheet.
    fn is_comment(&self, line: &str) -> bool {
        let first = line.trim_start_matches('\u{feff}').split([' ', '\t']).next();
        (self.is_vtt || self.style.is_subtitles())
            && first.is_some_and(|word| ["WEBVTT", "NOTE", "STYLE", "REGION"].contains(&word))
    }

    /// Whether the line just read is the number, id or speaker of a cue whose timing comes next.
    fn opens_next_cue(&mut self, line: &str, is_after_blank: bool, is_before_blank: bool) -> bool {
        let is_number = line.bytes().all(|byte| byte.is_ascii_digit());
        let is_id = self.is_vtt || line.contains(char::is_numeric) && !line.contains(' ');
        let is_dropped = self.style.is_subtitles()
            && (is_after_blank && is_id || is_number && !is_before_blank && !self.is_vtt);
        let is_speaker = self.style.name_position == Some(NamePosition::Above) && is_name(line);
        let next = self.lines.peek().filter(|_| is_dropped || is_speaker);
        next.is_some_and(|next| self.style.timing(&self.text[next.clone()]).is_some())
    }

    /// Starts the cue of a timing line.
    fn open(&mut self, line: Range<usize>, timing: &Timing) -> RawCue {
        let (text, place, above) = (self.text, self.style.name_position, self.above.take());
        let since_opening = |time: f64| match self.style.opening_time {
            // The meeting went on past midnight.
            Some(first) if time < first - DAY / 2.0 => time + DAY - first,
            first => (time - first.unwrap_or(0.0)).max(0.0),
        };
        let mut cue = RawCue {
            opening: above.as_ref().unwrap_or(&line).start,
            times: Times {
                start: Some(since_opening(timing.start)),
                end: timing.end.map(since_opening),
                is_bare: false,
            },
            pieces: Vec::new(),
        };
        let mut words = trimmed(text, line.end - timing.rest.len()..line.end);
        let is_named = |line: &Range<usize>| is_name(&text[line.clone()]);
        let name = match place {
            Some(NamePosition::Above) => above.filter(is_named),
            Some(NamePosition::Beside) if is_named(&words) => Some(std::mem::take(&mut words)),
            Some(NamePosition::Below) if words.is_empty() => self
                .lines
                .next_if(|next| is_named(next) && self.style.timing(&text[next.clone()]).is_none()),
            _ => None,
        };
        cue.pieces.extend(name.map(|name| Piece::Voice(name.clone(), text[name].into())));
        if !timing.speaker.is_empty() {
            let source = line.start..line.end - timing.rest.len();
            cue.pieces.push(Piece::Voice(source, timing.speaker.into()));
        }
        self.add_line(words, &mut cue);
        cue
    }

    /// Adds the words of a line, without tags such as `<i>`, `<00:01.000>` and `{\an8}`.
    fn add_line(&self, line: Range<usize>, cue: &mut RawCue) {
        let own = &self.text[line.clone()];
        if own.is_empty() {
            return;
        }
        if cue.pieces.last().is_some_and(|last| !matches!(last, Piece::Voice(..))) {
            cue.pieces.push(Piece::Other(line.start..line.start, "\n".into()));
        }
        let mut shown = line.start;
        if let Some((name, words)) = label(own).filter(|(name, _)| self.style.is_speaker(name)) {
            shown = line.end - words.len();
            cue.pieces.push(Piece::Voice(line.start..shown, name.into()));
        } else if let Some((name, words)) =
            in_brackets(own).filter(|(name, _)| self.style.is_speaker_in_brackets(name))
        {
            shown = line.end - words.len();
            // `(speaker ?)` does not say that the speaker has changed.
            if !name.ends_with('?') {
                cue.pieces.push(Piece::Voice(line.start..shown, capitalized(name).into()));
            }
        } else if own.starts_with(">>") || own.starts_with("&gt;&gt;") {
            cue.pieces.push(Piece::Turn(line.start));
        }
        for at in own.match_indices(['<', '{', '&', '[']).map(|(at, _)| line.start + at) {
            let rest = &self.text[at..line.end];
            let rest = &rest[..rest.floor_char_boundary(MAX_TAG)];
            let Some((length, piece)) = markup(rest, at).filter(|_| at >= shown) else { continue };
            cue.pieces.extend((shown < at).then_some(Piece::Copy(shown..at)));
            cue.pieces.extend(piece);
            shown = at + length;
        }
        cue.pieces.extend((shown < line.end).then_some(Piece::Copy(shown..line.end)));
    }
}

/// The length of the tag or entity that starts `text`, which is at byte `at`, and what is seen of it.
/// Only the tags that subtitles use are known, so `<60 and >1` stays as it is written.
fn markup(text: &str, at: usize) -> Option<(usize, Option<Piece>)> {
    let length = 1 + match text.as_bytes() {
        [b'{', b'\\', ..] => text.find('}')?,
        [b'<', ..] => text.find('>')?,
        [b'[', ..] => text.find(']')?,
        [b'&', ..] => {
            let end = 1 + text[1..].find(|c: char| !c.is_ascii_alphanumeric() && c != '#')?;
            text[end..].starts_with(';').then_some(end)?
        }
        _ => return None,
    };
    let (source, inside) = (at..at + length, &text[1..length - 1]);
    let seen = |seen: &str| Some(Piece::Other(source.clone(), seen.into()));
    let (tag, annotation) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
    let name = tag.trim_matches('/').split('.').next().unwrap_or_default().to_ascii_lowercase();
    let piece = match (&text[..1], name.as_str()) {
        ("{", _) => None,
        ("[", _) if inside.replace(' ', "_") == "SPEAKER_TURN" => Some(Piece::Turn(source.end)),
        // A recogniser's own tokens, such as `[BLANK_AUDIO]` and `[_TT_150]`.
        ("[", _) if inside.contains('_') && !inside.contains(char::is_lowercase) => None,
        ("[", _) => return None,
        ("&", _) => seen(&decoded(&text[..length])),
        (_, "v") if !annotation.trim().is_empty() => {
            Some(Piece::Voice(source, decoded(annotation.trim()).into()))
        }
        (_, "br") => seen("\n"),
        // The reading of a Japanese word.
        (_, "rt") => seen(if tag.starts_with('/') { ")" } else { "(" }),
        (_, "v" | "lang" | "font" | "span") => None,
        (_, "b" | "i" | "u" | "c" | "em" | "strong" | "ruby") if annotation.is_empty() => None,
        _ => clock(inside).filter(|time| time.rest.is_empty()).map(|_| None)?,
    };
    Some((length, piece))
}
