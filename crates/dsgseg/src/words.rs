//! A segment's words, with all that key words and titles need to know of each.

use std::ops::Range;

use dsgseg_corpus::text::{Language, Sentence};
use rustc_hash::FxHashMap;

use crate::vocabulary::{Term, Vocabulary, Worth, term};

/// An English phrase may have one of these inside it, as "privacy in the network" has.
const LINKS: [&str; 8] = ["of", "for", "in", "on", "with", "and", "versus", "vs"];
const ARTICLES: [&str; 3] = ["the", "a", "an"];
/// Words that mostly come before a verb, and after one.
const BEFORE_VERB: &[&str] = &[
    "to", "i", "we", "you", "they", "he", "she", "it", "can", "will", "would", "could", "should",
    "ll", "d", "not", "t", "re", "m", "just", "that", "who",
];
const AFTER_VERB: &[&str] = &[
    "the", "a", "an", "it", "them", "you", "that", "this", "your", "their", "my", "our", "me",
    "up", "out",
];
/// A reader forgets the spellings that it has met once there are this many, which bounds its memory.
const MOST_REMEMBERED: usize = 100_000;

/// One occurrence of a word.
pub(crate) struct Word<'a> {
    pub(crate) text: &'a str,
    /// Where it is in its sentence.
    pub(crate) bytes: Range<usize>,
    pub(crate) class: WordClass,
    /// Whether only a space or a hyphen parts it from the word before.
    pub(crate) is_joined: bool,
    /// Whether it stands alone in brackets, as captions write a sound such as `[Music]`.
    pub(crate) is_sound: bool,
}

/// What follows from a word's spelling alone. Only English words have a part in the grammar.
#[derive(Clone, Copy)]
pub(crate) struct WordClass {
    pub(crate) term: Term,
    pub(crate) worth: Worth,
    pub(crate) has_capital: bool,
    pub(crate) is_link: bool,
    pub(crate) is_article: bool,
    pub(crate) comes_before_verb: bool,
    pub(crate) comes_after_verb: bool,
    /// Whether it ends as adverbs and past tenses do.
    pub(crate) is_no_noun: bool,
}

impl WordClass {
    fn of(word: &str, vocabulary: &Vocabulary) -> Self {
        let is_english = vocabulary.language == Language::ENGLISH;
        let is_in =
            |list: &[&str]| is_english && list.iter().any(|it| it.eq_ignore_ascii_case(word));
        Self {
            term: term(word),
            worth: vocabulary.worth(word),
            has_capital: word.contains(char::is_uppercase),
            is_link: is_english && LINKS.contains(&word),
            is_article: is_english && ARTICLES.contains(&word),
            comes_before_verb: is_in(BEFORE_VERB),
            comes_after_verb: is_in(AFTER_VERB),
            is_no_noun: is_english && (word.ends_with("ly") || word.ends_with("ed")),
        }
    }
}

/// Classifies words. It remembers each spelling, since a lookup is much faster than the rules.
pub(crate) struct WordReader<'v> {
    vocabulary: &'v Vocabulary,
    known: FxHashMap<Box<str>, WordClass>,
}

impl<'v> WordReader<'v> {
    pub(crate) fn new(vocabulary: &'v Vocabulary) -> Self {
        Self { vocabulary, known: FxHashMap::default() }
    }

    pub(crate) fn words<'a>(&mut self, sentence: &'a Sentence) -> Vec<Word<'a>> {
        let (text, mut end) = (sentence.text(), None);
        let word = |word: &'a str| {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let bytes = start..start + word.len();
            let (before, after) = (&text.as_bytes()[..start], &text.as_bytes()[bytes.end..]);
            let between = end.replace(bytes.end).map(|end| &before[end..]);
            Word {
                text: word,
                bytes,
                class: self.class(word),
                is_joined: matches!(between, Some([] | [b' ' | b'\n' | b'-'])),
                is_sound: before.last() == Some(&b'[') && after.first() == Some(&b']'),
            }
        };
        sentence.words().map(word).collect()
    }

    fn class(&mut self, word: &str) -> WordClass {
        if let Some(&class) = self.known.get(word) {
            return class;
        }
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        *self.known.entry(word.into()).or_insert(WordClass::of(word, self.vocabulary))
    }
}
