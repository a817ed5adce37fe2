//! How a transcript in lines is written, which only the whole file shows.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use dsgseg_corpus::text::trimmed;

use super::clock::clock;
use super::timing::{Form, Timing, timing};
use crate::names::{in_brackets, is_name, label};
use crate::readers::lines::lines;

/// The style is judged from this many lines.
const SAMPLE: usize = 2000;
/// A recording's first time is below this many seconds. Those of a programme or a log are not.
pub(super) const LATEST_START: f64 = 301.0;
/// A first time past this many seconds is a time of day.
const TIME_OF_DAY: f64 = 5.0 * 3600.0;

/// Where each speaker's name stands, when it has a line to itself or ends the line of the time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NamePosition {
    Above,
    Beside,
    Below,
}

pub(super) struct Style<'a> {
    /// The forms that are timings here. A time in any other form is something that was said.
    forms: Vec<Form>,
    pub(super) name_position: Option<NamePosition>,
    /// The first time, if the times are times of day.
    pub(super) opening_time: Option<f64>,
    /// The names that stand before a colon more than once.
    labels: HashSet<&'a str>,
    /// Whether most cues have a name in brackets before their words.
    has_names_in_brackets: bool,
}

impl<'a> Style<'a> {
    pub(super) fn of(text: &'a str) -> Self {
        let sample = sample(text);
        let timings: Vec<_> = sample.iter().map(|line| timing(line)).collect();
        let count = |form| timings.iter().flatten().filter(|timing| timing.form == form).count();
        let all = timings.iter().flatten().count();
        let mut forms = vec![Form::Subtitle];
        if 2 * count(Form::Subtitle) < all {
            let others = [Form::AfterName, Form::BeforeWords, Form::Spelled];
            forms = vec![Form::SetOff];
            forms.extend(others.into_iter().filter(|&form| 4 * count(form) >= all));
        }
        let is_used = |timing: &Timing| forms.contains(&timing.form);
        let timings: Vec<_> = timings.into_iter().map(|timing| timing.filter(is_used)).collect();

        let (mut labels, mut bracketed) = (HashMap::<&str, usize>::new(), 0);
        for (line, timing) in sample.iter().zip(&timings) {
            let words = timing.as_ref().map_or(*line, |timing| timing.rest.trim_start());
            if let Some((name, _)) = label(words) {
                *labels.entry(name).or_default() += 1;
            }
            if in_brackets(words).is_some_and(|(name, rest)| is_name(name) && !rest.is_empty()) {
                bracketed += 1;
            }
        }
        let is_time_of_day = |timing: &&Timing| {
            timing.is_time_of_day || timing.end.is_none() && timing.start >= TIME_OF_DAY
        };
        Self {
            forms,
            has_names_in_brackets: bracketed > 2 && 2 * bracketed > all,
            name_position: name_position(&sample, &timings),
            opening_time: timings
                .iter()
                .flatten()
                .next()
                .filter(is_time_of_day)
                .map(|first| first.start),
            labels: labels
                .into_iter()
                .filter(|&(_, count)| count > 1)
                .map(|(name, _)| name)
                .collect(),
        }
    }

    pub(super) fn timing<'l>(&self, line: &'l str) -> Option<Timing<'l>> {
        timing(line).filter(|timing| self.forms.contains(&timing.form))
    }

    pub(super) fn is_subtitles(&self) -> bool {
        self.forms == [Form::Subtitle]
    }

    /// Whether brackets that open a line name the speaker, and not a sound, as `[Music]` does.
    pub(super) fn is_speaker_in_brackets(&self, name: &str) -> bool {
        let is_numbered = name
            .to_lowercase()
            .strip_prefix("speaker")
            .is_some_and(|number| (1..=2).contains(&number.trim_start_matches([' ', '_']).len()));
        is_numbered || self.has_names_in_brackets && is_name(name)
    }

    /// Whether a name before a colon is a speaker's. A subtitle may also break just before
    /// "Tides: A History", so there the name must be in capitals or recur.
    pub(super) fn is_speaker(&self, name: &str) -> bool {
        !self.is_subtitles() || !name.contains(char::is_lowercase) || self.labels.contains(name)
    }
}

