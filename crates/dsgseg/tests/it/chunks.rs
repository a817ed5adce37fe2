//! What a search index needs of a segment.

use dsgseg::{Error, Options, Segment, Segmenter};

use crate::support::{Run, Sandbox, TOPICS, each, topics};

fn map<T>(text: &str, options: Options, field: impl Fn(&Segment) -> T) -> Vec<T> {
    Segmenter::lexical().segment(text, &options).unwrap().segments().iter().map(field).collect()
}

#[test]
fn overlap_is_in_the_content_alone() {
    let found = map(&topics(" ", " "), Options::new().segments(3).overlap(2), |it| {
        [it.text().trim(), it.content()].map(String::from)
    });
    assert_eq!(found[0], [TOPICS[0].join(" "), TOPICS[0].join(" ")]);
    assert_eq!(found[1], [TOPICS[1].join(" "), [&TOPICS[0][2..], &TOPICS[1]].concat().join(" ")]);
}

#[test]
fn a_divided_table_repeats_its_header() {
    let rows = String::from_iter((0..30).map(|row| format!("| ship {row} | {row} tons |\n")));
    let text = format!("# Fleet\n\n| Name | Cargo |\n|---|---|\n{rows}");
    for options in
        [Options::new().max_chars(200), Options::new().max_tokens(60).tokenizer("cl100k_base")]
    {
        let contents = map(&text, options, |it| it.content().to_owned());
        assert!(contents.len() > 3);
        for content in contents {
            let table = content.trim_start_matches("Fleet\n\n");
            assert!(
                table.starts_with("| Name | Cargo |\n| ship") && table.ends_with("tons |"),
                "{content}"
            );
        }
    }
}

#[test]
fn headings_cut_at_their_level_and_outweigh_a_minimum() {
    let text =
        "# A\n\nBees fly.\n\n## B\n\nBees hum.\n\n### C\n\nBees sting.\n\n## D\n\nBees rest.\n";
    let found = map(text, Options::new().at_headings(2).min_chars(1000), |it| {
        format!("{} {:?} {:?}", it.title(), it.headings(), it.lines())
    });
    assert_eq!(found, [r#"A ["A"] 1..=3"#, r#"B ["A", "B"] 5..=11"#, r#"D ["A", "D"] 13..=15"#]);
}

#[test]
fn a_title_is_a_phrase_and_key_words_are_no_function_words() {
    let text = "So we have seven ideas for package relay. A parent and its child go by package relay. Package relay is neat.";
    assert_eq!(
        map(text, Options::new().segments(1), |it| it.title().to_owned()),
        ["ideas for package relay"]
    );
    for (text, first) in [
        ("Der Zug und die Bahn sind nicht da, und der Zug ist auch nicht für die Stadt.", "Zug"),
        ("Это было так, что поезд стоял, и это было потому что поезд ждал.", "поезд"),
        ("我们的蜜蜂采集花蜜，我们的蜜蜂因为下雨回家。", "蜜蜂"),
    ] {
        assert_eq!(map(text, Options::new(), |it| it.keywords()[0].clone()), [first]);
    }
}

#[test]
fn a_limit_that_cannot_hold_and_a_missing_tokenizer_are_errors() {
    let segment = |tokenizer| {
        Segmenter::lexical().segment("𒀀", &Options::new().max_tokens(1).tokenizer(tokenizer))
    };
    assert!(matches!(segment("cl100k_base"), Err(Error::InvalidOption(_))));
    assert!(matches!(segment("no/such/tokenizer.json"), Err(Error::Tokenizer(_))));
}

#[test]
fn no_control_byte_is_printed() {
    let sandbox = Sandbox::new();
    sandbox.write("a\x1b.md", "# \x1b[2JBees\n\nThey \u{9b}fly\x07 far\x7f.").write("b.txt", "So.");
    for format in ["text", "json", "jsonl", "markdown", "html"] {
        let run = sandbox.run(&format!("segment . --model lexical --format {format}"));
        assert!(
            run.succeeds().contains("fly")
                && !run.out.contains(|c: char| c.is_control() && c != '\n'),
            "{format}"
        );
    }
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_tokens_are_minilms_with_its_special_ones() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.txt", "Bees make honey.")
        .write("b.txt", "Поезд стоит у красного сигнала и ждёт. ".repeat(40));
    let tokens = |file: &str| {
        each(
            &Run::of(&mut sandbox.online(&format!(
                "segment {file} --model lexical --max-tokens 64 --overlap 1 --format json"
            )))
            .json(),
            "tokens",
        )
    };
    assert_eq!(tokens("a.txt"), [6]);
    assert!(tokens("b.txt").iter().all(|count| (20..=64).contains(&count.as_u64().unwrap())));
}
