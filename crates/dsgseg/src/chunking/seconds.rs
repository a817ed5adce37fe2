//! The limit on a segment's length in time, and the lengths that suit chapters.

use dsgseg_prose::{Fragment, Prose};

/// A sentence that lasts too long is not divided if it has only this many bytes.
const FEW_WORDS: usize = 30;

/// The least and the most seconds in a chapter of a recording that lasts this long. `docs/transcripts.md`
/// says how they follow from real chapters.
pub(crate) fn chapter_lengths(seconds: f64) -> (f64, f64) {
    let chapters = 5.5 * (seconds / 60.0).max(1.0).powf(0.18);
    let usual = seconds / chapters;
    ((usual / 4.0).clamp(10.0, 120.0), (2.0 * usual).clamp(180.0, 1200.0))
}

pub(super) fn is_too_long(prose: &Prose, fragment: &Fragment, most: f64) -> bool {
    prose
        .seconds(fragment.bytes.clone())
        .is_some_and(|seconds| !fits(seconds.start, seconds.end, most))
}

/// Times are whole milliseconds, whose differences are not exact.
fn fits(start: f64, end: f64, most: f64) -> bool {
    end - start < most + 1e-6
}

/// The fragment, or parts of it that each last at most so long.
pub(super) fn divide(prose: &Prose, fragment: Fragment, most: f64) -> Vec<Fragment> {
    if !is_too_long(prose, &fragment, most)
        || fragment.chars <= FEW_WORDS
        || prose.content(fragment.bytes.clone()).len() <= FEW_WORDS
    {
        return vec![fragment];
    }
    let parts = prose.divide(&fragment, fragment.chars * 2 / 3);
    parts.into_iter().flat_map(|part| divide(prose, part, most)).collect()
}

/// For each fragment, the furthest end of a segment that starts there. `None` if the text has no times.
pub(super) fn reach(prose: &Prose, fragments: &[Fragment], most: f64) -> Option<Vec<usize>> {
    let times = fragments.iter().map(|fragment| prose.seconds(fragment.bytes.clone()));
    let times: Vec<_> = times.collect::<Option<_>>()?;
    let (mut ends, mut latest) = (Vec::new(), 0.0_f64);
    for (index, own) in times.iter().enumerate() {
        // A chapter lasts until the next one starts, unless the silence alone would make it too long.
        let next = times.get(index + 1).filter(|next| fits(own.start, next.start, most));
        latest = latest.max(own.end).max(next.map_or(0.0, |next| next.start));
        ends.push(latest);
    }
    Some(times.iter().map(|own| ends.partition_point(|&end| fits(own.start, end, most))).collect())
}