/// Whether a text that nothing else identifies is subtitles or a transcript.
pub(crate) fn is_timed(text: &str) -> bool {
    /// The times must start within this many lines, after any title and list of people.
    const OPENING: usize = 60;
    if text.starts_with("WEBVTT") {
        return true;
    }
    let (sample, style) = (sample(text), Style::of(text));
    let timings =
        sample.iter().enumerate().filter_map(|(at, line)| Some((at, style.timing(line)?)));
    let (places, timings): (Vec<_>, Vec<_>) = timings.unzip();
    let Some(first) = timings.first() else { return false };
    let early = places.partition_point(|&at| at < OPENING);
    let is_dense = 6 * early >= sample.len().min(OPENING);
    if style.is_subtitles() {
        return places[0] < 5 || is_dense;
    }
    let labels = sample.iter().filter(|line| label(line).is_some()).count();
    let is_named =
        style.name_position.is_some() || timings.iter().all(|timing| !timing.speaker.is_empty());
    let is_dialogue = 2 * labels >= sample.len() - timings.len()
        && labels > 1
        && (first.has_hours || timings.len() >= 3);
    let is_clear = timings.iter().all(|timing| timing.form == Form::SetOff && timing.has_hours);
    let steps_back = timings.windows(2).filter(|pair| pair[1].start < pair[0].start).count();
    let is_meeting = style.opening_time.is_some() && is_named && first.has_hours;
    (first.start < LATEST_START || is_meeting)
        && is_spoken(&sample, &places, &timings)
        && steps_back <= timings.len() / 10
        && (timings.len() >= 3 && is_dense
            || timings.len() >= 2 && (is_named || is_dialogue || is_clear && early > 0))
}

/// Whether words follow most of the times, and could be said in them. That is not so in a list of
/// results such as `Ann 2:10`, or under a verse's number such as `John 3:16`.
fn is_spoken(lines: &[&str], places: &[usize], timings: &[Timing]) -> bool {
    /// Far more characters than anybody says in a second.
    const FASTEST: f64 = 50.0;
    let cues = places.iter().zip(timings).zip(places[1..].iter().copied().chain([lines.len()]));
    let lengths: Vec<_> = cues
        .map(|((&at, timing), next)| {
            lines[at + 1..next]
                .iter()
                .chain([&timing.rest])
                .map(|line| line.chars().count())
                .sum::<usize>()
        })
        .collect();
    let (first, last) = (&timings[0], &timings[timings.len() - 1]);
    let said: usize = lengths[..lengths.len() - 1].iter().sum();
    let is_surely_a_time = first.has_hours || first.form == Form::SetOff;
    3 * lengths.iter().filter(|&&length| length > 0).count() > lengths.len()
        && (is_surely_a_time || said as f64 <= FASTEST * (last.start - first.start))
}

/// The lines of a transcript. A time such as `[00:01:00]` inside a paragraph starts one too.
pub(super) fn timed_lines(text: &str) -> impl Iterator<Item = Range<usize>> + Clone {
    lines(text).flat_map(move |line| {
        let own = &text[line.clone()];
        let is_stamp = |at: &usize| {
            clock(&own[at + 1..]).is_some_and(|time| time.has_hours && time.rest.starts_with(']'))
        };
        // The time after a speaker's name is the line's own.
        let words = own.len() - timing(own).map_or(own.len(), |timing| timing.rest.len());
        let inner = own.match_indices('[').map(|(at, _)| at).filter(|&at| at >= words.max(1));
        let ends: Vec<_> = inner.filter(is_stamp).map(|at| line.start + at).collect();
        let mut start = line.start;
        let ends = ends.into_iter().chain([line.end]);
        ends.map(move |end| trimmed(text, std::mem::replace(&mut start, end)..end))
    })
}

fn sample(text: &str) -> Vec<&str> {
    let lines = timed_lines(text).filter(|line| !line.is_empty());
    lines.take(SAMPLE).map(|line| &text[line]).collect()
}

/// The place at which most cues have one of a few names, with words to follow.
fn name_position(lines: &[&str], timings: &[Option<Timing>]) -> Option<NamePosition> {
    let cues = timings.iter().enumerate().filter_map(|(at, timing)| Some((at, timing.as_ref()?)));
    let unnamed: Vec<_> = cues.filter(|(_, timing)| timing.speaker.is_empty()).collect();
    let words = |at: usize| timings.get(at)?.is_none().then(|| lines[at]);
    [NamePosition::Above, NamePosition::Beside, NamePosition::Below].into_iter().find(|place| {
        let names = unnamed.iter().filter_map(|&(at, timing)| match place {
            NamePosition::Above => words(at.checked_sub(1)?),
            NamePosition::Beside => words(at + 1).and(Some(timing.rest.trim_start())),
            NamePosition::Below if !timing.rest.is_empty() => None,
            // A line of digits is the next subtitle's number.
            NamePosition::Below => {
                words(at + 2).filter(|line| line.parse::<u32>().is_err()).and(words(at + 1))
            }
        });
        let names: Vec<_> = names.filter(|name| is_name(name) && !name.ends_with('.')).collect();
        let people = HashSet::<&&str>::from_iter(&names).len();
        names.len() >= 3 && 5 * names.len() >= 4 * unnamed.len() && 3 * people <= 2 * names.len()
    })
}
