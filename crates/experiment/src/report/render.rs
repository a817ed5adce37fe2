//! A table in each format. Every one escapes all the text that it is given.

mod html;
mod latex;
mod markdown;
mod terminal;

pub(crate) use html::{escape as escape_html, html};
pub(crate) use latex::{FIRST_LINE as LATEX_FIRST_LINE, latex};
pub(crate) use markdown::markdown;
pub(crate) use terminal::{plain, terminal};

/// Rewrites `text` with a format's replacements. Control characters become spaces, since a line
/// break would end a row, and an escape code would reach the terminal.
fn escape_with(text: &str, replacement: impl Fn(char) -> Option<&'static str>) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match replacement(character) {
            Some(replacement) => escaped.push_str(replacement),
            None if character.is_control() => escaped.push(' '),
            None => escaped.push(character),
        }
    }
    escaped
}
