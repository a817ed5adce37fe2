//! The times of a transcript that is saved as a web page or in Markdown.

use super::style::LATEST_START;
use super::timing::{Form, timing};
use crate::block::{Block, Blocks, Cue, LINE_ENDS};
use crate::names::label;

/// Gives a text its times, if a good share of its blocks start with one and they rise from near zero.
/// The times stay in the text, as their reader found them.
pub(crate) fn read_times(read: &mut Blocks) {
    // The first block of each turn, and its time.
    let turns: Vec<_> = (0..read.blocks.len())
        .filter_map(|place| {
            let seconds = time_of(read, &read.blocks[place])?;
            let is_name =
                |block: &Block| label(read.seen(block)).is_some_and(|(_, words)| words.is_empty());
            let follows_name = read.blocks[..place]
                .last()
                .is_some_and(|block| is_name(block) && time_of(read, block).is_none());
            Some((place - usize::from(follows_name), seconds))
        })
        .collect();
    let is_transcript = turns.len() >= 3
        && 5 * turns.len() >= read.blocks.len()
        && turns[0].1 < LATEST_START
        && turns.is_sorted_by_key(|&(_, seconds)| seconds);
    if !is_transcript {
        return;
    }
    let ends = turns[1..].iter().copied().chain([(read.blocks.len(), turns[turns.len() - 1].1)]);
    let cue = |(&(first, start), (next, end)): (&(usize, f64), (usize, f64))| Cue {
        bytes: read.blocks[first].range.start..read.blocks[next - 1].range.end,
        seconds: start..end,
    };
    (read.cues, read.has_open_end) = (turns.iter().zip(ends).map(cue).collect(), true);
}

fn time_of(read: &Blocks, block: &Block) -> Option<f64> {
    let seen = Some(read.seen(block)).filter(|_| block.kind.is_running())?;
    // A speaker's name and the time may be on two lines.
    let head = seen[..seen.floor_char_boundary(100)].replace(LINE_ENDS, " ");
    let is_stamp = |form| matches!(form, Form::SetOff | Form::AfterName | Form::Subtitle);
    timing(&head).filter(|timing| is_stamp(timing.form)).map(|timing| timing.start)
}
