//! Keeping broken wikitext from upsetting the parser.

/// Each opening mark, with the mark that closes it.
const PAIRS: [(&str, &str); 4] = [("{{", "}}"), ("[[", "]]"), ("{|", "\n|}"), ("<ref", "</ref")];
/// Up to so many unclosed marks are left to the parser, which judges them better than we do.
const FEW: usize = 6;

/// A copy with a digit for each byte that is not ASCII. On broken markup the parser may slice its input
/// inside a character, and would panic.
pub(super) fn as_ascii(text: &str) -> String {
    text.bytes()
        .map(|byte| char::from(if byte.is_ascii() { byte } else { b'0' + byte % 10 }))
        .collect()
}

/// At least the depth of the templates, links, tables, footnotes and lists.
pub(super) fn nesting(text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for (at, pair) in text.as_bytes().windows(2).enumerate() {
        let mut list = 0;
        match pair {
            b"{{" | b"[[" | b"{|" | b"<r" => depth += 1,
            b"}}" | b"]]" | b"|}" | b"/r" | b"/>" => depth = depth.saturating_sub(1),
            [b'\n', _] => {
                list = text[at + 1..].bytes().take_while(|it| b"*#:;".contains(it)).count()
            }
            _ => {}
        }
        deepest = deepest.max(depth + list);
    }
    deepest.max(text.bytes().take_while(|it| b"*#:;".contains(it)).count())
}

/// Turns opening marks that are never closed into plain text, if there are many. Each one doubles the
/// parser's work, since it reads to the end and then starts again after the mark. `text` is ASCII.
pub(super) fn without_unclosed(text: String) -> String {
    let (mut open, mut unclosed) = (Vec::new(), Vec::new());
    let (mut counts, mut at) = ([0_usize; PAIRS.len()], 0);
    while at < text.len() {
        let rest = &text[at..];
        let closes = |&kind: &usize| counts[kind] > 0 && rest.starts_with(PAIRS[kind].1);
        // A template often ends with a bar on a line of its own.
        if let Some(kind) = (0..PAIRS.len()).find(closes).filter(|_| !rest.starts_with("\n|}}")) {
            while let Some((inner, start)) = open.pop() {
                counts[inner] -= 1;
                if inner == kind {
                    break;
                }
                unclosed.push(start);
            }
            at += PAIRS[kind].1.len();
        } else if let Some(kind) = PAIRS.iter().position(|pair| rest.starts_with(pair.0)) {
            let mut tag = rest.as_bytes().windows(2).take(200);
            if !(rest.starts_with('<') && tag.find(|pair| pair[1] == b'>') == Some(b"/>")) {
                open.push((kind, at));
                counts[kind] += 1;
            }
            at += PAIRS[kind].0.len();
        } else {
            at += 1;
        }
    }
    unclosed.extend(open.into_iter().map(|(_, start)| start));
    if unclosed.len() <= FEW {
        return text;
    }
    let mut bytes = text.into_bytes();
    for start in unclosed {
        bytes[start..start + 2].fill(b'(');
    }
    String::from_utf8(bytes).expect("only ASCII was replaced")
}

#[cfg(test)]
mod tests {
    use crate::readers::wikitext::Wiki;

    #[test]
    fn many_unclosed_marks_are_text_and_the_rest_is_still_markup() {
        for mark in ["{{", "{{{", "{{a|", "[[a|", "<ref>", "{{a|[[b| ]]", "\n{|\n|"] {
            let page =
                format!("{}\n\nIt [[rain|rains]].{{{{cite}}}}<ref name=a />", mark.repeat(60));
            let read = Wiki::new(&[], &[]).read(&page).unwrap_or_else(|| panic!("{mark}"));
            assert!(read.visible.of(0..page.len()).ends_with("It rains."), "{mark}");
        }
    }
}
