//! Text as people really have it.

use std::fs::File;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Run, Sandbox, assert_topics, texts, topics, wrapped};

const SEGMENT: &str = "segment --model lexical --format json";

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(order).collect()
}

#[test]
fn every_encoding_gives_the_same_output() {
    let (sandbox, text) = (Sandbox::new(), topics(" ", "\n\n"));
    let output =
        |bytes: &[u8]| sandbox.write("a.txt", bytes).run(&format!("{SEGMENT} a.txt")).json();
    let clean = output(text.as_bytes());
    assert_topics(&texts(&clean));
    assert_eq!(output(format!("\u{feff}{text}").as_bytes()), clean);
    assert_eq!(output(&utf16(&text, u16::to_le_bytes)), clean);
    assert_eq!(output(&utf16(&text, u16::to_be_bytes)), clean);
    assert_eq!(output(&text.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<_>>()), clean);
}

#[test]
fn a_broken_transcript_is_not_silently_taken_for_prose() {
    let (sandbox, json) =
        (Sandbox::new(), "{\"segments\": [\n{\"start\": NaN, \"text\": \"Hi.\"}]}");
    let run = sandbox.write("a.json", json).run(&format!("{SEGMENT} a.json"));
    run.fails(1, "a.json is not JSON (expected value at line 2");
    assert_eq!(
        texts(&sandbox.run(&format!("{SEGMENT} a.json --input text")).json()).concat(),
        json
    );
}

#[test]
fn every_way_of_typing_it_gives_the_same_cuts_and_key_words() {
    let sandbox = Sandbox::new();
    let forms = [
        topics(" ", " "),
        topics(" ", "\n\n") + "\n",
        topics("\n", "\n"),
        topics("\r\n", "\r\n") + "\r\n",
        topics("\r", "\r"),
        topics(" \t\n", "  \n"),
        format!("\n\n{}\n\n\n", topics("\n\n", "\n\n")),
        topics(" ", " ").replace('é', "e\u{301}"),
        wrapped(&topics(" ", " "), 40).join(" \n"),
    ];
    for form in forms {
        let document = sandbox.write("a.txt", &form).run(&format!("{SEGMENT} a.txt")).json();
        assert_topics(&texts(&document));
        assert_eq!(texts(&document).concat(), form);
        assert_eq!(
            document["segments"][2]["keywords"],
            json!(["café", "coffee", "beans", "espresso", "crème"])
        );
    }
}

#[test]
fn standard_input_is_the_default_and_lines_need_no_punctuation() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "so. anyway\n\nbees fly\nships sail");
    for path in ["", "-"] {
        let mut command = sandbox.command(&format!("{SEGMENT} --lines --threshold 0 {path}"));
        let document = Run::of(command.stdin(File::open(sandbox.path().join("a")).unwrap())).json();
        assert_eq!(texts(&document), ["so. anyway\n\n", "bees fly\n", "ships sail"]);
    }
}

#[test]
fn a_folder_is_read_in_order_without_its_clutter() {
    let sandbox = Sandbox::new();
    sandbox.write("my notes/b c.MD", "    One. Two.\n\nThree.").write("my notes/a/empty.txt", "");
    sandbox.write("my notes/c.txt", " \n").write("my notes/.DS_Store", [0, 0, 0, 1]);
    sandbox.write("my notes/logo.png", b"\x89PNG\0");
    let run = Run::of(sandbox.command(&format!("{SEGMENT} --threshold 0")).arg("my notes"));
    let documents = run.json();
    let found: Vec<_> = documents.as_array().unwrap().iter().map(texts).collect();
    assert_eq!(found, [&[][..], &["    One. Two.\n\n", "Three."], &[" \n"]]);
    assert!(run.log.contains("logo.png") && !run.log.contains("DS_Store"), "{}", run.log);
}

#[test]
fn json_lines_keep_their_other_fields_and_a_bad_one_costs_only_itself() {
    let sandbox = Sandbox::new();
    let good = json!({"id": 7, "body": topics(" ", " ")});
    sandbox.write(
        "a.JSONL",
        format!("{{\"title\": 1}}\r\n\r\n{{oops\r\n{{\"body\": null}}\r\n{good}"),
    );
    let run = sandbox.run("segment a.JSONL --model lexical --field body --format jsonl");
    run.fails(1, "a.JSONL, line 1: no field `body`; --field can name one of: title");
    run.fails(1, "a.JSONL, line 3: not valid JSON");
    run.fails(1, "a.JSONL, line 4: the field `body` is not a string");
    let document = serde_json::from_str(&run.out).unwrap();
    assert_topics(&texts(&document));
    assert_eq!((&document["line"], &document["record"]), (&json!(5), &json!({"id": 7})));
}

#[test]
fn json_lines_under_another_name_are_not_taken_for_prose() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a", "{\"text\": \"Hello there.\"}\n")
        .run(&format!("{SEGMENT} a"))
        .fails(1, "--input jsonl");
    assert_eq!(
        texts(&sandbox.run(&format!("{SEGMENT} a --input jsonl")).json()[0]),
        ["Hello there."]
    );
    sandbox.write("b", r#"{"body": "Hello there."}"#);
    let documents = sandbox.run(&format!("{SEGMENT} b --input jsonl --field body")).json();
    assert_eq!(texts(&documents[0]), ["Hello there."]);
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_the_rest_are_done() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "Fine.").write("b.doc", [0; 9]);
    sandbox.run(&format!("{SEGMENT} b.doc")).fails(1, "b.doc is a DOC file, not text");
    let run = sandbox.run(&format!("{SEGMENT} gone.txt a.txt"));
    run.fails(1, "cannot read gone.txt");
    assert_eq!(texts(&serde_json::from_str::<serde_json::Value>(&run.out).unwrap()[0]), ["Fine."]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", topics(" ", "\n\n"));
    for line in ["segment a.txt --model lexical", "stats sample/dev", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(sandbox.command(line).stdout(Stdio::from(writer)));
        assert_eq!((run.code, run.log.as_str()), (Some(0), ""), "{line}");
    }
}

#[test]
fn a_guessed_encoding_is_named_and_the_flag_overrides_it() {
    const POLISH: &str = "Pszczoły śpią w kłębie i żywią się miodem, który zebrały wcześniej.";
    let sandbox = Sandbox::new();
    let encoding = dsgseg_io::Encoding::for_label(b"windows-1250").unwrap();
    sandbox.write("a.txt", encoding.encode(POLISH).0);
    sandbox.write("b.txt", &utf16(POLISH, u16::to_le_bytes)[2..]);
    let segment =
        |call: &str| sandbox.run(&format!("segment --model lexical --format json {call}"));

    let guessed = segment("a.txt");
    assert_eq!(texts(&guessed.json()), [POLISH]);
    assert!(
        guessed.log.contains("a.txt is not UTF-8, and was read as windows-1250"),
        "{}",
        guessed.log
    );
    segment("a.txt --encoding utf-8").fails(1, "a.txt: line 1 is not valid UTF-8");
    segment("b.txt").fails(1, "--encoding");
    assert_eq!(texts(&segment("b.txt --encoding utf-16le").json()), [POLISH]);
    segment("a.txt --encoding klingon").fails(2, "no such encoding");
}
