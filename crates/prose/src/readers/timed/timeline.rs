//! When each cue is spoken.

use std::ops::Range;

use crate::block::{Blocks, Cue};

/// A start that is this many seconds past the next cue's is taken for a mistake.
const MISTYPED: f64 = 60.0;

/// A cue's times as its file has them.
#[derive(Clone, Copy, Default)]
pub(super) struct Times {
    pub(super) start: Option<f64>,
    pub(super) end: Option<f64>,
    /// Whether they are numbers of an unknown unit. Otherwise they are seconds.
    pub(super) is_bare: bool,
}

impl Times {
    /// `units` of the file's bare numbers make a second.
    pub(super) fn in_seconds(self, units: f64) -> Self {
        let seconds = |time: f64| if self.is_bare { time / units } else { time };
        Self { start: self.start.map(seconds), end: self.end.map(seconds), is_bare: false }
    }
}

/// The times of the words so far. They never go back, whatever the file says.
#[derive(Default)]
pub(super) struct Timeline {
    cues: Vec<Cue>,
    /// The last start that was read.
    latest: Option<f64>,
    /// Whether the file says when the last cue ends.
    has_end: bool,
}

impl Timeline {
    /// Words with no time of their own lie between the times on either side. A cue with no end lasts
    /// until the next one starts, and the last of all takes no time.
    pub(super) fn add(&mut self, bytes: Range<usize>, times: Times, next_start: Option<f64>) {
        let latest = self.latest.unwrap_or(0.0);
        let is_mistyped =
            |start: &f64| next_start.is_some_and(|next| (latest..start - MISTYPED).contains(&next));
        let Some(start) =
            times.start.filter(|start| !is_mistyped(start)).map(|start| start.max(latest))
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
        // The cue before is ended here, so what it has left of its time passes to this one.
        let stated_end = self.cues.last().map(|last| last.seconds.end);
        // The cue before may have no time of its own, and then the one before that may overlap this.
        let mut end = start;
        for earlier in self.cues.iter_mut().rev().take(2) {
            let is_open = !std::mem::replace(&mut self.has_end, true);
            earlier.seconds.end = if is_open { end } else { earlier.seconds.end.min(end) };
            earlier.seconds.start = earlier.seconds.start.min(end);
            end = earlier.seconds.start;
        }
        self.cues.push(Cue { bytes, seconds: start..times.end.unwrap_or(start).max(start) });
        (self.latest, self.has_end) = (Some(start), times.end.is_some());
        self.prolong(stated_end);
    }

    /// The last cue lasts until at least `end`.
    pub(super) fn prolong(&mut self, end: Option<f64>) {
        if let Some((last, end)) = self.cues.last_mut().zip(end) {
            last.seconds.end = last.seconds.end.max(end);
        }
    }

    /// `None` if no time was read.
    pub(super) fn finish(self, blocks: Blocks) -> Option<Blocks> {
        self.latest.map(|_| Blocks { cues: self.cues, has_open_end: !self.has_end, ..blocks })
    }
}
