//! The words that tell a segment from the others.

use dsgseg_prose::{Fragment, Prose};
use dsgseg_text::{is_stop_word, term};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

const KEYWORDS: usize = 5;

/// Longer "words" are hashes, addresses or encoded data.
const MAX_BYTES: usize = 48;

/// Each segment's key words, by count in the segment times rarity among segments.
pub(crate) fn keywords(prose: &Prose, segments: &[&[Fragment]]) -> Vec<Vec<String>> {
    // Counting twice costs less than holding every segment's counts of a large file.
    let mut spread: FxHashMap<String, u32> = FxHashMap::default();
    for batch in segments.chunks(1024) {
        let counts: Vec<_> =
            batch.par_iter().map(|fragments| candidates(prose, fragments)).collect();
        for term in counts.into_iter().flat_map(FxHashMap::into_keys) {
            *spread.entry(term).or_default() += 1;
        }
    }
    let rarity = |term: &str| ((segments.len() + 1) as f64 / f64::from(spread[term])).ln();

    let best = segments.par_iter().map(|fragments| {
        let weighted = candidates(prose, fragments).into_iter();
        let mut ranked: Vec<_> =
            weighted.map(|(term, it)| (it.weight * rarity(&term), it)).collect();
        ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.order.cmp(&b.1.order)));
        ranked.into_iter().take(KEYWORDS).map(|(_, candidate)| candidate.word).collect()
    });
    best.collect()
}

struct Candidate {
    /// The first spelling met, or a later one in lower case.
    word: String,
    /// Its count.
    weight: f64,
    /// Breaks ties in favour of the word that comes first.
    order: usize,
}

/// The words of a segment that could be key words, by term.
fn candidates(prose: &Prose, fragments: &[Fragment]) -> FxHashMap<String, Candidate> {
    let mut found = FxHashMap::default();
    for fragment in fragments {
        let sentence = prose.excerpt(fragment.bytes.clone());
        for word in sentence.words().filter(|word| is_telling(word)) {
            let order = found.len();
            let singular = word.strip_suffix('s').unwrap_or(word);
            let first = || Candidate { word: word.to_owned(), weight: 0.0, order };
            let candidate = found.entry(term(singular)).or_insert_with(first);
            candidate.weight += 1.0;
            if candidate.word.starts_with(char::is_uppercase)
                && word.starts_with(char::is_lowercase)
            {
                word.clone_into(&mut candidate.word);
            }
        }
    }
    found
}

fn is_telling(word: &str) -> bool {
    let is_long_enough = match word.chars().count() {
        0 | 1 => false,
        2 => !word.contains(char::is_lowercase),
        _ => true,
    };
    is_long_enough
        && word.len() <= MAX_BYTES
        && word.starts_with(char::is_alphabetic)
        && !is_stop_word(word)
}
