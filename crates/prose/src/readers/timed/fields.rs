//! The parts of a cue in a JSON object or a table's row, by the names that tools give them.

use super::clock;
use super::timeline::Times;

/// Names of the words, best first.
const TEXTS: &str = "punctuatedword display displaytext text transcript body utf8 content sentence \
    utterance transcription caption subtitle phrase speech dialogue line lines word words token value w";
/// What may follow "speaker" in the name of a field, best first.
const SPEAKERS: [&str; 6] = ["name", "displayname", "label", "", "id", "tag"];
/// Endings that name a unit, and how many of it make a second. whisper.cpp's `offsets` are milliseconds.
const UNITS: [(&str, f64); 6] = [
    ("milliseconds", 1e3),
    ("millis", 1e3),
    ("ms", 1e3),
    ("seconds", 1.0),
    ("sec", 1.0),
    ("inticks", 1e7),
];
/// Endings that only say that a value is a time. By itself, each names the start.
const TIMES: [&str; 7] = ["timestamps", "timestamp", "timecode", "time", "offset", "ts", "at"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    /// With how many of its units make a second, if its name says so.
    Time(Edge, Option<f64>),
    /// With its rank. Of several, the lowest is used.
    Text(usize),
    Speaker(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edge {
    Start,
    End,
    Length,
}

impl Field {
    /// Case and punctuation do not count, so `startTime`, `start_time` and `Start Time` are one name.
    pub(super) fn of(name: &str) -> Option<Self> {
        let letters = name.chars().take(40).filter(|c| c.is_alphanumeric());
        let name: String = letters.map(|c| c.to_ascii_lowercase()).collect();
        if let Some(rank) = TEXTS.split_ascii_whitespace().position(|known| known == name) {
            return Some(Self::Text(rank));
        }
        if let Some(rest) = name.strip_prefix("speaker").or(name.strip_prefix("participant")) {
            return SPEAKERS.iter().position(|known| *known == rest).map(Self::Speaker);
        }
        let (name, units) = match UNITS.iter().find(|(unit, _)| name.ends_with(unit)) {
            Some((unit, count)) => (&name[..name.len() - unit.len()], Some(*count)),
            None if name == "offsets" => ("offset", Some(1e3)),
            None => (name.as_str(), None),
        };
        let edge = match TIMES.iter().find_map(|time| name.strip_suffix(time)).unwrap_or(name) {
            "" if !name.is_empty() => Edge::Start,
            "start" | "tstart" | "audiostart" | "begin" | "from" => Edge::Start,
            "end" | "audioend" | "stop" | "to" => Edge::End,
            "duration" | "dduration" | "dur" => Edge::Length,
            _ if name == "s" || name == "t" => Edge::Start,
            _ if name == "e" => Edge::End,
            _ if name == "d" => Edge::Length,
            _ => return None,
        };
        Some(Self::Time(edge, units))
    }
}

/// The fields of one cue, each with its value, which has no quotation marks.
#[derive(Default)]
pub(super) struct Record<'a>(pub(super) Vec<(Field, &'a str)>);

impl<'a> Record<'a> {
    pub(super) fn words(&self) -> Option<&'a str> {
        self.best(|field| if let Field::Text(rank) = field { Some(rank) } else { None })
    }

    pub(super) fn speaker(&self) -> Option<String> {
        let name =
            self.best(|field| if let Field::Speaker(rank) = field { Some(rank) } else { None })?;
        Some(if name.parse::<u32>().is_ok() { format!("Speaker {name}") } else { name.into() })
    }

    pub(super) fn times(&self) -> Times {
        let Some((start, is_bare)) = self.time(Edge::Start) else { return Times::default() };
        let length = self.time(Edge::Length).map(|(length, _)| length);
        let end = self.time(Edge::End).map(|(end, _)| end).or(length.map(|length| start + length));
        let mut times = Times { start: Some(start), end, is_bare };
        // No cue lasts five minutes, so this is no count of milliseconds, but one of ticks.
        if length > Some(3e5) {
            times = times.in_seconds(1e7);
        }
        // A larger number is a date, counted from 1970.
        if times.start < Some(1e9) && times.end < Some(1e9) { times } else { Times::default() }
    }

    fn best(&self, rank: impl Fn(Field) -> Option<usize>) -> Option<&'a str> {
        let filled = self.0.iter().filter(|(_, value)| !value.is_empty());
        let (_, value) = filled.filter_map(|&(field, value)| Some((rank(field)?, value))).min()?;
        Some(value)
    }

    /// A time, and whether its unit is unknown. One with a known unit is preferred.
    fn time(&self, wanted: Edge) -> Option<(f64, bool)> {
        let times =
            self.0.iter().filter_map(|&(field, value)| match (field, value.parse::<f64>()) {
                (Field::Time(edge, units), Ok(number)) if edge == wanted && number.is_finite() => {
                    Some((number / units.unwrap_or(1.0), units.is_none()))
                }
                (Field::Time(edge, _), Err(_)) if edge == wanted => {
                    Some((clock::value(value)?, false))
                }
                _ => None,
            });
        let (time, is_bare) = times.min_by_key(|&(_, is_bare)| is_bare)?;
        Some((time.max(0.0), is_bare))
    }
}
