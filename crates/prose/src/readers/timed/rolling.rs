//! Rolling captions, in which each cue starts by repeating the end of the one before.

/// Two cues that share no more bytes than this may do so by chance.
const BY_CHANCE: usize = 9;
/// No screen holds more bytes than this.
const LONGEST: usize = 500;

/// Whether the cues with these words roll. A whole cue that comes again, as a chorus does, is no sign.
pub(super) fn is_rolling(cues: impl Iterator<Item = String>) -> bool {
    let (mut count, mut rolling, mut previous) = (0, 0, String::new());
    for words in cues {
        rolling += usize::from(words != previous && repeated(&previous, &words) > BY_CHANCE);
        (count, previous) = (count + 1, words);
    }
    rolling > 0 && 3 * rolling >= count
}

/// The length of the longest start of `next` that ends `previous`. Captions that are painted letter by
/// letter may stop inside a word.
pub(super) fn repeated(previous: &str, next: &str) -> usize {
    let is_alike = |(a, b): (u8, u8)| a == b || a.is_ascii_whitespace() && b.is_ascii_whitespace();
    let is_shared = |&length: &usize| {
        let (before, end) = previous.as_bytes().split_at(previous.len() - length);
        let after = next.as_bytes().get(length);
        let is_line =
            after.is_none_or(|&byte| byte == b'\n') || before.is_empty() && after == Some(&b' ');
        before.last().is_none_or(u8::is_ascii_whitespace)
            && (length > BY_CHANCE || is_line)
            && next.is_char_boundary(length)
            && end.iter().copied().zip(next.bytes()).all(is_alike)
    };
    (1..=previous.len().min(next.len()).min(LONGEST)).rev().find(is_shared).unwrap_or(0)
}
