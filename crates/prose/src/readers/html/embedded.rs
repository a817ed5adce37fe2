//! HTML inside Markdown or wikitext, where `<user>` and `Vec<T>` are more often words than tags.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use html5gum::{DefaultEmitter, Tokenizer};

use super::tokens::{self, Tag, VOID};
use crate::readers::is_in;
use crate::readers::tree::Tree;

/// Elements whose end tag may be left out.
const OPTIONAL_END: &str = "p li dt dd tr td th thead tbody tfoot caption colgroup option rt rp";
/// Elements that people leave open by mistake.
const OFTEN_UNCLOSED: &str = "a b i u s em strong small big font center span div blockquote code \
    sub sup table ul ol dl details summary section pre h1 h2 h3 h4 h5 h6 html body";
/// Elements that hold only text, which is not seen.
const UNSEEN_TEXT: &str = "script style iframe";

/// Decides which tags of a document are markup. The others stay as they are written.
pub(in crate::readers) struct Embedded {
    /// Where each tag starts that has its partner.
    paired: HashSet<usize>,
    /// How many of the paired elements are open.
    open: usize,
}

impl Embedded {
    /// `stretches` are all the places in `text` that hold HTML.
    pub(in crate::readers) fn new(
        text: &str,
        stretches: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        let (mut paired, mut waiting) = (HashSet::new(), HashMap::<String, Vec<usize>>::new());
        for stretch in stretches {
            // The tokenizer must know by itself that a script holds no tags.
            let mut emitter = DefaultEmitter::new_with_span();
            emitter.naively_switch_states(true);
            for Ok(token) in Tokenizer::new_with_emitter(&text[stretch.clone()], emitter) {
                let Some(tag) = Tag::of(&token, stretch.start) else { continue };
                let starts = waiting.entry(tag.name.into()).or_default();
                match tag.start {
                    Some(start) if start.self_closing => {}
                    Some(_) => starts.push(tag.range.start),
                    None => paired.extend(
                        starts.pop().into_iter().flat_map(|start| [start, tag.range.start]),
                    ),
                }
            }
        }
        Self { paired, open: 0 }
    }

    /// Reads a block of HTML, or one tag or comment in a paragraph. What it opens and nothing closes
    /// ends with it.
    pub(in crate::readers) fn read(&mut self, html: &str, range: Range<usize>, tree: &mut Tree) {
        let (mut unclosed, mut raw) = (Vec::new(), None);
        tokens::read(html, range.clone(), tree, |tag| {
            let is_open =
                tag.start.is_some_and(|start| !start.self_closing) && !is_in(VOID, &tag.name);
            if self.take_paired(tag) {
                raw = (tag.range == range && is_in(UNSEEN_TEXT, &tag.name)).then_some(is_open);
                return true;
            }
            let is_markup = self.is_lone_markup(tag, html);
            if is_markup && is_open && !is_in(OPTIONAL_END, &tag.name) {
                unclosed.push(tag.name.to_string());
            }
            is_markup
        });
        unclosed.iter().rev().for_each(|name| tree.close(name, range.end));
        // A script in a paragraph is read as Markdown, so an ordinary hidden element takes its place.
        match raw {
            Some(true) => tree.open("datalist", range),
            Some(false) => tree.close("datalist", range.end),
            None => {}
        }
    }

    /// Whether the tag has its partner.
    fn take_paired(&mut self, tag: &Tag) -> bool {
        let is_paired = self.paired.contains(&tag.range.start);
        if is_paired {
            self.open =
                if tag.start.is_some() { self.open + 1 } else { self.open.saturating_sub(1) };
        }
        is_paired
    }

    /// Whether a tag with no partner is meant as one, and is not only mentioned.
    fn is_lone_markup(&self, tag: &Tag, html: &str) -> bool {
        let name = &*tag.name;
        let is_common = is_in(OFTEN_UNCLOSED, name) || is_in(OPTIONAL_END, name);
        let [before, after] = [&html[..tag.range.start], &html[tag.range.end..]];
        let ends_line = after.is_empty() || after.starts_with(['\n', '\r']);
        let is_alone = ends_line && (before.is_empty() || before.ends_with(['\n', '\r']));
        let Some(start) = tag.start else {
            return name == "br" || is_common && (is_alone || !before.ends_with(' '));
        };
        let has_value = html[tag.range.clone()].contains('=');
        let opens_word = after.starts_with(|c: char| c.is_alphanumeric() || "<[{'*".contains(c));
        start.self_closing
            || is_in("br hr wbr", name)
            || has_value && (is_common || is_in(VOID, name))
            || is_common && (opens_word && start.attributes.is_empty() || is_alone)
            || self.open > 0 && (is_in(OPTIONAL_END, name) || name == "col")
    }
}
