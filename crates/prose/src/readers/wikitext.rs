//! MediaWiki's wikitext, read by parse-wiki-text. Templates are not expanded.

mod guards;

use std::time::Duration;

use parse_wiki_text_2::{Configuration, ConfigurationSource, Node, Parameter, Positioned};

use self::guards::{as_ascii, nesting, without_unclosed};
use super::builder::Builder;
use super::{is_in, without_lone_returns};
use crate::block::{Blocks, Break, Kind};
use crate::visible::Style;

const EXTENSION_TAGS: &str = "categorytree ce charinsert chem gallery graph hiero imagemap indicator \
    inputbox mapframe maplink math nowiki poem pre ref references score section source syntaxhighlight \
    templatedata templatestyles timeline";
const MAGIC_WORDS: &str =
    "DISAMBIG FORCETOC HIDDENCAT INDEX NOEDITSECTION NOGALLERY NOINDEX NOTOC TOC";
const MEDIA: &str = "jpg jpeg png svg gif tif tiff ogg ogv webm webp pdf";
/// The parser's tree is walked and freed by recursion.
const MAX_DEPTH: usize = 200;

/// What differs from one wiki to another.
pub struct Wiki(Configuration);

impl Wiki {
    /// A wiki that has these names for its files and categories, besides the English ones.
    pub fn new(files: &[&str], categories: &[&str]) -> Self {
        let words = |names: &'static str| Vec::from_iter(names.split_whitespace());
        let spellings = |names: &[&str], english: &[&str]| {
            let cased = [names, english].concat().into_iter().flat_map(|name| {
                let lower = name.to_lowercase();
                let first = lower.ceil_char_boundary(1);
                [name.to_owned(), lower[..first].to_uppercase() + &lower[first..], lower]
            });
            Vec::from_iter(cased.map(|name| as_ascii(&name)))
        };
        let (files, categories) =
            (spellings(files, &["file", "image"]), spellings(categories, &["category"]));
        Self(Configuration::new(&ConfigurationSource {
            category_namespaces: &Vec::from_iter(categories.iter().map(String::as_str)),
            extension_tags: &words(EXTENSION_TAGS),
            file_namespaces: &Vec::from_iter(files.iter().map(String::as_str)),
            link_trail: "",
            magic_words: &words(MAGIC_WORDS),
            protocols: &["//", "ftp://", "http://", "https://", "mailto:"],
            redirect_magic_words: &["REDIRECT"],
        }))
    }

    /// `None` if the text is nested too deeply, or takes the parser over a second, and one more for each 4 MB.
    pub(crate) fn read(&self, text: &str) -> Option<Blocks> {
        let source = as_ascii(&without_lone_returns(text).replace("\r\n", " \n"));
        let source = without_unclosed(source);
        let limit = Duration::from_secs(1 + source.len() as u64 / 4_000_000);
        let parse = || self.0.parse_with_timeout(&source, limit).ok();
        let parsed = (nesting(&source) <= MAX_DEPTH).then(parse)??;
        let mut found = Builder::new(text);
        read_nodes(&parsed.nodes, Style::Text, &mut found);
        Some(found.finish())
    }
}

fn read_nodes(nodes: &[Node], style: Style, found: &mut Builder) {
    for node in nodes {
        let range = node.start()..node.end();
        match node {
            Node::Text { .. } => found.show(range, style),
            Node::CharacterEntity { character, .. } => found.replace(range, &character.to_string()),
            Node::ParagraphBreak { .. } => found.paragraph(),
            Node::HorizontalDivider { .. } => found.separate(Break::Section),
            Node::Heading { level, nodes, .. } => {
                found.begin(range.start, Kind::Heading(*level));
                read_nodes(nodes, style, found);
                found.end(range.end);
            }
            Node::Link { target, text, .. } if is_seen(target, text) => {
                read_nodes(text, Style::Link, found)
            }
            // The address runs up to the first space.
            Node::ExternalLink { nodes, .. } => {
                if let [Node::Text { value, start, end }, rest @ ..] = &nodes[..] {
                    found
                        .show(value.find(' ').map_or(*end, |at| start + at + 1)..*end, Style::Link);
                    read_nodes(rest, Style::Link, found);
                }
            }
            Node::OrderedList { items, .. } | Node::UnorderedList { items, .. } => {
                read_list(items.iter().map(|item| &item.nodes), found);
            }
            Node::DefinitionList { items, .. } => {
                read_list(items.iter().map(|item| &item.nodes), found)
            }
            Node::Template { name, parameters, .. } => read_template(name, parameters, found),
            Node::Tag { name, nodes, .. } if is_in("nowiki poem", name) => {
                read_nodes(nodes, style, found)
            }
            Node::Tag { name, .. } if is_in("pre source syntaxhighlight", name) => {
                found.whole(range)
            }
            Node::Table { .. } | Node::Preformatted { .. } => found.whole(range),
            Node::StartTag { name, .. } if name == "table" => found.begin(range.start, Kind::Whole),
            Node::EndTag { name, .. } if name == "table" => found.end(range.end),
            Node::StartTag { name, .. } if name == "br" => found.space(range.end),
            Node::StartTag { name, .. } | Node::EndTag { name, .. }
                if is_in("blockquote div p li", name) =>
            {
                found.paragraph();
            }
            _ => {}
        }
    }
}

fn read_list<'a>(items: impl Iterator<Item = &'a Vec<Node<'a>>>, found: &mut Builder) {
    found.lists += 1;
    for nodes in items {
        found.paragraph();
        read_nodes(nodes, Style::Text, found);
    }
    found.lists -= 1;
    found.paragraph();
}

/// Links to other languages' pages are not, nor are pictures whose prefix this wiki has not told.
fn is_seen(target: &str, text: &[Node]) -> bool {
    let Some((prefix, name)) = target.split_once(':') else { return true };
    let is_bare = matches!(text, [Node::Text { value, .. }] if *value == target);
    let is_language =
        !prefix.is_empty() && prefix.bytes().all(|it| it.is_ascii_lowercase() || it == b'-');
    let is_media =
        name.rsplit_once('.').is_some_and(|(_, end)| is_in(MEDIA, &end.trim().to_lowercase()));
    !(is_bare && is_language || is_media)
}

/// Most templates are boxes and citations. A few common ones hold a part of the sentence.
fn read_template(name: &[Node], parameters: &[Parameter], found: &mut Builder) {
    let [Node::Text { value: name, .. }] = name else { return };
    let unnamed = Vec::from_iter(parameters.iter().filter(|parameter| parameter.name.is_none()));
    let is_range = |at: usize| {
        let second = unnamed.get(at).map(|parameter| &parameter.value[..]);
        matches!(second, Some([Node::Text { value, .. }]) if is_in("to and or by x -", value) || *value == as_ascii("–"))
    };
    let seen = match name.trim().to_lowercase().as_str() {
        "convert" | "cvt" if is_range(1) => 0..4,
        "convert" | "cvt" => 0..2,
        "lang" | "transl" | "transliteration" => unnamed.len().saturating_sub(1)..unnamed.len(),
        "nowrap" | "nobr" | "small" | "sic" | "nihongo" | "ill" | "val" | "math" | "mvar" => 0..1,
        name if name.starts_with("lang-") => 0..1,
        _ => 0..0,
    };
    for (place, parameter) in unnamed.iter().take(seen.end).skip(seen.start).enumerate() {
        if place > 0 {
            found.space(parameter.start);
        }
        read_nodes(&parameter.value, Style::Link, found);
    }
}
