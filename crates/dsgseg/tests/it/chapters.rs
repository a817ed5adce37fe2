//! The lengths and titles of chapters.

use std::collections::HashSet;

use dsgseg::{Note, Options, Segmenter};

use crate::support::{Sandbox, TOPICS, each, segment_case};

/// Subtitles with a sentence every 15 seconds.
fn subtitles(sentences: impl Iterator<Item = String>) -> String {
    let clock = |at: usize| format!("{:02}:{:02}:{:02},000", at / 3600, at / 60 % 60, at % 60);
    let cue = |(index, words)| {
        format!("{} --> {}\n{words}\n\n", clock(15 * index), clock(15 * index + 12))
    };
    sentences.enumerate().map(cue).collect()
}

/// Each chapter's start in seconds, and its title.
fn chapters(text: &str, flags: &str) -> (Vec<usize>, Vec<String>) {
    let run = Sandbox::new()
        .write("a.srt", text)
        .run(&format!("segment a.srt --format chapters {flags}"));
    let chapter = |line: &str| {
        let (clock, title) = line.split_once(' ').unwrap();
        let parts = clock.split(':').map(|part| part.parse::<usize>().unwrap());
        (parts.fold(0, |seconds, part| 60 * seconds + part), title.to_owned())
    };
    assert_eq!(run.log, "");
    run.succeeds().lines().map(chapter).unzip()
}

#[test]
fn with_no_flag_the_lengths_suit_the_recording_and_no_title_comes_twice() {
    let hour = subtitles((0..240).map(|index| TOPICS[0][index % 4].to_owned()));
    let lengths = |flags: &str| {
        let (mut starts, titles) = chapters(&hour, flags);
        assert_eq!(titles.iter().collect::<HashSet<_>>().len(), titles.len(), "{titles:?}");
        starts.push(3600);
        starts.windows(2).map(|pair| pair[1] - pair[0]).collect::<HashSet<_>>()
    };
    for model in ["never-cut", "every-2"] {
        let lengths = lengths(&format!("--model {model}"));
        assert!(lengths.iter().all(|length| (78..=626).contains(length)), "{model}: {lengths:?}");
    }
    assert_eq!(lengths("--model every-2 --min-seconds 10"), [30].into());
    assert_eq!(lengths("--model never-cut --max-seconds 900"), [900].into());
}

#[test]
fn the_subject_of_the_whole_recording_is_no_title() {
    let parts = ["frost", "rats", "straw", "worms"].map(|word| {
        [
            "Compost is it.".to_owned(),
            format!("So compost, and then {word}."),
            "Compost, compost.".to_owned(),
        ]
    });
    let (_, titles) = chapters(&subtitles(parts.into_iter().flatten()), "--model every-3");
    assert_eq!(titles, ["Frost", "Rats", "Straw", "Worms"]);
}

#[test]
fn max_seconds_divides_a_sentence_and_says_where_it_cannot_hold() {
    for most in [100.0, 15.0, 9.0] {
        let document =
            segment_case(&format!("no-stops.srt --max-seconds {most} --format json")).json();
        for (start, end) in each(&document, "time_start").iter().zip(each(&document, "time_end")) {
            assert!(end.as_f64().unwrap() - start.as_f64().unwrap() <= most, "{start} to {end}");
        }
        assert!(each(&document, "content").iter().all(|content| content != ""), "{document}");
    }
    let notes = |text: &str| {
        let result = Segmenter::lexical().segment(text, &Options::new().max_seconds(5.0));
        result.unwrap().notes().to_vec()
    };
    assert_eq!(notes("00:01.000 --> 00:59.000\nSo."), [Note::LongSegment]);
    assert_eq!(notes("So."), [Note::NotTimed]);
    segment_case("talk.srt --max-seconds 0").fails(2, "must be over 0");
    segment_case("talk.srt --max-seconds 9 --min-seconds 20")
        .fails(2, "at least 20 seconds and at most 9");
}
