//! The first pass over LaTeX: it expands the document's own macros, and drops comments, definitions
//! and the branches that are not taken.

use std::collections::HashMap;
use std::ops::Range;

use super::commands::is_structure;
use super::expanded::Expanded;
use super::pending::{Cursor, Input, Stretches};
use super::verbatim::{name_of, verbatim};
use crate::readers::is_in;
use crate::readers::search::Search;

const DEFINERS: &str = "newcommand renewcommand providecommand DeclareRobustCommand";
/// TeX's own conditions. We do not decide them, but each has a `\fi`.
const CONDITIONS: &str = "if ifx ifnum ifdim ifodd ifcase ifcat ifmmode ifvmode ifhmode ifdefined \
    ifcsname ifpdf ifxetex ifluatex";
/// A macro that uses these is a program, which only TeX can run.
const PROGRAMMING: [&str; 7] =
    ["\\@", "\\expandafter", "\\csname", "\\def", "\\ifx", "\\ifnum", "\\ifthenelse"];

#[derive(Clone)]
struct Macro {
    body: Stretches,
    arguments: usize,
    /// The default of its first argument, if that is optional.
    default: Option<Stretches>,
}

pub(super) fn expand(source: &str) -> Expanded {
    let mut expander = Expander {
        source,
        input: Input::new(source),
        search: Search::new(source),
        out: Expanded::default(),
        macros: HashMap::new(),
        flags: HashMap::from([("true", true), ("false", false)]),
        conditions: Vec::new(),
        skipping: 0,
    };
    while let Some(top) = expander.input.top() {
        expander.step(top);
    }
    expander.out
}

struct Expander<'a> {
    source: &'a str,
    input: Input<'a>,
    search: Search<'a>,
    out: Expanded,
    macros: HashMap<&'a str, Macro>,
    /// The value of `draft` decides `\ifdraft`.
    flags: HashMap<&'a str, bool>,
    /// For each open condition, whether the present branch is taken, if that is known.
    conditions: Vec<Option<bool>>,
    /// How many of those are false.
    skipping: usize,
}

impl<'a> Expander<'a> {
    fn step(&mut self, top: Range<usize>) {
        let (rest, mut cursor) = (&self.source[top.clone()], self.input.cursor());
        let mut is_seen = self.skipping == 0;
        let length = match rest.as_bytes()[0] {
            b'%' => {
                is_seen = false;
                // A comment takes its line end with it, unless that is needed to end a paragraph.
                let end = rest.find('\n').unwrap_or(rest.len());
                let next = rest[end..]
                    .strip_prefix('\n')
                    .unwrap_or_default()
                    .trim_start_matches([' ', '\t']);
                if next.starts_with(['\r', '\n']) { end } else { rest.len() - next.len() }
            }
            b'\\' => match verbatim(self.source, top.start, &mut self.search)
                .filter(|found| found.end <= top.end)
            {
                Some(verbatim) => verbatim.end - top.start,
                None => {
                    let name = name_of(rest);
                    let mut after = cursor;
                    let command = self.input.pass(&mut after, 1 + name.len());
                    if self.condition(name, after)
                        || is_seen && self.command(name, command, after).is_some()
                    {
                        return;
                    }
                    1 + name.len()
                }
            },
            _ => rest.find(['%', '\\']).unwrap_or(rest.len()),
        };
        let passed = self.input.pass(&mut cursor, length);
        self.input.seek(cursor);
        if is_seen {
            self.out.push(self.source, passed);
        }
    }

    /// Follows `\if…`, `\else` and `\fi`. Returns whether the command is one of them.
    fn condition(&mut self, name: &str, mut after: Cursor) -> bool {
        let is_if_zero = name == "if" && self.input.rest(after).trim_start().starts_with('0');
        let value = name.strip_prefix("if").and_then(|flag| self.flags.get(flag).copied());
        let value = value.or(is_if_zero.then_some(false));
        if value.is_some() || is_in(CONDITIONS, name) {
            // With no `\fi`, all the rest would be lost.
            let is_closed = self.search.next("\\fi", self.out.used()).is_some();
            let value = value.filter(|_| is_closed);
            self.skipping += usize::from(value == Some(false));
            self.conditions.push(value);
        } else if name == "else" || name == "fi" {
            let value = self.conditions.pop().flatten();
            self.skipping -= usize::from(value == Some(false));
            if name == "else" {
                self.skipping += usize::from(value == Some(true));
                self.conditions.push(value.map(|value| !value));
            }
        } else {
            return false;
        }
        let rest = self.input.rest(after);
        // Either branch of a condition that is not decided is shown, with a space between them.
        if value == Some(true) {
            self.input.pass(&mut after, rest.len() - rest.trim_start_matches(' ').len());
        }
        self.input.seek(after);
        true
    }

