//! Timed text in lines: SRT, WebVTT, Whisper's text, and transcripts with a time on each turn.

use std::collections::HashSet;
use std::iter::Peekable;
use std::ops::Range;

use dsgseg_corpus::text::trimmed;

use super::cues::{self, Piece, RawCue};
use super::lines::lines;
use crate::block::Blocks;

/// A speaker's name has at most this many bytes.
const MAX_NAME: usize = 40;
/// A tag has at most this many.
const MAX_TAG: usize = 200;

pub(super) fn read(text: &str) -> Option<Blocks> {
    let has_arrows = lines(text).take(200).any(|line| arrow(&text[line]).is_some());
    cues::read(text, || Cues {
        text,
        lines: lines(text).peekable(),
        has_arrows,
        speaker: "",
        names: HashSet::new(),
    })
}

/// Whether a text that nothing else identifies is timed. Times of day, as in a programme or a log,
/// do not start near zero.
pub(crate) fn is_timed(text: &str) -> bool {
    let head = || lines(text).filter(|line| !line.is_empty()).map(|line| &text[line]);
    let stamps = Vec::from_iter(head().take(60).filter_map(|line| Some(stamp(line)?.start)));
    let is_transcript = stamps.len() >= 3
        && stamps.is_sorted()
        && stamps[0] < 300.0
        && 6 * stamps.len() >= head().take(60).count();
    text.starts_with("WEBVTT") || head().take(5).any(|line| arrow(line).is_some()) || is_transcript
}

/// A line that starts a cue.
struct Timing<'a> {
    start: f64,
    end: Option<f64>,
    /// The name that stands before the time.
    speaker: &'a str,
    /// The words that follow on the same line.
    rest: &'a str,
}

struct Cues<'a, L: Iterator> {
    text: &'a str,
    lines: Peekable<L>,
    /// If cues have an end, a lone time is only something that was said.
    has_arrows: bool,
    speaker: &'a str,
    /// Whatever has stood before a colon at the start of a cue.
    names: HashSet<&'a str>,
}

impl<'a, L: Iterator<Item = Range<usize>> + Clone> Iterator for Cues<'a, L> {
    type Item = RawCue;

    fn next(&mut self) -> Option<RawCue> {
        let text = self.text;
        let (mut cue, mut is_started, mut is_after_blank) = (RawCue::default(), false, true);
        while let Some(line) = self.lines.peek().cloned() {
            let own = &text[line.clone()];
            let timing = self.timing(own);
            // A cue's number or name is on the line before its times.
            let is_name =
                || {
                    (is_after_blank || own.bytes().all(|it| it.is_ascii_digit()))
                        && self.lines.clone().nth(1).is_some_and(|next| {
                            arrow(&text[next]).is_some_and(|it| it.rest.is_empty())
                        })
                };
            let starts_cue = !own.is_empty() && (timing.is_some() || is_name());
            if starts_cue && is_started {
                break;
            }
            self.lines.next();
            if starts_cue {
                let timing = timing.or_else(|| arrow(&text[self.lines.next()?]))?;
                (cue.opening, cue.start, cue.end, is_started) =
                    (line.start, timing.start, timing.end, true);
                if !timing.speaker.is_empty() {
                    self.add_speaker(
                        timing.speaker,
                        line.start..line.start + timing.speaker.len(),
                        &mut cue,
                    );
                }
                self.add_line(line.end - timing.rest.len()..line.end, &mut cue);
            } else if is_after_blank
                && self.has_arrows
                && ["WEBVTT", "NOTE", "STYLE", "REGION"]
                    .contains(&own.split(' ').next().unwrap_or_default())
            {
                while self
                    .lines
                    .next_if(|it| !it.is_empty() && arrow(&text[it.clone()]).is_none())
                    .is_some()
                {}
            } else if !own.is_empty() {
                // Text before the first time is a cue at 0:00.
                is_started = true;
                self.add_line(line, &mut cue);
            }
            is_after_blank = own.is_empty();
        }
        is_started.then_some(cue)
    }
}

