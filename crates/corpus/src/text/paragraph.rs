//! Sentences in a paragraph as people write it, with footnote marks, emoji and stray quotes.
//!
//! The splitter is shown a copy in which whatever would mislead it is replaced, byte for byte.

use std::ops::Range;

use crate::text::{Language, split_sentences, trimmed};

/// The splitter never cuts inside quotes or brackets. A "sentence" of more bytes than this is split
/// again without them, since it is probably a long quotation, or lies between two stray marks.
const LONGEST_WITH_PAIRS: usize = 300;
const PAIRED: &str = "\"'()[]{}“”‘’„«»‹›「」『』《》（）";
/// Abbreviations that never end a sentence.
const NEVER_LAST: &str = "approx cf vs viz resp incl bzw gem vgl ggf inkl sog evtl";
/// Abbreviations that do not end a sentence when a number or a bracket follows.
const BEFORE_NUMBERS: &str =
    "al eq eqs eqn fig figs tab sec ch no nos vol pp ref refs art abs nr ca";
/// Languages that write an ordinal number with a full stop, as in "3. Mai".
const DOTTED_ORDINALS: &str = "cs da de et fi hr hu is lv no pl sk sl sr tr";

/// The byte range of each sentence, without the white space around it. Line ends mean nothing.
pub fn split_paragraph(text: &str, language: Language) -> Vec<Range<usize>> {
    let view = view(text, language);
    let mut found = Vec::new();
    for range in split_sentences(&view, language) {
        let sentence = &view[range.clone()];
        // Each run of white space is measured as one byte, or the same text would split differently
        // when indented in a web page.
        let length = || sentence.split_whitespace().map(|word| word.len() + 1).sum::<usize>();
        if sentence.len() < LONGEST_WITH_PAIRS
            || length() <= LONGEST_WITH_PAIRS
            || !sentence.contains(|c| PAIRED.contains(c))
        {
            found.push(range);
            continue;
        }
        let parts = split_sentences(&blanked(sentence, |c| PAIRED.contains(c)), language);
        found
            .extend(parts.into_iter().map(|part| range.start + part.start..range.start + part.end));
    }

    // Characters that were blanked between two sentences, such as a footnote mark, join the first
    // sentence, up to the last line end or space between the two.
    let cuts = found.windows(2).map(|pair| {
        let between = &text[pair[0].end..pair[1].start];
        let last = between.rfind(['\n', '\r']).or_else(|| between.rfind(char::is_whitespace));
        last.map_or(pair[1].start, |at| pair[0].end + at)
    });
    let mut start = 0;
    let ranges =
        cuts.chain([text.len()]).map(|end| trimmed(text, std::mem::replace(&mut start, end)..end));
    ranges.filter(|range| !range.is_empty()).collect()
}

/// Whether `text` ends with a mark that can end a sentence. Closing quotes, brackets, emoji and a
/// footnote's number may follow it.
pub fn ends_sentence(text: &str) -> bool {
    let is_closer =
        |c: char| c.is_whitespace() || "\"')]*_’”»」』）".contains(c) || is_decoration(c);
    let text = text.trim_end_matches(is_closer);
    let unmarked = text.trim_end_matches(|c: char| c.is_ascii_digit() || "[]^".contains(c));
    let Some(before) = unmarked.strip_suffix(is_full_stop) else { return false };
    unmarked.len() == text.len() || before.ends_with(char::is_lowercase)
}

/// Whether this mark can end a sentence.
pub fn is_full_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '。' | '！' | '？' | '।' | '؟')
}

fn view(text: &str, language: Language) -> String {
    let mut view = blanked(text, |c| c == '\n' || c == '\r' || is_decoration(c)).into_bytes();
    let has_ordinals = is_in(DOTTED_ORDINALS, language.code());
    for (at, _) in text.match_indices(['.', '!', '?']) {
        let word = text[..at].rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
        let after = &text[at + 1..];
        let is_ordinal =
            || (1..=2).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit());
        let leads_number =
            || after.trim_start().starts_with(|c: char| c.is_ascii_digit() || "[(".contains(c));
        let is_inner = after.trim_start().starts_with('§') && word.len() < 4
            || has_ordinals && is_ordinal()
            || word.len() < 7
                && (is_in(NEVER_LAST, word) || leads_number() && is_in(BEFORE_NUMBERS, word));
        if is_inner && view[at] == b'.' {
            view[at] = b'x';
        } else {
            view[at + 1..][..footnote_length(word, after)].fill(b' ');
        }
    }
    String::from_utf8(view).expect("only ASCII was replaced")
}

