//! Subtitles and transcripts as tools save them. Most hold the sentences of `base.txt`, one every 15
//! seconds.

use serde_json::{Value, json};

use crate::support::{Sandbox, each, segment_case, whole_content};

const SPEAKERS: [&str; 2] = ["Ann van Vale", "Bo Reed"];

fn document(line: &str) -> Value {
    segment_case(&format!("{line} --format json")).json()
}

fn sentences() -> Vec<&'static str> {
    include_str!("../cases/base.txt")
        .split_inclusive('.')
        .map(str::trim)
        .filter(|it| !it.is_empty())
        .collect()
}

/// Checks that each sentence is a segment with its own time, and that no time is among the words.
#[track_caller]
fn assert_sentences_and_times(document: &Value, speakers: Option<[&str; 2]>, case: &str) {
    let turn = |(place, sentence): (usize, &str)| match speakers {
        Some(names) => format!("{}: {sentence}", names[place % 2]),
        None => sentence.to_owned(),
    };
    let turns = Vec::from_iter(sentences().into_iter().enumerate().map(turn));
    assert_eq!(each(document, "content"), turns, "{case}");
    let starts = Vec::from_iter((0..turns.len()).map(|place| 15.0 * place as f64));
    assert_eq!(each(document, "time_start"), starts, "{case}");
}

#[test]
fn the_times_of_each_tool_are_read_with_or_without_the_flag() {
    let named = Some(["Ann Vale", "Bo Reed"]);
    for (file, speakers) in [
        ("teams-short-times.vtt", named),
        ("captions.sbv", None),
        ("zoom-captions.txt", named),
        ("podcast.json", named),
        ("teams-minutes.txt", named),
        ("otter-particle.txt", Some(SPEAKERS)),
    ] {
        for flag in ["", "--input whisper"] {
            let line = format!("{file} {flag}");
            assert_sentences_and_times(
                &document(&format!("{line} --threshold 0")),
                speakers,
                &line,
            );
            let chapters = segment_case(&format!("{line} --segments 4 --format chapters"));
            let starts = Vec::from_iter(chapters.succeeds().lines().map(|line| &line[..4]));
            assert_eq!(starts, ["0:00", "2:00", "4:00", "6:00"], "{line}");
        }
    }
}

/// A transcript of the sentences, from what goes before, between and after the cues.
fn transcript([head, cue, between, tail]: [&str; 4]) -> String {
    let cue = |(place, words): (usize, &str)| {
        let [start, end] = [15 * place, 15 * place + 14];
        let clock = |seconds: usize| format!("{}:{:02}", seconds / 60, seconds % 60);
        let wall = (23 * 3600 + 58 * 60 + start) % 86_400;
        [
            ("WALL", format!("{:02}:{:02}:{:02}", wall / 3600, wall / 60 % 60, wall % 60)),
            ("SPELLED", format!("{} minutes {} seconds", start / 60, start % 60)),
            ("FROM", clock(start)),
            ("TO", clock(end)),
            ("START", start.to_string()),
            ("END", end.to_string()),
            ("NUMBER", (place + 1).to_string()),
            ("NAME", SPEAKERS[place % 2].to_owned()),
            ("WORDS", words.to_owned()),
        ]
        .iter()
        .fold(cue.to_owned(), |cue, (mark, value)| cue.replace(mark, value))
    };
    format!(
        "{head}{}{tail}",
        Vec::from_iter(sentences().into_iter().enumerate().map(cue)).join(between)
    )
}

