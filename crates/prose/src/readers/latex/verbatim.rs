//! What both passes over LaTeX must see alike: a command's name, and text in which `%` and `\` are letters.

use std::ops::Range;

use crate::readers::is_in;
use crate::readers::search::Search;

const ENVIRONMENTS: &str = "verbatim verbatim* Verbatim lstlisting minted alltt comment filecontents \
    filecontents* CCSXML";
/// An address, inline code or an environment's name that is longer than this was never closed.
const MAX_INLINE: usize = 2000;

/// The name of the command at the start of `text`, after its backslash.
pub(super) fn name_of(text: &str) -> &str {
    let letters = text[1..].bytes().take_while(u8::is_ascii_alphabetic).count();
    &text[1..text.ceil_char_boundary(1 + letters.max(1))]
}

/// The `name` in a text that starts with `{name}`, and the length of all that.
pub(super) fn braced_name(text: &str) -> Option<(&str, usize)> {
    let inside = text.trim_start_matches(' ').strip_prefix('{')?;
    let (name, _) = inside[..inside.floor_char_boundary(60)].split_once('}')?;
    Some((name.trim(), text.len() - inside.len() + name.len() + 1))
}

pub(super) struct Verbatim<'a> {
    /// The name of its command or environment.
    pub(super) name: &'a str,
    pub(super) inner: Range<usize>,
    pub(super) end: usize,
}

/// The verbatim text that the command at `start` opens, if it opens any.
pub(super) fn verbatim<'a>(
    text: &'a str,
    start: usize,
    search: &mut Search,
) -> Option<Verbatim<'a>> {
    let name = name_of(&text[start..]);
    let mut at = start + 1 + name.len();
    if name == "begin" {
        let (name, length) =
            braced_name(&text[at..]).filter(|(name, _)| is_in(ENVIRONMENTS, name))?;
        let closer = format!("\\end{{{name}}}");
        let inner = at + length..search.next(&closer, at + length)?;
        return Some(Verbatim { name, end: inner.end + closer.len(), inner });
    }
    if !matches!(name, "verb" | "lstinline" | "mintinline" | "url" | "nolinkurl" | "href" | "path")
    {
        return None;
    }
    let line = |at: usize| {
        let rest = &text[at..text.floor_char_boundary(at + MAX_INLINE)];
        rest.split('\n').next().unwrap_or_default()
    };
    at += usize::from(text[at..].starts_with('*'));
    if name != "verb" && text[at..].starts_with('[') {
        at += line(at).find(']')? + 1;
    }
    if name == "mintinline" {
        at += braced_name(&text[at..])?.1;
    }
    let opener = text[at..].chars().next().filter(|c| c.is_ascii_punctuation())?;
    let closer = if opener == '{' && name != "verb" { '}' } else { opener };
    let inner = at + 1..at + 1 + line(at + 1).find(closer)?;
    Some(Verbatim { name, end: inner.end + 1, inner })
}

/// Where the name of the command at `start` ends, or the verbatim text that it opens.
pub(super) fn end_of_command(text: &str, start: usize, search: &mut Search) -> usize {
    let name_end = start + 1 + name_of(&text[start..]).len();
    verbatim(text, start, search).map_or(name_end, |found| found.end)
}
