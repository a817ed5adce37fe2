//! Counts from the training documents that a model keeps.

use dsgseg_corpus::Corpus;
use dsgseg_text::{Language, Sentence, WordRule, term};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::Architecture;

/// Each part is empty unless an encoder needs it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Statistics {
    /// The commonest words, commonest first.
    pub(crate) frequent_words: Vec<String>,
    /// The number of training documents.
    pub(crate) documents: usize,
    /// Each term that is in two documents or more, with the number that it is in.
    pub(crate) terms: Vec<(String, u32)>,
    /// The codes of the languages that the model was trained on. Older models lack them.
    #[serde(default)]
    languages: Vec<String>,
}

impl Statistics {
    /// Counts what `architecture` needs, with words by `rule`.
    pub fn of(
        corpus: &Corpus,
        architecture: &Architecture,
        rule: WordRule,
    ) -> dsgseg_corpus::Result<Self> {
        let needs_words = architecture.uses("counts");
        let needs_terms = architecture.uses("plus") && architecture.plus.cohesion > 0;
        let (mut words, mut terms) = (FxHashMap::default(), FxHashMap::default());
        if needs_words || needs_terms {
            corpus.for_each(|_, document| {
                let sentences = Sentence::all_by_rule(&document.sentences, rule);
                let all = || sentences.iter().flat_map(Sentence::words);
                if needs_words {
                    all().for_each(|word| count(&mut words, word));
                }
                if needs_terms {
                    let distinct = FxHashSet::from_iter(all()).into_iter().map(term);
                    FxHashSet::from_iter(distinct).iter().for_each(|term| count(&mut terms, term));
                }
            })?;
        }
        // Most terms are in one document. Keeping them would triple the table for nothing.
        terms.retain(|_, count| *count > 1);
        let frequent = by_frequency(words).into_iter().take(architecture.counts.vocabulary);
        let mut statistics = Self {
            frequent_words: frequent.map(|(word, _)| word).collect(),
            documents: corpus.entries().len(),
            terms: by_frequency(terms),
            languages: Vec::new(),
        };
        statistics.add_languages_of(corpus)?;
        Ok(statistics)
    }

    /// Notes the languages that a corpus is in, apart from stray documents.
    pub fn add_languages_of(&mut self, corpus: &Corpus) -> dsgseg_corpus::Result<()> {
        let common = corpus.languages()?.into_iter().filter(|&(_, share)| share > 0.02);
        common.for_each(|(language, _)| self.add_language(language));
        Ok(())
    }

    /// Notes that the model was trained on this language.
    pub fn add_language(&mut self, language: Language) {
        if !self.languages().contains(&language) {
            self.languages.push(language.code().to_owned());
        }
    }

    /// The languages that the model was trained on; none if they are not known.
    pub fn languages(&self) -> Vec<Language> {
        self.languages.iter().filter_map(|code| code.parse().ok()).collect()
    }
}

fn count(counts: &mut FxHashMap<String, u32>, item: &str) {
    match counts.get_mut(item) {
        Some(count) => *count += 1,
        None => drop(counts.insert(item.to_owned(), 1)),
    }
}

fn by_frequency(counts: FxHashMap<String, u32>) -> Vec<(String, u32)> {
    let mut counts = Vec::from_iter(counts);
    counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts
}