#[test]
fn every_way_of_writing_a_transcript_gives_the_same_turns_and_times() {
    let in_lines = [
        "NUMBER\n00:0FROM,000 --> 00:0TO,000\nNAME: <i>WORDS</i>\n",
        "0:FROM.0 --> 0:TO.0\nNAME\nWORDS\n",
        "NAME\n00:0FROM --> 00:0TO\nWORDS\n",
        "0FROM.000 --> 0TO.000 WORDS",
        "[START.00s -> END.00s] WORDS",
        "00:0FROM:00 - 00:0TO:12\nNAME\nWORDS\n",
        "[0FROM.00]WORDS",
        "FROM\nWORDS",
        "FROM WORDS",
        "00:0FROM NAME\nWORDS",
        "00:0FROM NAME: WORDS",
        "FROM - NAME\n  WORDS\n",
        "NAME\nFROM\nWORDS",
        "NAME (0FROM):\nWORDS\n",
        "NAME: [00:0FROM] WORDS\n",
        "NAME: FROM WORDS",
        "NAME | FROM\nWORDS",
        "[NAME] WALL\nWORDS\n",
        "NAME\nSPELLEDFROM\nNAME SPELLED\nWORDS",
    ];
    let in_data = [
        ["", "[00:0FROM] WORDS", " ", ""],
        ["start\tend\ttext\n", "START000\tEND000\tWORDS", "\n", "\n"],
        ["start,end,speaker,text\n", "START000,END000,NAME,\"WORDS\"", "\n", ""],
        ["Speaker Name;Start Time;Text\n", "NAME;00:0FROM;WORDS", "\n", ""],
        ["[", r#"{"text": "WORDS", "start": START, "duration": 14}"#, ",", "]"],
        [
            r#"{"utterances": ["#,
            r#"{"speaker": "NAME", "text": "WORDS", "start": START.0e3, "end": END.0e3}"#,
            ",\n",
            "]}",
        ],
        [
            r#"{"results": {"audio_segments": ["#,
            r#"{"transcript": "WORDS", "start_time": "START.0", "speaker_label": "NAME"}"#,
            ",",
            "]}}",
        ],
        [r#"{"chunks": ["#, r#"{"timestamp": [START, null], "text": "WORDS"}"#, ",", "]}"],
    ];
    let sandbox = Sandbox::new();
    for form in in_lines.map(|cue| ["", cue, "\n", "\n"]).into_iter().chain(in_data) {
        for line_end in ["\n", "\r\n"] {
            sandbox.write("a", transcript(form).replace('\n', line_end));
            let run = sandbox.run("segment a --model lexical --threshold 0 --format json");
            assert_sentences_and_times(
                &run.json(),
                form[1].contains("NAME").then_some(SPEAKERS),
                form[1],
            );
        }
    }
}

#[test]
fn sparse_times_are_read_and_none_is_made_up() {
    let meet = document("meet.txt --segments 4");
    assert_eq!(each(&meet, "time_start"), [0.0, 120.0, 240.0, 360.0]);
    assert_eq!(each(&meet, "time_end")[3], 360.0);
    assert!(each(&meet, "title").iter().all(|it| !it.as_str().unwrap().contains(char::is_numeric)));
    let chapters = segment_case("meet.txt --segments 4 --format chapters");
    assert!(chapters.succeeds().contains("\n6:00 "), "{}", chapters.out);

    assert_eq!(
        each(&document("whisper.tsv --input whisper --segments 2"), "time_start"),
        [0.0, 200.0]
    );
    let nulls = document("whisper-nulls.json --threshold 0");
    assert_eq!(each(&nulls, "content")[1..3], ["The dose is 40 mg.", "In 1999 it fell."]);
    assert_eq!([&each(&nulls, "time_start")[1], &each(&nulls, "time_end")[2]], [2.0, 6.0]);

    segment_case("base.txt --input whisper --format chapters").fails(1, "has no times");
    let untimed = document("base.txt --input whisper");
    assert_eq!(untimed["notes"], json!(["no time could be read, so it is read as plain text"]));
    assert!(each(&untimed, "time_start").iter().all(Value::is_null));
}

#[test]
fn the_words_of_the_cues_are_kept_once() {
    assert_eq!(whole_content("less-than.srt"), "Keep the heap <60 degrees and >1 metre tall.");
    assert_eq!(whole_content("roll-up.vtt"), sentences()[..4].join(" "));
    assert_eq!(whole_content("repeated-cue.srt"), sentences()[..6].join(" "));
    assert_eq!(
        whole_content("tab-note.vtt"),
        "A compost heap turns kitchen scraps into dark soil."
    );
    let turns = each(&document("whisperx.json --threshold 0"), "content");
    assert_eq!(turns[..2], [0, 1].map(|at| format!("SPEAKER_0{at}: {}", sentences()[at])));
}

#[test]
fn a_speakers_name_and_time_stay_with_the_words_and_out_of_titles() {
    for file in ["speakers.vtt", "meet.txt", "speaker-line.html"] {
        let document = document(&format!("{file} --segments 4"));
        let described = format!("{:?} {:?}", each(&document, "title"), each(&document, "keywords"));
        assert!(
            ["Ann", "Vale", "Bo", "Reed"].iter().all(|it| !described.contains(it)),
            "{described}"
        );
        assert_eq!(each(&document, "time_start"), [0.0, 120.0, 240.0, 360.0], "{file}");
    }
    let contents = each(&document("speaker-line.html --segments 32"), "content");
    assert!(contents.iter().all(|it| it.as_str().unwrap().ends_with('.')), "{contents:?}");
}

#[test]
fn there_are_three_chapters_or_a_note() {
    let chapters =
        |flags: &str| segment_case(&format!("repeated-cue.srt --format chapters {flags}"));
    let three = chapters("--min-seconds 9");
    assert_eq!((three.succeeds().lines().count(), three.log.as_str()), (3, ""));
    for flags in ["--min-seconds 12", "--segments 2"] {
        let two = chapters(flags);
        assert_eq!(two.succeeds().lines().count(), 2);
        assert!(two.log.contains("YouTube ignores fewer than three chapters"), "{}", two.log);
    }
}
