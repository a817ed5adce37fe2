//! The words that tell a segment from the others.

use dsgseg_corpus::text::Sentence;
use dsgseg_prose::{Fragment, Prose};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::titles::{Usage, best_phrase};
use crate::vocabulary::{Term, Vocabulary, Worth, greeted, term};

const KEYWORDS: usize = 5;
/// Only so many fragments of a segment are read, spread over it, which bounds the memory.
const MAX_FRAGMENTS: usize = 2000;

/// What a segment is about.
pub(crate) struct Description {
    pub(crate) keywords: Vec<String>,
    pub(crate) phrase: String,
}

/// Describes each segment by its words, which weigh their count in it times their rarity among segments.
pub(crate) fn describe(prose: &Prose, segments: &[&[Fragment]]) -> Vec<Description> {
    let read = |fragments: &[Fragment]| {
        let some = fragments.iter().step_by(fragments.len().div_ceil(MAX_FRAGMENTS));
        Vec::from_iter(some.map(|fragment| prose.excerpt(fragment.bytes.clone())))
    };
    // Reading twice costs less than holding every segment's words of a large file.
    let (mut spread, mut names) = (FxHashMap::<Term, u32>::default(), FxHashSet::default());
    for batch in segments.chunks(1024) {
        let found = batch.par_iter().map(|fragments| {
            let sentences = read(fragments);
            let terms = FxHashSet::from_iter(sentences.iter().flat_map(Sentence::words).map(term));
            (terms, Vec::from_iter(sentences.iter().flat_map(greeted)))
        });
        for (terms, greeted) in found.collect::<Vec<_>>() {
            terms.into_iter().for_each(|term| *spread.entry(term).or_default() += 1);
            names.extend(greeted);
        }
    }
    let speakers = prose.speakers().into_iter().chain(names.iter().map(String::as_str));
    let vocabulary = Vocabulary::new(prose.language(), speakers);

    let descriptions = segments.par_iter().map(|fragments| {
        let sentences = read(fragments);
        let mut found = candidates(&sentences, &vocabulary);
        let rarity = |term: &Term| ((segments.len() + 1) as f64 / f64::from(spread[term])).ln();
        let phrase = best_phrase(&sentences, &vocabulary, |term| {
            let Candidate { weight: count, capitalised, .. } = found[&term];
            Usage { count, capitalised, rarity: rarity(&term) }
        });
        found.iter_mut().for_each(|(term, candidate)| candidate.weight *= rarity(term));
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
    capitalised: f64,
    /// Breaks ties in favour of the word that comes first.
    order: usize,
}

/// The words of a segment that could be key words, each with its count.
fn candidates<'a>(
    sentences: &'a [Sentence],
    vocabulary: &Vocabulary,
) -> FxHashMap<Term, Candidate<'a>> {
    let mut found = FxHashMap::default();
    for word in sentences
        .iter()
        .flat_map(Sentence::words)
        .filter(|word| vocabulary.worth(word) > Worth::None)
    {
        let order = found.len();
        let candidate = found.entry(term(word)).or_insert(Candidate {
            word,
            weight: 0.0,
            capitalised: 0.0,
            order,
        });
        candidate.weight += 1.0;
        candidate.capitalised += f64::from(word.contains(char::is_uppercase));
        if candidate.word.starts_with(char::is_uppercase) && word.starts_with(char::is_lowercase) {
            candidate.word = word;
        }
    }
    found
}
