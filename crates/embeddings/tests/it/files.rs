//! Vector files as people have them.

use std::fs::{self, File};

use dsgseg_embeddings::identity;

use crate::{Sandbox, binary, gzip};

const CLEAN: &str = "Paris 0.1 -2.5\ncafé 3.25 0.001\nUNK 7 8\n";
const ENTRIES: [(&[u8], [f32; 2]); 3] =
    [(b"Paris", [0.1, -2.5]), ("café".as_bytes(), [3.25, 0.001]), (b"UNK", [7.0, 8.0])];

fn embed(content: &[u8], words: &[&str]) -> Vec<f32> {
    let sandbox = Sandbox::new();
    let vectors = sandbox.open(&sandbox.write("vectors", content), 2);
    vectors.unwrap().embed(words).unwrap()
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn every_form_gives_the_clean_files_vectors_and_identity() {
    let headed = format!("3 2\n{CLEAN}");
    let forms: Vec<(&str, Vec<u8>)> = vec![
        ("GloVe", CLEAN.into()),
        ("word2vec text", headed.as_str().into()),
        ("fastText", headed.replace('\n', " \n").into()),
        ("word2vec binary", binary(&ENTRIES, b"\n")),
        ("binary without newlines", binary(&ENTRIES, b"")),
        ("CRLF", headed.replace('\n', "\r\n").into()),
        ("byte-order mark", format!("\u{feff}{headed}").into()),
        ("UTF-16LE", utf16(&headed, u16::to_le_bytes)),
        ("UTF-16BE", utf16(CLEAN, u16::to_be_bytes)),
        ("Windows-1252", CLEAN.chars().map(|c| c as u8).collect()),
        ("no final newline", CLEAN.trim_end().into()),
        ("blank lines", format!("\n{}", headed.replace('\n', "\n \n")).into()),
        ("tabs and runs of spaces", CLEAN.replace(' ', "\t  ").into()),
        ("decomposed accents", CLEAN.replace('é', "e\u{301}").into()),
        ("exponents", CLEAN.replace("0.001", "1E-3").into()),
    ];
    let sandbox = Sandbox::new();
    let clean = identity(&sandbox.write("clean", CLEAN.as_bytes()), &sandbox.cache()).unwrap();
    for (form, content) in forms {
        let (head, tail) = content.split_at(9);
        let packings = [gzip(&content), [gzip(head), gzip(tail)].concat(), content];
        for (packing, content) in packings.iter().enumerate() {
            let source = sandbox.write(&format!("my vectors/{form} {packing}.TXT"), content);
            let vectors = sandbox.open(&source, 2).unwrap();
            let found = vectors.embed(&["café", "paris", "Paris"]).unwrap();
            assert_eq!(found, [3.25, 0.001, 7.0, 8.0, 0.1, -2.5], "{form}");
            assert_eq!(identity(&source, &sandbox.cache()).unwrap(), clean, "{form}");
        }
    }
}

#[test]
fn a_token_may_hold_spaces() {
    let words = ["New York", "route 66", ". . .", "Rio de Janeiro", "New", "1990"];
    let rows = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5].map(|x| [x, -x / 3.0]);
    let pairs = || words.iter().zip(rows);
    let line = |(word, [x, y]): (_, [f32; 2])| format!("{word} {x:?} {y:?}\n");
    let text: String = pairs().map(line).collect();
    let entries: Vec<_> = pairs().map(|(word, row)| (word.as_bytes(), row)).collect();
    for content in [
        format!("6 2\n{text}").into_bytes(),
        text.into_bytes(),
        binary(&entries, b"\n"),
        binary(&entries, b""),
    ] {
        assert_eq!(embed(&content, &words), rows.as_flattened());
    }
}

#[test]
fn a_blank_token_or_one_of_invalid_utf8_harms_no_other() {
    let entries: [(&[u8], _); 2] = [(b"caf\xc3", [1.0, 2.0]), (b"tea", [3.0, 4.0])];
    for content in [&b"caf\xc3 1 2\n  5 6\ntea 3 4\n"[..], &binary(&entries, b"\n")] {
        assert_eq!(embed(content, &["caf", "tea"]), [0.0, 0.0, 3.0, 4.0]);
    }
}

#[test]
fn the_first_of_repeated_tokens_wins() {
    let found = embed(b"3 2\na 1 2\nb 3 4\na 5 6\n", &["a", "b", "a"]);
    assert_eq!(found, [1.0, 2.0, 3.0, 4.0, 1.0, 2.0]);
}

#[test]
fn binary_values_that_look_like_text_or_are_tiny_are_kept() {
    let odd = [f32::from_le_bytes(*b" 1\n>"), 1e-30];
    let content = binary(&[(b"a", odd), (b"b", [1.0, 2.0])], b"");
    assert_eq!(embed(&content, &["a", "b"]), [odd[0], odd[1], 1.0, 2.0]);
}

