//! One reader a markup.

mod bonds;
mod builder;
mod entities;
mod furniture;
mod html;
mod latex;
pub(crate) mod lines;
mod markdown;
mod page_marks;
mod page_number;
mod plain;
mod rst;
mod search;
mod sections;
mod timed;
mod titles;
mod tree;
pub(crate) mod wikitext;

pub use latex::{LatexFile, LatexInput};
pub(crate) use page_marks::page_starts;
pub(crate) use timed::{divide_speech, is_timed, timed_speaker};

use crate::block::Blocks;
use crate::{Markup, Wiki};

/// `None` if a timed text has no cue.
pub(crate) fn read(text: &str, markup: Markup) -> Option<Blocks> {
    let mut read = match markup {
        Markup::Auto => return read(text, Markup::detect(text)),
        Markup::Lines => return Some(plain::read_lines(text)),
        Markup::Timed => return timed::read(text),
        Markup::Text => plain::read(text),
        Markup::Markdown => markdown::read(text),
        Markup::Html => html::read(text),
        Markup::Latex => latex::read(text),
        Markup::Rst => rst::read(text),
        Markup::Wikitext => Wiki::default().read(text),
    };
    if matches!(markup, Markup::Text | Markup::Markdown) {
        bonds::join_interrupted(&mut read);
    }
    if matches!(markup, Markup::Text | Markup::Markdown | Markup::Html) {
        titles::mark(text, &mut read, markup);
    }
    if matches!(markup, Markup::Markdown | Markup::Html) {
        timed::read_times(&mut read);
    }
    bonds::bind(&mut read);
    Some(read)
}

/// A copy with a line feed in place of each lone carriage return, so that every line ends in one.
fn without_lone_returns(text: &str) -> String {
    let is_lone = |at: usize| !text[at + 1..].starts_with('\n');
    text.char_indices().map(|(at, c)| if c == '\r' && is_lone(at) { '\n' } else { c }).collect()
}

/// Whether `name` is one of the `names`, which have spaces between them.
fn is_in(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}

fn capitalized(word: &str) -> String {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + rest
}

/// The name at the start of a tag, after its `<`.
fn tag_name(tag: &str) -> &str {
    tag.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default()
}
