//! Plain text. The one hard question is whether a line ends because it is full or because the
//! author ended it.

use std::collections::HashSet;
use std::ops::Range;

use dsgseg_corpus::text::ends_sentence;

use super::furniture::furniture;
use super::lines::{columns, is_full, is_rule, lines, starts_item};
use super::page_marks::is_page_mark;
use super::sections::take_sections;
use super::titles::{has_inner_stop, is_title, level_of};
use crate::block::{Block, Blocks, Break, Kind};
use crate::grain::{self, GRAIN};
use crate::visible::{Style as Shown, Visible};

/// The widths, in columns, at which people and programs wrap text.
const WRAP_WIDTHS: Range<usize> = 30..160;
/// A heading with no blank line around it is at most this wide.
const MAX_CROWDED_TITLE: usize = 60;
/// A hyphen before one of these divides no word, as in "pre- and post-war".
const CONJUNCTIONS: [&str; 4] = ["and", "or", "und", "oder"];

/// Each line as one sentence. Blank lines mean nothing, as in a corpus file.
pub(crate) fn read_lines(text: &str) -> Blocks {
    let (mut blocks, grain) = (Vec::<Block>::new(), if has_tiny_lines(text) { GRAIN } else { 0 });
    for range in lines(text).filter(|line| !line.is_empty()) {
        match blocks.last_mut() {
            Some(last) if last.range.len() < grain => last.range.end = range.end,
            _ => blocks.push(Block { range, kind: Kind::Line, before: Break::Plain }),
        }
    }
    Blocks { visible: Visible::whole(text), blocks, ..Blocks::default() }
}

/// Paragraphs, with wrapped lines joined and page furniture hidden.
pub(crate) fn read(text: &str) -> Blocks {
    if has_tiny_lines(text) {
        return read_lines(text);
    }
    let mut hidden = furniture(text);
    hidden.extend(lines(text).filter(|line| is_page_mark(&text[line.clone()])));
    hidden.sort_by_key(|line| line.start);
    hidden.dedup();
    let mut lines = without_page_breaks(text, &hidden);
    let mut blocks = take_sections(text, &mut lines);
    for paragraph in lines.split(Range::is_empty).filter(|lines| !lines.is_empty()) {
        add_paragraph(text, paragraph, &mut blocks);
    }
    blocks.sort_by_key(|block| block.range.start);
    Blocks { visible: cleaned(text, &hidden), blocks, ..Blocks::default() }
}

fn has_tiny_lines(text: &str) -> bool {
    grain::applies(text, || (text.len(), lines(text).filter(|line| !line.is_empty()).count()))
}

/// The lines, less the furniture and the blank lines at a page break, which end no paragraph.
fn without_page_breaks(text: &str, hidden: &[Range<usize>]) -> Vec<Range<usize>> {
    let (mut kept, mut hidden) = (Vec::<Range<usize>>::new(), hidden.iter().peekable());
    let (mut is_after_blank, mut is_after_page) = (false, false);
    for line in lines(text) {
        if line.is_empty() {
            is_after_blank = true;
        } else if hidden.next_if_eq(&&line).is_some() {
            is_after_page = true;
        } else {
            is_after_page |=
                kept.last().is_some_and(|last| text[last.end..line.start].contains('\x0c'));
            kept.extend((is_after_blank && !is_after_page).then_some(0..0));
            kept.push(line);
            (is_after_blank, is_after_page) = (false, false);
        }
    }
    kept
}

/// Adds the blocks of the lines between two blank lines.
fn add_paragraph(text: &str, lines: &[Range<usize>], blocks: &mut Vec<Block>) {
    let texts: Vec<_> = lines.iter().map(|line| &text[line.clone()]).collect();
    let style = Style::of(&texts);
    let line = |at: usize| texts.get(at).copied().unwrap_or_default();
    let is_underlined = |at: usize| {
        let starts = at == 0 || is_rule(line(at - 1)) || ends_sentence(line(at - 1));
        is_rule(line(at + 1)) && starts && columns(line(at)) <= 2 * line(at + 1).len() + 20
    };
    let kind_of = |at: usize| match line(at) {
        own if is_rule(own) => Kind::Lead,
        own if is_underlined(at) => {
            Kind::Title(level_of(own).max(1 + u8::from(!line(at + 1).starts_with('='))))
        }
        own if style.is_crowded_title(&texts, at) => Kind::Title(level_of(own)),
        own if starts_item(own) => Kind::Item,
        _ => Kind::Running,
    };

    let (mut before, mut first) = (Break::Paragraph, 0);
    while first < lines.len() {
        let kind = kind_of(first);
        let runs_on = |&at: &usize| {
            let is_page_break = text[lines[at - 1].end..lines[at].start]
                .contains(|c: char| c == '\x0c' || !c.is_whitespace());
            kind.is_running()
                && kind_of(at) == Kind::Running
                && style.runs_on(line(at - 1), line(at), is_page_break)
        };
        let last = (first + 1..lines.len()).take_while(runs_on).last().unwrap_or(first);
        blocks.push(Block { range: lines[first].start..lines[last].end, kind, before });
        // Where a line can hold several sentences, the author's own line end starts a paragraph.
        let is_long = last > first || columns(line(first)) >= WRAP_WIDTHS.end;
        before = if is_long && style.holds_paragraphs { Break::Paragraph } else { Break::Plain };
        first = last + 1;
    }
}

