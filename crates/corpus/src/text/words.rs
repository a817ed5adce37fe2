//! Where the words of a sentence are.

use icu_segmenter::WordSegmenter;
use icu_segmenter::options::WordBreakInvariantOptions;
use serde::{Deserialize, Serialize};
use unicode_normalization::char::is_combining_mark;

/// What counts as a word. The two rules agree on text in the Latin script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WordRule {
    /// A run of letters, digits and `_`. A whole Chinese clause is then one word.
    Paper,
    /// As `Paper`, but combining marks are part of a word. Runs in a script without spaces are
    /// divided by ICU, which has dictionaries for Chinese and Japanese, and models for Thai, Lao,
    /// Khmer and Burmese.
    Unicode,
}

/// A word's start and end, in bytes.
pub(crate) type Span = [u32; 2];

impl WordRule {
    /// The words of a text that is shorter than 4 GiB.
    pub(crate) fn spans(self, text: &str) -> Box<[Span]> {
        let runs_of = |is_in_word: fn(char) -> bool| {
            runs(text.len(), text.char_indices().map(|(at, c)| (at, is_in_word(c))))
        };
        match self {
            _ if text.is_ascii() => {
                runs(text.len(), text.bytes().map(|byte| IN_WORD[usize::from(byte)]).enumerate())
            }
            Self::Paper => runs_of(|c| c == '_' || c.is_alphanumeric()),
            Self::Unicode => {
                let mut words = Vec::new();
                for run in runs_of(|c| c == '_' || c.is_alphanumeric() || is_combining_mark(c)) {
                    divide(text, run, &mut words);
                }
                words.into()
            }
        }
    }
}

/// Whether the rules can find different words in this text.
pub(crate) fn depends_on_rule(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|c| is_unspaced(c) || is_combining_mark(c))
}

/// Whether this is a Chinese character.
pub fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether this is Chinese, kana, Thai, Lao, Burmese or Khmer.
pub fn is_unspaced(c: char) -> bool {
    is_ideograph(c)
        || matches!(c, '\u{3040}'..='\u{30ff}' | '\u{e00}'..='\u{eff}')
        || matches!(c, '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

/// Adds the words of one run.
fn divide(text: &str, [start, end]: Span, words: &mut Vec<Span>) {
    /// Bytes given to ICU at once, because its time is more than linear in a run's length. Real
    /// text has punctuation long before this.
    const AT_ONCE: usize = 1024;
    let (mut run, mut start) = (&text[start as usize..end as usize], start);
    if !run.contains(is_unspaced) {
        // A run of only combining marks, such as an emoji's variation selector, is not a word.
        return words.extend(run.contains(|c| !is_combining_mark(c)).then_some([start, end]));
    }
    let segmenter = WordSegmenter::new_auto(WordBreakInvariantOptions::default());
    while !run.is_empty() {
        let part;
        (part, run) = run.split_at(run.floor_char_boundary(AT_ONCE));
        let edges: Vec<_> = segmenter.segment_str(part).map(|at| start + at as u32).collect();
        words.extend(edges.windows(2).map(|pair| [pair[0], pair[1]]));
        start += part.len() as u32;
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
fn runs(length: usize, marks: impl Iterator<Item = (usize, bool)>) -> Box<[Span]> {
    // This loop has no branch, because word lengths defeat branch prediction. Every offset is
    // written, but `count` advances only where a word starts or ends.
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
