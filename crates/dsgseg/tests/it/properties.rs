//! What holds for any text and any limits.

use dsgseg::{Layout, Note, Options, Segmenter};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const LAYOUTS: &[Layout] = &[
    Layout::Auto,
    Layout::Text,
    Layout::Markdown,
    Layout::Lines,
    Layout::Html,
    Layout::Rst,
    Layout::Latex,
    Layout::Wikitext,
    Layout::Timed,
];

/// Arbitrary characters, mixed with enough punctuation and markup to reach every reader's branches.
fn text() -> impl Strategy<Value = String> {
    const MARKS: &[&str] = &[
        " ",
        " ",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "\t",
        "    ",
        ". The ",
        "! ",
        "。",
        "\"",
        "(",
        ")",
        "# ",
        "\n## ",
        "\n```\n",
        "`",
        "\n- ",
        "\n1. ",
        "\n> ",
        "\n---\n",
        "\n===\n",
        "**",
        "[",
        "](x)",
        "![",
        "[^a]",
        "\n[^a]: ",
        "\n[a]: b\n",
        "<div>",
        "<!--",
        "&amp;",
        "\\",
        "|a|b|\n|-|-|\n",
        "e\u{301}",
        "\u{feff}",
        "\u{a0}",
        "\u{2028}",
        "👩‍👩‍👧",
        "话题",
        "\n\n1\n00:01,000 --> 00:02,500\n",
        "\n[00:03.0 --> 00:09.0] ",
        "\nAnn (0:30): ",
        "<v A>",
        "\n\n7\n\x0c",
        "-\n",
        "\u{ad}",
        "\0",
        "<table><tr><td>",
        "<tr><td>",
        "</table>",
        "<h2>",
        "</h2>",
        "<p>",
        "\n!!! note\n",
        "\n<Tab>\n",
        "$$",
        ":\n",
        "\\section{",
        "}",
        "\\begin{table}",
        "\n.. note:: ",
        "\n== ",
        " ==\n",
        "{{",
        "[[",
        "]]",
    ];
    let part = prop_oneof![
        6 => prop::sample::select(MARKS).prop_map(str::to_owned),
        4 => "[A-Z]?[a-e]{1,8}",
        3 => prop::collection::vec(any::<char>(), 1..4).prop_map(String::from_iter),
    ];
    let repeats = prop_oneof![9 => Just(1), 1 => 2..40_usize];
    let text = (prop::collection::vec(part, 0..60), repeats)
        .prop_map(|(parts, times)| parts.concat().repeat(times));
    let cue = |(start, words): (usize, &str)| serde_json::json!({ "start": start, "end": start + 2, "text": words });
    let whisper = move |text: String| {
        serde_json::json!({ "segments": Vec::from_iter(text.split('a').enumerate().map(cue)) })
            .to_string()
    };
    prop_oneof![9 => text.clone(), 1 => text.prop_map(whisper)]
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: Config::default().cases.max(2000),
        ..Config::default()
    })]

    #[test]
    fn segments_join_back_to_the_input_and_keep_their_limits(
        text in text(),
        layout in prop::sample::select(LAYOUTS),
        max_chars in prop::option::of(1..120_usize),
        count in prop::option::of(1..8_usize),
        min_sentences in 1..4_usize,
        threshold in prop::option::weighted(0.2, 0.0..=1.0_f32),
    ) {
        let options = Options::new().layout(layout).min_sentences(min_sentences);
        let options = max_chars.into_iter().fold(options, Options::max_chars);
        let options = count.into_iter().fold(options, Options::segments);
        let options = threshold.into_iter().fold(options, Options::threshold);
        let result = Segmenter::lexical().segment(&text, &options).unwrap();

        let (mut byte, mut char) = (0, 0);
        for segment in result.segments() {
            let chars = segment.text().chars().count();
            prop_assert!((1..=max_chars.unwrap_or(usize::MAX)).contains(&chars));
            prop_assert!(segment.content().chars().count() <= max_chars.unwrap_or(usize::MAX));
            prop_assert_eq!(segment.byte_range(), byte..byte + segment.text().len());
            prop_assert_eq!(segment.char_range(), char..char + chars);
            prop_assert_eq!(&text[segment.byte_range()], segment.text());
            prop_assert!((0.0..=1.0).contains(&segment.score()));
            (byte, char) = (segment.byte_range().end, char + chars);
        }
        prop_assert_eq!(byte, text.len());

        let (made, sentences) = (result.segments().len(), result.gaps().len() + 1);
        if let (Some(count), None, false) = (count, threshold, text.is_empty()) {
            let is_noted = result.notes().iter().any(|note| matches!(note, Note::SegmentCount { .. }));
            prop_assert_eq!(made != count, is_noted);
            prop_assert!(max_chars.is_some() || made == count.min(sentences / min_sentences).max(1));
        }
        for segment in result.segments().iter().filter(|_| max_chars.is_none()) {
            let inside = |offset| segment.byte_range().start < offset && offset < segment.byte_range().end;
            let held = 1 + result.gaps().iter().filter(|gap| inside(gap.offset())).count();
            prop_assert!(held >= min_sentences.min(sentences));
            prop_assert!(made == 1 || segment.score() > threshold.unwrap_or(-1.0));
        }
    }

    #[test]
    fn tokens_minimums_and_places_hold_together(
        text in text(),
        layout in prop::sample::select(LAYOUTS),
        (max_tokens, max_chars) in (8..80_usize, prop::option::of(20..300_usize)),
        (overlap, min_chars, min_seconds) in (0..3_usize, 0..60_usize, 0.0..3.0),
        level in prop::option::of(1..4_usize),
        context: bool,
    ) {
        let options = Options::new().layout(layout).max_tokens(max_tokens).tokenizer("cl100k_base");
        let options = options.context(context).overlap(overlap).min_chars(min_chars).min_seconds(min_seconds);
        let options = level.into_iter().fold(max_chars.into_iter().fold(options, Options::max_chars), Options::at_headings);
        let result = Segmenter::lexical().segment(&text, &options).unwrap();

        prop_assert_eq!(&String::from_iter(result.segments().iter().map(|it| it.text())), &text);
        let (may_be_short, mut line) = (result.notes().contains(&Note::ShortSegment), 1);
        for segment in result.segments() {
            let tokens = tiktoken_rs::cl100k_base_singleton().encode_ordinary(segment.content()).len();
            prop_assert!(segment.tokens() == Some(tokens) && tokens <= max_tokens);
            prop_assert!(segment.char_range().len() <= max_chars.unwrap_or(usize::MAX));
            prop_assert!(segment.content().chars().count() <= max_chars.unwrap_or(usize::MAX));
            // A last turn with no end takes no time, and is judged by its words.
            let is_open = segment.byte_range().end == text.len() && text.contains("(0:30)");
            let is_long = is_open || segment.seconds().is_none_or(|it| it.end - it.start > min_seconds - 0.002);
            prop_assert!(may_be_short || is_long && segment.char_range().len() >= min_chars);
            prop_assert!(line <= *segment.lines().start());
            line = *segment.lines().end();
        }
    }
}
