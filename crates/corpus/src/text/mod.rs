//! What a word and a sentence are.
//!
//! [`split_sentences`] finds sentences by the rules of a [`Language`], and [`split_paragraph`] also
//! copes with footnote marks, emoji and stray quotes. A [`Sentence`] finds its words by a
//! [`WordRule`]: the one from the paper, or one for any script. [`term`] and [`is_stop_word`]
//! reduce words for the measures of cohesion and for key words. [`did_you_mean`] corrects a
//! mistyped name.
//!
//! Corpora, prose and models all take their words from here, so they agree. This module knows no
//! file, format or model.

mod language;
mod nearest;
mod paragraph;
mod sentence;
mod split_sentences;
mod terms;
mod words;

pub use language::Language;
pub use nearest::did_you_mean;
pub use paragraph::{ends_sentence, is_full_stop, split_paragraph};
pub use sentence::Sentence;
pub use split_sentences::{split_sentences, trimmed};
pub use terms::{is_stop_word, term};
pub use words::{WordRule, is_ideograph, is_unspaced};