/// The length in bytes of a footnote mark at the start of `after`: `[^8]`, `[8]`, or a bare `8`
/// that was once a superscript. `word` is the word before the full stop.
fn footnote_length(word: &str, after: &str) -> usize {
    const LONGEST: usize = 24;
    let mut rest = after;
    while let Some(inside) = rest.strip_prefix('[') {
        let is_label = |byte: &u8| byte.is_ascii_alphanumeric() || b"^-_,".contains(byte);
        let length = inside.bytes().take(LONGEST).take_while(is_label).count();
        let Some(next) = inside[length..].strip_prefix(']') else { break };
        rest = next;
    }
    if word.len() > 2
        && word.ends_with(char::is_lowercase)
        && rest.starts_with(|c: char| c.is_ascii_digit())
    {
        rest = &rest[rest
            .bytes()
            .take(LONGEST)
            .take_while(|byte| byte.is_ascii_digit() || b",-".contains(byte))
            .count()..];
    }
    let opens_sentence =
        rest.starts_with(char::is_whitespace) && !rest.trim_start().starts_with(char::is_lowercase);
    if opens_sentence { after.len() - rest.len() } else { 0 }
}

/// An emoji or a superscript digit.
fn is_decoration(c: char) -> bool {
    !c.is_ascii()
        && matches!(c, '\u{1f000}'..='\u{1faff}' | '\u{2600}'..='\u{27bf}' | '\u{fe0f}' | '\u{200d}' | '¹' | '²' | '³' | '⁰' | '⁴'..='⁹')
}

/// A copy with a space for each byte of the characters that pass `test`.
fn blanked(text: &str, test: impl Fn(char) -> bool) -> String {
    let (mut copy, mut copied) = (String::with_capacity(text.len()), 0);
    for (at, found) in text.match_indices(test) {
        copy.extend([&text[copied..at], &"    "[..found.len()]]);
        copied = at + found.len();
    }
    copy + &text[copied..]
}

fn is_in(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `expected` has a bar at each sentence's start.
    #[track_caller]
    fn check(language: &str, expected: &str) {
        let text = expected.replace('|', "");
        let found =
            split_paragraph(&text, language.parse().unwrap()).into_iter().map(|range| &text[range]);
        assert_eq!(
            found.collect::<Vec<_>>(),
            expected.split('|').map(str::trim).collect::<Vec<_>>()
        );
    }

    #[test]
    fn marks_after_a_full_stop_stay_with_it() {
        check(
            "en",
            "It rains.[^8] |It snows.[1][2] |It hails.12,13 |It thaws.² |It ends. 🙂\n|👍 Good.",
        );
        check("en", "Get v1.2 Beta or file.7 now.");
        assert!(["It rains.8", "It rains.[^8]", "It rains.” 🙂"].into_iter().all(ends_sentence));
        assert!(!["Part 3.1", "Page 8"].into_iter().any(ends_sentence));
    }

    #[test]
    fn abbreviations_and_ordinals_end_no_sentence() {
        check(
            "en",
            "Lee et al. [2011] saw approx. 3 in Eq. 4. |See 12 U.S.C. § 34. |He said no. |So be it.",
        );
        check("de", "Das 1. Signal steht gem. Abs. 2 dort. |Es kam 1990. |Gut so.");
    }

    #[test]
    fn only_short_quotes_and_brackets_hold_sentences_together() {
        let middle = "The ferry leaves at six. |".repeat(15);
        check("en", "He said \"Stop. Now.\" and left.");
        check("en", &format!("Take a 12\" fork. |{middle}Take a 2\" plane."));
        check("en", &format!("Take a fork (or two. |{middle}Good :) so far."));
        check("en", &format!("He said: “It rains. |{middle}It snows.” |Then he left."));
    }
}
