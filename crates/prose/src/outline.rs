//! A text as its headings and sentences, without any markup.

use dsgseg_corpus::text::{Language, ends_sentence};

use crate::block::{Blocks, Kind};
use crate::{Markup, readers};

/// A shorter paragraph with no full stop is a label or a caption, in a text that has full stops.
const LABEL_CHARS: usize = 80;

/// One step of a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// A heading, with its level from 1.
    Heading(usize, String),
    /// A sentence of running text.
    Sentence(String),
    /// Code, a table, a figure or a formula.
    Block,
    /// A list item, a label or a caption that is no sentence.
    Fragment,
}

/// The parts of `text`. The language is detected unless it is given.
pub fn outline(text: &str, markup: Markup, language: Option<Language>) -> Vec<Part> {
    parts(&readers::read(text, markup).unwrap_or_default(), markup, language)
}

pub(crate) fn parts(read: &Blocks, markup: Markup, language: Option<Language>) -> Vec<Part> {
    let Blocks { visible, blocks, .. } = read;
    let language = language.unwrap_or_else(|| read.language());
    let running = blocks.iter().filter(|block| block.kind.is_running());
    let stopped = running.clone().filter(|block| ends_sentence(visible.of(block.range.clone())));
    let is_punctuated = 5 * stopped.count() >= running.count();

    let mut parts = Vec::new();
    for block in blocks {
        let text = visible.of(block.range.clone()).trim();
        let is_sentence = ends_sentence(text) || text.ends_with([':', ';', '：']);
        let is_label = is_punctuated && !is_sentence && text.chars().nth(LABEL_CHARS).is_none();
        match block.kind {
            Kind::Lead => {}
            Kind::Title(_) | Kind::Label => parts.push(Part::Fragment),
            Kind::Heading(level) => parts.push(Part::Heading(level.into(), tidy(text))),
            Kind::Whole | Kind::Table(_) | Kind::Line => parts.push(Part::Block),
            // A wiki's lists are mostly names and sources, and WIKI-727K leaves them out too.
            Kind::Item if markup == Markup::Wikitext => parts.push(Part::Fragment),
            _ if is_label => parts.push(Part::Fragment),
            Kind::Running | Kind::Item => {
                let sentences = visible.sentences(block.range.clone(), language).into_iter();
                parts.extend(sentences.map(|range| Part::Sentence(tidy(visible.of(range)))));
            }
        }
    }
    parts
}

/// One line with single spaces, without the scraps that hidden citations and templates leave.
fn tidy(text: &str) -> String {
    let words =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut line = words.collect::<Vec<_>>().join(" ");
    for (scrap, tidied) in
        [("( ", "("), ("(; ", "("), ("(, ", "("), (" )", ")"), (" ()", ""), (" , ", ", ")]
    {
        if line.contains(scrap) {
            line = line.replace(scrap, tidied);
        }
    }
    line.strip_suffix(" .").map(|rest| format!("{rest}.")).unwrap_or(line)
}

#[cfg(test)]
mod tests;
