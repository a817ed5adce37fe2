//! Pairing the brackets and tags of wikitext. An opener that nothing closes is text.

use std::ops::Range;

use crate::readers::search::Search;
use crate::readers::{is_in, tag_name};

/// Elements whose content is not wikitext.
const OPAQUE: &str = "nowiki math chem ce pre source syntaxhighlight hiero score timeline graph \
    templatedata templatestyles mapframe maplink inputbox categorytree charinsert includeonly \
    indicator section";
/// Elements that hold wikitext of their own, whose brackets pair with none outside.
const ENCLOSING: &str = "ref references gallery imagemap";
const PROTOCOLS: [&str; 5] = ["http://", "https://", "ftp://", "//", "mailto:"];

pub(super) enum Kind {
    Comment,
    /// `{{name|value}}`
    Template,
    /// `[[page|label]]`
    Link,
    /// `[http://address label]`
    Address,
    /// One of HTML's tags.
    Tag,
    /// An element of MediaWiki's own, with the bytes between its tags.
    Extension(Range<usize>),
}

/// In order of their starts. Any two are apart, or one is inside the other.
pub(super) struct Brackets(Vec<(Range<usize>, Kind)>);

impl Brackets {
    pub(super) fn new(text: &str) -> Self {
        // Tags may be in any case.
        let lower = text.to_ascii_lowercase();
        let mut scanner = Scanner { text: &lower, search: Search::new(&lower), found: Vec::new() };
        scanner.scan(0..text.len(), 0);
        scanner.found.sort_by_key(|(range, _)| range.start);
        Self(scanner.found)
    }

    pub(super) fn tags(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().filter(|(_, kind)| matches!(kind, Kind::Tag)).map(|(range, _)| range.clone())
    }

    /// The outermost of those that lie in these bytes.
    pub(super) fn within(
        &self,
        range: Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, &Kind)> {
        let mut at = range.start;
        std::iter::from_fn(move || {
            let (outer, kind) =
                self.0.get(self.0.partition_point(|(outer, _)| outer.start < at))?;
            at = outer.end;
            (outer.end <= range.end).then(|| (outer.clone(), kind))
        })
    }
}

struct Scanner<'a> {
    text: &'a str,
    search: Search<'a>,
    found: Vec<(Range<usize>, Kind)>,
}

impl Scanner<'_> {
    /// `depth` counts the enclosing elements.
    fn scan(&mut self, range: Range<usize>, depth: usize) {
        // The starts of the open templates, links and addresses.
        let mut open = [const { Vec::<usize>::new() }; 3];
        let mut at = range.start;
        while let Some(next) = self.text[at..range.end].find(['{', '}', '[', ']', '<', '\n']) {
            at += next;
            let rest = &self.text[at..range.end];
            let is_address =
                |rest: &str| PROTOCOLS.iter().any(|protocol| rest[1..].starts_with(protocol));
            let is_innermost = |kind: usize| open[kind].last() > open[3 - kind].last();
            let closed = match rest.as_bytes() {
                [b'}', b'}', ..] => Some((0, Kind::Template, 2)),
                [b']', ..] if is_innermost(2) => Some((2, Kind::Address, 1)),
                [b']', b']', ..] => Some((1, Kind::Link, 2)),
                _ => None,
            };
            // A template binds more tightly, so a link that opens before one cannot close inside it.
            let closed =
                closed.filter(|(kind, ..)| *kind == 0 || open[*kind].last() > open[0].last());
            if let Some((kind, name, length)) = closed
                && let Some(start) = open[kind].pop()
            {
                for starts in &mut open {
                    starts.truncate(starts.partition_point(|open| *open < start));
                }
                at += length;
                self.found.push((start..at, name));
            } else if rest.starts_with("{{") || rest.starts_with("[[") && !is_address(&rest[1..]) {
                open[usize::from(rest.starts_with('['))].push(at);
                at += 2;
            } else if rest.starts_with('<') {
                at = self.tag(at..range.end, depth).unwrap_or(at + 1);
            } else {
                match rest.as_bytes()[0] {
                    b'[' if is_address(rest) => open[2].push(at),
                    b'\n' => open[2].clear(),
                    _ => {}
                }
                at += 1;
            }
        }
    }

    /// Takes the comment, tag or element at the start of these bytes, and returns its end.
    fn tag(&mut self, range: Range<usize>, depth: usize) -> Option<usize> {
        let (start, rest) = (range.start, &self.text[range.clone()]);
        let mut next = |mark: &str, from| {
            self.search.next(mark, from).map(|at| at + mark.len()).filter(|end| *end <= range.end)
        };
        if rest.starts_with("<!--") {
            let end = next("-->", start + 4)?;
            self.found.push((start..end, Kind::Comment));
            return Some(end);
        }
        let name = tag_name(rest[1..].strip_prefix('/').unwrap_or(&rest[1..]));
        let length = 2 + rest[1..].find(['<', '>']).filter(|at| rest[at + 1..].starts_with('>'))?;
        let (tag, tag_end) = (&rest[..length], start + length);
        let is_own = is_in(OPAQUE, name) || is_in(ENCLOSING, name);
        let (end, kind) = if !is_own || tag.starts_with("</") {
            name.starts_with(char::is_alphabetic).then_some(())?;
            // Text such as `a<b and c>d` must keep the brackets that it holds.
            (!tag.contains("[[") && !tag.contains("\n\n")).then_some(())?;
            (tag_end, Kind::Tag)
        } else if tag.ends_with("/>") {
            (tag_end, Kind::Extension(tag_end..tag_end))
        } else {
            let closer = next(&format!("</{name}"), tag_end)?;
            let (inner, end) = (tag_end..closer - name.len() - 2, next(">", closer)?);
            if is_in(ENCLOSING, name) && depth < 2 {
                self.scan(inner.clone(), depth + 1);
            }
            (end, Kind::Extension(inner))
        };
        self.found.push((start..end, kind));
        Some(end)
    }
}
