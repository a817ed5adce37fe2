//! What a speaker's name looks like.

/// A name has at most this many bytes.
pub(crate) const MAX_NAME: usize = 60;
const MAX_WORDS: usize = 5;
/// The words of a name that are written in lower case.
const PARTICLES: [&str; 26] = [
    "af", "al", "bin", "bint", "da", "das", "de", "del", "della", "den", "der", "di", "do", "dos",
    "du", "el", "ibn", "la", "le", "te", "ten", "ter", "van", "von", "y", "zu",
];

/// Whether this is as short as a name, and no sentence.
pub(crate) fn could_be_name(text: &str) -> bool {
    // Only a title such as "Dr." may end in a full stop.
    let ends_sentence = |word: &str| word.len() > 5 && word.ends_with('.');
    text.len() <= MAX_NAME
        && text.starts_with(char::is_alphabetic)
        && text.split(' ').count() <= MAX_WORDS
        && !text.split(' ').any(ends_sentence)
        && !text.contains([':', '?', '!', '。', '，', '？', '！', '।', '\n', '\r'])
}

/// Whether this is written as a name is: `Ann van Vale`, `Dr. Reed (guest)` or `SPEAKER_01`.
pub(crate) fn is_name(text: &str) -> bool {
    let is_part = |word: &str| {
        !word.starts_with(char::is_lowercase)
            || word.contains(char::is_uppercase)
            || PARTICLES.contains(&word)
    };
    could_be_name(text)
        && text.contains(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && text.split(' ').all(is_part)
}

/// The name in `Ann: words` or `[Ann]: words`, and the words.
pub(crate) fn label(line: &str) -> Option<(&str, &str)> {
    let head = &line[..line.floor_char_boundary(MAX_NAME + 3)];
    let (colon, mark) = head.match_indices([':', '：']).next()?;
    let rest = &line[colon + mark.len()..];
    let written = &line[..colon];
    let name = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(written);
    let is_spaced = mark != ":" || rest.chars().next().is_none_or(char::is_whitespace);
    (is_spaced && is_name(name)).then(|| (name, rest.trim_start()))
}

/// What is in the brackets of `(speaker 1) words` or `[Ann] words`, and the words.
pub(crate) fn in_brackets(line: &str) -> Option<(&str, &str)> {
    let inside = line.strip_prefix(['(', '['])?;
    let end = inside[..inside.floor_char_boundary(MAX_NAME)].find([')', ']'])?;
    Some((&inside[..end], inside[end + 1..].trim_start_matches([':', ' '])))
}
