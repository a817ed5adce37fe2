//! Keeping passwords and keys out of the addresses that we show or store.

const HIDDEN: &str = "***";
/// The parameters of a query whose values are no secret. Any other may be a key or a signature.
const PUBLIC_PARAMETERS: [&str; 6] = ["dl", "download", "export", "format", "raw", "revision"];

/// An address without its user name and password, and with the values in its query hidden. It need
/// not be valid, since an invalid one is shown in an error.
pub fn without_credentials(url: &str) -> String {
    let (scheme, rest) = match url.split_once("://") {
        Some((scheme, _)) if !scheme.contains(['@', '/', '?']) => url.split_at(scheme.len() + 3),
        _ => ("", url),
    };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    match rest.rsplit_once('@') {
        Some((user, rest)) if user.len() < authority.len() => {
            format!("{scheme}{}", hide_query(rest))
        }
        // Either the path or the query has an `@`, or the password has a `/` or a `?` that should
        // have been escaped. A URL parser would take the start of that password for the host's port.
        Some((before, rest)) if authority.contains([':', '@']) => {
            if before.contains('?') {
                format!("{scheme}{HIDDEN}")
            } else {
                format!("{scheme}{HIDDEN}@{}", hide_query(rest))
            }
        }
        _ => format!("{scheme}{}", hide_query(rest)),
    }
}

/// The address without its fragment, and with the values in its query hidden.
fn hide_query(url: &str) -> String {
    let url = url.split('#').next().unwrap_or_default();
    let Some((path, query)) = url.split_once('?') else { return url.to_owned() };
    let hide = |parameter: &str| match parameter.split_once('=') {
        Some((name, _)) if PUBLIC_PARAMETERS.contains(&name) => parameter.to_owned(),
        Some((name, _)) => format!("{name}={HIDDEN}"),
        None => HIDDEN.to_owned(),
    };
    let parameters: Vec<String> = query.split('&').map(hide).collect();
    format!("{path}?{}", parameters.join("&"))
}

/// A message in which each address is [`without_credentials`]. It is for messages that quote what a
/// user wrote.
pub fn hide_credentials(message: &str) -> String {
    let hide = |part: &str| {
        let word = part.trim_end_matches(|c: char| c.is_whitespace() || "`\",;:".contains(c));
        let ending = &part[word.len()..];
        if word.contains("://") { without_credentials(word) + ending } else { part.to_owned() }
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
