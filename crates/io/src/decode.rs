//! Turning a file's bytes into text, whatever their encoding.

use std::borrow::Cow;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use crate::{Error, Result, binary_format};

/// Decodes text by its byte-order mark, which is dropped, or else as `encoding`, or else as
/// [`guess_encoding`] finds, with a note in the log. Line ends and accents are left as they are.
/// `origin` names the bytes in messages.
pub fn decode(
    bytes: Vec<u8>,
    encoding: Option<&'static Encoding>,
    origin: &Path,
) -> Result<String> {
    let stated = Encoding::for_bom(&bytes).map(|(marked, _)| marked).or(encoding);
    let encoding = stated.unwrap_or_else(|| guess_encoding(&bytes));
    let (text, is_damaged) = encoding.decode_with_bom_removal(&bytes);
    let is_guessed = stated.is_none() && encoding != UTF_8;

    // A PDF extractor leaves a NUL for each ligature that it does not know, so otherwise sound text
    // may have one in 20 bytes. Any other NUL means a binary file.
    let nuls = text.matches('\0').count();
    let allowed_nuls = if is_guessed || is_damaged { 0 } else { text.len() / 20 };
    if nuls > allowed_nuls || infer::archive::is_pdf(&bytes) {
        let format = if stated.is_none() { binary_format(&bytes) } else { None };
        return Err(Error::Binary { path: origin.into(), format });
    }
    if is_damaged {
        let before_damage = if encoding == UTF_8 {
            bytes.utf8_chunks().next().map(|chunk| chunk.valid())
        } else {
            text.split(char::REPLACEMENT_CHARACTER).next()
        };
        let line = before_damage.unwrap_or_default().split('\n').count();
        return Err(Error::Encoding { path: origin.into(), line, encoding: encoding.name() });
    }
    if is_guessed {
        let (origin, name) = (origin.display(), encoding.name());
        tracing::warn!(
            "{origin} is not UTF-8, and was read as {name}; `--encoding` overrides that guess"
        );
    }
    match text {
        // The bytes are already the text, so reuse their buffer instead of copying the file.
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            Ok(String::from_utf8(bytes).unwrap_or_default())
        }
        text => Ok(text.into_owned()),
    }
}

