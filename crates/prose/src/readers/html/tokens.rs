//! From HTML's tokens to a tree.

use std::borrow::Cow;
use std::ops::Range;

use html5ever::tokenizer::TokenSinkResult;
use html5ever::tokenizer::states::RawKind;
use html5gum::{DefaultEmitter, StartTag, State, Token, Tokenizer};

use crate::readers::is_in;
use crate::readers::tree::{Attributes, Tree};

/// The attributes that change what is seen.
const ATTRIBUTES: &str = "alt alttext checked class close colspan encoding hidden href id open \
    reversed role rowspan start style type value";
/// Elements that have no end tag.
pub(super) const VOID: &str =
    "area base br col embed hr img input link meta param source track wbr";
const CDATA: [&str; 2] = ["<![CDATA[", "]]>"];

/// A start or end tag.
pub(super) struct Tag<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) range: Range<usize>,
    /// `None` for an end tag.
    pub(super) start: Option<&'a StartTag<usize>>,
}

impl<'a> Tag<'a> {
    /// `offset` is where the tokenizer started.
    pub(super) fn of(token: &'a Token<usize>, offset: usize) -> Option<Self> {
        let (name, span, start) = match token {
            Token::StartTag(tag) => (&tag.name, tag.span, Some(tag)),
            Token::EndTag(tag) => (&tag.name, tag.span, None),
            _ => return None,
        };
        // XHTML may give MathML's elements a prefix.
        let name = name.strip_prefix(b"m:").or(name.strip_prefix(b"mml:")).unwrap_or(name);
        // Each of these that is left open would slow the tree builder down for good.
        let name = if matches!(name, b"object" | b"applet" | b"marquee") { b"span" } else { name };
        let range = offset + span.start..offset + span.end;
        Some(Self { name: String::from_utf8_lossy(name), range, start })
    }
}

fn tokenizer(html: &str) -> Tokenizer<html5gum::StringReader<'_>, DefaultEmitter<usize>> {
    Tokenizer::new_with_emitter(html, DefaultEmitter::new_with_span())
}

/// Reads these bytes of `html`. A tag that `is_markup` denies is shown as it is written.
pub(super) fn read(
    html: &str,
    range: Range<usize>,
    tree: &mut Tree,
    mut is_markup: impl FnMut(&Tag) -> bool,
) {
    let is_xml = html[..html.floor_char_boundary(1024)].contains("xmlns");
    let (mut offset, mut tokens) = (range.start, tokenizer(&html[range.clone()]));
    // Text is whatever lies between the other tokens.
    let mut taken = range.start;
    // The open element whose content is only text, as a script's is.
    let mut raw: Option<String> = None;
    while let Some(Ok(token)) = tokens.next() {
        let tag = Tag::of(&token, offset);
        let span = match (&token, &tag) {
            (_, Some(tag)) if is_markup(tag) || raw.is_some() => tag.range.clone(),
            (Token::Comment(it), _) => offset + it.span.start..offset + it.span.end,
            (Token::Doctype(it), _) => offset + it.span.start..offset + it.span.end,
            (Token::ProcessingInstruction(it), _) => offset + it.span.start..offset + it.span.end,
            _ => continue,
        };
        let [start, end] =
            [span.start, span.end].map(|at| html.floor_char_boundary(at.min(range.end)));
        let rest = &html[start..range.end];
        // A comment that is never closed would hide all the rest.
        let closers: &[&str] = if rest.starts_with("<!--") { &["->", "-!>"] } else { &[">"] };
        if !closers.iter().any(|closer| html[start..end].ends_with(closer)) || start < taken {
            continue;
        }
        tree.show_escaped(taken..start);
        taken = end;
        match tag {
            Some(Tag { name, start: Some(tag), .. }) => {
                let answer = tree.open_with(&name, start..end, attributes(tag));
                // XHTML closes any element so. HTML does not, but nobody means `<script/>` to stay open.
                if tag.self_closing && !is_in(VOID, &name) {
                    tree.close(&name, end);
                } else if let Some(state) = answer.and_then(state_after) {
                    tokens.set_state(state);
                    raw = Some(name.into()).filter(|_| !matches!(state, State::PlainText));
                }
            }
            Some(Tag { name, .. }) => {
                raw = None;
                tree.close(&name, end);
            }
            None if rest.starts_with(CDATA[0]) && (is_xml || tree.is_in_foreign_element()) => {
                let inside_end = start + rest.find(CDATA[1]).unwrap_or(rest.len());
                tree.show(start + CDATA[0].len()..inside_end);
                taken = range.end.min(inside_end + CDATA[1].len());
                (offset, tokens) = (taken, tokenizer(&html[taken..range.end]));
            }
            None => {}
        }
    }
    tree.show_escaped(taken..range.end);
    if let Some(name) = raw {
        tree.close(&name, range.end);
    }
}

/// The attributes in the part of a tag after its name.
pub(in crate::readers) fn attributes_of(text: &str) -> Attributes {
    let tag = format!("<a {text}>");
    let found = tokenizer(&tag).find_map(|Ok(token)| match token {
        Token::StartTag(tag) => Some(attributes(&tag)),
        _ => None,
    });
    found.unwrap_or_default()
}

fn attributes(tag: &StartTag<usize>) -> Attributes {
    let known = tag.attributes.iter().filter_map(|(name, value)| {
        let name = ATTRIBUTES.split(' ').find(|known| known.as_bytes() == name.as_slice())?;
        Some((name, String::from_utf8_lossy(&value.value).into_owned()))
    });
    known.collect()
}

fn state_after<Handle>(answer: TokenSinkResult<Handle>) -> Option<State> {
    match answer {
        TokenSinkResult::Plaintext => Some(State::PlainText),
        TokenSinkResult::RawData(RawKind::Rcdata) => Some(State::RcData),
        TokenSinkResult::RawData(RawKind::Rawtext) => Some(State::RawText),
        TokenSinkResult::RawData(_) => Some(State::ScriptData),
        _ => None,
    }
}
