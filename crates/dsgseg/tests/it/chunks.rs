//! What a search index needs of a segment.

use dsgseg::{Error, Layout, Note, Options, Segment, Segmenter};
use serde_json::Value;

use crate::support::{Run, Sandbox, TOPICS, each, segment_case, topics};

fn map<T>(text: &str, options: Options, field: impl Fn(&Segment) -> T) -> Vec<T> {
    Segmenter::lexical().segment(text, &options).unwrap().segments().iter().map(field).collect()
}

fn contents(text: &str, options: Options) -> Vec<String> {
    map(text, options, |segment| segment.content().to_owned())
}

#[test]
fn overlap_is_in_the_content_alone() {
    let found = map(&topics(" ", " "), Options::new().segments(3).overlap(2), |segment| {
        [segment.text().trim(), segment.content()].map(String::from)
    });
    assert_eq!(found[0], [TOPICS[0].join(" "), TOPICS[0].join(" ")]);
    assert_eq!(found[1], [TOPICS[1].join(" "), [&TOPICS[0][2..], &TOPICS[1]].concat().join(" ")]);
}

#[test]
fn a_divided_table_repeats_its_header() {
    let rows: String = (0..30).map(|row| format!("| ship {row} | {row} tons |\n")).collect();
    let text = format!("# Fleet\n\n| Name | Cargo |\n|---|---|\n{rows}");
    for options in
        [Options::new().max_chars(200), Options::new().max_tokens(60).tokenizer("cl100k_base")]
    {
        let contents = contents(&text, options);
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
fn content_keeps_the_limit_on_characters() {
    for most in [400, 450, 700] {
        let line = format!("wide-header.md --format json --max-chars {most}");
        for content in each(&segment_case(&line).json(), "content") {
            let content = content.as_str().unwrap();
            assert!(content.chars().count() <= most && content.ends_with('|'), "{content}");
            // In 400 characters no row fits after the header.
            assert!(most == 400 || content.starts_with("| Heat of the heap"), "{content}");
        }
    }

    let sentence = "Bees carry nectar to the hive.";
    let text = format!("\\newcommand{{\\bees}}{{{sentence}}}\n{}", "\\bees{} ".repeat(9));
    let options = Options::new().layout(Layout::Latex);
    let found = contents(&text, options.clone().max_chars(70));
    assert!(found.iter().all(|content| content.len() <= 70), "{found:?}");
    assert_eq!(found.concat().matches(sentence).count(), 9);
    let clipped = Segmenter::lexical().segment(&text, &options.max_chars(3)).unwrap();
    assert!(clipped.segments().iter().all(|segment| segment.content().len() <= 3));
    assert_eq!(clipped.notes(), [Note::ContentClipped]);
}

#[test]
fn context_starts_with_the_title_in_front_matter() {
    let text = "---\ntitle: Hives\n---\n\nBees fly.\n\n## Honey\n\nIt is sweet.";
    let options = Options::new().layout(Layout::Markdown).at_headings(2).context(true);
    assert_eq!(contents(text, options), ["Hives\n\nBees fly.", "Hives > Honey\n\nIt is sweet."]);
}

#[test]
fn overlap_crosses_no_heading() {
    let document = segment_case("overlap.md --format json --at-headings 1 --overlap 1").json();
    assert!(each(&document, "content")[1].as_str().unwrap().starts_with("Signals\n\nRailway"));

    let text = "# A\n\nOne. Two.\n\n### B\n\nThree. Four.";
    let expected = ["A\n\nOne.", "A\n\nOne. Two.", "B\n\nThree.", "B\n\nThree. Four."];
    assert_eq!(contents(text, Options::new().threshold(0.0).overlap(3)), expected);
}

#[test]
fn under_a_size_limit_a_short_section_is_not_cut_into_crumbs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", include_str!("../cases/crumbs.md"));
    let titles = |flags: &str| {
        each(
            &sandbox.run(&format!("segment a.md --model every-1 --format json {flags}")).json(),
            "title",
        )
    };
    assert_eq!(titles("").len(), 8);
    for limit in ["--max-tokens 256 --tokenizer cl100k_base", "--max-chars 1000"] {
        assert_eq!(titles(limit), ["Listing heaps", "Checking a heap"]);
    }
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_the_shipped_model_makes_no_crumbs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", include_str!("../cases/crumbs.md"));
    let document =
        Run::of(&mut sandbox.online("segment a.md --max-tokens 256 --format json")).json();
    assert_eq!(each(&document, "title"), ["Listing heaps", "Checking a heap"]);
}

#[test]
fn context_gives_each_heading_once() {
    let text = "# Guide\n\nRead on.\n\n## Bees\n\nThey fly. They hum.";
    let options = Options::new().threshold(0.0).context(true);
    let expected = ["Guide\n\nRead on.", "Guide > Bees\n\nThey fly.", "Guide > Bees\n\nThey hum."];
    assert_eq!(contents(text, options.clone()), expected);
    assert_eq!(
        contents(text, options.clone().overlap(1))[2],
        "Guide > Bees\n\nThey fly. They hum."
    );
    assert_eq!(contents("They fly.", options), ["They fly."]);
}

#[test]
fn context_counts_within_the_limits_and_its_longest_heading_gives_way() {
    let rows: String = (0..9).map(|row| format!("| ship {row} | {row} tons |\n")).collect();
    let text = format!(
        "# Guide\n\n## All that a keeper must know\n\n### Bees\n\n{}\n\n| Name | Cargo |\n|---|---|\n{rows}",
        topics(" ", " ")
    );
    let options = Options::new().context(true).overlap(1).tokenizer("cl100k_base");
    for (options, path, chars, tokens) in [
        (
            options.clone().max_chars(120),
            "Guide > All that a keeper must know > Bees\n\n",
            120,
            999,
        ),
        (options.clone().max_tokens(40), "Guide > All that a keeper must know > Bees\n\n", 999, 40),
        (options.max_chars(70), "Guide > Bees\n\n", 70, 999),
    ] {
        let result = Segmenter::lexical().segment(&text, &options).unwrap();
        let segments = result.segments();
        for segment in segments {
            let content = segment.content();
            assert!(
                content.chars().count() <= chars && segment.tokens() <= Some(tokens),
                "{content}"
            );
            assert!(segment.byte_range().start == 0 || content.starts_with(path), "{content}");
        }
        let last = segments[segments.len() - 1].content();
        assert!(last.starts_with(&format!("{path}| Name | Cargo |\n| ship")), "{last}");
    }
}

#[test]
fn a_chunks_id_follows_its_source_and_content_and_not_its_place() {
    let sandbox = Sandbox::new();
    let chunks = |name: &str, text: &str| -> Vec<Value> {
        let run = sandbox
            .write(name, text)
            .run(&format!("segment {name} --model every-1 --format chunks"));
        run.succeeds().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let before = chunks("a.txt", "Bees fly. Ships sail.");
    let after = chunks("a.txt", "It rains. Bees fly. Ships sink. Bees fly.");
    assert_eq!(before[0]["id"], after[1]["id"]);
    assert_ne!(before[1]["id"], after[2]["id"]);
    assert_ne!(after[1]["id"], after[3]["id"]);
    assert_ne!(before[0]["id"], chunks("b.txt", "Bees fly.")[0]["id"]);
    assert_eq!([&before[1]["source"], &before[1]["content"]], ["a.txt", "Ships sail."]);
    assert!(chunks("blank.txt", " \n").is_empty());

    let records =
        chunks("a.jsonl", "{\"text\": \"Hi.\", \"n\": 1}\n{\"text\": \"Hi.\", \"n\": 2}\n");
    assert_ne!(records[0]["id"], records[1]["id"]);
    assert_eq!([&records[1]["line"], &records[1]["record"]["n"]], [2, 2]);
}

#[test]
#[cfg(unix)]
fn a_program_writes_the_titles_and_its_failure_names_the_segment() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "Bees fly.\n\nShips sail.");
    let run = |program: &str| {
        Run::of(
            sandbox
                .command("segment a.txt --model every-1 --format json --titles-with")
                .arg(program),
        )
    };
    assert_eq!(each(&run("tr a-z A-Z").json(), "title"), ["BEES FLY.", "SHIPS SAIL."]);
    assert_eq!(each(&run(r"printf '\n %s \nWhy.' $HOME;x").json(), "title"), ["$HOME;x"; 2]);
    for (answer, title) in [
        (r##"'## **"Bees in C#"**'"##, "Bees in C#"),
        ("“Bees”", "Bees"),
        (r#"'"Bees" and "Ships"'"#, r#""Bees" and "Ships""#),
        ("'#1 Bee'", "#1 Bee"),
    ] {
        assert_eq!(each(&run(&format!("echo {answer}")).json(), "title"), [title; 2]);
    }
    run("grep Bees").fails(1, "segment 2, on line 3, got no title: `grep` failed: exit status: 1");
    run("true").fails(1, "segment 1, on line 1, got no title: the answer was blank");
    run("./no-such-program").fails(1, "`./no-such-program` failed: No such file");
    run("tr 'a").fails(2, "a quote is not closed");
}

#[test]
fn headings_cut_at_their_level_and_outweigh_a_minimum() {
    let text =
        "# A\n\nBees fly.\n\n## B\n\nBees hum.\n\n### C\n\nBees sting.\n\n## D\n\nBees rest.\n";
    let found = map(text, Options::new().at_headings(2).min_chars(1000), |segment| {
        format!("{} {:?} {:?}", segment.title(), segment.headings(), segment.lines())
    });
    assert_eq!(found, [r#"A ["A"] 1..=3"#, r#"B ["A", "B"] 5..=11"#, r#"D ["A", "D"] 13..=15"#]);
}

#[test]
fn a_title_is_a_phrase_and_key_words_are_no_function_words() {
    let text = "So we have seven ideas for package relay. A parent and its child go by package relay. Package relay is neat.";
    assert_eq!(
        map(text, Options::new().segments(1), |segment| segment.title().to_owned()),
        ["ideas for package relay"]
    );
    for (text, first) in [
        ("Der Zug und die Bahn sind nicht da, und der Zug ist auch nicht für die Stadt.", "Zug"),
        ("Это было так, что поезд стоял, и это было потому что поезд ждал.", "поезд"),
        ("我们的蜜蜂采集花蜜，我们的蜜蜂因为下雨回家。", "蜜蜂"),
    ] {
        assert_eq!(map(text, Options::new(), |segment| segment.keywords()[0].clone()), [first]);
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
