//! YAML or TOML at the top of a Markdown file.

/// Where the front matter ends, if the text has any, and the title that it gives.
pub(super) fn front_matter(text: &str) -> Option<(usize, Option<String>)> {
    let (opener, body) = text.trim_start().split_once('\n')?;
    let mark = Some(opener.trim_end()).filter(|mark| ["---", "+++"].contains(mark))?;
    let mut length = 0;
    for line in body.split_inclusive('\n') {
        if line.trim_end() == mark || line.trim_end() == "..." {
            let end = text.len() - body.len() + length + line.len();
            let body = &body[..length];
            return (mark == "+++" || is_yaml(body)).then(|| (end, title(body)));
        }
        length += line.len();
    }
    None
}

/// `---` is also a rule, so what follows it must start with a key. A sentence may start with "Note:", so
/// no later line may be words, and after a capitalised key none may be blank or a heading.
fn is_yaml(body: &str) -> bool {
    let key = |line: &str| {
        let (key, value) = line.split_once(':')?;
        (value.is_empty() || value.starts_with([' ', '\t'])).then_some(key.len())
    };
    let mut lines = body.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let Some(first) = lines.next().and_then(|line| Some(line[..key(line)?].trim())) else {
        return false;
    };
    if !first.starts_with(char::is_uppercase) && !first.contains(' ') {
        return lines.all(|line| key(line).is_some() || !line.starts_with(char::is_alphabetic));
    }
    body.lines().all(|line| key(line).is_some() || line.starts_with([' ', '\t', '-']))
}

/// The value of the top-level key `title`, which may be quoted or go on in indented lines.
fn title(body: &str) -> Option<String> {
    let mut lines = body.lines().take_while(|line| !line.starts_with('['));
    let first = lines.find_map(|line| {
        let (key, value) = line.split_once([':', '='])?;
        key.trim_end().trim_matches('"').eq_ignore_ascii_case("title").then_some(value.trim())
    })?;
    let mut value = if first.starts_with(['>', '|']) { String::new() } else { first.to_owned() };
    for line in lines.take_while(|line| line.starts_with([' ', '\t'])) {
        value.extend([" ", line.trim()]);
    }
    let value = value.trim();
    if let Some(quoted) = value.strip_prefix('\'') {
        return Some(quoted.rsplit_once('\'')?.0.replace("''", "'"));
    }
    // Both languages escape a string in double quotes as JSON does.
    let mut strings = serde_json::Deserializer::from_str(value).into_iter::<String>();
    match strings.next() {
        Some(Ok(title)) if !title.is_empty() => Some(title),
        _ => value.split(" #").next().map(|title| title.trim_matches('"').to_owned()),
    }
}
