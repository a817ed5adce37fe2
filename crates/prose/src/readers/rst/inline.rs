//! The marks inside a paragraph of reStructuredText.

use std::collections::HashMap;
use std::ops::Range;

use crate::readers::is_in;
use crate::readers::tree::Tree;

/// A role's name has at most this many bytes, and so has the text of a substitution.
const MAX_SHORT: usize = 200;
/// The marks that enclose text. Of two that start alike, the longer comes first.
const MARKS: [&str; 5] = ["``", "**", "*", "`", "|"];

/// What each `|name|` stands for.
pub(super) type Substitutions<'a> = HashMap<&'a str, String>;

pub(super) fn substitutions(text: &str) -> Substitutions<'_> {
    let definitions = text.lines().filter_map(|line| {
        let (name, rest) = line.trim_start().strip_prefix(".. |")?.split_once('|')?;
        let (kind, value) = rest.split_once("::").filter(|(_, value)| value.len() <= MAX_SHORT)?;
        let code = |word: &str| {
            let digits = word.trim_start_matches(['U', 'u', '+', '0', 'x', '\\']);
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)
        };
        let seen = match kind.trim() {
            "replace" => value.replace(['`', '*'], "").trim().to_owned(),
            "unicode" => value.split_whitespace().map_while(code).collect(),
            _ => return None,
        };
        Some((name, seen)).filter(|(_, seen)| !seen.is_empty())
    });
    definitions.collect()
}

pub(super) fn read(
    source: &str,
    range: Range<usize>,
    substitutions: &Substitutions,
    tree: &mut Tree,
) {
    let (text, offset) = (&source[range.clone()], range.start);
    let mut reader =
        Reader { text, offset, substitutions, tree, shown: 0, is_unclosed: [false; 5] };
    let mut at = 0;
    while let Some(next) = text[at..].find(['\\', '*', '`', '|', '[', '_']) {
        at = reader.mark(at + next).unwrap_or(at + next + 1);
    }
    reader.skip(text.len()..text.len());
}

/// Its places are in `text`, which is one paragraph.
struct Reader<'a, 'b> {
    text: &'b str,
    offset: usize,
    substitutions: &'b Substitutions<'b>,
    tree: &'b mut Tree<'a>,
    /// How far the text has been shown or skipped.
    shown: usize,
    /// For each of [`MARKS`], whether a search has found that nothing further on closes it.
    is_unclosed: [bool; 5],
}

impl Reader<'_, '_> {
    /// Reads the markup at `at`, and returns its end. `None` if it is only text.
    fn mark(&mut self, at: usize) -> Option<usize> {
        let (before, rest) = self.text.split_at(at);
        if let Some(escaped) = rest.strip_prefix('\\') {
            // An escaped space is nothing, which lets markup start inside a word.
            self.skip(at..at + 1 + usize::from(escaped.starts_with([' ', '\n'])));
            return Some(at + 1 + escaped.ceil_char_boundary(1));
        }
        if rest.starts_with('_') {
            let end = at + if rest.starts_with("__") { 2 } else { 1 };
            // A name such as `__init__` is no reference.
            let word = || before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
            let is_reference = before.ends_with(char::is_alphanumeric)
                && may_follow(&self.text[end..])
                && !word()?.starts_with('_');
            return (is_reference || rest.starts_with("_`") && may_precede(before))
                .then(|| self.skip(at..end));
        }
        if rest.starts_with('[') {
            return self.footnote_mark(at);
        }
        let kind = MARKS.iter().position(|mark| rest.starts_with(mark))?;
        let (mark, role) = (MARKS[kind], role_before(before).filter(|_| MARKS[kind] == "`"));
        let start = at - role.map_or(0, |role| role.len() + 2);
        let first = at + mark.len();
        let next = self.text[first..].chars().next().filter(|c| !c.is_whitespace())?;
        let is_quoted = ["()", "[]", "{}", "<>", "''", "\"\""]
            .iter()
            .any(|pair| before.ends_with(&pair[..1]) && pair.ends_with(next));
        let may_start =
            start >= self.shown && (start == self.shown || may_precede(&self.text[..start]));
        if !may_start || is_quoted && role.is_none() {
            return Some(first);
        }
        let Some((last, end)) = self.closer(kind, first + next.len_utf8()) else {
            return Some(first);
        };
        self.skip(start..start);
        self.enclosed(mark, role, start..end, first..last);
        self.shown = end;
        Some(end)
    }

