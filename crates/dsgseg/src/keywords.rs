//! The words that tell a segment from the others.

use dsgseg_corpus::text::Sentence;
use dsgseg_prose::{Fragment, Prose};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::titles::{Usage, best_phrase};
use crate::vocabulary::{Term, Vocabulary, Worth, greeted, term};
use crate::words::{Word, WordReader};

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
            let room = sentences.iter().map(Sentence::word_count).sum::<usize>() / 2;
            let mut terms = FxHashSet::with_capacity_and_hasher(room, FxBuildHasher);
            terms.extend(sentences.iter().flat_map(Sentence::words).map(term));
            (terms, Vec::from_iter(sentences.iter().flat_map(greeted)))
        });
        for (terms, greeted) in found.collect::<Vec<_>>() {
            terms.into_iter().for_each(|term| *spread.entry(term).or_default() += 1);
            names.extend(greeted);
        }
    }
    let speakers = prose.speakers().into_iter().chain(names.iter().map(String::as_str));
    let vocabulary = Vocabulary::new(prose.language(), speakers);

    let describe_one = |reader: &mut WordReader, fragments: &&[Fragment]| {
        let sentences = read(fragments);
        let words = Vec::from_iter(sentences.iter().map(|sentence| reader.words(sentence)));
        let mut found = candidates(&words);
        for (term, candidate) in &mut found {
            candidate.rarity = ((segments.len() + 1) as f64 / f64::from(spread[term])).ln();
        }
        let phrase = best_phrase(&sentences, &words, |term| {
            let Candidate { count, capitalised, rarity, .. } = found[&term];
            Usage { count, capitalised, rarity }
        });
        Description { keywords: keywords(found.into_values().collect()), phrase }
    };
    segments.par_iter().map_init(|| WordReader::new(&vocabulary), describe_one).collect()
}

fn keywords(mut candidates: Vec<Candidate>) -> Vec<String> {
    let weight = |it: &Candidate| it.count * it.rarity;
    let best_first =
        |a: &Candidate, b: &Candidate| weight(b).total_cmp(&weight(a)).then(a.order.cmp(&b.order));
    if candidates.len() > KEYWORDS {
        candidates.select_nth_unstable_by(KEYWORDS, best_first);
        candidates.truncate(KEYWORDS);
    }
    candidates.sort_unstable_by(best_first);
    candidates.iter().map(|it| it.word.to_owned()).collect()
}

struct Candidate<'a> {
    /// The first spelling met, or a later one in lower case.
    word: &'a str,
    count: f64,
    capitalised: f64,
    /// Its inverse document frequency among the segments.
    rarity: f64,
    /// Breaks ties in favour of the word that comes first.
    order: usize,
}

/// The words of a segment that could be key words, each with its count.
fn candidates<'a>(words: &[Vec<Word<'a>>]) -> FxHashMap<Term, Candidate<'a>> {
    let room = words.iter().map(Vec::len).sum::<usize>() / 3;
    let mut found = FxHashMap::with_capacity_and_hasher(room, FxBuildHasher);
    for Word { text: word, class, .. } in words.iter().flatten() {
        if class.worth <= Worth::None {
            continue;
        }
        let new = Candidate { word, count: 0.0, capitalised: 0.0, rarity: 0.0, order: found.len() };
        let candidate = found.entry(class.term).or_insert(new);
        candidate.count += 1.0;
        candidate.capitalised += f64::from(class.has_capital);
        if candidate.word.starts_with(char::is_uppercase) && word.starts_with(char::is_lowercase) {
            candidate.word = word;
        }
    }
    found
}
