//! Files that were misread without a note, each with its right result.

use dsgseg::{Options, Segmenter};
use serde_json::{Value, json};

use crate::support::{each, segment_case, texts, whole_content};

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
