//! Braces and square brackets in LaTeX, which hold the arguments of commands.

use std::collections::HashMap;
use std::ops::Range;

use super::{Reader, verbatim};
use crate::readers::search::Search;

/// An optional argument that is longer than this was never closed.
const MAX_OPTION: usize = 500;

/// The place of the `}` for each `{` that has one.
pub(super) fn closers(text: &str) -> HashMap<usize, usize> {
    let (mut closers, mut open, mut search) = (HashMap::new(), Vec::new(), Search::new(text));
    let mut at = 0;
    while let Some(next) = text[at..].find(['{', '}', '\\']) {
        at += next;
        match text.as_bytes()[at] {
            b'{' => open.push(at),
            b'}' => closers.extend(open.pop().zip(Some(at))),
            _ => {
                at = verbatim::end_of_command(text, at, &mut search);
                continue;
            }
        }
        at += 1;
    }
    closers
}

/// What happens at the end of a group.
#[derive(Clone, Copy)]
pub(super) enum Ending {
    Element(&'static str),
    /// The same, and a paragraph starts.
    Block(&'static str),
    Note,
    /// This is seen in place of the closing bracket.
    Text(&'static str),
    /// The group is the argument of a command that stays as it is written, and so is any group next to it.
    AsWritten,
    /// The groups after it are not seen.
    Skip(usize),
}

impl Reader<'_> {
    /// Enters the group that comes next, and returns whether one does.
    pub(super) fn open_group(&mut self, ending: Ending) -> bool {
        let found = self.next_group();
        if let Some(group) = &found {
            self.groups.push((group.end, ending));
            self.at = group.start;
        }
        found.is_some()
    }

    /// Reads the group that comes next into an element, whose markup starts at `start`.
    pub(super) fn open_element(&mut self, start: usize, ending: Ending) {
        if self.open_group(ending) {
            self.start_element(start, ending);
        }
    }

    pub(super) fn start_element(&mut self, start: usize, ending: Ending) {
        let tag = self.expanded.source(start..start);
        match ending {
            Ending::Element(name) | Ending::Block(name) => self.tree.open(name, tag),
            Ending::Note => self.tree.open_note(tag),
            _ => {}
        }
    }

    pub(super) fn end_group(&mut self, closer: usize, ending: Ending) {
        let end = self.expanded.end(closer + 1);
        match ending {
            Ending::Element(name) => self.tree.close(name, end),
            Ending::Block(name) => {
                self.tree.close(name, end);
                self.paragraph();
            }
            Ending::Note => self.tree.close_note(end),
            Ending::Text(seen) => self.tree.replace(self.expanded.source(closer..closer + 1), seen),
            Ending::AsWritten => {
                self.expanded.show(closer..closer + 1, &mut self.tree);
                self.arguments_as_written();
            }
            Ending::Skip(count) => self.skip_arguments(count),
        }
    }

    pub(super) fn arguments_as_written(&mut self) {
        let start = self.at;
        if let Some(option) = self.next_option().filter(|_| self.rest().starts_with('[')) {
            self.groups.push((option.end, Ending::AsWritten));
            self.at = option.start;
        } else if self.rest().starts_with('{') {
            self.open_group(Ending::AsWritten);
        }
        self.expanded.show(start..self.at, &mut self.tree);
    }

    /// What is inside the `{…}` that comes next.
    pub(super) fn next_group(&self) -> Option<Range<usize>> {
        let opener = self.next_ink();
        self.closers.get(&opener).map(|closer| opener + 1..*closer)
    }

    /// What is inside the `[…]` that comes next.
    pub(super) fn next_option(&self) -> Option<Range<usize>> {
        let (bytes, opener) = (self.text.as_bytes(), self.next_ink());
        let mut at = opener;
        bytes.get(opener).filter(|byte| **byte == b'[')?;
        while at < opener + MAX_OPTION && *bytes.get(at)? != b'}' {
            if bytes[at] == b']' {
                return Some(opener + 1..at);
            }
            at = 1 + if bytes[at] == b'{' { *self.closers.get(&at)? } else { at };
        }
        None
    }

    /// The next place that is not white space, within the next line.
    fn next_ink(&self) -> usize {
        let rest = self.rest().trim_start_matches([' ', '\t', '\r']);
        let rest = rest.strip_prefix('\n').unwrap_or(rest).trim_start_matches([' ', '\t']);
        self.text.len() - rest.len()
    }

    pub(super) fn skip_options(&mut self) {
        while let Some(option) = self.next_option() {
            self.at = option.end + 1;
        }
    }

    /// Passes over this many groups, and any options before them.
    pub(super) fn skip_arguments(&mut self, count: usize) {
        for _ in 0..count {
            self.skip_options();
            match self.next_group() {
                Some(group) => self.at = group.end + 1,
                // As in `\setlength\parskip{0pt}`.
                None if self.rest().starts_with('\\') && count > 1 => {
                    self.at += 1 + verbatim::name_of(self.rest()).len();
                }
                None => return,
            }
        }
    }
}
