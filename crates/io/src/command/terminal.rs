//! Users' text, made safe for a terminal.

use std::borrow::Cow;

/// The text with each control character, except tabs and line ends, replaced by a visible symbol.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_unsafe = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let symbol = |c: char| match c {
        '\r' | '\x0b' | '\x0c' | '\u{85}' => '\n',
        '\0'..' ' if is_unsafe(c) => {
            char::from_u32(0x2400 + u32::from(c)).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        _ if is_unsafe(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.replace("\r\n", "\n").chars().map(symbol).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_become_symbols_and_line_ends_stay() {
        assert_eq!(printable("\x1b[1ma\tb\r\nc\rd\u{9b}\x7f"), "␛[1ma\tb\nc\nd\u{fffd}\u{fffd}");
    }
}
