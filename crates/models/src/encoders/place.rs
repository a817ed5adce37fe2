//! A document's length, and a gap's place in it. Authors make longer sections in longer documents.

use super::features::Features;
use crate::inputs::Excerpt;

/// A longer document counts as this many sentences, so that a book is cut as a chapter would be.
const LONGEST: usize = 512;

/// The number of columns that [`push_place`] adds.
pub(super) const PLACE_FEATURES: usize = 4;

/// Adds the document's length, the sentences before and after each gap, and the share that is before.
pub(super) fn push_place(features: &mut Features, excerpt: Excerpt<'_>) {
    let count = excerpt.sentences.len();
    // The middle of a book then looks like the middle of the longest document.
    let capped = |sentences: usize| sentences.min(LONGEST / 2) as f32;
    let before: Vec<f32> = (1..=count).map(|own| capped(excerpt.before + own)).collect();
    let after: Vec<f32> = (0..count).rev().map(|own| capped(excerpt.after + own)).collect();
    // The logarithms are centred on a document of about 90 sentences.
    let length = (excerpt.document_length().min(LONGEST) as f32).ln();
    features.push(vec![1.5 * (length - 4.5); count]);
    features.push(before.iter().map(|count| count.ln_1p() - 3.5).collect());
    features.push(after.iter().map(|count| count.ln_1p() - 3.5).collect());
    let share = |(before, after): (&f32, &f32)| 4.0 * before / (before + after) - 2.0;
    features.push(before.iter().zip(&after).map(share).collect());
}

/// About half the length of a section, in gaps.
pub(super) fn section_reach(excerpt: Excerpt<'_>) -> usize {
    (excerpt.document_length().min(LONGEST) / 12).max(2)
}

#[cfg(test)]
mod tests {
    use dsgseg_corpus::text::Sentence;

    use super::*;

    #[test]
    fn an_excerpt_knows_its_place_and_a_book_is_no_longer_than_a_chapter() {
        let sentences = vec![Sentence::new("Some words."); 100_000];
        let row = |length: usize, start: usize, gap: usize| {
            let excerpt = Excerpt::from(&sentences[..length]).part(start..gap + 2);
            let mut features = Features::default();
            push_place(&mut features, excerpt);
            (features.into_matrix().row(gap - start).to_vec(), section_reach(excerpt))
        };
        assert_eq!(row(90, 30, 40), row(90, 0, 40));
        assert_ne!(row(90, 30, 40), row(200, 30, 40));
        assert_eq!(row(100_000, 50_000, 50_010), row(LONGEST, 250, LONGEST / 2 - 1));
    }
}
