//! Text that is not English.

use crate::Sentence;
use crate::is_stop_word;
use unicode_segmentation::UnicodeSegmentation;

/// The words of a sentence in any script.
///
/// Unicode word segmentation has no dictionary, so in scripts written without spaces it gives
/// single characters. Each pair of neighbours is added as a word too, as search engines do,
/// because most Chinese words have two characters.
pub fn words(sentence: &Sentence) -> Vec<&str> {
    let mut words = Vec::with_capacity(sentence.word_count());
    for run in sentence.words() {
        if run.is_ascii() {
            words.push(run);
            continue;
        }
        let mut single_before = None;
        for (start, word) in run.unicode_word_indices() {
            let is_single = !word.is_ascii() && word.graphemes(true).nth(1).is_none();
            if let Some(pair_start) = single_before.filter(|_| is_single) {
                words.push(&run[pair_start..start + word.len()]);
            }
            words.push(word);
            single_before = is_single.then_some(start);
        }
    }
    words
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
    fn unspaced_scripts_give_characters_and_pairs() {
        let sentence = Sentence::new("话题分，BERT模型 café");
        assert_eq!(
            words(&sentence),
            ["话", "话题", "题", "题分", "分", "BERT", "模", "模型", "型", "café"]
        );
        assert_eq!(words(&Sentence::new("Идёт дождь.")), ["Идёт", "дождь"]);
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
