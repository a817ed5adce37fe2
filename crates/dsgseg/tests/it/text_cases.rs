//! Plain text that must lose nothing, and files that must not pass for plain text.

use crate::support::{Run, Sandbox, each, segment_case, whole_content};

#[test]
fn figures_near_a_page_break_or_alone_on_a_line_are_kept() {
    for (file, text) in [
        ("slide-totals.txt", include_str!("../cases/slide-totals.txt")),
        ("invoice.txt", include_str!("../cases/invoice.txt")),
        ("numbers.txt", include_str!("../cases/numbers.txt")),
        ("wrapped-year.txt", include_str!("../cases/wrapped-year.txt")),
    ] {
        let content = whole_content(file);
        assert!(content.split_whitespace().eq(text.split_whitespace()), "{file}: {content}");
    }
    assert!(whole_content("wrapped-year.txt").contains("spring of 1998 and"));
}

#[test]
fn a_format_that_is_not_read_is_refused_with_its_converter() {
    for (file, converter) in [("mail.eml", "mshow"), ("guide.adoc", "asciidoctor")] {
        segment_case(file).fails(1, &format!("convert it first, as in `{converter} "));
        segment_case(&format!("{file} --input text")).succeeds();
    }
}

#[test]
fn utf8_with_a_bad_byte_is_refused_with_its_line() {
    for file in ["truncated.txt", "one-bad-byte.txt"] {
        segment_case(file).fails(1, &format!("{file}: line 1 is not valid UTF-8"));
    }
}

#[test]
fn a_heading_may_be_numbered_in_any_script() {
    let document = segment_case("hindi-articles.txt --format json").json();
    assert_eq!(each(&document, "title"), ["अनुच्छेद १.", "अनुच्छेद २."]);
    assert!(each(&document, "content")[1].as_str().unwrap().starts_with("अनुच्छेद २."));
}

#[test]
fn a_tokenizer_that_cannot_read_the_script_is_named_in_a_note() {
    let sandbox = Sandbox::new();
    sandbox
        .write("bert/vocab.txt", "[UNK]\n[CLS]\n[SEP]\ncafe\n.")
        .write("english.txt", "Café. Café.");
    sandbox.write("thai.txt", include_str!("../cases/thai-limit.txt"));
    let log = |call: &str| {
        let run = sandbox.run(&format!("segment --model lexical --max-tokens 20 {call}"));
        run.succeeds();
        run.log
    };
    assert!(
        log("thai.txt --tokenizer bert").contains("the tokenizer cannot read some of this text")
    );
    assert_eq!(
        [log("english.txt --tokenizer bert"), log("thai.txt --tokenizer cl100k_base")],
        ["", ""]
    );
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_the_default_tokenizer_cannot_read_thai() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", include_str!("../cases/thai-limit.txt"));
    let run =
        Run::of(&mut sandbox.online("segment a.txt --model lexical --max-tokens 20 --format json"));
    run.fails(1, "the tokenizer cannot read some of this text");
    assert_eq!(run.out, "");
}
