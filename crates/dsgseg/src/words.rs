//! A segment's words, with all that key words and titles need to know of each.

use compact_str::CompactString;
use dsgseg_corpus::text::{Language, Sentence};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::vocabulary::{Term, Vocabulary, WordKind, bytes_in, is_hiragana, term};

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
/// A reader forgets the spellings that it has met once there are this many, which bounds its memory.
const MOST_REMEMBERED: usize = 100_000;

/// One occurrence of a word.
pub(crate) struct Word<'a> {
    pub(crate) text: &'a str,
    pub(crate) class: WordClass,
    /// Whether only a space or a hyphen parts it from the word before.
    pub(crate) is_joined: bool,
    /// Whether it stands alone in brackets, as captions write a sound such as `[Music]`.
    pub(crate) is_sound: bool,
    /// Its index in [`SegmentWords::usages`]. It is 0 for a word that cannot be a key word.
    pub(crate) usage: u32,
}

/// How a segment uses the forms of one word.
pub(crate) struct Usage<'a> {
    /// The first spelling met, or a later one in lower case.
    pub(crate) word: &'a str,
    pub(crate) count: f64,
    /// How often it has a capital letter, as the names of things do.
    pub(crate) capitalised: f64,
    /// Its inverse document frequency among the segments.
    pub(crate) rarity: f64,
    /// How often the whole text has it.
    total: u32,
    is_in_most_segments: bool,
}

impl Usage<'_> {
    /// Whether it is the whole text's subject more than this segment's: most segments have it, and this one
    /// has no more than half of its uses.
    pub(crate) fn is_general(&self) -> bool {
        self.is_in_most_segments && 2.0 * self.count <= f64::from(self.total)
    }
}

/// How the whole text uses each term.
#[derive(Default)]
pub(crate) struct Frequencies {
    pub(crate) segments: u32,
    /// For each term, the segments that have it, and its count in all of them.
    pub(crate) terms: FxHashMap<Term, (u32, u32)>,
}

impl Frequencies {
    fn first_usage<'a>(&self, word: &Word<'a>) -> Usage<'a> {
        let (segments, total) = self.terms[&word.class.term];
        Usage {
            word: word.text,
            count: 0.0,
            capitalised: 0.0,
            rarity: (f64::from(self.segments + 1) / f64::from(segments)).ln(),
            total,
            is_in_most_segments: segments > 2 && 3 * segments >= 2 * self.segments,
        }
    }
}

pub(crate) struct SegmentWords<'a> {
    /// Each sentence's text and words.
    pub(crate) sentences: Vec<(&'a str, Vec<Word<'a>>)>,
    /// The words that could be key words, in order of first use.
    pub(crate) usages: Vec<Usage<'a>>,
}

/// What follows from a word's spelling alone. Its part in the grammar is known mostly for English.
#[derive(Clone, Copy)]
pub(crate) struct WordClass {
    pub(crate) term: Term,
    pub(crate) kind: WordKind,
    pub(crate) has_capital: bool,
    pub(crate) is_link: bool,
    pub(crate) is_article: bool,
    pub(crate) comes_before_verb: bool,
    pub(crate) comes_after_verb: bool,
    /// Whether it ends as adverbs and past tenses do.
    pub(crate) is_no_noun: bool,
}

impl WordClass {
    fn of(word: &str, vocabulary: &Vocabulary) -> Self {
        let is_english = vocabulary.language == Language::ENGLISH;
        let is_in =
            |list: &[&str]| is_english && list.iter().any(|known| known.eq_ignore_ascii_case(word));
        Self {
            term: term(word),
            kind: vocabulary.kind(word),
            has_capital: word.contains(char::is_uppercase),
            is_link: is_english && LINKS.contains(&word) || word == "の",
            is_article: is_english && ARTICLES.contains(&word),
            comes_before_verb: is_in(BEFORE_VERB),
            comes_after_verb: is_in(AFTER_VERB),
            is_no_noun: is_english && (word.ends_with("ly") || word.ends_with("ed")),
        }
    }
}

/// Classifies words. It remembers each spelling, since a lookup is much faster than the rules.
pub(crate) struct WordReader<'v> {
    vocabulary: &'v Vocabulary,
    known: FxHashMap<CompactString, WordClass>,
}

impl<'v> WordReader<'v> {
    pub(crate) fn new(vocabulary: &'v Vocabulary) -> Self {
        Self { vocabulary, known: FxHashMap::default() }
    }

    /// Reads one segment.
    pub(crate) fn read<'a>(
        &mut self,
        sentences: &'a [Sentence],
        frequencies: &Frequencies,
    ) -> SegmentWords<'a> {
        // Reserving room for the usual number of terms avoids rehashing.
        let room = sentences.iter().map(Sentence::word_count).sum::<usize>() / 3;
        let mut indices = FxHashMap::with_capacity_and_hasher(room, FxBuildHasher);
        let mut usages: Vec<Usage> = Vec::with_capacity(room);
        let mut sentences = sentences
            .iter()
            .map(|sentence| (sentence.text(), self.words(sentence)))
            .collect::<Vec<_>>();
        let words = sentences.iter_mut().flat_map(|(_, words)| words);
        for word in words.filter(|word| word.class.kind > WordKind::Function) {
            word.usage = *indices.entry(word.class.term).or_insert_with(|| {
                usages.push(frequencies.first_usage(word));
                usages.len() as u32 - 1
            });
            let usage = &mut usages[word.usage as usize];
            usage.count += 1.0;
            usage.capitalised += f64::from(word.class.has_capital);
            if usage.word.starts_with(char::is_uppercase)
                && word.text.starts_with(char::is_lowercase)
            {
                usage.word = word.text;
            }
        }
        SegmentWords { sentences, usages }
    }

    fn words<'a>(&mut self, sentence: &'a Sentence) -> Vec<Word<'a>> {
        let (text, mut end) = (sentence.text(), None);
        let word = |word: &'a str| {
            let bytes = bytes_in(text, word);
            let (before, after) = (&text.as_bytes()[..bytes.start], &text.as_bytes()[bytes.end..]);
            let between = end.replace(bytes.end).map(|end| &before[end..]);
            let mut class = self.class(word);
            if is_verb_stem(word, &text[bytes.end..]) {
                class.kind = WordKind::Function;
            }
            Word {
                text: word,
                class,
                is_joined: matches!(between, Some([] | [b' ' | b'\n' | b'-'])),
                is_sound: before.last() == Some(&b'[') && after.first() == Some(&b']'),
                usage: 0,
            }
        };
        sentence.words().map(word).collect()
    }

    fn class(&mut self, word: &str) -> WordClass {
        if let Some(&class) = self.known.get(word) {
            return class;
        }
        if self.known.len() >= MOST_REMEMBERED {
            self.known.clear();
        }
        *self.known.entry(word.into()).or_insert(WordClass::of(word, self.vocabulary))
    }
}

/// Whether this is one Japanese character that an ending follows, and no particle, as in `働いて`.
fn is_verb_stem(word: &str, after: &str) -> bool {
    word.len() == 3
        && !word.is_ascii()
        && !word.starts_with(is_hiragana)
        && after.starts_with(|c| is_hiragana(c) && !"はがをにのでともへや".contains(c))
}
