//! A phrase that can stand as a segment's title.
//!
//! The constants were chosen on the training splits of `talks` and `podcasts-open`, as dsg-plus cuts
//! them, by the overlap of titles with real headings.
//! `tests/it/titles.rs` measures that.

use std::ops::Range;

use dsgseg_corpus::text::{Language, Sentence};
use rustc_hash::FxHashMap;

use crate::vocabulary::{Term, Vocabulary, Worth, term};

/// The most words in a phrase, without its link.
const LONGEST: usize = 5;
/// The opening of a segment often names its subject. So in the first sentence, a phrase counts this many
/// times more, and a word weighs this many times more. Both bonuses halve with each sentence.
const OPENING_PHRASE: f64 = 15.0;
const OPENING_WORD: f64 = 1.0;
/// A phrase's score grows with this power of its count.
const COUNT_POWER: f64 = 0.1;
/// An occurrence counts this much for each sign that it is no whole noun phrase.
const DOUBT: f64 = 0.3;
/// A phrase with a link scores this much.
const LINKED: f64 = 0.9;
/// A title has at most this many bytes when it is only the segment's first words.
const FIRST_WORDS: usize = 40;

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

/// How a segment uses a word.
pub(crate) struct Usage {
    pub(crate) count: f64,
    /// How often it has a capital letter, as the names of things do.
    pub(crate) capitalised: f64,
    /// Its inverse document frequency among the segments.
    pub(crate) rarity: f64,
}

impl Usage {
    fn weight(&self) -> f64 {
        self.count.powf(0.75)
            * self.rarity.powf(0.15)
            * (1.0 + self.capitalised / (self.count + 1.0))
    }
}

struct Word<'a> {
    text: &'a str,
    bytes: Range<usize>,
    worth: Worth,
    term: Term,
    /// Whether only a space or a hyphen parts it from the word before.
    is_joined: bool,
}

struct Phrase<'a> {
    text: &'a str,
    /// Of its words together.
    weight: f64,
    /// How often it occurs, with the bonus for the opening.
    count: f64,
    order: usize,
}

/// The one phrase of a segment that weighs most and recurs. `measure` is for its telling words.
pub(crate) fn best_phrase(
    sentences: &[Sentence],
    vocabulary: &Vocabulary,
    measure: impl Fn(Term) -> Usage,
) -> String {
    let is_english = vocabulary.language == Language::ENGLISH;
    let mut weights = FxHashMap::<Term, f64>::default();
    let mut phrases = FxHashMap::<([Term; LONGEST], bool), Phrase>::default();
    for (place, sentence) in (0..).zip(sentences) {
        let (words, opening) = (words(sentence, vocabulary), 0.5_f64.powi(place));
        for word in words.iter().filter(|word| word.worth == Worth::Telling) {
            weights
                .entry(word.term)
                .or_insert_with(|| measure(word.term).weight() * (1.0 + OPENING_WORD * opening));
        }
        for range in (0..words.len()).flat_map(|first| phrases_from(&words, first, is_english)) {
            let own = &words[range.clone()];
            let (first, last, order) = (&own[0], &own[own.len() - 1], phrases.len());
            let mut terms = own.iter().filter(|it| it.worth >= Worth::Common).map(|it| it.term);
            let has_link = own.iter().any(|it| it.worth < Worth::Common);
            let key = (std::array::from_fn(|_| terms.next().unwrap_or(0)), has_link);
            let phrase = phrases.entry(key).or_insert_with(|| {
                let telling = own.iter().filter(|it| it.worth == Worth::Telling);
                let link = if has_link { LINKED } else { 1.0 };
                let weight = link * telling.map(|it| weights[&it.term]).sum::<f64>();
                Phrase {
                    text: &sentence.text()[first.bytes.start..last.bytes.end],
                    weight,
                    count: 0.0,
                    order,
                }
            });
            phrase.count +=
                (1.0 + OPENING_PHRASE * opening) * DOUBT.powi(doubts(&words, range, is_english));
        }
    }
    let scored = phrases.values().map(|it| (it.weight * it.count.powf(COUNT_POWER), it));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.order.cmp(&a.1.order))) {
        Some((_, phrase)) => phrase.text.replace(char::is_whitespace, " "),
        None => first_words(sentences, vocabulary),
    }
}

fn words<'a>(sentence: &'a Sentence, vocabulary: &Vocabulary) -> Vec<Word<'a>> {
    let (text, mut end) = (sentence.text(), None);
    let word = |word: &'a str| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let bytes = start..start + word.len();
        let between = end.replace(bytes.end).map(|end| &text[end..start]);
        // Captions put sounds in brackets, as in `[Music]`.
        let is_sound = text[..start].ends_with('[') && text[bytes.end..].starts_with(']');
        let worth = if is_sound { Worth::Noise } else { vocabulary.worth(word) };
        let is_joined = matches!(between, Some("" | " " | "\n" | "-"));
        Word { text: word, bytes, worth, term: term(word), is_joined }
    };
    sentence.words().map(word).collect()
}

/// The phrases that start at the word `first`. Each has a telling word, and at most one common word
/// and one link.
fn phrases_from(words: &[Word], first: usize, is_english: bool) -> Vec<Range<usize>> {
    let (mut found, mut link, mut length, mut common) = (Vec::new(), None, 0, 0);
    for (at, word) in words.iter().enumerate().skip(first) {
        if at > first && !word.is_joined {
            break;
        }
        if word.worth < Worth::Common {
            match link {
                None if at > first && is_english && LINKS.contains(&word.text) => link = Some(at),
                Some(link) if at == link + 1 && ARTICLES.contains(&word.text) => {}
                _ => break,
            }
            continue;
        }
        (length, common) = (length + 1, common + usize::from(word.worth == Worth::Common));
        if length > LONGEST || common > 1 || words[first..at].iter().any(|it| it.term == word.term)
        {
            break;
        }
        found.extend((length > common).then_some(first..at + 1));
    }
    found
}

/// How many signs there are that these words are a part of a longer phrase, or hold a verb.
fn doubts(words: &[Word], phrase: Range<usize>, is_english: bool) -> i32 {
    let before = words[phrase.start].is_joined.then(|| &words[phrase.start - 1]);
    let after = words.get(phrase.end).filter(|word| word.is_joined);
    let is_telling = |word: Option<&Word>| word.is_some_and(|it| it.worth == Worth::Telling);
    let is_in = |list: &[&str], word: Option<&Word>| {
        is_english
            && word.is_some_and(|word| list.iter().any(|it| it.eq_ignore_ascii_case(word.text)))
    };
    let last = words[phrase.end - 1].text;
    let signs = [
        is_telling(before),
        is_telling(after),
        is_in(BEFORE_VERB, before),
        is_in(AFTER_VERB, after),
        is_english && (last.ends_with("ly") || last.ends_with("ed")),
    ];
    signs.into_iter().map(i32::from).sum()
}

/// For a segment with no telling word. Times and other numbers are left out.
fn first_words(sentences: &[Sentence], vocabulary: &Vocabulary) -> String {
    let mut bytes = 0;
    let fits = |word: &&str| {
        bytes += word.len() + 1;
        bytes <= FIRST_WORDS
    };
    let words = sentences.iter().flat_map(|sentence| words(sentence, vocabulary));
    let words = words
        .filter(|it| {
            !matches!(it.worth, Worth::Noise | Worth::Chatter)
                && it.text.starts_with(char::is_alphabetic)
        })
        .map(|it| &it.text[..it.text.floor_char_boundary(FIRST_WORDS - 1)]);
    Vec::from_iter(words.take_while(fits)).join(" ")
}