impl<'a, L: Iterator> Cues<'a, L> {
    fn timing(&self, line: &'a str) -> Option<Timing<'a>> {
        if self.has_arrows { arrow(line) } else { stamp(line) }
    }

    fn add_speaker(&mut self, name: &'a str, source: Range<usize>, cue: &mut RawCue) {
        if std::mem::replace(&mut self.speaker, name) != name {
            cue.is_turn |= cue.pieces.is_empty();
            cue.pieces.push(Piece(source, Some(format!("{name}: ").into())));
        }
    }

    /// Adds the words of a line, without tags such as `<i>`, `<00:01.000>` and `{\an8}`.
    fn add_line(&mut self, line: Range<usize>, cue: &mut RawCue) {
        let (text, line) = (self.text, trimmed(self.text, line));
        if line.is_empty() {
            return;
        }
        match cue.pieces.is_empty() {
            true => cue.is_turn |= self.starts_turn(&text[line.clone()]),
            false => cue.pieces.push(Piece(line.start..line.start, Some(" ".into()))),
        }
        let mut shown = line.start;
        for (at, mark) in text[line.clone()].match_indices(['<', '{', '&']) {
            let rest = &text[line.start + at..line.end];
            let rest = &rest[..rest.floor_char_boundary(MAX_TAG)];
            let length = match mark {
                "<" if !rest[1..].starts_with(' ') => rest.find('>'),
                "{" if rest[1..].starts_with('\\') => rest.find('}'),
                "&" => rest
                    .find(|c: char| c == ';' || c.is_whitespace())
                    .filter(|&end| rest[end..].starts_with(';')),
                _ => None,
            };
            let Some(length) = length.filter(|_| line.start + at >= shown) else { continue };
            let source = line.start + at..line.start + at + length + 1;
            cue.pieces.extend((shown < source.start).then_some(Piece(shown..source.start, None)));
            shown = source.end;
            if mark == "&" {
                cue.pieces.push(Piece(
                    source,
                    Some(html_escape::decode_html_entities(&rest[..=length]).into()),
                ));
            } else if let Some((tag, name)) = rest[..length].split_once(' ')
                && (tag == "<v" || tag.starts_with("<v."))
            {
                self.add_speaker(name.trim(), source, cue);
            }
        }
        cue.pieces.push(Piece(shown..line.end, None));
    }

    /// Whether a line starts with `>>`, or with a name and a colon. A subtitle may also break just before
    /// "Tides: A History", so there the name must be in capitals or have come before.
    fn starts_turn(&mut self, line: &'a str) -> bool {
        let name =
            line[..line.floor_char_boundary(MAX_NAME)].split_once(": ").map(|(name, _)| name);
        let is_sure = |name: &'a str| {
            !self.has_arrows || !name.contains(char::is_lowercase) || !self.names.insert(name)
        };
        line.starts_with(">>")
            || line.starts_with("&gt;&gt;")
            || name.filter(|it| is_name(it)).is_some_and(is_sure)
    }
}

fn is_name(name: &str) -> bool {
    // Only a title such as "Dr." may end in a full stop.
    let ends_sentence = |word: &str| word.len() > 5 && word.ends_with('.');
    !name.split(' ').any(ends_sentence)
        && name.starts_with(char::is_alphabetic)
        && name.split(' ').all(|word| !word.starts_with(char::is_lowercase))
}

/// `00:01,000 --> 00:03,000`, perhaps in brackets and followed by words.
fn arrow(line: &str) -> Option<Timing<'_>> {
    let (start, rest) = time(line.trim_start_matches(['[', ' ']))?;
    let (end, rest) = time(rest.trim_start().strip_prefix("-->")?.trim_start())?;
    // What follows WebVTT's times says where the cue is shown.
    Some(Timing { start, end: Some(end), speaker: "", rest: rest.strip_prefix(']').unwrap_or("") })
}

/// `[0:01] words`, `0:01 words`, `Ann (0:01): words`, or `Ann  0:01` alone.
fn stamp(line: &str) -> Option<Timing<'_>> {
    let starts = line.char_indices().take_while(|&(at, _)| at <= MAX_NAME).map(|(at, _)| at);
    let mut starts = starts.filter(|&at| at == 0 || line[..at].ends_with([' ', '[', '(', '\t']));
    let (at, (start, after)) = starts.find_map(|at| Some((at, time(&line[at..])?)))?;
    let speaker = line[..at].trim_end_matches([' ', '[', '(', '\t', ':', '-']);
    let rest = after.trim_start_matches([']', ')', ':', '-', '–', ' ']);
    let is_set_off = rest.is_empty() || after.starts_with([']', ')']);
    let is_stamp = rest.len() < after.len() || rest.is_empty();
    (is_stamp && (speaker.is_empty() || is_set_off && is_name(speaker))).then_some(Timing {
        start,
        end: None,
        speaker,
        rest,
    })
}

/// The seconds of `1:02:03.4` or `2:03` at the start of `text`, and what follows.
fn time(text: &str) -> Option<(f64, &str)> {
    let length =
        text.bytes().take(16).take_while(|it| it.is_ascii_digit() || b":.,".contains(it)).count();
    let written = text[..length].trim_end_matches([':', '.', ',']);
    let (whole, fraction) = written.split_once(['.', ',']).unwrap_or((written, "0"));
    let (first, others) = whole.split_once(':')?;
    let mut seconds = f64::from(first.parse::<u16>().ok()?);
    for part in others.split(':') {
        seconds = 60.0 * seconds + f64::from(part.parse::<u8>().ok().filter(|_| part.len() == 2)?);
    }
    Some((seconds + format!("0.{fraction}").parse::<f64>().ok()?, &text[written.len()..]))
}
