//! The library's cuts, with and without limits.

use dsgseg::{Error, Layout, Note, Options, Segment, Segmenter};

use crate::support::{TOPICS, assert_topics, topics};

fn cut<'a>(text: &'a str, options: &Options) -> (Vec<&'a str>, Vec<Note>) {
    let result = Segmenter::lexical().segment(text, options).unwrap();
    (result.segments().iter().map(Segment::text).collect(), result.notes().to_vec())
}

fn sentence_counts(options: &Options) -> Vec<usize> {
    cut(&topics(" ", " "), options).0.iter().map(|text| text.matches('.').count()).collect()
}

#[test]
fn threads_share_one_segmenter() {
    let (segmenter, text) = (Segmenter::lexical(), topics(" ", " "));
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                let result = segmenter.segment(&text, &Options::new()).unwrap();
                assert_topics(&result.segments().iter().map(Segment::text).collect::<Vec<_>>());
            });
        }
    });
}

#[test]
fn limits_are_met_at_the_best_gaps() {
    assert_eq!(sentence_counts(&Options::new().segments(1)), [12]);
    assert_eq!(sentence_counts(&Options::new().segments(3)), [4, 4, 4]);
    assert!(sentence_counts(&Options::new().segments(2)).contains(&8));
    assert_eq!(sentence_counts(&Options::new().threshold(1.0)), [12]);
    assert_eq!(sentence_counts(&Options::new().threshold(0.0)), [1; 12]);
    assert_eq!(sentence_counts(&Options::new().threshold(1.0).max_chars(260)), [4, 4, 4]);
    assert_eq!(sentence_counts(&Options::new().min_sentences(5)), [12]);
    assert_eq!(sentence_counts(&Options::new().min_sentences(6).segments(2)), [6, 6]);
}

#[test]
fn with_a_threshold_the_count_is_a_ceiling() {
    assert_eq!(sentence_counts(&Options::new().threshold(0.5).segments(7)), [4, 4, 4]);
    assert_eq!(sentence_counts(&Options::new().threshold(0.0).segments(3)), [4, 4, 4]);
}

#[test]
fn a_limit_that_gives_way_is_noted() {
    let text = topics(" ", " ");
    let (texts, notes) = cut(&text, &Options::new().segments(50));
    assert_eq!(texts.len(), 12);
    assert!(matches!(notes[..], [Note::SegmentCount { asked: 50, given: 12, .. }]));

    let (texts, notes) = cut(&text, &Options::new().segments(1).min_sentences(9).max_chars(260));
    assert_topics(&texts);
    assert!(matches!(
        notes[..],
        [Note::SegmentCount { asked: 1, given: 3, .. }, Note::ShortSegment]
    ));
}

#[test]
fn options_out_of_range_are_refused() {
    let new = Options::new;
    for options in
        [new().segments(0), new().max_chars(0), new().min_sentences(0), new().threshold(f32::NAN)]
    {
        assert!(matches!(
            Segmenter::lexical().segment("Hi.", &options),
            Err(Error::InvalidOption(_))
        ));
    }
}

#[test]
fn the_shortest_documents_are_whole() {
    assert_eq!(cut("", &Options::new()).0, [""; 0]);
    for text in [" \n\n", "One sentence.", "Bees fly. Ships sail."] {
        assert_eq!(cut(text, &Options::new()).0, [text]);
    }
    assert_eq!(
        cut("Bees fly. Ships sail.", &Options::new().segments(2)).0,
        ["Bees fly. ", "Ships sail."]
    );
}

#[test]
fn repeated_sentences_are_one_subject() {
    let text = "Bees carry nectar to the hive. ".repeat(500);
    assert_eq!(cut(&text, &Options::new()).0, [&text]);
}

#[test]
fn unpunctuated_text_is_cut_near_its_change_of_subject() {
    let [bees, ships, _] = TOPICS
        .map(|topic| (topic.join(" ") + " ").to_lowercase().replace(['.', ','], "").repeat(5));
    let text = bees.clone() + &ships;
    let (texts, _) = cut(&text, &Options::new().segments(2));
    assert!(texts[0].len().abs_diff(bees.len()) < 100 && texts[0].ends_with(' '), "{texts:?}");
}

#[test]
fn one_enormous_sentence_is_divided_only_by_a_size_limit() {
    let text = "word ".repeat(200_000);
    for layout in [Layout::Text, Layout::Lines] {
        let options = Options::new().layout(layout);
        assert_eq!(cut(&text, &options).0.len(), 1);
        let (texts, _) = cut(&text, &options.max_chars(1000));
        assert!(texts.iter().all(|text| text.len() <= 1000 && text.ends_with("word ")));
    }
}

#[test]
fn a_paragraph_break_draws_a_cut_that_the_words_would_put_beside_it() {
    let [bees, ships, _] = TOPICS.map(|topic| topic.join(" "));
    for (before, after) in [(" ", "\n\n"), ("\n\n", " ")] {
        let text = format!("{bees}{before}That is how it is.{after}{ships}");
        let (texts, _) = cut(&text, &Options::new());
        assert!(texts.len() == 2 && texts[0].ends_with("\n\n"), "{texts:?}");
    }
}

#[test]
fn markdown_keeps_code_and_headings_whole_however_many_cuts_are_asked_for() {
    let parts = [
        "# Bees\n\nThey fly.\n\n",
        "```\nOne. Two.\n\n# Three.\n```\n\n",
        "## Ships\nThey sail.\n",
    ];
    assert_eq!(cut(&parts.concat(), &Options::new().segments(9)).0, parts);
}

#[test]
fn long_text_is_cut_alike_in_every_window() {
    let vocabulary = |topic| (0..6).map(|word| format!("t{topic}w{word} ")).collect::<String>();
    let text: String = (0..300).map(|topic| (vocabulary(topic) + "\n").repeat(7)).collect();
    let (texts, _) = cut(&text, &Options::new().layout(Layout::Lines));
    assert_eq!(texts.iter().map(|text| text.lines().count()).collect::<Vec<_>>(), [7; 300]);
}

#[test]
fn chinese_is_cut_by_its_words() {
    let bees = "蜜蜂从花朵采集花蜜。蜜蜂把花蜜带回蜂巢。蜂巢里的蜜蜂用花蜜酿成蜂蜜。蜜蜂把蜂蜜存在蜂巢里。";
    let ships = "货船载着货物离开港口。船员在港口给货船装卸货物。货船靠近港口时船员放下船锚。港口的船员清点货物。";
    let text = format!("{bees}{ships}");
    let result = Segmenter::lexical().segment(&text, &Options::new()).unwrap();
    let found = result.segments().iter().map(|segment| (segment.text(), &*segment.keywords()[0]));
    assert_eq!(found.collect::<Vec<_>>(), [(bees, "蜜蜂"), (ships, "港口")]);
}
