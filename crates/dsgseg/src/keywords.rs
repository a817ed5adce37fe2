//! The words that tell a segment from the others.

use dsgseg_corpus::text::Sentence;
use dsgseg_prose::{Fragment, Prose};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::titles::best_phrase;
use crate::vocabulary::{Term, Vocabulary, greeted, term};
use crate::words::{Usage, WordReader};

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
    let ((spread, names), speakers) = rayon::join(|| survey(prose, segments), || prose.speakers());
    let speakers = speakers.into_iter().chain(names.iter().map(String::as_str));
    let vocabulary = Vocabulary::new(prose, speakers);

    let rarity = |term: Term| ((segments.len() + 1) as f64 / f64::from(spread[&term])).ln();
    let describe_one = |reader: &mut WordReader, fragments: &&[Fragment]| {
        // Reading again costs less than holding every segment's words of a large file.
        let sentences = read(prose, fragments);
        let words = reader.read(&sentences, rarity);
        Description { keywords: keywords(&words.usages), phrase: best_phrase(&words) }
    };
    segments.par_iter().map_init(|| WordReader::new(&vocabulary), describe_one).collect()
}

/// The number of segments that hold each term, and the names of those who are greeted.
fn survey(prose: &Prose, segments: &[&[Fragment]]) -> (FxHashMap<Term, u32>, FxHashSet<String>) {
    let (mut spread, mut names) = (FxHashMap::default(), FxHashSet::default());
    for batch in segments.chunks(1024) {
        let found = batch.par_iter().map(|fragments| {
            let sentences = read(prose, fragments);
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
    (spread, names)
}

fn read(prose: &Prose, fragments: &[Fragment]) -> Vec<Sentence> {
    let some = fragments.iter().step_by(fragments.len().div_ceil(MAX_FRAGMENTS));
    some.map(|fragment| prose.excerpt(fragment.bytes.clone())).collect()
}

/// The words that weigh most. Of two that weigh the same, the one that comes first wins.
fn keywords(usages: &[Usage]) -> Vec<String> {
    let mut ranked = Vec::from_iter(usages.iter().map(|it| it.count * it.rarity).enumerate());
    let best_first = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if ranked.len() > KEYWORDS {
        ranked.select_nth_unstable_by(KEYWORDS, best_first);
        ranked.truncate(KEYWORDS);
    }
    ranked.sort_unstable_by(best_first);
    ranked.iter().map(|&(index, _)| usages[index].word.to_owned()).collect()
}
