//! What the start of a line of reStructuredText shows by itself.

/// A field's name has at most this many bytes.
const MAX_NAME: usize = 200;

/// The bullet or number that opens a list item, such as `*`, `3.`, `(b)` or `#.`.
pub(super) fn item(line: &str) -> Option<&str> {
    let start = &line[..line.floor_char_boundary(12)];
    let marker =
        start.split([' ', '\t']).next().filter(|word| word.len() < start.len() || *word == line)?;
    let numeral = match marker.strip_prefix('(') {
        Some(rest) => rest.strip_suffix(')'),
        None => marker.strip_suffix(['.', ')']),
    };
    let is_numeral = |numeral: &str| {
        let is_all =
            |letters: &str| !numeral.is_empty() && numeral.chars().all(|c| letters.contains(c));
        let is_letter = numeral.len() == 1
            && numeral.starts_with(|c: char| c.is_ascii_alphabetic() || c == '#');
        is_letter || is_all("0123456789") || is_all("ivx") || is_all("IVX")
    };
    (is_bullet(marker) || marker != line && numeral.is_some_and(is_numeral)).then_some(marker)
}

pub(super) fn is_bullet(marker: &str) -> bool {
    matches!(marker, "*" | "-" | "+" | "•" | "‣" | "⁃")
}

/// A row of one mark, as above or below a title.
pub(super) fn is_adornment(line: &str) -> bool {
    let is_row =
        |first: &u8| first.is_ascii_punctuation() && line.bytes().all(|byte| byte == *first);
    line.as_bytes().first().is_some_and(is_row) && line != "::" && line != ".."
}

/// The top border of a grid table or of a simple table.
pub(super) fn is_table(line: &str) -> bool {
    let is_made_of = |marks: &str| line.chars().all(|c| marks.contains(c));
    line.starts_with("+-") && is_made_of("+-")
        || line.starts_with('=') && is_made_of("= ") && line.contains(' ')
}

/// The name in `:name: value`.
pub(super) fn field(line: &str) -> Option<&str> {
    let rest = line.strip_prefix(':')?;
    let (name, _) = rest[..rest.floor_char_boundary(MAX_NAME)].split_once(':')?;
    let value = &rest[name.len() + 1..];
    let is_name = !name.is_empty() && !name.starts_with(' ');
    (is_name && (value.is_empty() || value.starts_with([' ', '\t']))).then_some(name)
}
