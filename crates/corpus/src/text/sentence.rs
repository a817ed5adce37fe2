//! A sentence's text, with the positions of its words.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::text::WordRule;
use crate::text::words::{Span, depends_on_rule};

/// A sentence and where its words are.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    text: Box<str>,
    spans: Box<[Span]>,
    /// The rule that found the words, unless both rules would find the same.
    rule: Option<WordRule>,
}

impl Sentence {
    /// The sentence with its words by [`WordRule::Unicode`].
    pub fn new(text: &str) -> Self {
        Self::by_rule(text, WordRule::Unicode)
    }

    /// Trims the text, composes its accents (NFC) and finds its words, of which there may be
    /// none. Text past 4 GiB is dropped.
    pub fn by_rule(text: &str, rule: WordRule) -> Self {
        let text = text.trim();
        let composed: String;
        let text = if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
            text
        } else {
            composed = text.nfc().collect();
            &composed
        };
        let text = &text[..text.floor_char_boundary(u32::MAX as usize)];
        let rule = depends_on_rule(text).then_some(rule);
        Self { text: text.into(), spans: rule.unwrap_or(WordRule::Paper).spans(text), rule }
    }

    /// The sentences with their words by `rule`. They are copied only if that can change them.
    pub fn all_by_rule(sentences: &[Self], rule: WordRule) -> Cow<'_, [Self]> {
        let differs = |sentence: &Self| sentence.rule.is_some_and(|own| own != rule);
        if !sentences.iter().any(differs) {
            return sentences.into();
        }
        let again = |sentence: &Self| match differs(sentence) {
            true => Self::by_rule(&sentence.text, rule),
            false => sentence.clone(),
        };
        sentences.iter().map(again).collect()
    }

    /// Whether `WordRule::Paper` would split this sentence differently from the Unicode rule in
    /// use.
    pub fn needs_unicode_words(&self) -> bool {
        self.rule == Some(WordRule::Unicode) && WordRule::Paper.spans(&self.text) != self.spans
    }

    /// The trimmed and composed text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The words in order, with their case kept.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        self.spans.iter().map(|&[start, end]| &self.text[start as usize..end as usize])
    }

    /// The number of words.
    pub fn word_count(&self) -> usize {
        self.spans.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        Sentence::new(text).words().map(String::from).collect()
    }

    #[test]
    fn words_are_runs_of_letters_digits_and_underscores() {
        assert_eq!(words("It's 3.5 km_h, OK"), ["It", "s", "3", "5", "km_h", "OK"]);
        assert_eq!(words("“Zürich”—αργόν…"), ["Zürich", "αργόν"]);
        assert_eq!(words("a"), ["a"]);
        assert!(words("").is_empty() && words(" -- ").is_empty());
    }

    #[test]
    fn marks_stay_in_their_words_and_unspaced_scripts_are_divided() {
        assert_eq!(words("हिन्दी क्षेत्र"), ["हिन्दी", "क्षेत्र"]);
        assert_eq!(words("น้ำใจ ภาษาไทย").concat(), "น้ำใจภาษาไทย");
        assert_eq!(words("ภาษาไทย"), ["ภาษา", "ไทย"]);
        assert_eq!(words("我们喜欢BERT模型。"), ["我们", "喜欢", "BERT", "模型"]);
        assert_eq!(words("I ❤\u{fe0f} it"), ["I", "it"]);
    }

    #[test]
    fn the_papers_rule_can_be_had_again() {
        let sentences = ["我们喜欢模型。", "Zürich is old."].map(Sentence::new);
        assert_eq!(sentences.each_ref().map(Sentence::needs_unicode_words), [true, false]);
        let by_paper = Sentence::all_by_rule(&sentences, WordRule::Paper);
        assert_eq!(by_paper.iter().map(Sentence::word_count).collect::<Vec<_>>(), [1, 3]);
        assert_eq!(Sentence::all_by_rule(&by_paper, WordRule::Unicode)[..], sentences);
    }

    #[test]
    fn accents_are_composed_and_ends_trimmed() {
        let sentence = Sentence::new(" cafe\u{301} noir\t\r");
        assert_eq!(sentence, Sentence::new("café noir"));
        assert_eq!((sentence.text(), sentence.word_count()), ("café noir", 2));
    }
}
