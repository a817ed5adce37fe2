//! Subtitles and transcripts. Every time comes from the file, or lies between two that do.

mod captions;
mod clock;
mod cues;
mod fields;
mod json;
mod marked;
mod pauses;
mod rolling;
mod rows;
mod style;
mod timeline;
mod timing;

pub(super) use marked::read_times;
pub(crate) use pauses::divide_speech;
pub(crate) use timing::{is_bare_timing, timed_speaker};

use crate::block::Blocks;

/// `None` if no time can be read.
pub(super) fn read(text: &str) -> Option<Blocks> {
    json::read(text).or_else(|| rows::read(text)).or_else(|| captions::read(text))
}

/// Whether a text that nothing else identifies is timed.
pub(crate) fn is_timed(text: &str) -> bool {
    json::is_json_transcript(text)
        || rows::is_timed_table(text)
        || style::is_timed(text.trim_start())
}