/// The likeliest encoding of bytes that do not state theirs.
pub fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    if is_meant_as_utf8(bytes) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// Whether the bytes are UTF-8, whole or damaged. The detector cannot say: it rules UTF-8 out on one
/// bad byte, and any other encoding would garble the rest of the text.
pub fn is_meant_as_utf8(bytes: &[u8]) -> bool {
    let Err(error) = str::from_utf8(bytes) else { return true };
    let is_cut_short = error.error_len().is_none() && bytes.len() - error.valid_up_to() > 1;

    let (mut valid, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        let mut previous = ' ';
        for character in chunk.valid().chars() {
            // `ß“` in Windows-1252 is valid UTF-8 by chance, but no Latin word goes on in that script.
            let is_latin_or_symbol =
                matches!(character, '\0'..='\u{24f}' | '\u{1e00}'..='\u{2bff}');
            if !character.is_ascii() && (is_latin_or_symbol || !previous.is_ascii_alphabetic()) {
                valid += 1;
            }
            previous = character;
        }
        if !chunk.invalid().is_empty() {
            invalid += 1;
        }
    }
    is_cut_short || valid >= invalid
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const TEXT: &str = "The café’s “naïve” menu\r\ncosts €5.";

    fn decoded(bytes: impl Into<Vec<u8>>, label: &str) -> std::result::Result<String, String> {
        let encoding = Encoding::for_label(label.as_bytes());
        decode(bytes.into(), encoding, Path::new("f")).map_err(|error| error.to_string())
    }

    fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }

    #[test]
    fn a_mark_or_the_users_word_decides_the_encoding() {
        let marked = format!("\u{feff}{TEXT}");
        for (bytes, label) in [
            (TEXT.into(), ""),
            (marked.clone().into_bytes(), "latin1"),
            (utf16(&marked, u16::to_le_bytes), ""),
            (utf16(&marked, u16::to_be_bytes), ""),
            (utf16(TEXT, u16::to_le_bytes), "utf-16le"),
            (utf16(TEXT, u16::to_be_bytes), "utf-16be"),
        ] {
            assert_eq!(decoded(bytes, label).unwrap(), TEXT);
        }
        assert_eq!(decoded(*b"caf\xe9", "koi8-r").unwrap(), "cafИ");
    }

    #[test]
    fn legacy_encodings_are_guessed() {
        for (label, text) in [
            ("windows-1252", TEXT),
            ("windows-1252", "It is Chloé’s turn."),
            ("windows-1252", "Das Haus ist „groß“ genug."),
            ("windows-1252", "Das Haus ist »groß« genug."),
            ("windows-1252", "They met at the “CAFÉ” by the river."),
            ("windows-1250", "Pszczoły śpią w kłębie i żywią się miodem, który zebrały wcześniej."),
            (
                "windows-1254",
                "Arılar kışı sıkı bir küme içinde geçirir ve yazın topladığı balı yer.",
            ),
            ("windows-1251", "Пчёлы зимуют в клубе и питаются мёдом, собранным летом."),
            ("gbk", "蜜蜂在冬天紧紧地挤在一起，靠夏天采集的蜂蜜生活。"),
        ] {
            let bytes = Encoding::for_label(label.as_bytes()).unwrap().encode(text).0;
            assert_eq!(decoded(bytes, "").unwrap(), text);
        }
    }

    #[test]
    fn empty_files_and_a_few_control_bytes_are_text() {
        for text in [
            "",
            "\n",
            "1,1,title\u{1}some text",
            "\u{1b}[1mbold\u{1b}[0m",
            "BMW and MZ",
            "The \0nished compost is spread.",
        ] {
            assert_eq!(decoded(text, "").unwrap(), text);
        }
        assert_eq!(decoded("\u{feff}", "").unwrap(), "");
    }

    #[test]
    fn what_cannot_be_read_is_refused_with_its_cause() {
        let cases: [(&[u8], &str, &str); 11] = [
            (b"caf\xc3\xa9\nit\xe2\x80s open", "", "f: line 2 is not valid UTF-8"),
            (b"caf\xc3\xa9\nna\xc3", "", "f: line 2 is not valid UTF-8"),
            (b"\xef\xbf\xbd caf\xc3\xa9\n\n\x92s", "", "f: line 3 is not valid UTF-8"),
            (b"cut in a quote\xe2\x80", "", "f: line 1 is not valid UTF-8"),
            (b"\x1f\x8b\x08\0\0\0\0\0", "", "f is a binary file (gz), not text"),
            (b"%PDF-1.7\n", "", "f is a PDF file, not text"),
            (b"T\0h\0e\0", "", "no byte-order mark, pass `--encoding utf-16le`"),
            (b"caf\xc3\xa9\nna\xc3", "utf-8", "f: line 2 is not valid UTF-8"),
            (b"\xef\xbb\xbfcaf\xe9", "", "f: line 1 is not valid UTF-8"),
            (b"\xff\xfea\0b", "", "f: line 1 is not valid UTF-16LE"),
            (b"\xff\xfe\0\0a\0\0\0", "", "save it as UTF-8"),
        ];
        for (bytes, label, expected) in cases {
            let message = decoded(bytes, label).unwrap_err();
            assert!(message.contains(expected), "{message}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn printable_text_survives_utf8_and_utf16(text in "\\PC*") {
            prop_assert_eq!(&decoded(text.as_str(), "").unwrap(), &text);
            let marked = utf16(&format!("\u{feff}{text}"), u16::to_le_bytes);
            prop_assert_eq!(decoded(marked, "").unwrap(), text);
        }
    }
}
