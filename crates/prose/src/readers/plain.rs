//! Plain text. The one hard question is whether a line ends because it is full or because the
//! author ended it.

use std::ops::Range;

use dsgseg_text::trimmed;
use unicode_normalization::char::is_combining_mark;

use crate::block::{Block, Blocks, Break, Kind, LINE_ENDS, ends_sentence, is_full_stop};
use crate::visible::Visible;

/// The widths, in columns, at which people and programs wrap text.
const WRAP_WIDTHS: Range<usize> = 30..160;

const MAX_HEADING_WIDTH: usize = 80;

/// Each line as one sentence. Blank lines mean nothing, as in a corpus file.
pub(crate) fn read_lines(text: &str) -> Blocks {
    let whole = |range| Block { range, kind: Kind::Whole, before: Break::Plain };
    let blocks = lines(text).filter(|line| !line.is_empty()).map(whole).collect();
    Blocks { visible: Visible::whole(text), blocks }
}

/// Paragraphs, with wrapped lines joined and headings marked.
pub(crate) fn read(text: &str) -> Blocks {
    let lines: Vec<_> = lines(text).collect();
    let paragraphs: Vec<_> = lines.split(Range::is_empty).filter(|p| !p.is_empty()).collect();
    let mut blocks: Vec<Block> = Vec::new();
    for paragraph in paragraphs {
        let style = Style::of(text, paragraph);
        let mut before = Break::Paragraph;
        for run in
            paragraph.chunk_by(|line, next| style.runs_on(slice(text, line), slice(text, next)))
        {
            let range = run[0].start..run[run.len() - 1].end;
            match blocks.last_mut() {
                // A page break, or double spacing, in the middle of a sentence.
                Some(last)
                    if before == Break::Paragraph && is_interrupted(text, &last.range, &range) =>
                {
                    last.range.end = range.end;
                }
                _ => blocks.push(Block { range, kind: Kind::Running, before }),
            }
            // Where a line can hold several sentences, the author's own line end starts a paragraph.
            let is_long = run.len() > 1 || columns(slice(text, &run[0])) >= WRAP_WIDTHS.end;
            before =
                if is_long && style.holds_paragraphs { Break::Paragraph } else { Break::Plain };
        }
    }
    mark_headings(text, &mut blocks);
    Blocks { visible: Visible::whole(text), blocks }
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
    fn of(text: &str, lines: &[Range<usize>]) -> Self {
        let lines: Vec<_> = lines.iter().map(|line| slice(text, line)).collect();
        let most = |count: usize, of: usize| 3 * count >= 2 * of;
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

    fn runs_on(&self, line: &str, next: &str) -> bool {
        let is_wrap = self.width.is_some_and(|width| is_full(line, next, width));
        let continues = !ends_sentence(line) && next.starts_with(char::is_lowercase);
        self.is_punctuated && !starts_item(next) && !is_rule(next) && (is_wrap || continues)
    }
}

/// Whether the first word of `next` would have had trouble fitting on `line`.
fn is_full(line: &str, next: &str, width: usize) -> bool {
    let word = next.split(|c: char| c.is_whitespace() || is_wide(c)).next().unwrap_or_default();
    5 * (columns(line) + 1 + columns(word)) > 4 * width
}

fn is_interrupted(text: &str, first: &Range<usize>, second: &Range<usize>) -> bool {
    let (first, second) = (slice(text, first), slice(text, second));
    first.ends_with(|c: char| c.is_alphabetic() || c == ',')
        && first.chars().nth(WRAP_WIDTHS.start).is_some()
        && first.starts_with(char::is_uppercase)
        && second.starts_with(char::is_lowercase)
}

/// A heading is a short line that reads like a title, follows a paragraph break, and is followed
/// by a full sentence, an underline or another heading.
fn mark_headings(text: &str, blocks: &mut [Block]) {
    let mut leads_text = false;
    for block in blocks.iter_mut().rev() {
        let line = slice(text, &block.range);
        if is_rule(line) || (leads_text && block.before == Break::Paragraph && is_title(line)) {
            block.kind = Kind::Heading(0);
        } else {
            leads_text = ends_sentence(line) || has_inner_stop(line);
        }
    }
}

/// A title has no final punctuation, unless it is numbered and capitalised: "4. Further Terms."
fn is_title(line: &str) -> bool {
    let is_bare = line.ends_with(|c: char| c.is_alphanumeric() || is_combining_mark(c) || c == ')')
        && !ends_sentence(line);
    let is_numbered = starts_item(line)
        && line.rsplit(' ').next().is_some_and(|last| last.starts_with(char::is_uppercase))
        && line.split(' ').all(|word| word.len() < 5 || word.starts_with(char::is_uppercase));
    line.starts_with(|c: char| c.is_alphanumeric() && !c.is_lowercase())
        && !line.contains(LINE_ENDS)
        && columns(line) <= MAX_HEADING_WIDTH
        && (is_bare || is_numbered)
}

fn has_inner_stop(line: &str) -> bool {
    let mut rests = line.split(is_full_stop).skip(1);
    rests.any(|rest| {
        rest.starts_with(is_wide) || (rest.starts_with(char::is_whitespace) && rest.len() > 3)
    })
}

fn starts_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = (1..=2).contains(&(line.len() - after_number.len()))
        && (after_number.starts_with(". ") || after_number.starts_with(") "));
    is_numbered || ["- ", "* ", "• "].iter().any(|bullet| line.starts_with(bullet))
}

/// A row such as `-----` or `* * *`.
fn is_rule(line: &str) -> bool {
    line.len() >= 3 && line.chars().all(|c| "-=*_~ ".contains(c))
}

/// The width of `line` in a terminal, near enough.
fn columns(line: &str) -> usize {
    if line.is_ascii() {
        return line.len();
    }
    line.chars().filter(|&c| !is_combining_mark(c)).map(|c| 1 + usize::from(is_wide(c))).sum()
}

fn is_wide(c: char) -> bool {
    matches!(c, '\u{2e80}'..='\u{d7af}' | '\u{ff01}'..='\u{ff60}')
}

fn slice<'a>(text: &'a str, range: &Range<usize>) -> &'a str {
    &text[range.clone()]
}

/// Each line without the white space around it, so empty for a blank line.
fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.split_inclusive(LINE_ENDS).filter_map(move |line| {
        let start = end;
        end += line.len();
        let ends_crlf = line == "\n" && text[..start].ends_with('\r');
        (!ends_crlf).then(|| trimmed(text, start..end))
    })
}
