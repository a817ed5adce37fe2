//! WikiSection's JSON: a list of articles, each with its text and the spans of its sections.

use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use super::lines;
use crate::protocol::RawDocument;
use crate::text::{Language, WordRule, split_sentences};
use crate::{Error, Result};

#[derive(Deserialize)]
struct Article {
    #[serde(default)]
    id: serde_json::Value,
    text: String,
    annotations: Vec<Section>,
}

/// A section's span in the article's text, in UTF-16 units, since Java wrote it.
#[derive(Deserialize)]
struct Section {
    begin: usize,
    length: usize,
}

pub(super) fn parse(text: &str, path: &Path, rule: WordRule) -> Result<Vec<RawDocument>> {
    let articles: Vec<Article> = serde_json::from_str(text)
        .map_err(|cause| Error::corpus(path, format!("not WikiSection JSON: {cause}")))?;
    let drafts: Vec<_> = articles
        .into_par_iter()
        .enumerate()
        .map(|(index, article)| {
            let id = match &article.id {
                serde_json::Value::String(id) if !id.is_empty() => id.clone(),
                serde_json::Value::Number(id) => id.to_string(),
                _ => (index + 1).to_string(),
            };
            draft(&id, article, rule)
                .map_err(|cause| Error::corpus(path, format!("article {id}: {cause}")))
        })
        .collect();
    drafts.into_iter().collect()
}

pub(super) fn is_marked(text: &str) -> bool {
    let list = text.trim_start().strip_prefix('[');
    list.is_some_and(|list| list.trim_start().starts_with('{') && list.contains("\"annotations\""))
}

fn draft(
    id: &str,
    mut article: Article,
    rule: WordRule,
) -> std::result::Result<RawDocument, String> {
    let text = &article.text;
    // The byte at which each unit's character starts.
    let mut offsets = Vec::new();
    for (start, character) in text.char_indices() {
        offsets.extend(std::iter::repeat_n(start, character.len_utf16()));
    }
    let units = offsets.len();
    offsets.push(text.len());
    if article.annotations.is_empty() {
        article.annotations.push(Section { begin: 0, length: units });
    }
    article.annotations.sort_by_key(|section| (section.begin, section.length));

    let mut draft = RawDocument::named(id, rule);
    let language = Language::detect([text.as_str()].into_iter());
    let mut covered = 0;
    for Section { begin, length } in article.annotations {
        if begin < covered {
            return Err(format!("the section at {begin} overlaps the one before it"));
        }
        covered = begin.saturating_add(length);
        if covered > units {
            return Err(format!(
                "the section at {begin} ends at {covered}, but the text has {units} UTF-16 units"
            ));
        }
        draft.cut();
        for line in lines(&text[offsets[begin]..offsets[covered]]) {
            split_sentences(line, language).into_iter().for_each(|range| draft.push(&line[range]));
        }
    }
    Ok(draft)
}
