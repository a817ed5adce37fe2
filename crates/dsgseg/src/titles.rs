//! A phrase that can stand as a segment's title.
//!
//! The constants were chosen on the training splits of `talks` and `podcasts-open`, as dsg-plus cuts
//! them, by the overlap of titles with real headings.
//! `tests/it/titles.rs` measures that.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use crate::vocabulary::{WordKind, bytes_in};
use crate::words::{SegmentWords, Usage, Word};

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
/// A phrase that only names the subject of the whole text scores this much, and so is the last resort.
const GENERAL: f64 = 0.01;
/// A segment offers this many titles, since earlier segments may have taken the best.
const CHOICES: usize = 6;
/// A title has at most this many bytes when it is only the segment's first words.
const FIRST_WORDS: usize = 40;

struct Phrase<'a> {
    text: &'a str,
    hash: u64,
    /// Of its words together.
    weight: f64,
    /// How often it occurs, with the bonus for the opening.
    count: f64,
}

pub(crate) struct Title {
    pub(crate) text: String,
    /// The same for titles that differ only in the forms of their words.
    pub(crate) hash: u64,
}

/// The phrases of a segment that weigh most and recur, best first. There is at least one.
pub(crate) fn best_titles(segment: &SegmentWords) -> Vec<Title> {
    // Each content word's weight, with the bonus of the sentence where it first stands.
    let mut weights: Vec<Option<f64>> = vec![None; segment.usages.len()];
    // Reserving room for the usual number of phrases avoids rehashing.
    let room = 2 * segment.usages.len();
    let mut indices = FxHashMap::with_capacity_and_hasher(room, FxBuildHasher);
    let mut phrases: Vec<Phrase> = Vec::with_capacity(room);
    for (place, (text, words)) in (0..).zip(&segment.sentences) {
        let opening = 0.5_f64.powi(place);
        for index in content_words(words) {
            weights[index].get_or_insert_with(|| {
                weight(&segment.usages[index]) * (1.0 + OPENING_WORD * opening)
            });
        }
        for_each_phrase(words, |range| {
            let own = &words[range.clone()];
            let has_link = own.iter().any(|word| kind(word) < WordKind::Common);
            let hash = phrase_hash(own, has_link);
            let index = *indices.entry(hash).or_insert_with(|| {
                let bytes =
                    bytes_in(text, own[0].text).start..bytes_in(text, own[own.len() - 1].text).end;
                let mut weight = content_words(own).filter_map(|index| weights[index]).sum::<f64>();
                if has_link {
                    weight *= LINKED;
                }
                if content_words(own).all(|index| segment.usages[index].is_general()) {
                    weight *= GENERAL;
                }
                phrases.push(Phrase { text: &text[bytes], hash, weight, count: 0.0 });
                phrases.len() - 1
            });
            phrases[index].count +=
                (1.0 + OPENING_PHRASE * opening) * DOUBT.powi(doubts(words, range));
        });
    }
    if phrases.is_empty() {
        return vec![Title { text: first_words(segment), hash: 0 }];
    }
    let title = |(_, phrase): (f64, &Phrase)| Title {
        text: phrase.text.replace(char::is_whitespace, " "),
        hash: phrase.hash,
    };
    best_phrases(&phrases).into_iter().map(title).collect()
}

fn weight(Usage { count, capitalised, rarity, .. }: &Usage) -> f64 {
    count.powf(0.75) * rarity.powf(0.15) * (1.0 + capitalised / (count + 1.0))
}

/// The index of each content word's usage.
fn content_words(words: &[Word]) -> impl Iterator<Item = usize> {
    words.iter().filter(|word| kind(word) == WordKind::Content).map(|word| word.usage as usize)
}

/// Two phrases have the same hash if they differ only in the forms of their words, or in their links.
fn phrase_hash(words: &[Word], has_link: bool) -> u64 {
    let mut hash = FxHasher::default();
    hash.write_u8(has_link.into());
    for word in words.iter().filter(|word| kind(word) >= WordKind::Common) {
        hash.write_u64(word.class.term);
    }
    hash.finish()
}

/// The phrases that score most, best first. Of two that score the same, the earlier wins.
fn best_phrases<'a>(phrases: &'a [Phrase<'a>]) -> Vec<(f64, &'a Phrase<'a>)> {
    let most = phrases.iter().map(|phrase| phrase.count).fold(0.0, f64::max).powf(COUNT_POWER);
    let mut best = Vec::<(f64, &Phrase)>::with_capacity(CHOICES + 1);
    for phrase in phrases {
        // A power is slow, and most phrases would lose even with the highest count.
        if best.get(CHOICES - 1).is_none_or(|&(least, _)| phrase.weight * most > least) {
            let score = phrase.weight * phrase.count.powf(COUNT_POWER);
            best.insert(best.partition_point(|&(other, _)| other >= score), (score, phrase));
            best.truncate(CHOICES);
        }
    }
    best
}

/// A word in brackets, as in `[Music]`, names a sound and so counts as a filler.
fn kind(word: &Word) -> WordKind {
    if word.is_sound { WordKind::Filler } else { word.class.kind }
}

/// Visits the phrases of a sentence. Each has a content word, and at most one common word and one link.
fn for_each_phrase(words: &[Word], mut visit: impl FnMut(Range<usize>)) {
    for first in 0..words.len() {
        let (mut link, mut length, mut common) = (None, 0, 0);
        for (at, word) in words.iter().enumerate().skip(first) {
            if at > first && !word.is_joined {
                break;
            }
            if kind(word) < WordKind::Common {
                match link {
                    None if at > first && word.class.is_link => link = Some(at),
                    Some(link) if at == link + 1 && word.class.is_article => {}
                    _ => break,
                }
                continue;
            }
            (length, common) = (length + 1, common + usize::from(kind(word) == WordKind::Common));
            let is_repeated =
                words[first..at].iter().any(|earlier| earlier.class.term == word.class.term);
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
        before.is_some_and(|word| kind(word) == WordKind::Content),
        after.is_some_and(|word| kind(word) == WordKind::Content),
        before.is_some_and(|word| word.class.comes_before_verb),
        after.is_some_and(|word| word.class.comes_after_verb),
        words[phrase.end - 1].class.is_no_noun,
    ];
    signs.into_iter().map(i32::from).sum()
}

/// For a segment with no content word. Times and other numbers are left out.
fn first_words(segment: &SegmentWords) -> String {
    let mut bytes = 0;
    let fits = |word: &&str| {
        bytes += word.len() + 1;
        bytes <= FIRST_WORDS
    };
    let words = (segment.sentences.iter().flat_map(|(_, words)| words))
        .filter(|word| {
            !matches!(kind(word), WordKind::Filler | WordKind::Chatter)
                && word.text.starts_with(char::is_alphabetic)
        })
        .map(|word| &word.text[..word.text.floor_char_boundary(FIRST_WORDS - 1)]);
    words.take_while(fits).collect::<Vec<_>>().join(" ")
}