    /// Takes a definition or a macro's use. `None` leaves the command to the second pass.
    fn command(&mut self, name: &'a str, command: Range<usize>, mut cursor: Cursor) -> Option<()> {
        if let Some(known) = self.macros.get(name) {
            self.input
                .spend(known.body.iter().map(|stretch| stretch.len() + 1).sum::<usize>() + 8)?;
            return self.apply(known.clone(), command, cursor);
        }
        let setting = [("true", true), ("false", false)].into_iter().find_map(|(end, value)| {
            name.strip_suffix(end).filter(|flag| self.flags.contains_key(flag)).zip(Some(value))
        });
        match name {
            _ if setting.is_some() => self.flags.extend(setting),
            _ if is_in(DEFINERS, name) => self.define(&mut cursor)?,
            "def" | "gdef" | "edef" | "xdef" => self.define_plain(&mut cursor)?,
            "newif" => {
                let flag = self.command_name(&mut cursor)?.strip_prefix("if")?;
                self.flags.entry(flag).or_insert(false);
            }
            "let" => {
                self.command_name(&mut cursor)?;
                self.input.skip_space(&mut cursor)?;
                let has_sign = self.input.rest(cursor).starts_with('=');
                self.input.pass(&mut cursor, has_sign.into());
                self.input.argument(&mut cursor)?;
            }
            // These stand inside formulas too, which the second pass shows as they are.
            "label" => drop(self.input.argument(&mut cursor)?),
            "nonumber" | "notag" | "xspace" => {}
            _ => return None,
        }
        self.input.seek(cursor);
        Some(())
    }

    fn apply(&mut self, known: Macro, command: Range<usize>, mut cursor: Cursor) -> Option<()> {
        let mut arguments = Vec::new();
        if let Some(default) = known.default {
            arguments.push(self.input.option(&mut cursor).unwrap_or(default));
        }
        while arguments.len() < known.arguments {
            arguments.push(self.input.argument(&mut cursor)?);
        }
        let mut expansion = Vec::new();
        for mut stretch in known.body {
            let start = stretch.start;
            for (at, _) in self.source[stretch.clone()].match_indices('#') {
                let at = start + at;
                let digit =
                    self.source[at + 1..stretch.end].chars().next().and_then(|c| c.to_digit(10));
                let Some(argument) =
                    digit.and_then(|digit| arguments.get((digit as usize).checked_sub(1)?))
                else {
                    continue;
                };
                self.input.spend(argument.iter().map(|stretch| stretch.len() + 1).sum())?;
                expansion.push(stretch.start..at);
                expansion.extend(argument.iter().cloned());
                stretch.start = at + 2;
            }
            expansion.push(stretch);
        }
        self.input.seek(cursor);
        self.input.push(expansion);
        self.out.call(command);
        Some(())
    }

    /// `\newcommand{\name}[2][default]{body}`
    fn define(&mut self, cursor: &mut Cursor) -> Option<()> {
        let has_star = self.input.rest(*cursor).starts_with('*');
        self.input.pass(cursor, has_star.into());
        let name = self.command_name(cursor)?;
        let count = self
            .input
            .option(cursor)
            .and_then(|count| self.source[count.first()?.clone()].trim().parse().ok());
        let default = self.input.option(cursor);
        let body = self.input.argument(cursor)?;
        self.keep(name, Macro { body, arguments: count.unwrap_or(0_usize).min(9), default });
        Some(())
    }

    /// `\def\name#1#2{body}`
    fn define_plain(&mut self, cursor: &mut Cursor) -> Option<()> {
        let name = self.command_name(cursor)?;
        let rest = self.input.rest(*cursor);
        let pattern = rest[..rest.floor_char_boundary(100)].split_once('{')?.0;
        self.input.pass(cursor, pattern.len());
        let body = self.input.argument(cursor)?;
        if pattern.trim().bytes().all(|byte| byte == b'#' || byte.is_ascii_digit()) {
            self.keep(
                name,
                Macro { body, arguments: pattern.matches('#').count().min(9), default: None },
            );
        }
        Some(())
    }

    fn keep(&mut self, name: &'a str, known: Macro) {
        let uses = |word: &str| {
            known.body.iter().any(|stretch| self.source[stretch.clone()].contains(word))
        };
        let calls_itself = known.body.iter().any(|stretch| {
            let body = &self.source[stretch.clone()];
            body.match_indices('\\').any(|(at, _)| name_of(&body[at..]) == name)
        });
        if !is_structure(name) && !calls_itself && !PROGRAMMING.into_iter().any(uses) {
            self.macros.insert(name, known);
        }
    }

    /// The `name` in `\name` or `{\name}`.
    fn command_name(&mut self, cursor: &mut Cursor) -> Option<&'a str> {
        let argument = self.input.argument(cursor)?;
        self.source[argument.first()?.clone()].trim().strip_prefix('\\')
    }
}
