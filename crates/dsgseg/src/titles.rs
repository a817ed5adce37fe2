//! A phrase that can stand as a segment's title.

use std::ops::Range;

use dsgseg_corpus::text::{Language, Sentence};
use rustc_hash::FxHashMap;

use crate::keywords::Term;

/// The most words in a phrase.
const LONGEST: usize = 3;
/// A second phrase joins the first if it scores this share of it, and they have at most so many words.
const RIVAL: f64 = 0.5;
const MOST_WORDS: usize = 4;
/// A segment's first sentence counts this many times more, as it often names the subject. The bonus
/// halves with each sentence.
const OPENING: f64 = 6.0;
/// A title has at most this many bytes when it is only the segment's first words.
const FIRST_WORDS: usize = 40;

struct Phrase<'a> {
    text: &'a str,
    /// Of its words together.
    weight: f64,
    /// How often it occurs, with the bonus for the opening.
    count: f64,
    order: usize,
}

/// The run of telling words that weighs most and recurs, with any close rival. `weigh` gives a telling word's term and weight.
pub(crate) fn best_phrase(
    sentences: &[Sentence],
    language: Language,
    weigh: impl Fn(&str) -> Option<(Term, f64)>,
) -> String {
    let mut phrases = FxHashMap::<[Term; LONGEST], Phrase>::default();
    let mut run: Vec<(Range<usize>, Term, f64)> = Vec::new();
    for (place, sentence) in (0..).zip(sentences) {
        let (text, bonus) = (sentence.text(), 1.0 + OPENING * 0.5_f64.powi(place));
        run.clear();
        for word in sentence.words() {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            let is_joined = run
                .last()
                .is_some_and(|(last, ..)| matches!(&text[last.end..start], "" | " " | "-"));
            run.drain(..if is_joined { run.len().saturating_sub(LONGEST - 1) } else { run.len() });
            let Some((term, weight)) = weigh(word).filter(|_| !is_vague(word, language)) else {
                continue;
            };
            run.push((start..start + word.len(), term, weight));
            for words in (0..run.len()).map(|first| &run[first..]) {
                let key = std::array::from_fn(|at| words.get(at).map_or(0, |word| word.1));
                let (text, order) = (&text[words[0].0.start..start + word.len()], phrases.len());
                let weight = words.iter().map(|word| word.2.sqrt()).sum();
                phrases.entry(key).or_insert(Phrase { text, weight, count: 0.0, order }).count +=
                    bonus;
            }
        }
    }
    let score = |phrase: &Phrase| phrase.weight * phrase.count.powf(0.4);
    let best_of = |is_allowed: &dyn Fn(&[Term]) -> bool| {
        let allowed = phrases
            .iter()
            .filter(|(key, _)| is_allowed(terms(key)))
            .map(|(key, phrase)| (terms(key), phrase, score(phrase)));
        allowed.max_by(|a, b| a.2.total_cmp(&b.2).then(b.1.order.cmp(&a.1.order)))
    };
    let Some((taken, first, best)) = best_of(&|_| true) else { return first_words(sentences) };
    let second = best_of(&|terms| {
        taken.len() + terms.len() <= MOST_WORDS && terms.iter().all(|term| !taken.contains(term))
    });
    match second.filter(|&(.., score)| score > RIVAL * best) {
        Some((_, second, _)) if language == Language::ENGLISH => {
            format!("{} and {}", first.text, second.text)
        }
        Some((_, second, _)) => format!("{}, {}", first.text, second.text),
        None => first.text.to_owned(),
    }
}

/// A phrase's key without its padding.
fn terms(key: &[Term; LONGEST]) -> &[Term] {
    &key[..key.iter().take_while(|&&term| term != 0).count()]
}

/// A key word may be a common one, such as "seven" or "going", but a title should not hold it.
fn is_vague(word: &str, language: Language) -> bool {
    language == Language::ENGLISH
        && language.stop_words().is_some_and(|words| match word.contains(char::is_uppercase) {
            true => words.contains(&*word.to_lowercase()),
            false => words.contains(word),
        })
}

fn first_words(sentences: &[Sentence]) -> String {
    let mut bytes = 0;
    let fits = |word: &&str| {
        bytes += word.len() + 1;
        bytes <= FIRST_WORDS
    };
    let words = sentences
        .iter()
        .flat_map(Sentence::words)
        .map(|word| &word[..word.floor_char_boundary(FIRST_WORDS - 1)]);
    Vec::from_iter(words.take_while(fits)).join(" ")
}
