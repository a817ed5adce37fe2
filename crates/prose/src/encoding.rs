//! The encoding that a file's own markup declares.

use encoding_rs::Encoding;
use html5gum::{Token, Tokenizer};

/// A declaration is sought in this many bytes at the start.
const REACH: usize = 1 << 16;

/// The encoding that these bytes declare in an XML declaration, a `<meta>` tag or LaTeX's `inputenc`.
/// `None` if they declare none, or are UTF-8 whatever they declare: an editor that saves a file as
/// UTF-8 leaves the old declaration in place.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(REACH)]);
    let label = match start.trim_start() {
        html if html.starts_with('<') => in_xml(html).or_else(|| in_meta(html))?,
        latex => in_latex(latex)?,
    };
    let encoding = Encoding::for_label_no_replacement(label.as_bytes())?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    let declares_unicode = encoding.output_encoding() == encoding_rs::UTF_8;
    let is_utf8 = !bytes.is_ascii() && dsgseg_io::is_meant_as_utf8(bytes);
    if declares_unicode || is_utf8 { None } else { Some(encoding) }
}

fn in_xml(text: &str) -> Option<String> {
    value_of("encoding", text.strip_prefix("<?xml")?.split('>').next()?)
}

fn in_meta(html: &str) -> Option<String> {
    Tokenizer::new(html).find_map(|Ok(token)| {
        let Token::StartTag(tag) = token else { return None };
        let get = |name: &str| {
            let value = tag.attributes.get(name.as_bytes()).filter(|_| *tag.name == b"meta")?;
            Some(String::from_utf8_lossy(&value.value).to_ascii_lowercase())
        };
        get("charset").or_else(|| get("http-equiv").and(value_of("charset", &get("content")?)))
    })
}

fn in_latex(text: &str) -> Option<String> {
    let option = text.lines().find_map(|line| {
        Some(line.trim_start().strip_prefix("\\usepackage[")?.split_once("]{inputenc}")?.0)
    })?;
    Some(match option {
        "latin9" => "l9".into(),
        "applemac" => "macintosh".into(),
        "ansinew" => "cp1252".into(),
        label => label.into(),
    })
}

/// The value in `name=value` or `name="value"`.
fn value_of(name: &str, text: &str) -> Option<String> {
    let value = text.split_once(name)?.1.trim_start().strip_prefix('=')?;
    let marks = [' ', '"', '\'', ';'];
    value.trim_start_matches(marks).split(marks).next().map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_declaration_is_read() {
        for start in [
            "<html><!-- <meta charset=koi8-r> --><META CHARSET=' ISO-8859-15'>",
            "\n<meta http-equiv=Content-Type content='text/html; Charset=iso-8859-15'>",
            "<?xml version='1.0' encoding = 'ISO-8859-15'?><meta charset=koi8-r>",
            "%\\usepackage[koi8-r]{inputenc}\n\\usepackage[latin9]{inputenc}\n",
        ] {
            let bytes = [start.as_bytes(), b"20 \xa4"].concat();
            assert_eq!(declared_encoding(&bytes), Some(encoding_rs::ISO_8859_15), "{start}");
        }
    }

    #[test]
    fn a_declaration_that_cannot_be_true_is_passed_over() {
        for bytes in [
            "<meta charset=latin1>café".as_bytes(),
            b"<meta charset=latin1>caf\xc3\xa9 cr\xc3\xa8me \xe9",
            b"<meta charset=utf-16>caf\xe9",
            b"<meta charset=nonsense>caf\xe9",
            b"Write <meta charset=koi8-r> in the caf\xe9.",
        ] {
            assert_eq!(declared_encoding(bytes), None, "{}", bytes.escape_ascii());
        }
    }
}
