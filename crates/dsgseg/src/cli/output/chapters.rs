//! Chapters for a video's description.

use std::collections::HashMap;
use std::io::{self, Write};

use dsgseg_io::command::printable;

use crate::Segmented;

pub(super) fn print(
    out: &mut impl Write,
    title: Option<String>,
    result: &Segmented,
) -> io::Result<()> {
    if let Some(title) = title {
        writeln!(out, "==> {} <==", printable(&title))?;
    }
    let mut uses = HashMap::<String, usize>::new();
    for (index, segment) in result.leaves().enumerate() {
        // Video sites ignore a list that does not start at 0:00.
        let start = segment.seconds().filter(|_| index > 0).map_or(0.0, |seconds| seconds.start);
        let mut letters = segment.title().chars();
        let mut title = match letters.next() {
            Some(first) => first.to_uppercase().chain(letters).collect(),
            None => format!("Chapter {}", index + 1),
        };
        // Headings, and parts that say the same thing, can still share a title.
        let count = uses.entry(title.to_lowercase()).or_default();
        *count += 1;
        if *count > 1 {
            title = format!("{title} ({count})");
        }
        writeln!(out, "{} {}", clock(start), printable(&title))?;
    }
    Ok(())
}

/// As `2:03` or `1:02:03`.
pub(super) fn clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    match [seconds / 3600, seconds / 60 % 60, seconds % 60] {
        [0, minutes, seconds] => format!("{minutes}:{seconds:02}"),
        [hours, minutes, seconds] => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
