//! Files that were misread without a note, each with its right result.

use dsgseg::{Layout, Options, Segmenter};
use serde_json::{Value, json};

use crate::support::{Sandbox, each, segment_case, texts, whole_content};

fn document(line: &str) -> Value {
    segment_case(&format!("{line} --format json")).json()
}

fn strings(document: &Value, field: &str) -> Vec<String> {
    each(document, field).iter().map(|value| value.as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_content_has_the_words_and_none_of_the_marks() {
    let cases: [(&str, &[&str], &[&str]); 11] = [
        ("rule-first.md", &["kitchen scraps"], &[]),
        ("quoted-begin.tex", &["kitchen scraps", "second state", "Worms"], &[]),
        (
            "line-numbers.html",
            &["\nwidth = 4\n10 * width", "if wet:\n    add(\"straw\")\nturn()"],
            &["|", "3"],
        ),
        ("column-order.csv", &["Ann: The heap", "Bo: It needs"], &[]),
        ("verse.md", &["bin,\nThe worms", "Garden Club\n4 Mill Lane\nOakton"], &[]),
        ("cue-settings.vtt", &["Ann: A compost heap"], &["align", "middle"]),
        ("speaker-turn.txt", &["Worms"], &["SPEAKER"]),
        ("paren-speaker.srt", &["kitchen scraps and fallen leaves"], &["(speaker"]),
        ("form-feed.md", &["Signals"], &["#"]),
        ("page-marks.md", &["Signals"], &["--", "{"]),
        (
            "shortcode.md",
            &["dark soil.", "as they feed.", "as straw.", "the middle."],
            &["[!", "{", "hint"],
        ),
    ];
    for (file, wanted, unwanted) in cases {
        let content = whole_content(file);
        assert!(wanted.iter().all(|words| content.contains(words)), "{file}: {content}");
        assert!(!unwanted.iter().any(|words| content.contains(words)), "{file}: {content}");
    }
}

#[test]
fn headings_and_pages_are_those_that_the_author_meant() {
    assert_eq!(
        each(&document("front.md --at-headings 2 --segments 2"), "headings"),
        [json!(["Compost heaps"]), json!(["Compost heaps", "Limits"])]
    );
    for file in ["form-feed.md", "page-marks.md"] {
        let document = document(file);
        let headings = ["Compost", "Signals", "Violins", "Tax"].map(|heading| json!([heading]));
        assert_eq!(each(&document, "headings"), headings, "{file}");
        assert_eq!(each(&document, "page"), [1, 2, 3, 4], "{file}");
    }
    let minutes = each(&document("false-heading.md --segments 3"), "headings");
    assert_eq!(minutes, vec![json!(["Minutes", "Garden"]); 3]);
    let numbered = document("lone-numbers.txt");
    assert!(texts(&numbered)[2].starts_with("2.1"), "{numbered}");
    assert_eq!(each(&numbered, "headings")[2], json!(["2 Railway Signals", "2.1 Violins"]));
}

#[test]
fn each_part_of_a_table_has_both_rows_of_its_head() {
    let parts =
        strings(&document("two-row-head.html --max-tokens 80 --tokenizer cl100k_base"), "content");
    let parts: Vec<_> = parts.iter().filter(|part| part.contains("| Bed ")).collect();
    assert!(parts.len() > 1);
    assert!(
        parts.iter().all(|part| part.contains("Autumn |\n|  | Peas | Leeks | Beets |")),
        "{parts:#?}"
    );
}

#[test]
fn each_transcript_has_its_words_once_and_its_times() {
    let karaoke = document("karaoke.srt --threshold 0");
    assert_eq!(
        strings(&karaoke, "content"),
        [
            "A compost heap turns kitchen scraps and fallen leaves into dark soil.",
            "Railway signals keep two trains from entering the same stretch of track."
        ]
    );
    assert_eq!(each(&karaoke, "time_start"), [0.0, 5.8]);
    assert_eq!(each(&document("cue-settings.vtt --segments 1"), "time_end"), [30.0]);

    let base = whole_content("base.txt");
    for file in ["deepgram-words.json", "transcribe-items.json"] {
        let document = document(&format!("{file} --threshold 0"));
        let sentences: Vec<_> = base.split_inclusive('.').map(str::trim).take(16).collect();
        assert_eq!(strings(&document, "content"), sentences, "{file}");
        let starts: Vec<_> = (0..16).map(|sentence| 15.0 * f64::from(sentence)).collect();
        assert_eq!(each(&document, "time_start"), starts, "{file}");
    }
    for file in ["captions.json3", "no-stops.srt", "speaker-turn.txt", "paren-speaker.srt"] {
        assert_eq!(
            each(&document(&format!("{file} --segments 4")), "time_start"),
            [0.0, 120.0, 240.0, 360.0],
            "{file}"
        );
    }
    let turns = whole_content("paren-speaker.srt");
    let labels: Vec<_> = turns.split("Speaker ").skip(1).map(|turn| &turn[..1]).collect();
    assert!(labels.len() > 1 && labels.windows(2).all(|pair| pair[0] != pair[1]), "{turns}");
}

#[test]
fn a_title_is_a_whole_phrase_of_one_sentence_and_names_no_speaker() {
    let subtitles = include_str!("../cases/no-stops.srt");
    for title in strings(&document("no-stops.srt --segments 4"), "title") {
        assert!(subtitles.contains(&title), "{title}");
    }
    for line in ["paren-speaker.srt --segments 4", "column-order.csv --segments 2"] {
        let titles = strings(&document(line), "title").join(" ").to_lowercase();
        assert!(
            !titles.split(' ').any(|word| ["speaker", "ann", "bo"].contains(&word)),
            "{titles}"
        );
    }
    assert_eq!(each(&document("acronym.txt --segments 1"), "keywords")[0][0], "MMU");
    assert_eq!(each(&document("japanese-title.txt --segments 1"), "title"), ["堆肥の山"]);
    for (text, title) in [
        ("記録されたログを示しています。ログは大切です。", "ログ"),
        ("働いている細菌を見ます。", "細菌"),
    ] {
        let result = Segmenter::lexical().segment(text, &Options::new().segments(1)).unwrap();
        assert_eq!(result.segments()[0].title(), title);
    }
}

/// For each sentence that has the word "here", its page and its headings.
fn places_of_here(text: &str, layout: Layout) -> Vec<String> {
    let options = Options::new().layout(layout).threshold(0.0);
    let result = Segmenter::lexical().segment(text, &options).unwrap();
    let marked = result.segments().iter().filter(|segment| segment.content().contains(" here"));
    let place = |segment: &dsgseg::Segment| {
        format!("{} {}", segment.page().unwrap_or(0), segment.headings().join(" > "))
    };
    marked.map(place).collect()
}

#[test]
fn numbered_sections_follow_their_numbers_and_no_other_guess_outranks_them() {
    let text = "\
1 Bees\n1.1 What is a hive?\nThe bees of a colony all live here through the winter.\n\n\
100.\n\nThe frames of the brood box hang here in a row.\n\n\
4\n\nCARD32\n\nThe weight of each frame is written here in grams.\n\
Usage: weigh FRAME\n1.2 Running weigh\nweigh is a tool that is kept here beside the scales.\n\
1. Lift the lid\nThe smoke that is blown in here calms the bees.\n\
2. Take a frame\nThe honey is stored here above the brood nest.\n3. Close it\nThe lid goes back on.\n\n\
1.3\n\nWax\n\nThe combs are melted down here in the autumn.\n\
2 Ships\n2.1 Sails\nThe canvas is cut and sewn here in the loft.\n\
1. Cut\nUse shears.\n2. Sew\nUse twine.\n3. Fold\nIt is put away here in a bag.\n\n\
References\n\nThe books that were used are listed here by year.\n";
    let (hive, weigh) = ("0 1 Bees > 1.1 What is a hive?", "0 1 Bees > 1.2 Running weigh");
    let last = ["0 1 Bees > 1.3 Wax", "0 2 Ships > 2.1 Sails", "0 2 Ships > 2.1 Sails"];
    let places = places_of_here(text, Layout::Text);
    assert_eq!(places[..9], [[hive; 3], [weigh; 3], last].concat());
    assert_eq!(places[9..], ["0 References"]);

    let clauses = "\
1.1 The keeper shall look into each of the hives in\nthe orchard here once a week.\n\n\
1.2 The owner shall pay for all of the sugar that is\nfed to the bees here in winter.\n";
    assert_eq!(places_of_here(clauses, Layout::Text), ["0 "; 2]);
}

#[test]
fn a_page_may_be_marked_in_brackets() {
    let text = "[Page 1]\n\n# Bees\n\nThey fly here.\n\n[Page 2]\n\n# Ships\n\nThey sail here.";
    assert_eq!(places_of_here(text, Layout::Markdown), ["1 Bees", "2 Ships"]);
}

#[test]
fn a_title_that_is_also_the_running_header_stays_once() {
    let pages = ["Bees fly.", "Ships sail.", "Worms dig."]
        .map(|page| format!("Club Notes\n\n{page}\n\x0c"));
    let text = pages.concat().replacen("\n\n", "\nBy Ann\n\n", 1);
    let result = Segmenter::lexical().segment(&text, &Options::new().segments(1)).unwrap();
    let content = result.segments()[0].content();
    assert!(content.starts_with("Club Notes") && content.matches("Club").count() == 1, "{content}");
}

#[test]
fn cues_keep_their_times_and_name_a_speaker_once_a_turn() {
    let cue = |start: u8, words: &str| format!("00:0{start}.000 --> 00:0{start}.500\n{words}\n\n");
    for transcript in [
        "Text;Speaker;Start;End\nGo in.;Ann;1,0;1,5\nSit.;Ann;2,0;2,5\nYes.;Bo;3,0;3,5".to_owned(),
        [cue(1, "[Ann]: Go in."), cue(2, "[Ann]: Sit."), cue(3, "[Bo]: Yes.")].concat(),
        [cue(1, "<v\u{a0}Ann>Go in."), cue(2, "<v Ann>Sit."), cue(3, "<v Bo>Yes.")].concat(),
        r#"{"start": 1, "end": 2, "speaker": "Ann", "text": "Go in. Sit."}
           {"start": 3, "end": 3.5, "speaker": "Bo", "text": "Yes."}"#
            .to_owned(),
        r#"[{"begin": "1.0", "end": "2.0", "speaker": "Ann", "lines": ["Go in.", "Sit."]},
            {"participant": {"name": "Bo"}, "words": [{"text": "Yes.",
             "start_timestamp": {"relative": 3}, "end_timestamp": {"relative": 3.5}}]}]"#
            .to_owned(),
    ] {
        let line = "segment a.jsonl --input whisper --model lexical --segments 1 --format json";
        let document = Sandbox::new().write("a.jsonl", &transcript).run(line).json();
        assert_eq!(each(&document, "content"), ["Ann: Go in. Sit.\nBo: Yes."], "{transcript}");
        assert_eq!(each(&document, "time_start"), [1.0], "{transcript}");
        assert_eq!(each(&document, "time_end"), [3.5], "{transcript}");
    }
}

#[test]
fn what_a_search_of_the_page_reveals_is_kept() {
    let page = "<p hidden=until-found>Bees fly.<p hidden>Ships sail.";
    let result = Segmenter::lexical().segment(page, &Options::new().layout(Layout::Html)).unwrap();
    assert_eq!(result.segments()[0].content(), "Bees fly.");
}
