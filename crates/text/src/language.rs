//! Which language a text is in.

use std::str::FromStr;

use crate::{Sentence, is_stop_word};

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
        let found = whatlang::detect(&Vec::from_iter(starts).join(" "))
            .filter(|found| found.is_reliable() || found.script() != whatlang::Script::Latin);
        // whatlang names Mandarin and Iranian Persian, which have no code of two letters.
        let code = found.map_or("eng", |found| match found.lang().code() {
            "cmn" => "zho",
            "pes" => "fas",
            code => code,
        });
        code.parse().unwrap_or(Self::ENGLISH)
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

/// Whether the sentences are mostly in the Latin script and, if there are enough words to tell,
/// use English function words. These are over a third of English prose; in other languages the
/// words that happen to be spelt like them stay near a tenth or below.
pub fn is_english(sentences: &[Sentence]) -> bool {
    const ENOUGH_WORDS: usize = 60;
    let words = sentences
        .iter()
        .flat_map(Sentence::words)
        .filter(|word| word.starts_with(char::is_alphabetic));
    let letters = words.clone().flat_map(str::chars);
    let is_latin = |c: &char| matches!(c, '\0'..='\u{36f}' | '\u{1e00}'..='\u{1eff}');
    // A Chinese character says as much as several letters, so a quarter is already most of the text.
    let is_foreign_script = 4 * letters.clone().filter(|c| !is_latin(c)).count() > letters.count();

    let count = words.clone().count();
    let function_words = words.filter(|word| word.len() > 1 && is_stop_word(word)).count();
    !is_foreign_script && (count < ENOUGH_WORDS || 8 * function_words >= count)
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
        let is_english = |text, count| is_english(&vec![Sentence::new(text); count]);
        assert!(is_english("The café in Beijing (北京) opens at six on most days.", 10));
        assert!(
            is_english("Quarterly figures", 1) && is_english("12 + 30", 100) && is_english("", 0)
        );
        assert!(!is_english("我们用 BERT 做话题分割。", 1));
        assert!(!is_english("Сегодня идёт дождь.", 1));
        assert!(!is_english("Le bac quitte le vieux quai chaque matin à six heures.", 10));
        assert!(!is_english("Die Fähre legt in der Frühe vom alten Kai ab.", 10));
    }
}
