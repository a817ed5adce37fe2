use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{Error, Result};

/// Files that people mistake for text, by their first bytes.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"%PDF-", "a PDF file"),
    (b"PK\x03\x04", "a zip archive or an office document"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"\xfd7zXZ\0", "an xz archive"),
    (b"\x89PNG", "an image"),
    (b"\xff\xd8\xff", "an image"),
];

/// Decodes UTF-8, UTF-16 or Windows-1252, dropping a byte-order mark. Line ends and accents are
/// left as they are. `origin` names the bytes in errors.
///
/// Refuses binary data, damaged UTF-8 or UTF-16, and text that is plainly in another encoding.
pub fn decode(mut bytes: Vec<u8>, origin: &Path) -> Result<String> {
    let binary = |kind| Error::Binary { path: origin.into(), kind };
    let unreadable = |cause| Error::Encoding { path: origin.into(), cause };

    if let Some((_, kind)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
        return Err(binary(kind));
    }
    if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
        return Err(unreadable("UTF-32 is not supported".into()));
    }
    let marked = Encoding::for_bom(&bytes).map(|(encoding, length)| {
        bytes.drain(..length);
        encoding
    });

    let text = match marked.or_else(|| unmarked_utf16(&bytes)) {
        Some(utf16) if utf16 != UTF_8 => utf16
            .decode_without_bom_handling_and_without_replacement(&bytes)
            .ok_or_else(|| unreadable("its UTF-16 is damaged or cut short".into()))?
            .into_owned(),
        _ => match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(error) => {
                let bytes = error.as_bytes();
                if is_binary(bytes) {
                    return Err(binary("a binary file"));
                }
                if marked.is_some() || is_mostly_utf8(bytes) {
                    let valid = &bytes[..error.utf8_error().valid_up_to()];
                    let line = 1 + count(valid, |byte| byte == b'\n');
                    return Err(unreadable(format!("line {line} is not UTF-8, unlike the rest")));
                }
                if is_another_script(bytes) {
                    let cause = "its encoding is not UTF-8, UTF-16 or Windows-1252";
                    return Err(unreadable(cause.into()));
                }
                WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned()
            }
        },
    };
    if is_binary(text.as_bytes()) { Err(binary("a binary file")) } else { Ok(text) }
}

/// UTF-16 of a Latin script has a zero in most of its high bytes and in few of its low ones.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (units, _) = bytes[..bytes.len().min(1024)].as_chunks::<2>();
    let mostly = |is_latin: fn(&&[u8; 2]) -> bool| {
        units.iter().filter(is_latin).count() * 3 > units.len() * 2
    };
    if mostly(|[low, high]| *low >= b'\t' && *high == 0) {
        Some(UTF_16LE)
    } else if mostly(|[high, low]| *low >= b'\t' && *high == 0) {
        Some(UTF_16BE)
    } else {
        None
    }
}

/// Text may hold a few control bytes (a terminal log, the Cities corpus), but never a zero.
fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(1024)];
    let controls = count(start, |byte| matches!(byte, 1..=8 | 14..=26 | 28..=31));
    bytes.contains(&0) || (controls >= 8 && controls * 12 > start.len())
}

/// Reading such text as Windows-1252 would garble every accent to mend a few bytes.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += count(chunk.valid().as_bytes(), |byte| byte >= 0xc0);
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good >= bad
}

/// Western languages are mostly ASCII. Cyrillic, Greek or Chinese in a legacy encoding is not.
fn is_another_script(bytes: &[u8]) -> bool {
    let high = count(bytes, |byte| !byte.is_ascii());
    high >= 16 && high * 3 > bytes.len()
}

fn count(bytes: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    bytes.iter().filter(|&&byte| wanted(byte)).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const TEXT: &str = "The café’s “naïve” menu\r\ncosts €5.";

    fn decoded(bytes: impl Into<Vec<u8>>) -> std::result::Result<String, String> {
        decode(bytes.into(), Path::new("f")).map_err(|error| error.to_string())
    }

    fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        let marked = format!("\u{feff}{TEXT}");
        for bytes in [
            TEXT.into(),
            marked.clone().into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(TEXT, u16::to_le_bytes),
            utf16(TEXT, u16::to_be_bytes),
            b"The caf\xe9\x92s \x93na\xefve\x94 menu\r\ncosts \x805.".to_vec(),
        ] {
            assert_eq!(decoded(bytes).unwrap(), TEXT);
        }
    }

    #[test]
    fn empty_files_and_a_few_control_bytes_are_text() {
        for text in ["", "\n", "1,1,title\u{1}some text", "\u{1b}[1mbold\u{1b}[0m"] {
            assert_eq!(decoded(text).unwrap(), text);
        }
        assert_eq!(decoded("\u{feff}").unwrap(), "");
    }

    #[test]
    fn what_cannot_be_read_is_refused_with_its_cause() {
        let cases: [(&[u8], &str); 9] = [
            (b"\x7fELF\x02\x01\x01\0\0\0\0\0", "f is a binary file, not text"),
            (&[0; 64], "f is a binary file, not text"),
            (&[1; 64], "f is a binary file, not text"),
            (b"%PDF-1.7\n", "f is a PDF file, not text"),
            (b"caf\xc3\xa9\nna\xc3", "f: line 2 is not UTF-8, unlike the rest"),
            (b"\xef\xbb\xbfcaf\xe9", "f: line 1 is not UTF-8, unlike the rest"),
            (b"\xff\xfea\0b", "f: its UTF-16 is damaged or cut short"),
            (b"\xff\xfe\0\0a\0\0\0", "f: UTF-32 is not supported"),
            (&b"\xef\xf0\xe8\xe2\xe5\xf2 ".repeat(4), "f: its encoding is not UTF-8, UTF-16 or"),
        ];
        for (bytes, expected) in cases {
            let message = decoded(bytes).unwrap_err();
            assert!(message.starts_with(expected), "{message}");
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
            prop_assert_eq!(&decoded(text.as_str()).unwrap(), &text);
            let marked = utf16(&format!("\u{feff}{text}"), u16::to_le_bytes);
            prop_assert_eq!(decoded(marked).unwrap(), text);
        }

        #[test]
        fn long_random_bytes_are_refused(bytes in prop::collection::vec(any::<u8>(), 512..1024)) {
            prop_assert!(decoded(bytes).is_err());
        }
    }
}
