//! A table, apart from any format.

use dsgseg_metrics::Summary;

/// The text of a cell that has no figure.
pub(crate) const MISSING: &str = "–";

/// The text of a cell whose corpus is unavailable.
pub(crate) const UNAVAILABLE: &str = "n/a";

/// The text of the Seeds cell of a row that has no finished run.
pub(crate) const NOT_RUN: &str = "not run";
pub(crate) const FAILED: &str = "failed";

/// A table for people, and the same figures for programs. All text is plain, never markup.
#[derive(Clone, Default)]
pub(crate) struct Table {
    pub(crate) title: String,
    /// What the figures were measured on: shown before them.
    pub(crate) setup: Vec<(&'static str, String)>,
    pub(crate) header: Vec<String>,
    /// How many leading columns hold text, and so align left.
    pub(crate) text_columns: usize,
    pub(crate) lines: Vec<Line>,
    pub(crate) notes: Vec<String>,
    /// Further notes, for whoever runs the experiment. A paper has no use for them.
    pub(crate) advice: Vec<String>,
    /// The CSV file's records, starting with the field names. It holds none of the paper's figures.
    pub(crate) data: Vec<Vec<String>>,
}

impl Table {
    /// A table whose first column holds names.
    pub(crate) fn new<'a>(title: &str, header: impl IntoIterator<Item = &'a str>) -> Self {
        Self {
            title: title.to_owned(),
            header: strings(header),
            text_columns: 1,
            ..Self::default()
        }
    }

    pub(crate) fn unless_empty(self) -> Option<Self> {
        (!self.lines.is_empty()).then_some(self)
    }

    pub(crate) fn has_paper_lines(&self) -> bool {
        self.lines.iter().any(|line| line.is_paper)
    }

    pub(crate) fn notes_and_advice(&self) -> impl Iterator<Item = &String> {
        self.notes.iter().chain(&self.advice)
    }

    /// A copy with only these columns, in this order.
    pub(crate) fn with_columns(&self, columns: &[usize]) -> Self {
        let mut table = self.clone();
        table.header = columns.iter().map(|&column| self.header[column].clone()).collect();
        for line in &mut table.lines {
            line.cells = columns.iter().map(|&column| line.cells[column].clone()).collect();
        }
        table
    }

    /// The setup as sentences.
    pub(crate) fn setup_text(&self) -> String {
        let sentences = self.setup.iter().map(|(name, value)| format!("{name}: {value}."));
        sentences.collect::<Vec<_>>().join(" ")
    }
}

/// One line of a table, as wide as its header.
#[derive(Clone)]
pub(crate) struct Line {
    pub(crate) cells: Vec<Cell>,
    /// Whether the figures are the paper's, which every format sets apart from ours.
    pub(crate) is_paper: bool,
}

impl Line {
    pub(crate) fn ours(cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self { cells: cells.into_iter().map(Into::into).collect(), is_paper: false }
    }

    pub(crate) fn paper(cells: impl IntoIterator<Item = impl Into<Cell>>) -> Self {
        Self { is_paper: true, ..Self::ours(cells) }
    }
}

/// A figure or a name.
#[derive(Clone, Default)]
pub(crate) struct Cell {
    pub(crate) text: String,
    /// The deviation, printed after "±".
    pub(crate) spread: Option<String>,
    pub(crate) is_best: bool,
}

impl Cell {
    /// A score, or a dash.
    pub(crate) fn score(value: Option<f64>) -> Self {
        value.map_or(MISSING.into(), |value| decimal(value).into())
    }

    /// Mean ± deviation, or a dash.
    pub(crate) fn summary(summary: Option<Summary>) -> Self {
        let spread = summary.and_then(|summary| summary.deviation).map(decimal);
        Self { spread, ..Self::score(summary.map(|summary| summary.mean)) }
    }
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// Whether `own` is the best of `all`, which include it. A figure with no rival is not the best.
pub(crate) fn is_least<T: PartialOrd>(
    own: Option<T>,
    all: impl Iterator<Item = Option<T>>,
) -> bool {
    let all: Vec<T> = all.flatten().collect();
    all.len() > 1 && own.is_some_and(|own| all.iter().all(|other| own <= *other))
}

/// Owned copies of fixed names.
pub(crate) fn strings<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    names.into_iter().map(str::to_owned).collect()
}

/// A score as every table prints it.
pub(crate) fn decimal(value: f64) -> String {
    format!("{value:.2}")
}

/// A difference. It always has a sign, so that it cannot be taken for a score.
pub(crate) fn signed(value: f64) -> String {
    format!("{value:+.2}").replace("-0.00", "+0.00")
}

/// A count with commas between its thousands.
pub(crate) fn grouped(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A CSV field: the value to four decimals, or nothing.
pub(crate) fn field(value: Option<f64>) -> String {
    value.map_or_else(String::new, |value| format!("{value:.4}"))
}

/// Names joined as in a sentence: "a, b and c".
pub(crate) fn listed(names: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut names: Vec<String> = names.into_iter().map(Into::into).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() {
        return last;
    }
    format!("{} and {last}", names.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_lists_read_as_in_print() {
        assert_eq!([999, 3_052_007].map(grouped), ["999", "3,052,007"]);
        assert_eq!([0.9, -0.004, -1.0].map(signed), ["+0.90", "+0.00", "-1.00"]);
        assert_eq!(listed(["a"]), "a");
        assert_eq!(listed(["a", "b", "c"]), "a, b and c");
    }
}
