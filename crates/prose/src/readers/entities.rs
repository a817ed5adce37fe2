//! Character references, such as `&eacute;` and `&#146;`, as a browser reads them.

use std::ops::Range;

use html5gum::{Token, Tokenizer};

/// The bytes of each reference in `text`, and what it stands for.
pub(super) fn entities(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    text.match_indices('&').filter_map(|(start, _)| {
        let name = text[start + 1..]
            .bytes()
            .take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'#');
        let mut end = start + 1 + name.count();
        end += usize::from(text[end..].starts_with(';'));
        let seen = Tokenizer::new(&text[start..end]).find_map(|Ok(token)| match token {
            Token::String(seen) => Some(String::from_utf8_lossy(&seen).into_owned()),
            _ => None,
        })?;
        (seen != text[start..end]).then_some((start..end, seen))
    })
}

pub(super) fn decoded(text: &str) -> String {
    let (mut all, mut copied) = (String::new(), 0);
    for (range, seen) in entities(text) {
        all.extend([&text[copied..range.start], &seen]);
        copied = range.end;
    }
    all + &text[copied..]
}
