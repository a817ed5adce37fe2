//! Lines that only wrap Markdown: the marks of boxes, tabs and pages, shortcodes, JSX components and `<div>`s.

use std::collections::HashSet;
use std::ops::Range;

use crate::readers::entities::decoded;
use crate::readers::page_marks::is_page_mark;
use crate::readers::{capitalized, is_in, tag_name};

/// Elements that only wrap Markdown. So does every JSX component, whose name is capitalised.
const ELEMENTS: &str = "div section details aside article center";
/// The marks that open a box or a tab in MkDocs, Docusaurus, pandoc and MyST.
const MARKS: [&str; 6] = ["!!! ", "??? ", "???+ ", "=== \"", "===+ \"", ":::"];
/// Kinds of box whose name tells the reader something.
const KINDS: &str = "note tip hint info important warning caution danger attention error example \
    question success failure bug abstract summary";
/// The attributes of a component or a shortcode that a reader sees, best first.
const TITLES: [&str; 7] = ["title", "label", "summary", "caption", "header", "text", "alt"];
/// A shortcode that is longer than this was never closed.
const MAX_SHORTCODE: usize = 600;

pub(super) struct Wrapper {
    /// One line, or a tag of several.
    pub(super) range: Range<usize>,
    /// What is seen of it.
    pub(super) title: String,
    pub(super) is_html: bool,
}

pub(super) struct Wrappers<'a> {
    text: &'a str,
    /// The names that some end tag has.
    closed: HashSet<&'a str>,
    /// No tag that starts before this place ends in its own paragraph.
    searched: usize,
}

impl<'a> Wrappers<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, closed: text.split("</").skip(1).map(tag_name).collect(), searched: 0 }
    }

    /// The wrapper that this trimmed line starts, if any.
    pub(super) fn at(&mut self, start: usize, line: &str) -> Option<Wrapper> {
        let range = start..start + line.len();
        if let Some(title) = alert_title(line).or_else(|| is_page_mark(line).then(String::new)) {
            return Some(Wrapper { range, title, is_html: false });
        }
        if let Some(code) = shortcode(&self.text[start..]).filter(|code| code.len() >= line.len()) {
            let range = start..start + code.len();
            let after = self.text[range.end..].trim_start_matches([' ', '\t', '\r']);
            let title = shortcode_title(code).into();
            let is_alone = after.is_empty() || after.starts_with('\n');
            return is_alone.then_some(Wrapper { range, title, is_html: false });
        }
        if line.starts_with('<') {
            return self.tag(range);
        }
        let is_import = line.starts_with("import ")
            && (line.contains(" from ") || line[7..].starts_with(['\'', '"']))
            && line.trim_end_matches(';').ends_with(['\'', '"']);
        let title = match MARKS.iter().any(|mark| line.starts_with(mark)) {
            true => {
                let rest = line.trim_start_matches(['!', '?', '=', ':', '+', ' ']);
                // MkDocs heads any box with its name, but a `:::` block may only have a class.
                let is_name = !line.starts_with(':') && !rest.contains([' ', '"']);
                if is_name { capitalized(rest) } else { box_title(rest) }
            }
            // kramdown ends a block with `^`, and pandoc a page with `\newpage`.
            false => (is_import || is_in(r"^ \newpage", line)).then(String::new)?,
        };
        Some(Wrapper { range, title, is_html: false })
    }

    fn tag(&mut self, mut range: Range<usize>) -> Option<Wrapper> {
        let line = &self.text[range.clone()];
        let name = tag_name(line[1..].trim_start_matches('/'));
        // Old HTML is in capitals throughout, as in `<TABLE>`.
        let is_component =
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        if is_component && !line.contains('>') {
            range.end = self.end_of_tag(range.end)?;
        }
        let tag = &self.text[range.clone()];
        let inside = tag[1..].strip_suffix('>')?;
        let is_one_tag = tag.len() > line.len() || !inside.contains('<');
        let is_meant = inside.ends_with('/') || inside.contains('=') || self.closed.contains(name);
        let is_html = is_in(ELEMENTS, name) || !is_component && tag.contains(" markdown=");
        let title = TITLES.iter().find_map(|key| value_of(key, tag));
        let title = title.filter(|_| is_component).map(decoded).unwrap_or_default();
        (is_one_tag && (is_html || is_component && is_meant)).then_some(Wrapper {
            range,
            title,
            is_html,
        })
    }

    /// The end of the first line after `at` that ends a tag, unless a blank line comes first.
    fn end_of_tag(&mut self, at: usize) -> Option<usize> {
        if at < self.searched {
            return None;
        }
        self.searched = at;
        for (place, line) in self.text[at..].split_inclusive('\n').enumerate() {
            if line.trim_end().ends_with('>') {
                let end = self.searched + line.trim_end().len();
                self.searched = end;
                return Some(end);
            }
            if place > 0 && line.trim().is_empty() {
                break;
            }
            self.searched += line.len();
        }
        None
    }
}

