//! Words as the cohesion measures see them.

use std::sync::LazyLock;

use compact_str::CompactString;
use rustc_hash::FxHashSet;

const TERM_LETTERS: usize = 6;

/// The word in lower case, cut to six letters: a crude stem that needs no dictionary.
pub fn term(word: &str) -> CompactString {
    if word.is_ascii() {
        let mut term = CompactString::new(&word[..word.len().min(TERM_LETTERS)]);
        term.make_ascii_lowercase();
        return term;
    }
    word.chars().flat_map(char::to_lowercase).take(TERM_LETTERS).collect()
}

/// Whether this is an English function word, in any case.
pub fn is_stop_word(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| include_str!("stop_words.txt").split_whitespace().collect());
    if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        WORDS.contains(word.to_ascii_lowercase().as_str())
    } else {
        WORDS.contains(word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_six_lower_case_letters_not_bytes() {
        assert_eq!(term("Segmentation"), "segmen");
        assert_eq!(term("ÉLÉPHANT"), "élépha");
        assert_eq!(term("Ox"), "ox");
    }

    #[test]
    fn stop_words_match_whole_words_in_any_case() {
        assert!(is_stop_word("The") && is_stop_word("THROUGH") && is_stop_word("of"));
        assert!(!is_stop_word("throughput") && !is_stop_word("theory"));
    }
}
