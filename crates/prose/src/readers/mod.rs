//! One reader a markup.

mod builder;
mod html;
mod latex;
mod markdown;
pub(crate) mod plain;
mod rst;
pub(crate) mod wikitext;

use std::sync::LazyLock;

use crate::block::Blocks;
use crate::{Markup, Wiki};

/// `None` if the markup's parser gives up on the text.
pub(crate) fn read(text: &str, markup: Markup) -> Option<Blocks> {
    static ENGLISH_WIKI: LazyLock<Wiki> = LazyLock::new(|| Wiki::new(&[], &[]));
    match markup {
        Markup::Plain => Some(plain::read(text)),
        Markup::Lines => Some(plain::read_lines(text)),
        Markup::Markdown => Some(markdown::read(text)),
        Markup::Html => Some(html::read(text)),
        Markup::Latex => Some(latex::read(text)),
        Markup::Rst => rst::read(text),
        Markup::Wikitext => ENGLISH_WIKI.read(text),
    }
}

/// A copy with a line feed for each lone carriage return, byte for byte. The parsers take one for a
/// line end in only some places.
fn without_lone_returns(text: &str) -> String {
    let is_lone = |at: usize| !text[at + 1..].starts_with('\n');
    text.char_indices().map(|(at, c)| if c == '\r' && is_lone(at) { '\n' } else { c }).collect()
}

/// Whether `name` is one of the `names`, which have spaces between them.
fn is_in(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}
