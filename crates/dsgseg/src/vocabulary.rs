//! Which words of a text may describe it.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::LazyLock;

use dsgseg_corpus::text::{Language, Sentence, is_ideograph, is_stop_word};
use dsgseg_prose::Prose;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Longer "words" are hashes, addresses or encoded data.
const MAX_BYTES: usize = 48;

/// Sounds and words that only keep speech going, and what transcribers write for noises.
const FILLERS: &str = "\
    ah aha ahem aight alright anyways applause basically bye crosstalk dude dunno eh erm gonna gosh \
    gotcha gotta ha hah haha hahaha heck hello hey hi hm huh inaudible kinda laughs laughter lemme literally lol \
    m mhm nah nope oh ok okay oops sorta stuff totally uh uhm uhuh um unintelligible wanna whoa woah wow ya \
    yay yea yeah yep yup äh ähm euh bah ehm";
/// Words that speech is full of, and that have a meaning too. They may be key words, but spoil a title.
const CHATTER: &str = "\
    absolutely actually amazing awesome bit bunch cool couple course crazy definitely exactly feel folks \
    fun good great guess guy guys honestly interesting kind kinds know like little lot lots mean nice \
    obviously people pretty probably right sorry sort sorts super sure talk talked talking thank thanks \
    thing things think welcome two three four five six seven eight nine ten";
/// What comes just before the name of someone who is present. "I'm" is the words `I` and `m`.
const GREETINGS: [&[&str]; 9] = [
    &["i", "m"],
    &["i", "am"],
    &["name", "is"],
    &["joined", "by"],
    &["thank", "you"],
    &["thanks"],
    &["welcome"],
    &["hey"],
    &["hi"],
];

/// A hash that the forms of one word share.
pub(crate) type Term = u64;

/// How much a word says about the subject, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum WordKind {
    /// A filler, or a speaker's name.
    Filler,
    /// A function word, a number or a single letter.
    Function,
    /// It may be a key word, but no part of a title.
    Chatter,
    /// A common word, such as "open" or "second". A title may have it beside a content word.
    Common,
    Content,
}

pub(crate) struct Vocabulary {
    pub(crate) language: Language,
    /// The language's function words and other very common ones.
    listed: Option<&'static FxHashSet<&'static str>>,
    /// The words of the speakers' names, as they are written and in capitals.
    names: FxHashSet<String>,
    is_in_capitals: bool,
}

impl Vocabulary {
    pub(crate) fn new<'a>(prose: &Prose, speakers: impl Iterator<Item = &'a str>) -> Self {
        let mut names = FxHashSet::default();
        for name in speakers.map(Sentence::new) {
            names.extend(name.words().flat_map(|word| [word.to_owned(), word.to_uppercase()]));
        }
        let mut opening = (0..prose.sentence_count().min(20)).map(|index| prose.sentence(index));
        let is_in_capitals = !opening.any(|sentence| sentence.text().contains(char::is_lowercase));
        let language = prose.language();
        Self { language, listed: language.stop_words(), names, is_in_capitals }
    }

    pub(crate) fn kind(&self, word: &str) -> WordKind {
        static CHATTY: LazyLock<FxHashSet<&str>> = LazyLock::new(|| CHATTER.split(' ').collect());
        let is_english = self.language == Language::ENGLISH;
        let has_capital = word.contains(char::is_uppercase);
        let lowered = has_capital.then(|| word.to_lowercase());
        let lower = lowered.as_deref().unwrap_or(word);
        let is_listed = || self.listed.is_some_and(|words| words.contains(lower));
        let is_acronym = || has_capital && word.len() <= 5 && !word.contains(char::is_lowercase);
        let is_too_short = match word.chars().take(3).count() {
            0 | 1 => !(self.language.code() == "ja" && word.starts_with(is_ideograph)),
            2 => word.contains(char::is_lowercase),
            _ => false,
        };
        // A speaker who is called Wood leaves "wood" free.
        let is_name = !self.names.is_empty()
            && (self.names.contains(word)
                || has_capital && self.names.contains(&word.to_uppercase()));
        // "HMM" is no "hmm", unless all the text is in capitals, as some captions are.
        let is_initials = is_acronym() && word.len() <= 3 && !self.is_in_capitals && word != "OK";
        if is_name || is_filler(lower) && !is_initials {
            WordKind::Filler
        } else if is_too_short
            || word.len() > MAX_BYTES
            || !word.starts_with(char::is_alphabetic)
            || is_stop_word(lower)
            || word.chars().all(is_hiragana)
            || !is_english && is_listed()
        {
            WordKind::Function
        } else if is_english && CHATTY.contains(lower) || word.ends_with(is_hiragana) {
            WordKind::Chatter
        } else if is_english && is_listed() && !is_acronym() {
            WordKind::Common
        } else {
            WordKind::Content
        }
    }
}

/// Japanese writes its particles, and the endings of its verbs and adjectives, in this script.
pub(crate) fn is_hiragana(c: char) -> bool {
    ('\u{3041}'..='\u{309f}').contains(&c)
}

/// Whether this is a filler, perhaps drawn out, as "umm" and "ooh" are.
fn is_filler(lower: &str) -> bool {
    static LIST: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FILLERS.split(' ').collect());
    let mut letters: Vec<char> = lower.chars().collect();
    letters.dedup();
    LIST.contains(lower) || LIST.contains(letters.into_iter().collect::<String>().as_str())
}

/// The names in "I'm Ann Vale," or "Thanks, Bo." Many transcripts name their speakers in no other way.
pub(crate) fn greeted(sentence: &Sentence) -> Vec<String> {
    let (text, words) = (sentence.text(), sentence.words().collect::<Vec<_>>());
    let after = |word: &str| &text[bytes_in(text, word).end..];
    let is_name = |word: &&&str| {
        word.starts_with(char::is_uppercase)
            && word.contains(char::is_lowercase)
            && !is_stop_word(word)
    };
    let name_at = |at: usize| {
        let is_greeting = |greeting: &&[&str]| {
            at >= greeting.len()
                && words[at - greeting.len()..]
                    .iter()
                    .zip(*greeting)
                    .all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        if !words[at].starts_with(char::is_uppercase) || !GREETINGS.iter().any(is_greeting) {
            return None;
        }
        let name = &words[at..at + words[at..].iter().take(3).take_while(is_name).count()];
        // "I'm Python's release manager" and "I'm Rust developer" name nobody.
        let rest = after(name.last()?);
        let ends = rest.is_empty()
            || [".", ",", "!", "?", " and ", " from "].iter().any(|end| rest.starts_with(end));
        ends.then(|| name.join(" "))
    };
    (1..words.len()).filter_map(name_at).collect()
}

/// The hash of a word's stem, without a plural's s.
pub(crate) fn term(word: &str) -> Term {
    let singular = word.strip_suffix('s').unwrap_or(word);
    FxBuildHasher.hash_one(dsgseg_corpus::text::term(singular))
}

/// Where a word of this sentence lies in it.
pub(crate) fn bytes_in(sentence: &str, word: &str) -> Range<usize> {
    let start = word.as_ptr().addr() - sentence.as_ptr().addr();
    start..start + word.len()
}