#[test]
fn unknown_words_get_the_files_own_entry_or_zero() {
    assert_eq!(embed(b"<unk> 1 2\nUNK 3 4\n", &["x"]), [3.0, 4.0]);
    assert_eq!(embed(b"<unk> 1 2\n", &["x"]), [1.0, 2.0]);
    assert_eq!(embed(b"a 1 2\n", &["x"]), [0.0, 0.0]);
}

#[test]
fn a_file_without_capitals_matches_any_case() {
    let found = embed(b"paris 1 2\nUNK 3 4\n", &["Paris", "Rome"]);
    assert_eq!(found, [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_stray_capital_does_not_make_a_lower_cased_file_cased() {
    let others: String = (0..100).map(|number| format!("w{number} 0 0\n")).collect();
    assert_eq!(embed(format!("<PAD> 0 0\nparis 1 2\n{others}").as_bytes(), &["Paris"]), [1.0, 2.0]);
}

#[test]
fn every_word_of_a_file_longer_than_the_sample_is_found() {
    let words: Vec<String> = (0..30_000).map(|i| format!("{i:040}")).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let rows: Vec<[f32; 2]> = (0..30_000).map(|i| [i as f32 / 7.0, 0.5]).collect();
    let pairs = || words.iter().zip(&rows);
    let line = |(word, [x, y]): (_, &[f32; 2])| format!("{word} {x} {y}\n");
    let entries: Vec<_> = pairs().map(|(word, row)| (word.as_bytes(), *row)).collect();
    for content in [pairs().map(line).collect::<String>().into(), binary(&entries, b"")] {
        assert!(embed(&content, &words) == rows.as_flattened());
    }
}

#[test]
fn a_file_is_read_once_until_it_changes() {
    let sandbox = Sandbox::new();
    let source = sandbox.write("v.txt", b"a 1 2\nb 3 4\n");
    let embed = |word| sandbox.open(&source, 2).unwrap().embed(&[word]).unwrap();
    assert_eq!(embed("a"), [1.0, 2.0]);
    let first_identity = identity(&source, &sandbox.cache()).unwrap();

    // Even a new word does not rebuild the index.
    let indexed = || fs::metadata(&sandbox.entries("words")[0]).unwrap().modified().unwrap();
    let first_indexed = indexed();
    assert_eq!((embed("b"), indexed()), (vec![3.0, 4.0], first_indexed));

    // Another file of the same size and time, as `cp -p` leaves it, is noticed.
    if cfg!(unix) {
        let modified = fs::metadata(&source).unwrap().modified().unwrap();
        // A file system's clock advances in steps of a few milliseconds.
        std::thread::sleep(std::time::Duration::from_millis(20));
        sandbox.write("v.txt", b"a 1 2\nb 3 5\n");
        File::options().write(true).open(&source).unwrap().set_modified(modified).unwrap();
        assert_eq!(embed("b"), [3.0, 5.0]);
    }

    sandbox.write("v.txt", b"a 1 2\nb 3 4.5\n");
    assert_eq!(embed("b"), [3.0, 4.5]);
    assert_ne!(identity(&source, &sandbox.cache()).unwrap(), first_identity);
    assert_eq!(sandbox.entries("words").len(), 1);
}

#[test]
fn a_cached_copy_that_is_cut_short_is_rebuilt() {
    let sandbox = Sandbox::new();
    let source = sandbox.write("v.txt", b"a 1 2\n");
    sandbox.open(&source, 2).unwrap();
    let entry = &sandbox.entries("words")[0];
    let whole = fs::read(entry).unwrap();
    for damaged in [&whole[..0], &whole[..whole.len() / 2], &whole[4..]] {
        fs::write(entry, damaged).unwrap();
        let vectors = sandbox.open(&source, 2).unwrap();
        assert_eq!(vectors.embed(&["a"]).unwrap(), [1.0, 2.0]);
    }
}

#[test]
fn damage_anywhere_in_a_cached_copy_changes_no_vector() {
    let sandbox = Sandbox::new();
    let source = sandbox.write("v", CLEAN.as_bytes());
    let embed = || sandbox.open(&source, 2).unwrap().embed(&["café", "paris", "Paris"]).unwrap();
    let clean = embed();
    let entry = &sandbox.entries("words")[0];
    let whole = std::fs::read(entry).unwrap();
    for place in (0..whole.len()).step_by(5) {
        let mut damaged = whole.clone();
        damaged[place] ^= 0x41;
        std::fs::write(entry, damaged).unwrap();
        assert_eq!(embed(), clean, "byte {place}");
    }
}

#[test]
fn a_gzipped_file_under_another_name_is_told_how_to_be_named() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("v.bin"), gzip(CLEAN.as_bytes())).unwrap();
    crate::assert_says(&sandbox.refusal(&sandbox.path("v.bin"), 2), "must end in .gz");
}
