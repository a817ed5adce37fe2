//! Moving the cuts between segments of text to the gaps between a reference's sentences.

use dsgseg_corpus::text::{Sentence, WordRule};
use dsgseg_corpus::{Segmentation, without_placeholders};

/// Each cut goes to the nearest gap. The segments may hold more than the sentences, such as headings
/// and a preface, and may be spaced and punctuated differently.
pub(crate) fn cuts(segments: &[String], sentences: &[Sentence]) -> Result<Segmentation, String> {
    if sentences.is_empty() {
        return Err(
            "its segments are text, so the reference must be a corpus, not a list of lengths"
                .into(),
        );
    }
    let (mut text, mut starts) = (String::new(), Vec::new());
    for segment in segments {
        starts.push(text.len());
        text += &letters(&without_placeholders(segment));
    }
    // Match sentences from the end backwards. Text that the reference lacks, such as a preface, is
    // mostly at the start, and may repeat a sentence.
    let (mut spans, mut end) = (Vec::new(), text.len());
    for (place, sentence) in sentences.iter().enumerate().rev() {
        let wanted = letters(sentence.text());
        end = text[..end]
            .rfind(&wanted)
            .ok_or(format!("its segments lack sentence {}", place + 1))?;
        spans.push(end..end + wanted.len());
    }
    spans.reverse();
    let mut is_cut = vec![false; sentences.len() - 1];
    for start in starts {
        let before = spans.partition_point(|span| span.start + span.end < 2 * start);
        if let Some(gap) = before.checked_sub(1).and_then(|gap| is_cut.get_mut(gap)) {
            *gap = true;
        }
    }
    Ok(Segmentation::from_gaps(is_cut))
}

fn letters(text: &str) -> String {
    Sentence::by_rule(text, WordRule::Paper)
        .words()
        .flat_map(str::chars)
        .flat_map(char::to_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_go_to_the_nearest_gap_past_text_that_the_reference_lacks() {
        let sentences = ["Bees fly far.", "They sting.", "Ships sail the sea.", "They sink."]
            .map(Sentence::new);
        let lengths = |segments: &[&str]| {
            let segments: Vec<_> = segments.iter().map(|text| text.to_string()).collect();
            cuts(&segments, &sentences).map(|cuts| cuts.lengths().to_vec())
        };
        let segments = [
            "Bees fly far. Intro. ",
            "bees fly\nfar they sting # Boats\nShips ",
            "sail the sea. They sink!",
        ];
        assert_eq!(lengths(&segments), Ok(vec![2, 2]));
        assert_eq!(
            lengths(&["Ships sail the sea. They sink."]),
            Err("its segments lack sentence 2".into())
        );
    }
}