    /// The next mark of this kind that can close, from its start to the end of any `_` after it.
    fn closer(&mut self, kind: usize, from: usize) -> Option<(usize, usize)> {
        let (text, mark) = (self.text, MARKS[kind]);
        let mut places = text[from..].match_indices(&mark[..1]).map(|(at, _)| from + at);
        let closes = |at: usize| {
            let mut after = text[at..].strip_prefix(mark)?;
            if matches!(mark, "`" | "|") {
                after = after.strip_prefix("__").or(after.strip_prefix('_')).unwrap_or(after);
            }
            let is_escaped =
                mark != "``" && text[..at].ends_with('\\') && !text[..at].ends_with("\\\\");
            (!text[..at].ends_with(char::is_whitespace) && !is_escaped && may_follow(after))
                .then_some((at, text.len() - after.len()))
        };
        let found = (!self.is_unclosed[kind]).then(|| places.find_map(closes)).flatten();
        self.is_unclosed[kind] = found.is_none();
        found
    }

    fn enclosed(
        &mut self,
        mark: &str,
        role: Option<&str>,
        outer: Range<usize>,
        inner: Range<usize>,
    ) {
        let inside = &self.text[inner.clone()];
        let [outer, mut inner] =
            [outer, inner].map(|range| self.offset + range.start..self.offset + range.end);
        let element = match (mark, role.unwrap_or_default()) {
            ("|", _) => {
                return match self.substitutions.get(inside) {
                    Some(seen) => self.tree.replace(outer, seen),
                    None => self.tree.show(outer),
                };
            }
            ("``", _) => "code",
            ("`", "sup" | "superscript") => "sup",
            ("`", "sub" | "subscript") => "sub",
            ("`", "del" | "strike") => "del",
            ("`", role) if is_in("math code literal samp kbd", role) => "code",
            ("`", role) => {
                // In `label <address>`, only the label is seen.
                let label = inside
                    .strip_suffix('>')
                    .and_then(|rest| rest.rsplit_once('<'))
                    .map(|(label, _)| label);
                let is_link = !role.is_empty() || outer.end > inner.end + 1;
                match label.filter(|label| is_link && label.ends_with(char::is_whitespace)) {
                    Some(label) => inner.end = inner.start + label.trim_end().len(),
                    None if is_in("pep rfc", &role.to_lowercase()) => {
                        self.tree.replace(
                            outer.start..inner.start,
                            &format!("{} ", role.to_uppercase()),
                        );
                    }
                    None => inner.start += usize::from(is_link && inside.starts_with(['~', '!'])),
                }
                "a"
            }
            _ => return self.tree.show(inner),
        };
        self.tree.wrap(element, outer, inner);
    }

    /// A footnote's mark, such as `[1]_`, is not seen. A citation's, such as `[Lee2001]_`, is.
    fn footnote_mark(&mut self, at: usize) -> Option<usize> {
        let rest = &self.text[at + 1..];
        let label = rest.split(|c: char| !c.is_alphanumeric() && !"#*-_.".contains(c)).next()?;
        let end = at + label.len() + 3;
        rest[label.len()..].strip_prefix("]_").filter(|after| may_follow(after))?;
        let is_footnote =
            label.starts_with(['#', '*']) || label.bytes().all(|byte| byte.is_ascii_digit());
        let start = self.text[..at].trim_end().len().max(self.shown);
        Some(self.skip(if is_footnote { start..end } else { end - 1..end }))
    }

    /// Shows the text up to these bytes, and passes over them. Returns their end.
    fn skip(&mut self, range: Range<usize>) -> usize {
        self.tree.show(self.offset + self.shown..self.offset + range.start);
        self.shown = range.end;
        range.end
    }
}

/// The `name` of a text that ends in `:name:`.
fn role_before(before: &str) -> Option<&str> {
    let before = before.strip_suffix(':')?;
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_SHORT))..];
    let word = near.rsplit(|c: char| !c.is_ascii_alphanumeric() && !":-_+.".contains(c)).next()?;
    word.split_once(':').map(|(_, name)| name).filter(|name| !name.is_empty())
}

fn may_precede(before: &str) -> bool {
    before.chars().next_back().is_none_or(|c| is_gap(c) || "-:/'\"<([{".contains(c))
}

fn may_follow(after: &str) -> bool {
    after.chars().next().is_none_or(|c| is_gap(c) || "-.,:;!?\\/'\")]}>".contains(c))
}

/// White space, or punctuation outside ASCII.
fn is_gap(c: char) -> bool {
    c.is_whitespace() || !c.is_ascii() && !c.is_alphanumeric()
}
