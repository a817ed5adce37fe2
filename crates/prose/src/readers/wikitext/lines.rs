//! What the start of a line means in wikitext: headings, lists, tables and paragraphs.

use std::ops::Range;

use dsgseg_corpus::text::trimmed;

use super::Reader;
use crate::readers::html::attributes_of;

/// Marks that nest lists deeper than this are text.
const MAX_LISTS: usize = 40;

/// What the lines so far have left open.
#[derive(Default)]
struct Open {
    /// The marks of the lists, such as `*#`.
    lists: Vec<u8>,
    tables: usize,
    /// `p` or `pre`.
    block: Option<&'static str>,
}

impl Reader<'_> {
    pub(super) fn lines(&mut self, range: Range<usize>) {
        let (mut open, mut at) = (Open::default(), range.start);
        while at < range.end {
            let end = self.find(&["\n"], at..range.end).unwrap_or(range.end);
            self.line(at..end, &mut open);
            self.tree.show(end..range.end.min(end + 1));
            at = end + 1;
        }
        self.set_lists(b"", range.end, &mut open);
        self.set_block(None, range.end, &mut open);
        (0..open.tables).for_each(|_| self.tree.close("table", range.end));
    }

    fn line(&mut self, range: Range<usize>, open: &mut Open) {
        let (line, ink) = (&self.source[range.clone()], trimmed(self.source, range.clone()));
        let content = &self.source[ink.clone()];
        // A comment on a line of its own parts nothing.
        if content.starts_with("<!--") && self.without_comments(ink.clone()).is_empty() {
            return;
        }
        let is_table = content.trim_start_matches([':', ' ']).starts_with("{|")
            || open.tables > 0 && content.starts_with(['|', '!']);
        let marks = line.bytes().take(MAX_LISTS).take_while(|byte| b"*#:;".contains(byte)).count();
        let marks = if is_table || is_redirect(line) { 0 } else { marks };
        let heading = self.heading(self.without_comments(range.clone()));
        let is_plain = !is_table && marks == 0 && heading.is_none() && !line.starts_with("----");
        let is_indented =
            line.starts_with(' ') && open.tables == 0 && !content.starts_with(['<', '{', '[']);
        let block =
            (is_plain && !content.is_empty()).then_some(if is_indented { "pre" } else { "p" });

        self.set_block(open.block.filter(|_| block == open.block), range.start, open);
        self.set_lists(&line.as_bytes()[..marks], range.start, open);
        self.set_block(block, range.start, open);
        if is_table {
            self.table_line(ink, open);
        } else if let Some((level, title)) = heading {
            // A table that is never closed would take in all the rest.
            if level <= 2 {
                (0..std::mem::take(&mut open.tables))
                    .for_each(|_| self.tree.close("table", range.start));
            }
            self.tree.open(&format!("h{level}"), range.start..title.start);
            self.inline(title);
            self.tree.close(&format!("h{level}"), ink.end);
        } else if line.starts_with("----") {
            let rest = range.end - line.trim_start_matches('-').len();
            self.tree.open("hr", range.start..rest);
            self.inline(rest..range.end);
        } else {
            self.inline(range.start + marks..range.end);
        }
    }

    /// These bytes without the comments and white space at their end.
    fn without_comments(&self, mut range: Range<usize>) -> Range<usize> {
        loop {
            let text = self.source[range.clone()].trim_end();
            match text.strip_suffix("-->").and_then(|text| text.rfind("<!--")) {
                Some(start) => range.end = range.start + start,
                None => return range.start..range.start + text.len(),
            }
        }
    }

    /// The level and the title of a line such as `== Title ==`.
    fn heading(&self, range: Range<usize>) -> Option<(usize, Range<usize>)> {
        let line = &self.source[range.clone()];
        let is_heading = |level: &usize| {
            line.len() > 2 * level
                && line.starts_with(&"======"[..*level])
                && line.ends_with(&"======"[..*level])
        };
        let level = (1..=6).take_while(is_heading).last()?;
        Some((level, range.start + level..range.end - level))
    }

    fn set_block(&mut self, block: Option<&'static str>, at: usize, open: &mut Open) {
        if open.block == block {
            return;
        }
        std::mem::replace(&mut open.block, block).inspect(|last| self.tree.close(last, at));
        match block {
            Some("p") => self.tree.paragraph(at),
            Some(name) => self.tree.open(name, at..at),
            None => {}
        }
    }

    /// Closes and opens lists, so that a line with these marks starts an item of the innermost.
    fn set_lists(&mut self, marks: &[u8], at: usize, open: &mut Open) {
        let names = |mark: u8| match mark {
            b'*' => ["ul", "li"],
            b'#' => ["ol", "li"],
            b';' => ["dl", "dt"],
            _ => ["dl", "dd"],
        };
        let is_shared = |(old, new): &(&u8, &u8)| names(**old)[0] == names(**new)[0];
        let shared = open.lists.iter().zip(marks).take_while(is_shared).count();
        for mark in open.lists.drain(shared..).rev() {
            self.tree.close(names(mark)[0], at);
        }
        for &mark in &marks[shared..] {
            names(mark).iter().for_each(|name| self.tree.open(name, at..at));
            open.lists.push(mark);
        }
        if let Some(&mark) = marks.last().filter(|_| shared == marks.len()) {
            self.tree.open(names(mark)[1], at..at);
        }
    }

    fn table_line(&mut self, range: Range<usize>, open: &mut Open) {
        let (line, here) = (&self.source[range.clone()], range.start..range.start);
        match line.as_bytes() {
            [b'|', b'}', ..] => {
                open.tables -= 1;
                self.tree.close("table", range.start + 2);
                self.inline(range.start + 2..range.end);
            }
            [b'|', b'-', ..] => self.tree.open("tr", here),
            [b'|', b'+', ..] => self.cell("caption", range.start, range.start + 2..range.end),
            [first @ (b'|' | b'!'), ..] => {
                let (name, marks) =
                    if *first == b'!' { ("th", &["||", "!!"][..]) } else { ("td", &["||"][..]) };
                let (mut opener, mut start) = (range.start, range.start + 1);
                while let Some(end) = self.find(marks, start..range.end) {
                    self.cell(name, opener, start..end);
                    (opener, start) = (end, end + 2);
                }
                self.cell(name, opener, start..range.end);
            }
            _ => {
                open.tables += 1;
                self.tree.open_with("table", here, attributes_of(line));
            }
        }
    }

    /// A single bar parts a cell's attributes from its text.
    fn cell(&mut self, name: &str, opener: usize, mut range: Range<usize>) {
        let bar = self.find(&["|"], range.clone());
        let attributes = bar.map(|bar| &self.source[range.start..bar]);
        let attributes = attributes.filter(|text| {
            !text.contains("[[")
                && (text.contains('=') || text.trim().is_empty() || text.trim() == "nowrap")
        });
        range.start += attributes.map_or(0, |text| text.len() + 1);
        self.tree.open_with(
            name,
            opener..opener,
            attributes.map(attributes_of).unwrap_or_default(),
        );
        self.inline(range);
    }
}

fn is_redirect(line: &str) -> bool {
    line.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("#redirect"))
}
