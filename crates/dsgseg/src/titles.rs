//! A phrase that can stand as a segment's title.
//!
//! The constants were chosen on the training splits of `talks` and `podcasts-open`, as dsg-plus cuts
//! them, by the overlap of titles with real headings.
//! `tests/it/titles.rs` measures that.

use std::ops::Range;

use dsgseg_corpus::text::Sentence;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::vocabulary::{Term, Worth};
use crate::words::Word;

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

struct Phrase<'a> {
    text: &'a str,
    /// Of its words together.
    weight: f64,
    /// How often it occurs, with the bonus for the opening.
    count: f64,
}

/// The one phrase of a segment that weighs most and recurs. `words` has each sentence's words, and
/// `measure` is for the telling ones.
pub(crate) fn best_phrase(
    sentences: &[Sentence],
    words: &[Vec<Word>],
    measure: impl Fn(Term) -> Usage,
) -> String {
    // Reserving room for the usual number of entries avoids rehashing.
    let room = words.iter().map(Vec::len).sum::<usize>() / 2;
    let mut weights = FxHashMap::<Term, f64>::with_capacity_and_hasher(room / 2, FxBuildHasher);
    let mut places = FxHashMap::with_capacity_and_hasher(room, FxBuildHasher);
    let mut phrases: Vec<Phrase> = Vec::with_capacity(room);
    for (place, (sentence, words)) in (0..).zip(sentences.iter().zip(words)) {
        let opening = 0.5_f64.powi(place);
        for term in words.iter().filter(|it| worth(it) == Worth::Telling).map(|it| it.class.term) {
            weights
                .entry(term)
                .or_insert_with(|| measure(term).weight() * (1.0 + OPENING_WORD * opening));
        }
        for_each_phrase(words, |range| {
            let own = &words[range.clone()];
            let mut terms =
                own.iter().filter(|it| worth(it) >= Worth::Common).map(|it| it.class.term);
            let terms: [Term; LONGEST] = std::array::from_fn(|_| terms.next().unwrap_or(0));
            let has_link = own.iter().any(|it| worth(it) < Worth::Common);
            let place = *places.entry((terms, has_link)).or_insert_with(|| {
                let telling = own.iter().filter(|it| worth(it) == Worth::Telling);
                let link = if has_link { LINKED } else { 1.0 };
                phrases.push(Phrase {
                    text: &sentence.text()[own[0].bytes.start..own[own.len() - 1].bytes.end],
                    weight: link * telling.map(|it| weights[&it.class.term]).sum::<f64>(),
                    count: 0.0,
                });
                phrases.len() - 1
            });
            phrases[place].count +=
                (1.0 + OPENING_PHRASE * opening) * DOUBT.powi(doubts(words, range));
        });
    }
    match first_of_the_best(&phrases) {
        Some(phrase) => phrase.text.replace(char::is_whitespace, " "),
        None => first_words(words),
    }
}

fn first_of_the_best<'a>(phrases: &'a [Phrase<'a>]) -> Option<&'a Phrase<'a>> {
    let most = phrases.iter().map(|it| it.count).fold(0.0, f64::max).powf(COUNT_POWER);
    let (mut best, mut best_score) = (None, f64::NEG_INFINITY);
    for phrase in phrases {
        // A power is slow, and most phrases would lose even with the highest count.
        if phrase.weight * most > best_score {
            let score = phrase.weight * phrase.count.powf(COUNT_POWER);
            if score > best_score {
                (best, best_score) = (Some(phrase), score);
            }
        }
    }
    best
}

/// A sound is no part of a title, whatever word names it.
fn worth(word: &Word) -> Worth {
    if word.is_sound { Worth::Noise } else { word.class.worth }
}

/// Visits the phrases of a sentence. Each has a telling word, and at most one common word and one link.
fn for_each_phrase(words: &[Word], mut visit: impl FnMut(Range<usize>)) {
    for first in 0..words.len() {
        let (mut link, mut length, mut common) = (None, 0, 0);
        for (at, word) in words.iter().enumerate().skip(first) {
            if at > first && !word.is_joined {
                break;
            }
            if worth(word) < Worth::Common {
                match link {
                    None if at > first && word.class.is_link => link = Some(at),
                    Some(link) if at == link + 1 && word.class.is_article => {}
                    _ => break,
                }
                continue;
            }
            (length, common) = (length + 1, common + usize::from(worth(word) == Worth::Common));
            let is_repeated = words[first..at].iter().any(|it| it.class.term == word.class.term);
            if length > LONGEST || common > 1 || is_repeated {
                break;
            }
            if length > common {
                visit(first..at + 1);
            }
        }
    }
}

/// How many signs there are that these words are a part of a longer phrase, or hold a verb.
fn doubts(words: &[Word], phrase: Range<usize>) -> i32 {
    let before = words[phrase.start].is_joined.then(|| &words[phrase.start - 1]);
    let after = words.get(phrase.end).filter(|word| word.is_joined);
    let signs = [
        before.is_some_and(|word| worth(word) == Worth::Telling),
        after.is_some_and(|word| worth(word) == Worth::Telling),
        before.is_some_and(|word| word.class.comes_before_verb),
        after.is_some_and(|word| word.class.comes_after_verb),
        words[phrase.end - 1].class.is_no_noun,
    ];
    signs.into_iter().map(i32::from).sum()
}

/// For a segment with no telling word. Times and other numbers are left out.
fn first_words(words: &[Vec<Word>]) -> String {
    let mut bytes = 0;
    let fits = |word: &&str| {
        bytes += word.len() + 1;
        bytes <= FIRST_WORDS
    };
    let words = (words.iter().flatten())
        .filter(|it| {
            !matches!(worth(it), Worth::Noise | Worth::Chatter)
                && it.text.starts_with(char::is_alphabetic)
        })
        .map(|it| &it.text[..it.text.floor_char_boundary(FIRST_WORDS - 1)]);
    Vec::from_iter(words.take_while(fits)).join(" ")
}
