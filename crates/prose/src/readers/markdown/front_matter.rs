//! YAML or TOML at the top of a Markdown file.

/// Where the front matter ends, if the text has any.
pub(super) fn front_matter(text: &str) -> Option<usize> {
    let (opener, body) = text.trim_start().split_once('\n')?;
    let mark = Some(opener.trim_end()).filter(|mark| ["---", "+++"].contains(mark))?;
    let mut length = 0;
    for line in body.split_inclusive('\n') {
        if line.trim_end() == mark || line.trim_end() == "..." {
            let end = text.len() - body.len() + length + line.len();
            return (mark == "+++" || is_yaml(&body[..length])).then_some(end);
        }
        length += line.len();
    }
    None
}

/// `---` is also a rule, so what follows it must start with a key. A sentence may start with "Note:", so
/// after a capitalised key, every line must be YAML.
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
        return true;
    }
    body.lines().all(|line| key(line).is_some() || line.starts_with([' ', '\t', '-']))
}
