//! Transcripts in the shapes that tools write.

use dsgseg_prose::{Markup, Prose};

/// Each sentence after its start, and then the end of the last.
fn sentences(text: &str) -> String {
    assert_eq!(Markup::detect(text), Markup::Timed, "{text}");
    let prose = Prose::read(text, Markup::Timed);
    let mut shown = String::new();
    for fragment in prose.fragments(None) {
        let start = prose.seconds(fragment.bytes.clone()).unwrap().start;
        shown += &format!("{start} {} ", prose.content(fragment.bytes));
    }
    shown + &prose.seconds(0..text.len()).unwrap().end.to_string()
}

/// Subtitles from each cue's start, end and words.
fn subtitles(cues: &[(f64, f64, &str)]) -> String {
    let cue = |(start, end, words): &(f64, f64, &str)| {
        format!("00:{start:06.3} --> 00:{end:06.3}\r\n{words}\r\n\r\n")
    };
    sentences(&cues.iter().map(cue).collect::<String>())
}

#[test]
fn json_of_any_shape_gives_its_words_once_with_their_times() {
    for line in include_str!("transcripts.jsonl").lines() {
        let words = sentences(line).replace("Speaker 1: ", "");
        assert_eq!(words, "1 Bees hum. 2.5 So. 3", "{line}");
        assert_eq!(sentences(line).contains("Speaker 1: Bees"), line.contains("speaker"), "{line}");
    }
    let marked = format!(
        r#"{{"text": "{}", "entities": [{{"start": 0, "end": 4, "text": "Bees"}}]}}"#,
        "Bees hum. ".repeat(30)
    );
    assert_eq!(Markup::detect(&marked), Markup::Text);
}

#[test]
fn a_line_that_is_repeated_for_each_word_is_said_once() {
    for [first, second] in [
        ["<u>Go</u> in now.", "Go <u>in</u> now."],
        ["<font color=\"red\">Go</font> in now.", "Go in now."],
    ] {
        assert_eq!(subtitles(&[(0.0, 2.0, first), (2.0, 4.0, second)]), "0 Go in now. 4");
    }
    let again = |end| subtitles(&[(0.0, 1.0, "Go in now."), (1.0, end, "Go in now.")]);
    assert_eq!([again(1.25), again(2.0)], ["0 Go in now. 1.25", "0 Go in now. 1 Go in now. 2"]);
}

#[test]
fn without_full_stops_a_pause_or_else_a_cue_ends_a_sentence() {
    let paused = [(0.0, 1.0, "the bees are flying"), (1.0, 2.0, "home"), (3.0, 4.0, "it rains")];
    assert_eq!(subtitles(&paused), "0 the bees are flying home 3 it rains 4");
    let line = "the bees are flying home to their hive before the rain";
    let unbroken = subtitles(&[(0.0, 4.0, line), (4.0, 8.0, line), (8.0, 12.0, line)]);
    assert_eq!(unbroken, format!("0 {line} 4 {line} 8 {line} 12"));
    let stopped = [(0.0, 1.0, "The bees are flying"), (3.0, 4.0, "home.")];
    assert_eq!(subtitles(&stopped), "0 The bees are flying home. 4");
}

#[test]
fn marks_of_speakers_and_settings_are_no_words() {
    for (cues, expected) in [
        (
            ["(speaker 0) Go", "(speaker ?) in.", "[SPEAKER_01] So."],
            "0 Speaker 0: Go in. 2 SPEAKER_01: So. 3",
        ),
        (["[Ann] Go", "[Ann] in.", "[Bo] So."], "0 Ann: Go in. 2 Bo: So. 3"),
        (["[Music] go [SPEAKER_TURN]", "[BLANK_AUDIO]", "so"], "0 [Music] go 2 so 3"),
    ] {
        let [first, second, third] = cues;
        assert_eq!(
            subtitles(&[(0.0, 1.0, first), (1.0, 2.0, second), (2.0, 3.0, third)]),
            expected
        );
    }
    let overlapped = "00:01.000 --> 00:09.000 T:5% x-a:b\nGo.\n\n00:02.000 --> 00:03.000\nSo.";
    assert_eq!(sentences(overlapped), "1 Go. 2 So. 9");
    assert_eq!(
        sentences("text\tspeaker\tstart\nÉh.\tAnn\t1\n\t2\t2\nSo.\t2\t3"),
        "1 Ann: Éh. 3 Speaker 2: So. 3"
    );
}
