//! Keeping passwords and keys out of the addresses that we show or store.

const HIDDEN: &str = "***";
/// The parameters of a query whose values are no secret. Any other may be a key or a signature.
const PUBLIC_PARAMETERS: [&str; 6] = ["dl", "download", "export", "format", "raw", "revision"];

/// An address without its user name and password, and with the values in its query hidden. It need
/// not be valid, since an invalid one is shown in an error.
pub fn without_credentials(url: &str) -> String {
    let is_scheme = |scheme: &str| !scheme.contains(['@', '/', '?']);
    let start = url.split_once("://").filter(|it| is_scheme(it.0)).map_or(0, |it| it.0.len() + 3);
    let (scheme, rest) = url.split_at(start);
    let authority = rest.find(['/', '?', '#']).unwrap_or(rest.len());
    let (mark, rest) = match rest.rfind('@') {
        Some(at) if at < authority => (String::new(), &rest[at + 1..]),
        // Either the path has an `@`, or the password has a `/` that should have been escaped.
        Some(at) if rest[..authority].contains([':', '@']) => {
            // In the first case the query may have begun already.
            let rest = if rest[..at].contains('?') { "" } else { &rest[at..] };
            (HIDDEN.to_owned(), rest)
        }
        _ => (String::new(), rest),
    };
    let rest = rest.split('#').next().unwrap_or_default();
    let Some((path, query)) = rest.split_once('?') else { return format!("{scheme}{mark}{rest}") };
    let parameters = query.split('&').map(|parameter| match parameter.split_once('=') {
        Some((name, _)) if PUBLIC_PARAMETERS.contains(&name) => parameter.to_owned(),
        Some((name, _)) => format!("{name}={HIDDEN}"),
        None => HIDDEN.to_owned(),
    });
    format!("{scheme}{mark}{path}?{}", Vec::from_iter(parameters).join("&"))
}

/// A message in which each address is [`without_credentials`]. It is for messages that quote what a
/// user wrote.
pub fn hide_credentials(message: &str) -> String {
    let hide = |part: &str| {
        let word = part.trim_end_matches(|c: char| c.is_whitespace() || "`\",;:".contains(c));
        match word.contains("://") {
            true => without_credentials(word) + &part[word.len()..],
            false => part.to_owned(),
        }
    };
    message.split_inclusive(char::is_whitespace).map(hide).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_and_keys_are_hidden_however_they_are_written() {
        for (url, shown) in [
            ("https://ann:secret@hub.test/a/b", "https://hub.test/a/b"),
            ("https://secret@hub.test:8443", "https://hub.test:8443"),
            ("https://ann:se@cret@hub.test/a", "https://hub.test/a"),
            ("https://ann:se/cr#et@hub.test/a", "https://***@hub.test/a"),
            ("https://ann:se?cret@hub.test/a", "https://***"),
            ("ann:secret@hub.test/a", "hub.test/a"),
            (
                "https://hub.test/a?dl=1&Signature=secret&secret",
                "https://hub.test/a?dl=1&Signature=***&***",
            ),
            ("https://hub.test/a#secret", "https://hub.test/a"),
            ("https://hub.test/repo@v1/a", "https://hub.test/repo@v1/a"),
        ] {
            assert_eq!(without_credentials(url), shown);
        }
    }

    #[test]
    fn only_the_addresses_in_a_message_change() {
        let message =
            "no vectors called `https://ann:secret@hub.test/a?key=secret`; ask ann@hub.test?";
        let expected = "no vectors called `https://hub.test/a?key=***`; ask ann@hub.test?";
        assert_eq!(hide_credentials(message), expected);
    }
}