/// The text without its furniture, soft hyphens and NULs, and with hyphenated words joined.
fn cleaned(text: &str, furniture: &[Range<usize>]) -> Visible {
    let (mut visible, mut shown) = (Visible::default(), 0);
    let mut hide = |range: Range<usize>| {
        if let Some(before) = text.get(shown..range.start) {
            visible.add(shown..range.start, before, true, Shown::Text);
        }
        shown = shown.max(range.end);
    };
    let (mut furniture, compounds) = (furniture.iter().peekable(), compounds(text));
    for (at, mark) in text.match_indices(['-', '\u{ad}', '\0']) {
        while let Some(line) = furniture.next_if(|line| line.start <= at) {
            hide(line.clone());
        }
        let end = at + mark.len();
        let rest_at = |from: usize| text.len() - text[from..].trim_start().len();
        let mut next = rest_at(end);
        for line in furniture.clone().take(8) {
            next = if line.start == next { rest_at(line.end) } else { break };
        }
        let is_divided = mark != "\0"
            && text[..at].ends_with(char::is_alphabetic)
            && text[next..].starts_with(char::is_lowercase)
            && text[end..next].contains(['\n', '\r']);
        if is_divided && mark == "-" && CONJUNCTIONS.contains(&word_after(text, next)) {
            continue;
        }
        if is_divided
            && mark == "-"
            && compounds.contains(&[word_before(text, at), word_after(text, next)])
        {
            hide(end..next);
        } else if is_divided || mark != "-" {
            hide(at..if is_divided { next } else { end });
        }
    }
    furniture.cloned().for_each(&mut hide);
    hide(text.len()..text.len());
    visible
}

/// The pairs of words that have a hyphen between them inside a line. They keep it at a line's end too.
fn compounds(text: &str) -> HashSet<[&str; 2]> {
    let pairs =
        text.match_indices('-').map(|(at, _)| [word_before(text, at), word_after(text, at + 1)]);
    pairs.filter(|pair| !pair.contains(&"")).collect()
}

fn word_before(text: &str, at: usize) -> &str {
    &text[text[..at].trim_end_matches(char::is_alphabetic).len()..at]
}

fn word_after(text: &str, at: usize) -> &str {
    &text[at..text.len() - text[at..].trim_start_matches(char::is_alphabetic).len()]
}

/// How the lines between two blank lines were written.
struct Style {
    /// The width that they were wrapped to, if they were.
    width: Option<usize>,
    /// Whether sentences end in full stops, as chat and speech transcripts often do not.
    is_punctuated: bool,
    /// Whether the lines that the author ended are paragraphs rather than sentences.
    holds_paragraphs: bool,
}

impl Style {
    fn of(lines: &[&str]) -> Self {
        let most = |count: usize, of: usize| 5 * count >= 3 * of;
        // A few lines may stick out, for a long address or a table.
        let mut widths: Vec<_> = lines.iter().map(|line| columns(line)).collect();
        let width = *widths.select_nth_unstable(lines.len() * 9 / 10).1;
        let full = lines.windows(2).filter(|pair| is_full(pair[0], pair[1], width)).count();
        let stopped = lines.iter().filter(|line| ends_sentence(line)).count();
        let is_wrapped =
            WRAP_WIDTHS.contains(&width) && most(full, lines.len() - 1) && stopped < lines.len();
        let several = lines.iter().filter(|line| has_inner_stop(line)).count();
        Self {
            width: is_wrapped.then_some(width),
            is_punctuated: 8 * (stopped + several) >= lines.len(),
            holds_paragraphs: is_wrapped || 2 * several > stopped,
        }
    }

    fn runs_on(&self, line: &str, next: &str, is_page_break: bool) -> bool {
        let is_wrap = self.width.is_some_and(|width| is_full(line, next, width));
        let is_figure = line.ends_with(char::is_lowercase) && !next.contains(char::is_alphabetic);
        let is_cut_off = (is_page_break || is_figure) && columns(line) >= WRAP_WIDTHS.start;
        let continues =
            !ends_sentence(line) && (is_cut_off || next.starts_with(char::is_lowercase));
        self.is_punctuated && (is_wrap || continues)
    }

    /// Whether this line is a heading with no blank line below it: one of at most two short titles,
    /// between the end of a sentence and the start of a full line.
    fn is_crowded_title(&self, lines: &[&str], at: usize) -> bool {
        let is_short = |at: usize| {
            let Some(&[line, next]) = lines.get(at..at + 2) else { return false };
            columns(line) <= MAX_CROWDED_TITLE
                && is_title(line)
                && !next.starts_with(char::is_lowercase)
                && !self.width.is_some_and(|width| is_full(line, next, width))
        };
        if !(self.holds_paragraphs && self.is_punctuated && is_short(at)) {
            return false;
        }
        let first = at - usize::from(at > 0 && is_short(at - 1));
        let text = first + 1 + usize::from(is_short(first + 1));
        let is_prose = columns(lines[text]) >= WRAP_WIDTHS.start && !is_short(text);
        is_prose && (first == 0 || ends_sentence(lines[first - 1]))
    }
}