/// The tag of Hugo, Liquid, mdBook or the like that starts this text, such as `{{< note >}}` or `{% hint %}`.
pub(super) fn shortcode(text: &str) -> Option<&str> {
    let marks = [("{{<", ">}}"), ("{{%", "%}}"), ("{{#", "}}"), ("{%", "%}")];
    let (opener, closer) = marks.into_iter().find(|(opener, _)| text.starts_with(opener))?;
    let inside = text[opener.len()..text.floor_char_boundary(MAX_SHORTCODE)].split_once(closer)?.0;
    let is_named =
        inside.trim_start_matches(['-', '/', ' ', '\r', '\n']).starts_with(char::is_alphabetic);
    is_named.then(|| &text[..opener.len() + inside.len() + closer.len()])
}

/// `note` for `{{< note >}}`, `{{< /note >}}` and `{% endnote %}`.
pub(super) fn shortcode_name(code: &str) -> &str {
    tag_name(code.trim_start_matches(['{', '<', '%', '-', '/', ' ']).trim_start_matches("end"))
}

/// Where each shortcode starts that has no title and no partner. It stands for words that only its site knows.
pub(super) fn lone_shortcodes(text: &str) -> HashSet<usize> {
    let codes = text.match_indices('{').filter_map(|(at, _)| Some((at, shortcode(&text[at..])?)));
    let closes = |code: &&str| {
        ["</", "< /", "%/", "% /", "%end", " end"].iter().any(|mark| code.contains(mark))
    };
    let closers = codes.clone().map(|(_, code)| code).filter(closes);
    let closed: HashSet<_> = closers.map(shortcode_name).collect();
    let is_lone = |code| shortcode_title(code).is_empty() && !closed.contains(shortcode_name(code));
    codes.filter(|(_, code)| is_lone(code)).map(|(at, _)| at).collect()
}

/// What a reader sees of a shortcode: its title, or a quoted value that has no name and reads as one.
pub(super) fn shortcode_title(code: &str) -> &str {
    let unnamed = code.split(" \"").nth(1).and_then(|rest| rest.split('"').next());
    let unnamed = unnamed
        .filter(|value| value.starts_with(char::is_uppercase) && !value.contains(['/', '.']));
    TITLES.iter().find_map(|key| value_of(key, code)).or(unnamed).unwrap_or_default()
}

/// "Tip: Frost" for `> [!TIP] Frost`, as GitHub and Obsidian open a box.
fn alert_title(line: &str) -> Option<String> {
    let quoted = line.strip_prefix('>')?.trim_start_matches(['>', ' ']);
    let (kind, title) = quoted.strip_prefix("[!")?.split_once(']')?;
    let kind = kind.chars().all(char::is_alphabetic).then(|| capitalized(&kind.to_lowercase()))?;
    Some(match title.trim_start_matches(['+', '-', ' ']) {
        "" => kind,
        title => format!("{kind}: {title}"),
    })
}

/// The value in `name="value"`.
fn value_of<'a>(name: &str, attributes: &'a str) -> Option<&'a str> {
    let mut found = attributes.match_indices(name).map(|(at, _)| attributes.split_at(at));
    let value = found.find_map(|(before, rest)| {
        rest[name.len()..].strip_prefix('=').filter(|_| before.ends_with([' ', '\t', '\n', '{']))
    })?;
    let quote = value.chars().next().filter(|c| "\"'".contains(*c))?;
    value[1..].split(quote).next()
}

/// The title after a code fence, as in `{note} No meat` or `python title="Sum"`.
pub(super) fn fence_title(info: &str) -> String {
    match value_of("title", info) {
        Some(title) => title.into(),
        None if info.starts_with('{') && !info.starts_with("{code") => box_title(info),
        None => String::new(),
    }
}

/// "Danger: No meat" for `danger "No meat"`, `danger[No meat]`, `{danger} No meat` and the like.
fn box_title(line: &str) -> String {
    let line = line.trim_end_matches([':', ' ']);
    let (kind, title) = match line.strip_prefix('{').and_then(|rest| rest.rsplit_once('}')) {
        Some((inside, rest)) => {
            let kind = inside.split(' ').next().unwrap_or_default().rsplit(['.', '-']).next();
            (kind.unwrap_or_default(), value_of("title", inside).unwrap_or(rest))
        }
        None => line.split_at(line.find([' ', '[', '"', '{']).unwrap_or(line.len())),
    };
    let (is_known, title) = (is_in(KINDS, &kind.to_lowercase()), title.trim());
    let enclosed = [('"', '"'), ('[', ']')].iter().find_map(|&(opener, closer)| {
        let (before, rest) = title.split_once(opener)?;
        let is_option = before.split_whitespace().all(|word| is_in("inline end", word));
        Some(rest.rsplit_once(closer).filter(|(_, after)| is_option && !after.contains(' '))?.0)
    });
    let title = match enclosed {
        Some(title) => title,
        None if title.starts_with('{') => value_of("title", title).unwrap_or_default(),
        // The first word names no kind of box that we know, so it may be the title's own.
        None if !is_known && !title.is_empty() && !line.starts_with('{') => line,
        None => title,
    };
    match (is_known, title) {
        (true, "") => capitalized(kind),
        (true, _) => format!("{}: {title}", capitalized(kind)),
        (false, _) => title.into(),
    }
}
