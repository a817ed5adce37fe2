use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// A sentence and where its words are. A word is a run of letters, digits and `_`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    text: Box<str>,
    /// Each word's start and end, in bytes.
    spans: Box<[[u32; 2]]>,
}

impl Sentence {
    /// Trims the text, composes its accents (NFC) and finds its words, of which there may be
    /// none. Text past 4 GiB is dropped.
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        let ascii = text.is_ascii();
        let composed: String;
        let text = if ascii || is_nfc_quick(text.chars()) == IsNormalized::Yes {
            text
        } else {
            composed = text.nfc().collect();
            &composed
        };
        let text = &text[..text.floor_char_boundary(u32::MAX as usize)];
        let spans = if ascii {
            let marks = text.bytes().map(|byte| IN_WORD[usize::from(byte)]);
            runs(text.len(), marks.enumerate())
        } else {
            let marks = text.char_indices().map(|(at, c)| (at, c == '_' || c.is_alphanumeric()));
            runs(text.len(), marks)
        };
        Self { text: text.into(), spans }
    }

    /// The trimmed and composed text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The words in order, with their case kept.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> + DoubleEndedIterator + Clone {
        self.spans.iter().map(|&[start, end]| &self.text[start as usize..end as usize])
    }

    /// The number of words.
    pub fn word_count(&self) -> usize {
        self.spans.len()
    }
}

const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = byte == b'_' || byte.is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

/// The runs of marked offsets in a text of `length` bytes.
fn runs(length: usize, marks: impl Iterator<Item = (usize, bool)>) -> Box<[[u32; 2]]> {
    // Every offset is written, and kept only at an edge: word lengths defeat branch prediction.
    let mut edges = vec![0; length + 1];
    let (mut count, mut inside) = (0, false);
    for (at, marked) in marks {
        edges[count] = at as u32;
        count += usize::from(marked != inside);
        inside = marked;
    }
    edges[count] = length as u32;
    edges[..=count].as_chunks().0.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<String> {
        Sentence::new(text).words().map(String::from).collect()
    }

    #[test]
    fn words_are_runs_of_letters_digits_and_underscores() {
        assert_eq!(words("It's 3.5 km_h, OK"), ["It", "s", "3", "5", "km_h", "OK"]);
        assert_eq!(words("“Zürich”—αργόν…"), ["Zürich", "αργόν"]);
        assert_eq!(words("a"), ["a"]);
        assert!(words("").is_empty() && words(" -- ").is_empty());
    }

    #[test]
    fn accents_are_composed_and_ends_trimmed() {
        let sentence = Sentence::new(" cafe\u{301} noir\t\r");
        assert_eq!(sentence, Sentence::new("café noir"));
        assert_eq!((sentence.text(), sentence.word_count()), ("café noir", 2));
    }
}
