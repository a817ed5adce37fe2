//! Which files of a folder are read.

use serde_json::Value;

use crate::support::{Run, Sandbox, segment_case};

fn sources(run: &Run) -> Vec<String> {
    let source = |line| {
        let document: Value = serde_json::from_str(line).unwrap();
        document["source"].as_str().unwrap().replace('\\', "/")
    };
    run.succeeds().lines().map(source).collect()
}

fn segment(sandbox: &Sandbox, line: &str) -> Run {
    sandbox.run(&format!("segment --model lexical --format jsonl {line}"))
}

#[test]
fn a_site_gives_its_page_and_one_line_on_the_rest() {
    let run = segment_case("site --format jsonl");
    assert_eq!(sources(&run), ["site/page.md"]);
    assert_eq!(run.log.lines().count(), 1, "{}", run.log);
    assert!(run.log.contains("3 files that are no documents (style.css, menu.js, heap.svg)"));
    assert_eq!(sources(&segment_case("site/heap.svg site/menu.js --format jsonl")).len(), 2);
}

#[test]
fn code_and_data_are_left_out_whatever_they_are_called() {
    let sandbox = Sandbox::new();
    let documents = [
        ("README", "Bees fly."),
        ("notes.TXT", "Bees fly."),
        ("posts.jsonl", r#"{"text": "Bees fly."}"#),
        ("talk.json", r#"[{"start": 0, "end": 1, "text": "Bees fly."}]"#),
    ];
    let others = [
        ("CMakeLists.txt", "project(bees)"),
        ("Makefile", "all: bees"),
        ("a.out", "\0\0\0"),
        ("counts.csv", "hive,bees\n1,900\n"),
        ("drawing.svg", "<?xml version=\"1.0\"?>\n<svg/>"),
        ("events.jsonl", r#"{"level": 3}"#),
        ("hive.py", "print('bees')"),
        ("package.json", r#"{"name": "bees"}"#),
        ("run", "#!/bin/sh\nls"),
        ("~$open.docx", "\0\0"),
    ];
    for (name, text) in documents.iter().chain(&others) {
        sandbox.write(&format!("d/{name}"), text);
    }
    let run = segment(&sandbox, "d");
    assert_eq!(sources(&run), documents.map(|(name, _)| format!("d/{name}")));
    assert!(run.log.contains("left out 10 files") && run.log.lines().count() == 1, "{}", run.log);
    assert_eq!(sources(&segment(&sandbox, "d/drawing.svg")), ["d/drawing.svg"]);
}

#[test]
fn gitignore_counts_in_a_repository_and_outside_one() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "old.md\n").write("d/.gitignore", "build/\n");
    for name in ["d/build/a.md", "d/new.md", "d/old.md"] {
        sandbox.write(name, "Bees fly.");
    }
    let run = segment(&sandbox, "d");
    assert_eq!(sources(&run), ["d/new.md", "d/old.md"]);
    assert!(run.log.contains("1 file or folder that .gitignore"), "{}", run.log);

    sandbox.write(".git/HEAD", "");
    assert_eq!(sources(&segment(&sandbox, "d")), ["d/new.md"]);
    assert_eq!(sources(&segment(&sandbox, "d/old.md d/build")), ["d/old.md", "d/build/a.md"]);
}

#[test]
fn globs_choose_among_the_documents_or_name_other_files() {
    let sandbox = Sandbox::new();
    for name in ["d/a.md", "d/b.log", "d/guide/c.md", "d/guide/d.svg", "d/guide/e.txt"] {
        sandbox.write(name, "Bees fly.");
    }
    for (globs, expected) in [
        ("--glob *.md", &["d/a.md", "d/guide/c.md"][..]),
        ("--glob *.md --glob !guide", &["d/a.md"]),
        ("--glob !d/guide/**", &["d/a.md"]),
        ("--glob guide/**", &["d/guide/c.md", "d/guide/e.txt"]),
        ("--glob *.{log,txt}", &["d/b.log", "d/guide/e.txt"]),
    ] {
        assert_eq!(sources(&segment(&sandbox, &format!("d {globs}"))), expected, "{globs}");
    }
    segment(&sandbox, "d --glob *.pdf").fails(1, "the folder d holds no documents: left out 5");
    segment(&sandbox, "d --glob [a").fails(2, "[a");
}
