//! The words that tell a segment from the others.

use std::hash::Hasher;

use dsgseg_corpus::text::{Language, Sentence, is_stop_word};
use dsgseg_prose::{Fragment, Prose};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::titles::best_phrase;

const KEYWORDS: usize = 5;
/// Longer "words" are hashes, addresses or encoded data.
const MAX_BYTES: usize = 48;
/// Only so many fragments of a segment are read, spread over it, which bounds the memory.
const MAX_FRAGMENTS: usize = 2000;

/// What a segment is about.
pub(crate) struct Description {
    pub(crate) keywords: Vec<String>,
    pub(crate) phrase: String,
}

/// A hash that the forms of one word share.
pub(crate) type Term = u64;

/// Describes each segment by its words, which weigh their count in it times their rarity among segments.
pub(crate) fn describe(prose: &Prose, segments: &[&[Fragment]]) -> Vec<Description> {
    let language = prose.language();
    let read = |fragments: &[Fragment]| {
        let some = fragments.iter().step_by(fragments.len().div_ceil(MAX_FRAGMENTS));
        Vec::from_iter(some.map(|fragment| prose.excerpt(fragment.bytes.clone())))
    };
    // Reading twice costs less than holding every segment's words of a large file.
    let mut spread = FxHashMap::<Term, u32>::default();
    for batch in segments.chunks(1024) {
        let terms = batch.par_iter().map(|fragments| {
            FxHashSet::from_iter(read(fragments).iter().flat_map(Sentence::words).map(term))
        });
        terms
            .collect::<Vec<_>>()
            .into_iter()
            .flatten()
            .for_each(|term| *spread.entry(term).or_default() += 1);
    }

    let descriptions = segments.par_iter().map(|fragments| {
        let sentences = read(fragments);
        let mut found = candidates(&sentences, language);
        for (term, candidate) in &mut found {
            candidate.weight *= ((segments.len() + 1) as f64 / f64::from(spread[term])).ln();
        }
        let phrase = best_phrase(&sentences, language, |word| {
            let term = term(word);
            Some((term, found.get(&term).filter(|_| is_telling(word, language))?.weight))
        });
        let mut ranked = Vec::from_iter(found.into_values());
        ranked.sort_unstable_by(|a, b| b.weight.total_cmp(&a.weight).then(a.order.cmp(&b.order)));
        Description {
            keywords: ranked.iter().take(KEYWORDS).map(|it| it.word.to_owned()).collect(),
            phrase,
        }
    });
    descriptions.collect()
}

struct Candidate<'a> {
    /// The first spelling met, or a later one in lower case.
    word: &'a str,
    weight: f64,
    /// Breaks ties in favour of the word that comes first.
    order: usize,
}

/// The words of a segment that could be key words, each with its count.
fn candidates(sentences: &[Sentence], language: Language) -> FxHashMap<Term, Candidate<'_>> {
    let mut found = FxHashMap::default();
    for word in sentences.iter().flat_map(Sentence::words).filter(|word| is_telling(word, language))
    {
        let order = found.len();
        let candidate = found.entry(term(word)).or_insert(Candidate { word, weight: 0.0, order });
        candidate.weight += 1.0;
        if candidate.word.starts_with(char::is_uppercase) && word.starts_with(char::is_lowercase) {
            candidate.word = word;
        }
    }
    found
}

/// Of the first six letters in lower case, without a plural's s.
fn term(word: &str) -> Term {
    let mut hash = FxHasher::default();
    let singular = word.strip_suffix('s').unwrap_or(word);
    match singular.is_ascii() {
        true => {
            singular.bytes().take(6).for_each(|it| hash.write_u32(it.to_ascii_lowercase().into()))
        }
        false => singular
            .chars()
            .flat_map(char::to_lowercase)
            .take(6)
            .for_each(|it| hash.write_u32(it.into())),
    }
    hash.finish()
}

fn is_telling(word: &str, language: Language) -> bool {
    let is_long_enough = match word.chars().count() {
        0 | 1 => false,
        2 => !word.contains(char::is_lowercase),
        _ => true,
    };
    let is_own_stop_word =
        || language.stop_words().is_some_and(|words| words.contains(&*word.to_lowercase()));
    is_long_enough
        && word.len() <= MAX_BYTES
        && word.starts_with(char::is_alphabetic)
        && !is_stop_word(word)
        && (language == Language::ENGLISH || !is_own_stop_word())
}
