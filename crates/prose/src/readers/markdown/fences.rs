//! Which lines of Markdown are fenced code.

/// Follows the code fences of a text, line by line. It holds the open fence's character and length.
#[derive(Default)]
pub(super) struct Fences(Option<(char, usize)>);

impl Fences {
    pub(super) fn is_left_open(block: &str) -> bool {
        let mut fences = Self::default();
        for line in block.lines() {
            fences.take(line.trim_start_matches(['>', ' ', '\t']).trim_end());
        }
        fences.0.is_some()
    }

    /// Returns whether this trimmed line is code, or one of its fences.
    pub(super) fn take(&mut self, line: &str) -> bool {
        // A fence may open on the first line of a list item.
        let is_marker = |c: char| c.is_ascii_digit() || "-*+.) ".contains(c);
        let line = if self.0.is_none() { line.trim_start_matches(is_marker) } else { line };
        let mark = line.chars().next().filter(|c| "`~".contains(*c));
        let fence = mark.map(|mark| (mark, line.len() - line.trim_start_matches(mark).len()));
        match (self.0, fence.filter(|&(_, length)| length >= 3)) {
            (None, Some((_, length))) if line[length..].contains('`') => return false,
            (None, fence) => self.0 = fence,
            (Some(open), Some((mark, length)))
                if open.0 == mark && length >= open.1 && length == line.len() =>
            {
                self.0 = None;
                return true;
            }
            _ => {}
        }
        self.0.is_some()
    }
}
