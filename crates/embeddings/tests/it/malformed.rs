//! Vector files that must be refused, and what the message says.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::{Sandbox, assert_says, binary, gzip};

fn whole_binary() -> Vec<u8> {
    let entries: [(&[u8], _); 3] = [(b"a", [0.1, 0.2]), (b"b", [0.3, 0.4]), (b"c", [0.6, 0.7])];
    binary(&entries, b"")
}

#[test]
fn each_fault_is_named_with_its_file_and_place() {
    let whole = whole_binary();
    let packed = gzip(b"a 1 2\nb 3 4\n");
    let mut bad_checksum = packed.clone();
    bad_checksum[packed.len() - 6] ^= 1;
    let wider = binary(&[(b"a", [0.1, 0.2, 0.3]), (b"b", [0.4, 0.6, 0.7])], b"\n");
    let long_line = [&b"a 1 2\nb 3 4\n"[..], &[b'c'; 1 << 20]].concat();
    let cases: [(&[u8], &str); 23] = [
        (b"", "it is empty"),
        (b" \r\n\n", "it is empty"),
        (b"0 2\n", "it has no vectors"),
        (b"3 2\na 1 2\nb 3 4\n", "truncated: it has 2 of the 3"),
        (b"1 2\na 1 2\nb 3 4\n", "more than the 1 vectors"),
        (
            b"a 1 2\nb 3",
            "line 2: expected a word and 2 numbers, but found 1 numbers; is the file truncated?",
        ),
        (b"\n2 2\n\na 1 2 3\nb 4 5 6\n", "line 4: expected a word and 2 numbers, but found 3"),
        (
            b"a 0.1 0.2 0.3\nb 0.4 0.5\nc 0.6 0.7\n",
            "line 1: expected a word and 2 numbers, but found 3",
        ),
        (b"a 1 2\n1990 3\nc 4 5\n", "line 2: expected a word and 2 numbers, but found 1"),
        (b"a 1 2\nb 3 nan\n", "line 2: \"nan\" is not a finite number"),
        (b"2 2\na 1,5 2,5\nb 3,5 4,5\n", "line 2: \"2,5\" is not a finite number"),
        (&long_line, "line 3: it is over 1048576 bytes"),
        (&whole[..whole.len() - 3], "vector 3: truncated"),
        (&[b"2 2", &wider[3..]].concat(), "wrong width"),
        (&binary(&[(b"a", [0.1, f32::NAN])], b"\n"), "vector 1: not a word and 2 finite numbers"),
        (&packed[..packed.len() - 10], "truncated: its gzip stream ends early"),
        (&bad_checksum, "damaged"),
        (b"99999999999999999999999 2\n", "the limit is 100000000"),
        (b"2 4000000000\n", "4000000000 wide"),
        (b"\n<!DOCTYPE html>\n<p>Error 404", "a web page"),
        (b"PK\x03\x04\0\0", "a zip file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a vector file"),
        (b"Just some words.\nOn two lines.\n", "not a vector file"),
    ];
    for (content, cause) in cases {
        let sandbox = Sandbox::new();
        let source = sandbox.write("bad", content);
        let message = sandbox.refusal(&source, 2);
        assert_says(&message, cause);
        assert!(message.starts_with(&source), "{message}");
        assert!(sandbox.entries("words").is_empty());
    }
}

#[test]
fn another_width_is_refused_with_the_setting_to_change_whether_cached_or_not() {
    let sandbox = Sandbox::new();
    let source = sandbox.write("v.txt", b"a 1 2\n");
    let cold = sandbox.refusal(&source, 300);
    assert_says(&cold, "set vectors.width=2");
    sandbox.open(&source, 2).unwrap();
    assert_eq!(sandbox.refusal(&source, 300), cold);
}

#[test]
fn a_binary_file_cut_anywhere_is_refused() {
    let sandbox = Sandbox::new();
    let whole = whole_binary();
    for size in 0..whole.len() {
        let source = sandbox.write(&size.to_string(), &whole[..size]);
        assert_says(&sandbox.refusal(&source, 2), &source);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_gives_finite_vectors_or_an_error_that_names_it(
        form in 0..4_usize,
        edits in prop::collection::vec(any::<(Index, u8, bool)>(), 1..4),
    ) {
        let text = b"3 2\na 0.1 0.2\nb 0.3 0.4\nc 0.6 0.7\n";
        let mut content = [whole_binary(), text.into(), text[4..].into(), gzip(text)][form].clone();
        for (place, byte, is_insertion) in edits {
            let place = place.index(content.len());
            content.splice(place..place + usize::from(!is_insertion), [byte]);
        }
        let sandbox = Sandbox::new();
        let source = sandbox.write("v", &content);
        match sandbox.open(&source, 2) {
            Ok(vectors) => {
                let found = vectors.embed(&["a", "b", "c"]).unwrap();
                prop_assert!(found.iter().all(|value| value.is_finite()));
            }
            Err(error) => prop_assert!(error.to_string().contains(&source)),
        }
    }
}
