//! Sentences in speech that has no full stops.

use std::ops::Range;

use dsgseg_corpus::text::ends_sentence;

use crate::block::{Blocks, Cue};

/// A silence of this many seconds ends a sentence, if that has a few words.
const PAUSE: f64 = 0.5;
const FEW_WORDS: usize = 15;
/// A sentence with a full stop and no more bytes than this lacks none.
const LONG: usize = 600;
/// Speech of more bytes than this without a pause is divided at the ends of its cues too.
const BREATH: usize = 150;
const BREATH_WITH_STOP: usize = 2000;
/// A cue's end ends a sentence of this many bytes. Where each cue is a word, it must have more.
const SHORT_SENTENCE: usize = 45;
const USUAL_SENTENCE: usize = 120;

/// Divides what the splitter took for one sentence, if its full stops are missing.
pub(crate) fn divide_speech(read: &Blocks, sentence: Range<usize>) -> Vec<Range<usize>> {
    let length = |bytes: Range<usize>| read.visible.of(bytes).len();
    let has_stop = ends_sentence(read.visible.of(sentence.clone()));
    if has_stop && length(sentence.clone()) <= LONG {
        return vec![sentence];
    }
    let first = read.cues.partition_point(|cue| cue.bytes.end <= sentence.start);
    let count = read.cues[first..].partition_point(|cue| cue.bytes.start < sentence.end);
    let is_unbroken = |cue: &Cue, next: &Cue| next.seconds.start - cue.seconds.end < PAUSE;

    let (mut parts, mut start) = (Vec::new(), sentence.start);
    for run in read.cues[first..first + count].chunk_by(is_unbroken) {
        let end = run[run.len() - 1].bytes.end.min(sentence.end);
        let bytes = length(run[0].bytes.start.max(sentence.start)..end);
        let is_long = bytes > if has_stop { BREATH_WITH_STOP } else { BREATH };
        let shortest = if bytes / run.len() < FEW_WORDS { USUAL_SENTENCE } else { SHORT_SENTENCE };
        for (index, cue) in
            run.iter().enumerate().filter(|(_, cue)| cue.bytes.start > sentence.start)
        {
            let so_far = length(start..cue.bytes.start);
            if index == 0 && so_far >= FEW_WORDS || is_long && so_far >= shortest {
                parts.extend(read.visible.trimmed(start..cue.bytes.start));
                start = cue.bytes.start;
            }
        }
    }
    parts.extend(read.visible.trimmed(start..sentence.end));
    parts
}
