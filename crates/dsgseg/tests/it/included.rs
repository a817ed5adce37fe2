//! The files that LaTeX includes.

use serde_json::Value;

use crate::support::{Sandbox, each, segment_case, texts, topics};

fn segment(sandbox: &Sandbox, line: &str) -> Value {
    sandbox.run(&format!("segment {line} --model lexical --format json")).json()
}

fn content(document: &Value) -> String {
    let contents = each(document, "content");
    contents.iter().map(|content| content.as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn an_included_file_is_in_the_content_and_the_texts_still_join() {
    for flags in ["", "--max-chars 200"] {
        let document = segment_case(&format!("input-main.tex --format json {flags}")).json();
        let content = content(&document);
        assert!(
            content.contains("Bacteria and fungi") && !content.contains("looseness"),
            "{content}"
        );
        assert_eq!(texts(&document).concat(), include_str!("../cases/input-main.tex"));
        assert_eq!(document["notes"], serde_json::json!([]));
    }
    assert!(segment_case("input-main.tex").succeeds().contains("Bacteria and fungi"));
}

#[test]
fn cuts_fall_inside_an_included_file_and_offsets_count_in_the_main_one() {
    let (sandbox, main) = (Sandbox::new(), "Café.\r\n\\include{a}\r\nEnd.");
    sandbox.write("main.tex", main).write("a.tex", topics(" ", "\n\n"));
    let document = segment(&sandbox, "main.tex --max-chars 100");
    assert!(
        each(&document, "content")
            .iter()
            .all(|content| content.as_str().unwrap().chars().count() <= 100)
    );
    let middle = &document["segments"][2];
    assert_eq!(texts(&document)[2], "");
    assert_eq!([&middle["start"], &middle["char_end"], &middle["line_start"]], [19, 18, 2]);
    assert_eq!(texts(&document).concat(), main);
}

#[test]
fn each_way_of_including_is_followed() {
    let sandbox = Sandbox::new();
    sandbox
        .write("book/main.tex", "\\input{defs}\\begin{document}\\input parts/a.tex then\n% \\input{no}\n\\verb|\\input{no}| \\subfile{parts/c} \\input{parts/b}\\end{document}")
        .write("book/defs.tex", "\\newcommand{\\tool}{fork} % a tool")
        .write("book/parts/a.tex", "\\tool{} \\subimport{./}{b}\\endinput no")
        .write("book/parts/b.tex", "spade\n")
        .write("book/parts/c.tex", "\\documentclass[no]{subfiles}\\geometry{no}\\begin{document}rake\\end{document}");
    let document = segment(&sandbox, "book/main.tex --segments 1");
    let words: Vec<_> = content(&document).split_whitespace().map(str::to_owned).collect();
    assert_eq!(words, ["fork", "spade", "then", "\\input{no}", "rake", "spade"]);
    assert_eq!(document["notes"], serde_json::json!([]));
}

#[test]
fn any_other_file_gets_a_note() {
    let sandbox = Sandbox::new();
    sandbox.write("outside.tex", "Private.").write("book/a.tex", "Once. \\input{a}");
    let mut names = vec!["../outside".to_owned(), "missing".into(), "main".into(), ".".into()];
    names.push(sandbox.path().join("outside.tex").to_str().unwrap().replace('\\', "/"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside.tex", sandbox.path().join("book/link.tex")).unwrap();
        names.push("link".into());
    }
    let inputs: String = names.iter().map(|name| format!("\\input{{{name}}}")).collect();
    sandbox.write("book/main.tex", inputs + "\\input{a}\\def\\b#1{\\input{#1}}\\b{c}");
    let document = segment(&sandbox, "book/main.tex");
    assert_eq!(content(&document), "Once.");
    for name in names.iter().map(String::as_str).chain(["a", "c"]) {
        assert!(
            document["notes"].to_string().contains(&format!("`{name}` that it includes")),
            "{name}"
        );
    }
}

#[test]
fn repeated_inclusion_is_bounded_and_a_folder_gives_each_file_once() {
    let sandbox = Sandbox::new();
    for level in 0..12 {
        sandbox.write(&format!("{level}.tex"), format!("\\input{{{}}}", level + 1).repeat(10));
    }
    sandbox.write("12.tex", "Straw.");
    let document = segment(&sandbox, "0.tex --segments 1");
    assert!((2..2000).contains(&content(&document).matches("Straw").count()));
    assert!(document["notes"].to_string().contains("too much is repeated"));

    let documents = segment(&sandbox, ".");
    assert_eq!(
        documents.as_array().unwrap().iter().filter(|each| content(each).contains("Straw")).count(),
        1
    );
}
