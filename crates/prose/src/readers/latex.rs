//! LaTeX. Only TeX itself can parse it, so this reads the common commands and expands no macro. An
//! unknown command is not seen, and its arguments are.

use std::ops::Range;

use super::builder::Builder;
use super::is_in;
use crate::block::{Blocks, Kind, LINE_ENDS};
use crate::visible::Style;

const SECTIONS: [&str; 6] =
    ["part", "chapter", "section", "subsection", "subsubsection", "paragraph"];
/// Environments that hold no running text.
const WHOLE: &str = "equation align alignat gather multline eqnarray displaymath math figure table \
    wrapfigure tabular tabularx longtable verbatim Verbatim lstlisting minted algorithm algorithmic \
    tikzpicture thebibliography comment";
const LISTS: &str = "itemize enumerate description";
/// Commands whose first argument is not seen.
const HIDE_ONE: &str = "label ref eqref pageref autoref cref Cref footnote thanks index input include \
    includegraphics bibliography bibliographystyle usepackage documentclass vspace hspace href color \
    textcolor title author date pagestyle thispagestyle marginpar";
/// Commands whose first two are not.
const HIDE_TWO: &str = "newcommand renewcommand providecommand setlength setcounter newtheorem";
/// Each accent's command, and its combining mark.
const ACCENTS: [(&str, char); 8] = [
    ("'", '\u{301}'),
    ("`", '\u{300}'),
    ("^", '\u{302}'),
    ("\"", '\u{308}'),
    ("~", '\u{303}'),
    ("c", '\u{327}'),
    ("v", '\u{30c}'),
    ("H", '\u{30b}'),
];
const SYMBOLS: [(&str, &str); 6] =
    [("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("~", " "), ("&", " ")];
/// An inline formula or an optional argument that is longer than this was never closed.
const MAX_INLINE: usize = 1000;

pub(super) fn read(text: &str) -> Blocks {
    const BODY: &str = r"\begin{document}";
    let at = text.find(BODY).map_or(0, |at| at + BODY.len());
    let mut reader = Reader { found: Builder::new(text), at, heading_end: None };
    while reader.at < text.len() {
        reader.step();
    }
    let mut read = reader.found.finish();
    // Level 1 is a chapter in a book, and a section in an article.
    let levels = read.blocks.iter_mut().filter_map(|block| match &mut block.kind {
        Kind::Heading(level) => Some(level),
        _ => None,
    });
    let levels = Vec::from_iter(levels);
    let above = levels.iter().map(|level| **level - 1).min().unwrap_or(0);
    levels.into_iter().for_each(|level| *level -= above);
    read
}

struct Reader<'a> {
    found: Builder<'a>,
    /// How far the text has been read.
    at: usize,
    /// Where the title that is being read ends.
    heading_end: Option<usize>,
}

impl<'a> Reader<'a> {
    fn step(&mut self) {
        let rest = self.rest();
        if let Some((mark, seen)) = SYMBOLS.iter().find(|(mark, _)| rest.starts_with(mark)) {
            let range = self.advance(mark.len());
            self.found.replace(range, seen);
        } else if rest.starts_with(char::is_whitespace) {
            let range = self.advance(rest.len() - rest.trim_start().len());
            let space = &rest[..range.len()];
            self.found.show(range, Style::Text);
            if LINE_ENDS.iter().any(|&end| space.matches(end).count() > 1) {
                self.found.paragraph();
            }
        } else {
            match rest.as_bytes()[0] {
                b'%' => drop(self.advance(rest.find(LINE_ENDS).unwrap_or(rest.len()))),
                b'{' | b'}' => drop(self.advance(1)),
                b'$' if rest.starts_with("$$") => self.whole(self.at, 2, "$$"),
                b'$' => self.formula(1, "$"),
                b'\\' => self.command(),
                _ => {
                    let first = rest.ceil_char_boundary(1);
                    let ends = |c: char| c.is_whitespace() || "\\%{}$~&`'-".contains(c);
                    let range =
                        self.advance(rest[first..].find(ends).map_or(rest.len(), |at| first + at));
                    self.found.show(range, Style::Text);
                }
            }
        }
        if let Some(end) = self.heading_end.take_if(|end| *end <= self.at) {
            self.found.end(end);
        }
    }

    fn command(&mut self) {
        let (start, rest) = (self.at, &self.rest()[1..]);
        let letters = rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let name = &rest[..letters.max(rest.ceil_char_boundary(1))];
        self.at += 1 + name.len();
        if letters > 0 && self.rest().starts_with('*') {
            self.at += 1;
        }
        if let Some(level) = SECTIONS.iter().position(|known| *known == name) {
            // In a title, this would search the same braces again.
            if self.heading_end.is_none() {
                self.skip_options();
                self.found.begin(start, Kind::Heading(level as u8 + 1));
                self.heading_end = Some(self.at + self.group_length());
            }
            return;
        }
        if let Some((_, mark)) = ACCENTS.iter().find(|(known, _)| *known == name) {
            let letter = self.rest().trim_start_matches(['{', '\\', ' ']);
            if let Some(c) = letter.chars().next().filter(char::is_ascii_alphabetic) {
                self.at += self.rest().len() - letter.len() + 1;
                self.found.replace(start..self.at, &format!("{c}{mark}"));
            }
            return;
        }
        match name {
            "begin" | "end" => self.environment(start, name == "begin"),
            "[" => self.whole(start, 0, r"\]"),
            "(" => self.formula(0, r"\)"),
            "verb" => {
                let mark = &self.rest()[..self.rest().ceil_char_boundary(1)];
                let code = self.inline(mark.len(), mark);
                self.found.show(code, Style::Code);
            }
            "item" | "par" => self.found.paragraph(),
            "%" | "$" | "&" | "#" | "_" | "{" | "}" => {
                self.found.show(start + 1..self.at, Style::Text)
            }
            "\\" | " " | "," | ";" | "quad" | "newline" => self.found.replace(start..self.at, " "),
            "LaTeX" | "TeX" => self.found.show(start + 1..self.at, Style::Text),
            "ss" => self.found.replace(start..self.at, "ß"),
            "dots" | "ldots" => self.found.replace(start..self.at, "…"),
            _ => {
                let hides_one = is_in(HIDE_ONE, name) || name.contains("cite");
                for _ in 0..usize::from(hides_one) + 2 * usize::from(is_in(HIDE_TWO, name)) {
                    self.skip_options();
                    self.at += self.group_length();
                }
            }
        }
    }

    fn environment(&mut self, start: usize, is_begin: bool) {
        let group = self.advance(self.group_length());
        let name = self.found.text[group].trim().trim_matches(['{', '}']);
        match (name.trim_end_matches('*'), is_begin) {
            ("document", false) => self.at = self.found.text.len(),
            (plain, true) if is_in(WHOLE, plain) => {
                return self.whole(start, 0, &format!(r"\end{{{name}}}"));
            }
            (plain, true) if is_in(LISTS, plain) => self.found.lists += 1,
            (plain, false) if is_in(LISTS, plain) => {
                self.found.lists = self.found.lists.saturating_sub(1)
            }
            _ => {}
        }
        self.skip_options();
        self.found.paragraph();
    }

    /// A block from `start` to the next `closer`, which is sought `skip` bytes on.
    fn whole(&mut self, start: usize, skip: usize, closer: &str) {
        let rest = &self.rest()[skip..];
        let inside = self.at + skip..self.at + skip + rest.find(closer).unwrap_or(rest.len());
        self.at = (inside.end + closer.len()).min(self.found.text.len());
        self.found.begin(start, Kind::Whole);
        self.found.show(inside, Style::Text);
        self.found.end(self.at);
    }

    /// A formula is seen only if it reads well without TeX, as `n + 1` does.
    fn formula(&mut self, opener: usize, closer: &str) {
        let inside = self.inline(opener, closer);
        if !self.found.text[inside.clone()].contains(['\\', '{']) {
            self.found.show(inside, Style::Code);
        }
    }

    /// Passes an opener of this length and the text up to its `closer`, and returns that text's range.
    fn inline(&mut self, opener: usize, closer: &str) -> Range<usize> {
        self.at += opener;
        let rest = self.rest();
        let length = rest[..rest.floor_char_boundary(MAX_INLINE)].find(closer);
        let inside = self.advance(length.unwrap_or(0));
        self.at += length.map_or(0, |_| closer.len());
        inside
    }

    fn skip_options(&mut self) {
        while self.rest().starts_with('[') {
            self.inline(1, "]");
        }
    }

    /// The length of the `{…}` that comes next, or 0 if none does.
    fn group_length(&self) -> usize {
        let rest = self.rest();
        if !rest.trim_start().starts_with('{') {
            return 0;
        }
        let (mut depth, mut is_escaped) = (0, false);
        let closes = |byte: u8| {
            if !is_escaped {
                depth += i64::from(byte == b'{') - i64::from(byte == b'}');
            }
            is_escaped = !is_escaped && byte == b'\\';
            depth == 0 && byte == b'}'
        };
        rest.bytes().position(closes).map_or(rest.len(), |at| at + 1)
    }

    fn rest(&self) -> &'a str {
        &self.found.text[self.at..]
    }

    fn advance(&mut self, length: usize) -> Range<usize> {
        self.at += length;
        self.at - length..self.at
    }
}
