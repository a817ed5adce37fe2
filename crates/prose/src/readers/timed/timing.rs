//! A line that says when the words after it are spoken.

use super::clock::{clock, decimal_seconds, spelled};
use crate::names::{MAX_NAME, could_be_name, is_name};

/// How a time is written. The later forms also occur in speech.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// `00:01,000 --> 00:03,000`, or YouTube's `0:00:01.000,0:00:03.000`.
    Subtitle,
    /// In brackets, or alone on its line.
    SetOff,
    /// `Ann  0:01`.
    AfterName,
    /// `0:01 words`.
    BeforeWords,
    /// `1 minute 5 seconds`.
    Spelled,
}

pub(super) struct Timing<'a> {
    pub(super) start: f64,
    pub(super) end: Option<f64>,
    pub(super) form: Form,
    pub(super) has_hours: bool,
    /// Whether the line itself shows that this is a time of day.
    pub(super) is_time_of_day: bool,
    /// The name that stands before the time.
    pub(super) speaker: &'a str,
    /// The words that follow on the same line.
    pub(super) rest: &'a str,
}

/// The timing on this line, in any form.
pub(super) fn timing(line: &str) -> Option<Timing<'_>> {
    let head = &line[..line.floor_char_boundary(MAX_NAME + 4)];
    let starts_time =
        |&(at, _): &(usize, &str)| at == 0 || line[..at].ends_with([' ', '\t', '[', '(', '@', '*']);
    let mut starts =
        head.match_indices(|c: char| c.is_ascii_digit()).filter(starts_time).peekable();
    starts.peek()?;
    subtitle(line).or_else(|| starts.find_map(|(at, _)| stamp(&line[..at], &line[at..])))
}

/// Whether a line holds a time, perhaps a speaker's name, and nothing else.
pub(crate) fn is_bare_timing(line: &str) -> bool {
    timing(line).is_some_and(|timing| timing.rest.is_empty() && timing.form != Form::Spelled)
}

/// The name before the time that opens a line.
pub(crate) fn timed_speaker(line: &str) -> Option<&str> {
    let Timing { form, speaker, .. } = timing(line)?;
    (form != Form::Spelled && !speaker.is_empty()).then_some(speaker)
}

fn subtitle(line: &str) -> Option<Timing<'_>> {
    let time =
        |text| clock(text).map(|time| (time.seconds, time.rest)).or_else(|| decimal_seconds(text));
    let inside = line.trim_start_matches(['[', ' ']);
    let (start, rest) = time(inside)?;
    let arrow = ["-->", "->", "→"].iter().find_map(|arrow| rest.trim_start().strip_prefix(arrow));
    let (end, rest) = match arrow {
        // A bare `1.5 -> 2.5` is more often a change of version or price.
        Some(after) if clock(inside).is_some() || inside.len() < line.len() => {
            time(after.trim_start())?
        }
        _ => {
            let end = clock(rest.strip_prefix(',')?)?;
            Some((end.seconds, "")).filter(|_| end.has_hours && end.rest.is_empty())?
        }
    };
    let rest = rest.strip_prefix(']').unwrap_or(if is_settings(rest) { "" } else { rest });
    Some(Timing {
        start,
        end: Some(end),
        form: Form::Subtitle,
        has_hours: true,
        is_time_of_day: false,
        speaker: "",
        rest,
    })
}

/// Whether what follows a cue's times says where on the screen it goes, as `align:start X1:40` does.
fn is_settings(text: &str) -> bool {
    let is_setting = |word: &&str| {
        word.split_once(':').is_some_and(|(key, value)| {
            key.starts_with(|c: char| c.is_ascii_alphabetic())
                && !value.is_empty()
                && !value.starts_with('/')
        })
    };
    2 * text.split_whitespace().filter(is_setting).count() >= text.split_whitespace().count()
}

/// `[0:01] words`, `0:01 - 0:05 words`, `Ann (0:01): words`, `Ann  0:01` or `[Ann] 10:00:01`, divided
/// where the time starts.
fn stamp<'a>(before: &'a str, from_time: &'a str) -> Option<Timing<'a>> {
    let on_clock = clock(from_time).filter(|time| time.is_padded);
    let (mut start, mut after) = match on_clock {
        Some(time) => (time.seconds, time.rest),
        // Teams may follow the words with the same time in figures.
        None => spelled(from_time)
            .filter(|(_, rest)| {
                rest.is_empty() || clock(rest).is_some_and(|time| time.rest.is_empty())
            })
            .map(|(seconds, _)| (seconds, ""))?,
    };
    let has_hours = on_clock.is_some_and(|time| time.has_hours);
    let half_day = [" AM", " PM"]
        .iter()
        .position(|half| after.starts_with(half))
        .filter(|_| !after[3..].starts_with(char::is_alphanumeric));
    if let Some(half) = half_day {
        start *= if has_hours { 1.0 } else { 60.0 };
        (start, after) = (start % 43_200.0 + 43_200.0 * half as f64, &after[3..]);
    }
    let end = after.trim_start().strip_prefix(['-', '–']).and_then(|rest| clock(rest.trim_start()));
    after = end.map_or(after, |end| end.rest);

    let closed = after.strip_prefix([']', ')']).filter(|_| before.ends_with(['[', '(']));
    let rest = after_separator(closed.unwrap_or(after));
    let written = before.trim_end_matches([' ', '\t', '[', '(', '@', ':', '-', '–', '|', '•', '*']);
    let written = written.trim_start_matches('*');
    let in_brackets = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let speaker = in_brackets.unwrap_or(written);
    // People name themselves anything in a meeting, so a name that is clearly set off need not look like one.
    let is_apart = in_brackets.is_some() || before.ends_with("  ") || before.ends_with('\t');
    let is_speaker = is_name(speaker) || is_apart && could_be_name(speaker);
    let form = match (speaker.is_empty(), closed.is_some(), rest.is_empty()) {
        (false, ..) if !is_speaker => return None,
        _ if on_clock.is_none() => Form::Spelled,
        (_, true, _) | (true, _, true) => Form::SetOff,
        (false, _, true) => Form::AfterName,
        _ if rest.len() == after.len() => return None,
        (true, ..) => Form::BeforeWords,
        (false, ..) if is_apart || has_hours || before.trim_end().ends_with(':') => Form::AfterName,
        (false, ..) => return None,
    };
    Some(Timing {
        start,
        end: end.map(|end| end.seconds).filter(|_| half_day.is_none()),
        form,
        has_hours,
        // Zoom writes `[Ann] 10:00:01`, by the clock on the wall.
        is_time_of_day: half_day.is_some()
            || in_brackets.is_some() && has_hours && closed.is_none(),
        speaker,
        rest,
    })
}

/// The words after a time, without the colon or dash that leads to them. The sign of `-5` stays.
fn after_separator(text: &str) -> &str {
    let text = text.trim_start_matches([':', '*']).trim_start();
    let after_dash = text.strip_prefix(['-', '–', '|']);
    after_dash.filter(|rest| rest.is_empty() || rest.starts_with(' ')).unwrap_or(text).trim_start()
}
