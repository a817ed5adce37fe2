//! Counts from the training documents that a model keeps.

use dsgseg_corpus::text::{Language, Sentence, WordRule, term};
use dsgseg_corpus::{Corpus, Document};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::bert::Moments;

/// How much of each kind of count a model needs. Zero means none.
#[derive(Clone, Copy, Debug)]
pub struct StatisticsRequest {
    /// The number of frequent words.
    pub(crate) words: usize,
    /// The number of terms with a document count.
    pub(crate) terms: usize,
    /// The number of topic labels.
    pub(crate) topics: usize,
    /// How sentences are split into words.
    pub(crate) rule: WordRule,
}

/// Counts from the training documents. Each part is empty unless the model needs it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Statistics {
    /// The commonest words, commonest first.
    pub(crate) frequent_words: Vec<String>,
    /// The number of training documents.
    pub(crate) documents: usize,
    /// Each term that is in two documents or more, with its number of documents.
    pub(crate) terms: Vec<(String, u32)>,
    /// The codes of the languages that the model was trained on. Older models lack them.
    #[serde(default)]
    languages: Vec<String>,
    /// The headings that are topic labels, commonest first.
    #[serde(default)]
    topics: Vec<String>,
    /// The mean and deviation of frozen BERT's states, for `bert.standardise`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) bert_states: Option<Moments>,
}

impl Statistics {
    /// Counts what a model needs, as `Settings::statistics_request` gives it.
    pub fn of(corpus: &Corpus, request: StatisticsRequest) -> dsgseg_corpus::Result<Self> {
        let (mut words, mut terms, mut titles) = Default::default();
        if request.words > 0 || request.terms > 0 || request.topics > 0 {
            corpus.for_each(|_, document| {
                for title in &document.titles {
                    // A heading with no letter, such as a year, names no topic.
                    if request.topics > 0 && title.contains(char::is_alphabetic) {
                        count(&mut titles, title);
                    }
                }
                let sentences = Sentence::all_by_rule(&document.sentences, request.rule);
                let all_words = || sentences.iter().flat_map(Sentence::words);
                if request.words > 0 {
                    for word in all_words() {
                        count(&mut words, word);
                    }
                }
                if request.terms > 0 {
                    let distinct_words = FxHashSet::from_iter(all_words());
                    for term in FxHashSet::from_iter(distinct_words.into_iter().map(term)) {
                        count(&mut terms, &term);
                    }
                }
            })?;
        }
        // Most terms are in one document only. Keeping them would triple the table for no gain.
        let repeated =
            |counts| by_frequency(counts).into_iter().take_while(|&(_, count)| count > 1);
        let frequent = by_frequency(words).into_iter().take(request.words);
        let mut statistics = Self {
            frequent_words: frequent.map(|(word, _)| word).collect(),
            documents: corpus.entries().len(),
            terms: repeated(terms).take(request.terms).collect(),
            topics: repeated(titles).take(request.topics).map(|(title, _)| title).collect(),
            languages: Vec::new(),
            bert_states: None,
        };
        statistics.add_languages_of(corpus)?;
        Ok(statistics)
    }

    /// The topic labels, commonest first; none for a model with no topic head.
    pub fn topics(&self) -> &[String] {
        &self.topics
    }

    /// The number of each sentence's topic label. It is empty if the model has no labels, or if the
    /// document has no headings.
    pub fn topic_labels(&self, document: &Document) -> Vec<u16> {
        let titled = document.titles.iter().zip(document.reference.lengths());
        let labels = titled.filter(|_| !self.topics.is_empty()).flat_map(|(title, &length)| {
            let label = self.topics.iter().position(|label| label == title);
            std::iter::repeat_n(label.unwrap_or(self.topics.len()) as u16, length)
        });
        labels.collect()
    }

    /// Notes the languages that a corpus is in, apart from stray documents.
    pub fn add_languages_of(&mut self, corpus: &Corpus) -> dsgseg_corpus::Result<()> {
        let common = corpus.languages()?.into_iter().filter(|&(_, share)| share > 0.02);
        for (language, _) in common {
            if !self.languages().contains(&language) {
                self.languages.push(language.code().to_owned());
            }
        }
        Ok(())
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
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    counts
}
