//! Markdown's dialects: MDX, MkDocs, Docusaurus, Jekyll, Hugo, and what converters make of a PDF.
//!
//! Each is rewritten, byte for byte, into CommonMark that means the same.

use std::borrow::Cow;

use super::fences::Fences;
use super::wrappers::{Wrapper, Wrappers, shortcode, shortcode_name};
use crate::readers::furniture::furniture;
use crate::readers::lines::lines;

/// The rewritten text, and the lines that were blanked since they only wrap the Markdown around them.
pub(super) fn as_commonmark(mut text: String) -> (String, Vec<Wrapper>) {
    // Page furniture has a blank line before it. Without one, a lone number is more often in a listing.
    for line in furniture(&text) {
        let before = text[..line.start].trim_end_matches(' ');
        let before = before.strip_suffix('\n').unwrap_or(before);
        if before.trim_end_matches([' ', '\r']).ends_with(['\n', '\x0c']) {
            text.replace_range(line.clone(), &" ".repeat(line.len()));
        }
    }
    // Jekyll's and Hugo's `highlight` encloses code, as a fence does.
    let is_fence =
        |line: &str| shortcode(line) == Some(line) && shortcode_name(line) == "highlight";
    for line in lines(&text).filter(|line| is_fence(&text[line.clone()])).collect::<Vec<_>>() {
        text.replace_range(line.clone(), &format!("~~~{}", " ".repeat(line.len() - 3)));
    }
    // A form feed would hide the `#` or the bullet after it, so it moves to the end of the line before.
    if text.contains('\x0c') {
        text = text.replace("\r\n\x0c", " \r\n").replace("\n\x0c", " \n").replace('\x0c', "\n");
    }

    let (mut copy, mut found) = (String::with_capacity(text.len()), Vec::<Wrapper>::new());
    let (mut fences, mut wrappers) = (Fences::default(), Wrappers::new(&text));
    // The indentation that a wrapper gives its content; `None` until the next line with text shows it.
    let mut margin = Some(0);
    // Whether the last line was blank or indented code, so that an indented line is code.
    let mut may_be_code = true;
    for line in text.split_inclusive('\n') {
        let (content, start) = (line.trim(), copy.len());
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        let is_in_wrapper = found.last().is_some_and(|last| start < last.range.end);
        let is_fenced = !is_in_wrapper && fences.take(content);
        let is_indented = may_be_code && margin == Some(0) && indent >= 4 && found.is_empty();
        may_be_code = content.is_empty() || is_indented;
        let is_code = is_fenced || is_indented && !content.starts_with(['!', '?', '=', ':']);
        let is_markdown = !is_code && !is_in_wrapper && !content.is_empty();
        let content_start = start + line.len() - line.trim_start().len();
        let wrapper = is_markdown.then(|| wrappers.at(content_start, content)).flatten();
        if is_in_wrapper || wrapper.is_some() {
            copy.extend([&" ".repeat(line.len() - 1), "\n"]);
            found.extend(wrapper);
            margin = None;
            continue;
        }
        let moved = margin.map_or(indent, |margin: usize| margin.min(indent));
        if !content.is_empty() {
            margin = Some(moved);
        }
        // Indented text would be code, so the indentation moves to the end of the line before.
        let mut line = line;
        if moved > 0 && copy.ends_with('\n') {
            let line_end = if copy.ends_with("\r\n") { "\r\n" } else { "\n" };
            copy.truncate(copy.len() - line_end.len());
            copy.extend([&" ".repeat(moved), line_end]);
            line = &line[moved..];
        }
        if is_fenced {
            copy.push_str(line)
        } else {
            push_without_attributes(&without_shortcodes(line), &mut copy)
        }
    }
    (copy, found)
}

/// Each shortcode becomes an empty element, in whose place the reader shows its title.
fn without_shortcodes(line: &str) -> Cow<'_, str> {
    let (mut copy, mut end) = (Cow::from(line), 0);
    for (at, _) in line.match_indices('{') {
        if let Some(code) = shortcode(&line[at..]).filter(|_| at >= end) {
            end = at + code.len();
            copy.to_mut().replace_range(at..end, &format!("<x{}/>", " ".repeat(code.len() - 4)));
        }
    }
    copy
}

/// Attributes such as `{: .note}` and `{ #id }` become an empty element, which is seen as nothing.
fn push_without_attributes(line: &str, copy: &mut String) {
    for part in line.split_inclusive('}') {
        let is_list = |&at: &usize| part.ends_with('}') && is_attribute_list(line, part, at);
        let start = part.rfind('{').filter(is_list).unwrap_or(part.len());
        copy.push_str(&part[..start]);
        match part.len() - start {
            0 => {}
            // An element on a line of its own would start a block of HTML.
            length if length < 4 || length == line.trim().len() => *copy += &" ".repeat(length),
            length => copy.extend(["<x", &" ".repeat(length - 4), "/>"]),
        }
    }
}

/// Whether the braces from `at` to the end of `part` hold attributes, and not words or a formula.
fn is_attribute_list(line: &str, part: &str, at: usize) -> bool {
    let inside = &part[at + 1..part.len() - 1];
    let is_name = |word: &str| {
        word.strip_prefix(['#', '.']).is_some_and(|name| name.starts_with(char::is_alphanumeric))
    };
    let is_attached = line.starts_with('#') || part[..at].ends_with([')', ']']);
    // What is in quotes is a value.
    let mut words = inside.split('"').step_by(2).flat_map(str::split_whitespace).peekable();
    let is_sure = |first: &&str| {
        is_name(first) && (is_attached || first[1..].starts_with(char::is_alphabetic))
            || is_attached && (first.contains('=') || *first == "-")
    };
    inside.starts_with(':') && inside.contains([' ', '.', '#', '='])
        || inside == ":toc"
        || words.peek().is_some_and(is_sure)
            && words.all(|word| is_name(word) || word.contains('=') || word == "-")
}
