//! Sentence splitting with sentencex, a window at a time so that it takes linear time.

use std::ops::Range;

use crate::text::Language;

/// Bytes given to sentencex at once, because its time is more than linear in a paragraph's length.
const WINDOW: usize = 4096;
/// A cut within this many bytes of a window's end lacks context, so the next window decides it.
const MARGIN: usize = 512;

/// The byte range of each sentence, without the white space around it, in linear time.
///
/// A blank line always ends a sentence; a single line break does not.
pub fn split_sentences(text: &str, language: Language) -> Vec<Range<usize>> {
    let mut cuts = vec![0];
    let mut start = 0;
    while start < text.len() {
        let end = text.floor_char_boundary(start + WINDOW);
        let trusted = if end == text.len() { end } else { text.floor_char_boundary(end - MARGIN) };
        // sentencex takes "1990) " for a list marker, and all that follows for one item. Replacing
        // the space with a form feed hides the marker and keeps the byte offsets.
        let window = text[start..end].replace(") ", ")\x0c");
        let found = sentencex::get_sentence_boundaries(language.code(), &window);
        let ends = found.iter().map(|sentence| start + sentence.end_byte);
        cuts.extend(ends.filter(|&cut| cut <= trusted));

        // Start the next window at a sentence, which keeps quotation marks paired. If that would
        // advance by less than half a window, start at a word instead.
        start = match cuts.last() {
            Some(&cut) if end < text.len() && cut >= start + WINDOW / 2 => cut,
            _ if end < text.len() => word_start(text, trusted),
            _ => end,
        };
        cuts.truncate(cuts.partition_point(|&cut| cut <= start));
    }
    cuts.push(text.len());
    let ranges = cuts.windows(2).map(|pair| pair[0]..pair[1]);
    let ranges = ranges.filter(|range| text.get(range.clone()).is_some());
    ranges.map(|range| trimmed(text, range)).filter(|range| !range.is_empty()).collect()
}

/// The offset of white space shortly before `at`, or `at` if there is none. A window that started
/// in the middle of "Dr." would misread it.
fn word_start(text: &str, at: usize) -> usize {
    let from = text.floor_char_boundary(at - MARGIN);
    text[from..at].rfind(char::is_whitespace).map_or(at, |space| from + space)
}

/// The part of `range` that is left when white space is taken off both ends.
pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let rest = text[range.clone()].trim_start();
    let start = range.end - rest.len();
    start..start + rest.trim_end().len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn sentences(text: &str) -> Vec<&str> {
        split_sentences(text, Language::ENGLISH).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn knows_abbreviations_wrapped_lines_and_paragraphs() {
        let text = " Dr. Lee paid 3.50\ndollars. Why?\r\n\r\nA title\n\n下雨了。天晴了。";
        let expected = ["Dr. Lee paid 3.50\ndollars.", "Why?", "A title", "下雨了。", "天晴了。"];
        assert_eq!(sentences(text), expected);
        assert!(sentences("").is_empty() && sentences(" \n\n ").is_empty());
    }

    #[test]
    fn each_language_has_its_own_abbreviations() {
        let text = "Es kostet 3 Mio. Euro bzw. Franken. Das ist viel.";
        assert_eq!(split_sentences(text, "de".parse().unwrap()).len(), 2);
        assert!(sentences(text).len() > 2);
    }

    #[test]
    fn a_year_in_brackets_is_no_list_marker() {
        let expected =
            ["One (7 May 2006) – Bees, Two (14 May 2006) – Ships.", "Next.", "Last one."];
        assert_eq!(sentences(&expected.join(" ")), expected);
    }

    #[test]
    fn windows_leave_no_trace() {
        let sentence = "Dr. Lee said \"Stop. Now.\" and left the café.";
        assert_eq!(sentences(&format!("{sentence} ").repeat(1000)), [sentence; 1000]);

        let endless = "Dr. Lee and ".repeat(3000) + "others left.";
        assert_eq!(
            sentences(&format!("It began. {endless} Done.")),
            ["It began.", &endless, "Done."]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn only_white_space_is_lost(piece in "(\\PC|[ .?\"(\n]| The ){0,60}", times in 1..120usize) {
            let text = piece.repeat(times);
            let ink = |text: &str| text.split_whitespace().collect::<String>();
            prop_assert_eq!(ink(&sentences(&text).concat()), ink(&text));
        }
    }
}
