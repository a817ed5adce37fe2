//! The text that is still to be expanded, as a stack of stretches of the source.

use std::ops::Range;

/// A macro's body or argument. All that expansion can give is somewhere in the source.
pub(super) type Stretches = Vec<Range<usize>>;

pub(super) struct Input<'a> {
    source: &'a str,
    /// The last is read first. None is empty.
    stack: Stretches,
    /// How many more bytes may be searched or put back. It bounds what runaway macros can cost.
    budget: usize,
}

/// A place in the input: how many stretches are left, and where the last of them starts.
#[derive(Clone, Copy)]
pub(super) struct Cursor(usize, usize);

impl<'a> Input<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let stack: Vec<_> = (!source.is_empty()).then_some(0..source.len()).into_iter().collect();
        Self { source, stack, budget: 8 * source.len() + (1 << 14) }
    }

    /// The stretch that is read next.
    pub(super) fn top(&self) -> Option<Range<usize>> {
        self.stack.last().cloned()
    }

    pub(super) fn cursor(&self) -> Cursor {
        Cursor(self.stack.len(), self.top().map_or(0, |top| top.start))
    }

    /// The text from the cursor to the end of its stretch.
    pub(super) fn rest(&self, cursor: Cursor) -> &'a str {
        cursor.0.checked_sub(1).map_or("", |place| &self.source[cursor.1..self.stack[place].end])
    }

    /// Moves the cursor past this many bytes of its stretch, and returns them.
    pub(super) fn pass(&self, cursor: &mut Cursor, length: usize) -> Range<usize> {
        let passed = cursor.1..cursor.1 + length;
        cursor.1 += length;
        if cursor.0 > 0 && self.rest(*cursor).is_empty() {
            let below = cursor.0.checked_sub(2).map_or(0, |place| self.stack[place].start);
            *cursor = Cursor(cursor.0 - 1, below);
        }
        passed
    }

    /// Drops all that is before the cursor.
    pub(super) fn seek(&mut self, cursor: Cursor) {
        self.stack.truncate(cursor.0);
        if let Some(top) = self.stack.last_mut() {
            top.start = cursor.1;
        }
    }

    /// Puts stretches before the rest of the input.
    pub(super) fn push(&mut self, stretches: Stretches) {
        self.stack.extend(stretches.into_iter().rev().filter(|stretch| !stretch.is_empty()));
    }

    /// `None` once the budget is spent.
    pub(super) fn spend(&mut self, bytes: usize) -> Option<()> {
        self.budget = self.budget.saturating_sub(bytes);
        (self.budget > 0).then_some(())
    }

    /// Moves past white space and comments.
    pub(super) fn skip_space(&mut self, cursor: &mut Cursor) -> Option<()> {
        loop {
            self.spend(0)?;
            let rest = self.rest(*cursor);
            let length = if rest.starts_with('%') {
                rest.find('\n').unwrap_or(rest.len())
            } else {
                rest.len() - rest.trim_start().len()
            };
            if length == 0 {
                return Some(());
            }
            self.spend(length)?;
            self.pass(cursor, length);
        }
    }

    /// The next group without its braces, or else the next command or character.
    pub(super) fn argument(&mut self, cursor: &mut Cursor) -> Option<Stretches> {
        self.skip_space(cursor)?;
        let rest = self.rest(*cursor);
        let length = match rest.chars().next()? {
            '{' => return self.enclosed(cursor, b'}'),
            '}' => return None,
            '\\' => 1 + super::verbatim::name_of(rest).len(),
            other => other.len_utf8(),
        };
        Some([self.pass(cursor, length)].into_iter().collect::<Vec<_>>())
    }

    /// What is in the square brackets that come next, if any do.
    pub(super) fn option(&mut self, cursor: &mut Cursor) -> Option<Stretches> {
        let mut ahead = *cursor;
        self.skip_space(&mut ahead)?;
        let inside =
            self.rest(ahead).starts_with('[').then(|| self.enclosed(&mut ahead, b']'))??;
        *cursor = ahead;
        Some(inside)
    }

    /// The cursor is at an opening bracket.
    fn enclosed(&mut self, cursor: &mut Cursor, closer: u8) -> Option<Stretches> {
        self.pass(cursor, 1);
        let (mut inside, mut depth) = (Vec::new(), 0_usize);
        while cursor.0 > 0 {
            let (rest, mut at) = (self.rest(*cursor).as_bytes(), 0);
            while at < rest.len() && (depth > 0 || rest[at] != closer) {
                match rest[at] {
                    b'\\' => at += 1,
                    b'{' => depth += 1,
                    b'}' => depth = depth.saturating_sub(1),
                    // In an address, `%20` starts no comment.
                    b'%' if !rest
                        .get(at + 1..at + 3)
                        .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)) =>
                    {
                        at += rest[at..].iter().take_while(|byte| **byte != b'\n').count();
                    }
                    _ => {}
                }
                at += 1;
            }
            self.spend(at.min(rest.len()) + 1)?;
            if at < rest.len() {
                inside.push(cursor.1..cursor.1 + at);
                self.pass(cursor, at + 1);
                return Some(inside);
            }
            inside.push(self.pass(cursor, rest.len()));
        }
        None
    }
}
