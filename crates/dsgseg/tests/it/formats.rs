//! What `segment` prints.

use serde_json::json;

use crate::support::{Sandbox, segment_case};

fn printed(text: &str, flags: &str) -> String {
    let line = format!("segment a.txt --model every-1 {flags}");
    Sandbox::new().write("a.txt", text).run(&line).succeeds().to_owned()
}

#[test]
fn text_has_a_rule_above_each_segment() {
    let expected = "──── 1 of 2 · Bees fly ────\nBees fly.\n\n\
                    ──── 2 of 2 · score 1.00 · Ships sail ────\n  Ships sail.\n\n";
    assert_eq!(printed("\nBees fly.\n\n  Ships sail.\n", ""), expected);
}

#[test]
fn json_counts_bytes_and_characters() {
    let expected = json!({
        "source": "a.txt",
        "model": "every-1",
        "notes": [],
        "segments": [
            {"start": 0, "end": 13, "char_start": 0, "char_end": 9, "score": 1.0, "keywords": ["Café"], "text": "Café 🐝.\n\n",
             "content": "Café 🐝.", "title": "Café", "topic": null, "headings": [], "line_start": 1, "line_end": 1},
            {"start": 13, "end": 19, "char_start": 9, "char_end": 15, "score": 1.0, "keywords": ["Ships"], "text": "Ships.",
             "content": "Ships.", "title": "Ships", "topic": null, "headings": [], "line_start": 3, "line_end": 3},
        ],
    });
    for format in ["json", "jsonl"] {
        let output = printed("Café 🐝.\n\nShips.", &format!("--format {format}"));
        assert_eq!(serde_json::from_str::<serde_json::Value>(&output).unwrap(), expected);
        assert_eq!(output.lines().count() == 1, format == "jsonl");
    }
}

#[test]
fn markdown_adds_a_heading_only_where_there_is_none() {
    let expected =
        "# Bees\n\nThey fly.\n\n<!-- segment 2, score 1.00 -->\n\n## Ships sail\n\nShips sail.\n\n";
    assert_eq!(printed("# Bees\n\nThey fly. Ships sail.", "--format markdown"), expected);
}

#[test]
fn a_title_is_shown_but_never_above_a_heading() {
    let markdown = segment_case("chapter.txt --segments 2 --format markdown");
    let headings: Vec<_> =
        markdown.succeeds().lines().filter(|line| line.starts_with('#')).collect();
    assert!(markdown.out.starts_with("CHAPTER I."), "{}", markdown.out);
    assert_eq!(headings, ["## Railway signals"]);

    let text = segment_case("chapter.txt --segments 2");
    assert!(text.succeeds().starts_with("──── 1 of 2 ────\nCHAPTER I."), "{}", text.out);
    assert!(text.out.contains(" · Railway signals ────\n"), "{}", text.out);
}

#[test]
fn markdown_adds_nothing_inside_divided_code() {
    let code = "```\nlet a = 1;\n    let b = 2;\nlet c = 3;\n```\n";
    let output = printed(&format!("{code}\nShips sail."), "--format markdown --max-chars 20");
    assert!(output.contains(&format!("{code}\n<!-- segment ")), "{output}");
}

#[test]
fn html_escapes_the_text_and_links_each_cut() {
    let page = printed("Use <script> & more. Ships sail.", "--format html");
    assert!(page.contains("Use &lt;script&gt; &amp; more.") && !page.contains("<script"));
    assert!(page.contains("href=\"#s0-2\"") && page.contains("<section id=\"s0-2\">"));
    assert!(page.ends_with("</html>\n"));
}

#[test]
fn a_bad_call_exits_with_2() {
    let sandbox = Sandbox::new();
    sandbox.run("segment --threshold -0.5").fails(2, "from 0 to 1");
    sandbox.run("segment --max-chars 0").fails(2, "at least 1");
    sandbox.run("segment --format yaml").fails(2, "possible values");
    sandbox.run("segment --input text --field body").fails(2, "--field is for JSON Lines");
    sandbox.run("stats sample/dev --mirror nope").fails(2, "the mirror nope is not a folder");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(
            Sandbox::new().run(&format!("completions {shell}")).succeeds().contains("max-chars")
        );
    }
}
