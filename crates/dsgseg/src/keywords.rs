//! The words that tell a segment from the others.

use dsgseg_corpus::text::Sentence;
use dsgseg_prose::{Fragment, Prose};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::titles::best_titles;
use crate::vocabulary::{Term, Vocabulary, greeted, term};
use crate::words::{Frequencies, Usage, WordReader};

const KEYWORDS: usize = 5;
/// Only so many fragments of a segment are read, spread over it, which bounds the memory.
const MAX_FRAGMENTS: usize = 2000;

/// What a segment is about.
pub(crate) struct Description {
    pub(crate) keywords: Vec<String>,
    pub(crate) phrase: String,
}

/// Describes each segment by its words, which weigh their count in it times their rarity among segments.
/// `taken` has the hashes of the titles that are in use, and gains those of these segments.
pub(crate) fn describe(
    prose: &Prose,
    segments: &[&[Fragment]],
    taken: &mut FxHashSet<u64>,
) -> Vec<Description> {
    let ((frequencies, names), speakers) =
        rayon::join(|| survey(prose, segments), || prose.speakers());
    let speakers = speakers.into_iter().chain(names.iter().map(String::as_str));
    let vocabulary = Vocabulary::new(prose, speakers);

    let describe_one = |reader: &mut WordReader, fragments: &&[Fragment]| {
        // Reading again costs less than holding every segment's words of a large file.
        let sentences = read(prose, fragments);
        let words = reader.read(&sentences, &frequencies);
        (keywords(&words.usages), best_titles(&words))
    };
    let described: Vec<_> =
        segments.par_iter().map_init(|| WordReader::new(&vocabulary), describe_one).collect();

    // Each segment takes its best title that no earlier one has.
    let mut descriptions = Vec::new();
    for (keywords, mut titles) in described {
        let free = titles.iter().position(|title| taken.insert(title.hash));
        descriptions
            .push(Description { keywords, phrase: titles.swap_remove(free.unwrap_or(0)).text });
    }
    descriptions
}

/// The frequency of each term, and the names of those who are greeted.
fn survey(prose: &Prose, segments: &[&[Fragment]]) -> (Frequencies, FxHashSet<String>) {
    let mut frequencies = Frequencies { segments: segments.len() as u32, ..Frequencies::default() };
    let mut names = FxHashSet::default();
    for batch in segments.chunks(1024) {
        let found = batch.par_iter().map(|fragments| {
            let sentences = read(prose, fragments);
            let room = sentences.iter().map(Sentence::word_count).sum::<usize>() / 2;
            let mut counts = FxHashMap::<Term, u32>::with_capacity_and_hasher(room, FxBuildHasher);
            for word in sentences.iter().flat_map(Sentence::words) {
                *counts.entry(term(word)).or_default() += 1;
            }
            (counts, sentences.iter().flat_map(greeted).collect::<Vec<_>>())
        });
        for (counts, greeted) in found.collect::<Vec<_>>() {
            for (term, count) in counts {
                let (segments, total) = frequencies.terms.entry(term).or_default();
                *segments += 1;
                *total += count;
            }
            names.extend(greeted);
        }
    }
    (frequencies, names)
}

fn read(prose: &Prose, fragments: &[Fragment]) -> Vec<Sentence> {
    let some = fragments.iter().step_by(fragments.len().div_ceil(MAX_FRAGMENTS));
    some.map(|fragment| prose.excerpt(fragment.bytes.clone())).collect()
}

/// The words that weigh most. Of two that weigh the same, the one that comes first wins.
fn keywords(usages: &[Usage]) -> Vec<String> {
    let mut ranked: Vec<_> =
        usages.iter().map(|usage| usage.count * usage.rarity).enumerate().collect();
    let best_first = |a: &(usize, f64), b: &(usize, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if ranked.len() > KEYWORDS {
        ranked.select_nth_unstable_by(KEYWORDS, best_first);
        ranked.truncate(KEYWORDS);
    }
    ranked.sort_unstable_by(best_first);
    ranked.iter().map(|&(index, _)| usages[index].word.to_owned()).collect()
}
