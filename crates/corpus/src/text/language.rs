//! Which language a text is in.

use std::str::FromStr;
use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashSet;

use crate::text::is_stop_word;
use crate::text::words::is_unspaced;

/// A language of ISO 639.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Language(isolang::Language);

impl Language {
    /// English.
    pub const ENGLISH: Self = Self(isolang::Language::Eng);

    /// The language of a text that comes in parts, judged from a few thousand bytes spread over it.
    /// Text in the Latin script that gives no clear sign is taken for English.
    pub fn detect<'a>(parts: impl ExactSizeIterator<Item = &'a str>) -> Self {
        const PARTS: usize = 16;
        const BYTES: usize = 3000;
        let step = parts.len().div_ceil(PARTS).max(1);
        let share = BYTES / parts.len().div_ceil(step).max(1);
        let starts = parts.step_by(step).map(|part| &part[..part.floor_char_boundary(share)]);
        let sample = starts.collect::<Vec<_>>().join(" ");
        // whatlang picks the script with the most letters, but a Chinese character says as much as
        // several Latin ones. So ASCII is dropped if over a quarter of the letters are unspaced.
        let letters = || sample.chars().filter(|c| c.is_alphabetic());
        let is_mixed = 4 * letters().filter(|&c| is_unspaced(c)).count() > letters().count();
        let sample = if is_mixed { sample.replace(|c: char| c.is_ascii(), "") } else { sample };
        let Some(found) = whatlang::detect(&sample) else { return Self::ENGLISH };
        // whatlang names Mandarin, Iranian Persian and Bokmål, where the other libraries use the
        // macrolanguage.
        let code = match found.lang().code() {
            "cmn" => "zho",
            "pes" => "fas",
            "nob" => "nor",
            code => code,
        };
        let is_clear = |&language: &Self| {
            language == Self::ENGLISH
                || found.script() != whatlang::Script::Latin
                || is_borne_out(language, found.is_reliable(), &sample)
        };
        code.parse().ok().filter(is_clear).unwrap_or(Self::ENGLISH)
    }

    /// Its function words and other very common ones, in lower case, if the Stopwords ISO lists have it.
    pub fn stop_words(self) -> Option<&'static FxHashSet<&'static str>> {
        static SETS: LazyLock<Vec<OnceLock<FxHashSet<&str>>>> =
            LazyLock::new(|| vec![OnceLock::new(); stop_words::available_languages().len()]);
        let place = stop_words::available_languages().binary_search(&self.code()).ok()?;
        Some(SETS[place].get_or_init(|| stop_words::get(self.code()).iter().copied().collect()))
    }

    /// Its code of two letters, or else of three.
    pub fn code(self) -> &'static str {
        self.0.to_639_1().unwrap_or(self.0.to_639_3())
    }

    /// Its name in English.
    pub fn name(self) -> &'static str {
        self.0.to_name()
    }
}

impl FromStr for Language {
    type Err = String;

    /// From a code such as `de`, `deu` or `pt-BR`.
    fn from_str(tag: &str) -> Result<Self, String> {
        let code = tag.split(['-', '_']).next().unwrap_or(tag).to_ascii_lowercase();
        let found = isolang::Language::from_639_1(&code).or(isolang::Language::from_639_3(&code));
        found.map(Self).ok_or_else(|| format!("`{tag}` is no language code, such as en, de or zh"))
    }
}

/// Whether a Latin-script text has enough stop words of `language` to confirm whatlang's guess.
/// whatlang uses letter trigrams, which mislead it on lists, names and code.
fn is_borne_out(language: Language, is_reliable: bool, text: &str) -> bool {
    let Some(own) = language.stop_words() else { return is_reliable };
    let text = text.to_lowercase();
    let words: Vec<_> =
        text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    // Single letters are skipped, since they are as likely to be variables or initials.
    let count = |is_known: &dyn Fn(&str) -> bool| {
        words.iter().filter(|word| word.len() > 1 && is_known(word)).count()
    };
    let own = count(&|word| own.contains(word));
    let one_in = if is_reliable { 20 } else { 5 };
    own > count(&is_stop_word).max(1) && one_in * own >= words.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn languages_are_detected_and_named_by_their_codes() {
        for (text, code) in [
            (
                "Die Fähre legt jeden Morgen vom alten Kai ab, und die Überfahrt dauert eine Stunde.",
                "de",
            ),
            ("蜜蜂从花朵采集花蜜。", "zh"),
            ("Fix typo", "en"),
            ("", "en"),
        ] {
            assert_eq!(Language::detect([text; 3].into_iter()).code(), code);
        }
        assert_eq!("pt-BR".parse().map(Language::name), Ok("Portuguese"));
        assert!("german".parse::<Language>().is_err());
    }

    #[test]
    fn english_is_told_from_other_scripts_and_languages() {
        let is_english =
            |text, count| Language::detect(vec![text; count].into_iter()) == Language::ENGLISH;
        assert!(is_english("The café in Beijing (北京) opens at six on most days.", 10));
        assert!(is_english("Quarterly figures", 1) && is_english("12 + 30", 100));
        assert!(is_english("Faster export. Update translations. Drop old platform support.", 30));
        assert!(!is_english("我们用 BERT model 做话题分割。", 1));
        assert!(!is_english("Сегодня идёт дождь.", 1));
        assert!(!is_english("Le bac quitte le vieux quai chaque matin à six heures.", 1));
        assert!(!is_english("El barco sale del muelle cada mañana a las seis.", 1));
    }
}
