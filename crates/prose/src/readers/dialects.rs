//! Markdown's dialects: MDX, MkDocs, Docusaurus, Jekyll, and what converters make of a PDF.
//!
//! Each is rewritten, byte for byte, into CommonMark that means the same.

use super::furniture::furniture;
use super::is_in;

/// Elements that only wrap Markdown. So does every JSX component, whose name is capitalised.
const WRAPPERS: &str = "div section details aside article center";

pub(super) fn as_commonmark(mut text: String) -> String {
    // A number on a line of its own is more often part of a listing, if no blank line parts it off.
    let is_apart = |before: &str| before.trim_end_matches([' ', '\r']).ends_with(['\n', '\x0c']);
    for line in furniture(&text) {
        if is_apart(
            text[..line.start]
                .trim_end_matches(' ')
                .strip_suffix('\n')
                .unwrap_or(&text[..line.start]),
        ) {
            text.replace_range(line.clone(), &" ".repeat(line.len()));
        }
    }

    let mut copy = String::with_capacity(text.len());
    let (mut fences, mut is_in_tag) = (Fences::default(), false);
    // The indentation that a wrapper gives its content; `None` until the next line with text shows it.
    let mut margin = Some(0);
    for line in text.split_inclusive('\n') {
        let content = line.trim();
        let is_code = fences.take(content);
        is_in_tag = !is_code
            && !content.is_empty()
            && (is_in_tag || is_component(content) && !content.contains('>'));
        if is_in_tag || !is_code && only_wraps(content) {
            is_in_tag &= !content.ends_with('>');
            copy.extend([&" ".repeat(line.len() - 1), "\n"]);
            margin = None;
            continue;
        }
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        let moved = margin.map_or(indent, |margin: usize| margin.min(indent));
        if !content.is_empty() {
            margin = Some(moved);
        }
        // Indented text would be code, so the indentation moves to the end of the line before.
        if moved > 0 && copy.ends_with('\n') {
            let line_end = if copy.ends_with("\r\n") { "\r\n" } else { "\n" };
            copy.truncate(copy.len() - line_end.len());
            copy.extend([&" ".repeat(moved), line_end]);
            push_without_attributes(&line[moved..], is_code, &mut copy);
        } else {
            push_without_attributes(line, is_code, &mut copy);
        }
    }
    copy
}

/// Whether a line holds only a wrapper's tag, an admonition's mark, an import or kramdown's `^`.
fn only_wraps(line: &str) -> bool {
    let tag =
        line.strip_prefix('<').and_then(|it| it.strip_suffix('>')).filter(|it| !it.contains('<'));
    let is_wrapper = tag.is_some_and(|tag| {
        let name = tag.trim_start_matches('/').split([' ', '/']).next().unwrap_or_default();
        is_in(WRAPPERS, name) || is_component(line) || tag.contains(" markdown=")
    });
    let is_import =
        line.starts_with("import ") && line.trim_end_matches(';').ends_with(['\'', '"']);
    is_wrapper
        || is_import
        || line == "^"
        || ["!!! ", "??? ", "???+ ", "=== \"", ":::"].iter().any(|it| line.starts_with(it))
}

/// Old HTML is in capitals throughout, as in `<TABLE>`.
fn is_component(line: &str) -> bool {
    let Some(tag) = line.strip_prefix('<') else { return false };
    let name = tag
        .trim_start_matches('/')
        .split(|c: char| !c.is_ascii_alphanumeric())
        .next()
        .unwrap_or_default();
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

/// Attributes such as `{: .note}` and `{#id}` become an unknown, empty element, which is seen as nothing.
fn push_without_attributes(line: &str, is_code: bool, copy: &mut String) {
    for part in line.split_inclusive('}') {
        let is_attribute =
            |&at: &usize| part[at..].starts_with("{:") || part[at..].starts_with("{#");
        let start =
            part.rfind('{').filter(|at| !is_code && part.ends_with('}') && is_attribute(at));
        copy.push_str(&part[..start.unwrap_or(part.len())]);
        copy.extend(start.map(|at| format!("<{}>", "x".repeat(part.len() - at - 2))));
    }
}

/// Follows the code fences of a text, line by line. It holds the open fence's character and length.
#[derive(Default)]
pub(super) struct Fences(Option<(char, usize)>);

impl Fences {
    pub(super) fn is_left_open(block: &str) -> bool {
        let mut fences = Self::default();
        for line in block.lines() {
            fences.take(line.trim_start_matches(['>', ' ', '\t']).trim_end());
        }
        fences.0.is_some()
    }

    /// Returns whether this trimmed line is code, or one of its fences.
    fn take(&mut self, line: &str) -> bool {
        let mark = line.chars().next().filter(|c| "`~".contains(*c));
        let fence = mark.map(|mark| (mark, line.len() - line.trim_start_matches(mark).len()));
        match (self.0, fence.filter(|&(_, length)| length >= 3)) {
            (None, Some((_, length))) if line[length..].contains('`') => return false,
            (None, fence) => self.0 = fence,
            (Some(open), Some((mark, length)))
                if open.0 == mark && length >= open.1 && length == line.len() =>
            {
                self.0 = None;
                return true;
            }
            _ => {}
        }
        self.0.is_some()
    }
}
