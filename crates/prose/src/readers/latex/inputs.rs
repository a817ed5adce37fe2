//! The files that a LaTeX file names with `\input` and the like. Whoever knows its folder reads them.

use std::ops::Range;

use super::commands::INPUTS;
use super::verbatim::{end_of_command, name_of};
use super::{Reader, expand};
use crate::readers::{is_in, without_lone_returns};

/// What a LaTeX file gives to another that reads it, and what it reads itself.
pub struct LatexFile {
    /// Its bytes without any preamble of its own, and without what follows `\endinput`.
    pub body: Range<usize>,
    /// In order.
    pub inputs: Vec<LatexInput>,
}

/// A command that reads a file.
pub struct LatexInput {
    /// The path as it is written.
    pub name: String,
    /// Where the command ends. `None` if a macro writes it, so that it has no place of its own.
    pub end: Option<usize>,
}

impl LatexFile {
    /// Commands in comments, in verbatim text and in branches that are not taken do not count.
    pub fn of(text: &str) -> Self {
        let expanded = expand::expand(&without_lone_returns(text));
        let mut reader = Reader::new(text, &expanded);
        let start = reader.end_of_preamble().map_or(0, |at| expanded.source(at..at).start);
        let mut file = Self { body: start..text.len(), inputs: Vec::new() };
        while let Some(at) = reader.rest().find('\\').map(|next| reader.at + next) {
            let command = name_of(&reader.text[at..]);
            reader.at = end_of_command(reader.text, at, &mut reader.search);
            if command == "endinput" {
                file.body.end = expanded.source(at..at).start.max(start);
                break;
            }
            if is_in(INPUTS, command)
                && let Some(name) = reader.input_name(command)
            {
                let end = expanded.source(at..reader.at).end;
                let is_written = expanded.is_copy(at) && expanded.is_copy(reader.at - 1);
                file.inputs.push(LatexInput { name, end: is_written.then_some(end) });
            }
        }
        file
    }
}

impl Reader<'_> {
    /// Reads the path after a command: `{a/b}`, `{a}{b}` for an import, or TeX's bare `a/b`.
    pub(super) fn input_name(&mut self, command: &str) -> Option<String> {
        let Some(group) = self.next_group() else {
            let rest = self.rest().strip_prefix(' ').filter(|_| command == "input")?;
            let name = rest.split(|c: char| c.is_whitespace() || "\\{}".contains(c)).next()?;
            self.at += 1 + name.len();
            return Some(name.to_owned()).filter(|name| !name.is_empty());
        };
        self.at = group.end + 1;
        let mut name = self.text[group].trim().to_owned();
        if let Some(file) = self.next_group().filter(|_| command.ends_with("import")) {
            self.at = file.end + 1;
            name = format!("{}/{}", name.trim_end_matches('/'), self.text[file].trim());
        }
        Some(name)
    }
}
