use super::*;

/// The text with a mark at each gap: `·` bound, `|` plain, `¶` a paragraph break, `§` a section break.
fn marked(text: &str, markup: Markup) -> String {
    let mut marked = text.to_owned();
    for span in Prose::read(text, markup).spans.iter().skip(1).rev() {
        marked.insert(span.start, ['·', '|', '¶', '§'][span.before as usize]);
    }
    marked
}

/// Checks the marks in `expected`, with each kind of line end and with trailing spaces.
#[track_caller]
fn check(markup: Markup, expected: &str) {
    for line_end in ["\n", "\r\n", "\r", " \n"] {
        let expected = expected.replace('\n', line_end);
        assert_eq!(marked(&expected.replace(['·', '|', '¶', '§'], ""), markup), expected);
    }
}

#[test]
fn running_text_splits_at_sentences_and_not_at_abbreviations() {
    check(Markup::Text, "Dr. Lee paid $3.50 for it. |Was it enough?\n\n¶  It was.\n");
}

#[test]
fn a_closing_bracket_is_not_a_list_marker() {
    check(
        Markup::Text,
        "Part One (7 December 2006) – Bees, Part Two (14 December 2006) – Ships. |Both ran.",
    );
}

#[test]
fn brackets_and_item_numbers_stay_with_their_sentences() {
    check(
        Markup::Text,
        "It rained (a lot). |He left (at last) Paris. |We ate (Mr. Lee too) and slept.",
    );
    check(Markup::Text, "Do this.\n|1. Boil it. |Then wait.\n|2. Serve it.");
}

#[test]
fn hard_wraps_are_not_gaps() {
    check(
        Markup::Text,
        "The ferry leaves each morning from the old\n\
         Market Quay at six. |It takes an hour to get\n\
         over, and the crew sell tea on the way to\n\
         Skye.\n\
         ¶    The return trip is slower, as the tide\n\
         runs against it.\n",
    );
}

#[test]
fn a_page_break_inside_a_sentence_is_not_a_gap() {
    check(Markup::Text, "The ferry leaves each morning from the old\n\nquay. |It is slow.");
}

#[test]
fn one_sentence_a_line_has_no_paragraphs() {
    check(
        Markup::Text,
        "the ferry leaves each morning at six .\n|it takes an hour to get over there .\n|fine .",
    );
}

#[test]
fn one_paragraph_a_line_has_paragraphs() {
    let paragraph =
        ["The ferry leaves each morning from the old quay at six o'clock."; 3].join(" |");
    check(Markup::Text, &format!("{paragraph}\n¶{paragraph}\n"));
}

#[test]
fn unpunctuated_lines_are_utterances() {
    check(
        Markup::Text,
        "did you get the report from finance\n|yes it came in late last night\n|good",
    );
}

#[test]
fn a_plain_heading_stays_with_its_text() {
    check(
        Markup::Text,
        "Ferries\n\nThey are slow.\n\n§Trains\n======\n\nThey are fast.\n|- one\n|- two\n",
    );
}

#[test]
fn a_numbered_title_is_a_heading_but_a_numbered_step_is_not() {
    check(Markup::Text, "Read on.\n\n§4. Terms of Use.\n\nYou may copy it.");
    check(Markup::Text, "Read on.\n\n¶4. Serve it hot.\n\n¶You may copy it.");
}

#[test]
fn lines_are_never_split_and_blank_ones_mean_nothing() {
    check(Markup::Lines, "\nOne. Two.\n|three\n\n\n|# four\n|  five");
    assert_eq!(marked("a\rb\r", Markup::Lines), "a\r|b\r");
}

#[test]
fn markdown_has_no_gap_in_code_or_a_table_or_after_a_heading() {
    check(
        Markup::Markdown,
        "---\ntitle: Notes\n---\n# Top\n\n## Sub\n\nFirst one. |**Second** one.\n\n\
         ·```sh\n# Not a heading. Really.\n\nls\n```\n\n¶After it.\n\n\
         §Setext\n------\n\n    Indented. Code.\n\n    More.\n\n§# Last\n\nThe end.\n\n# Stray\n",
    );
    let table = "| Go. Now | b |\n|---|---|\n| One. Two | d |\n";
    assert_eq!(Prose::read(table, Markup::Markdown).sentence_count(), 1);
}

#[test]
fn markdown_markers_go_with_the_text_that_they_open() {
    check(
        Markup::Markdown,
        "Pack these:\n\n·- A map. |A torch.\n·  1. Spare cells\n\n¶> It is dark.\n|> Very dark.\n\n\
         ¶See [Part One. Maps](a.md) and `a. B`. |*Then* go.\n\n---\n\n§Later.",
    );
}

#[test]
fn scorers_see_no_heading_and_no_markup() {
    let prose = Prose::read("# Title\n\nSee [the *map*](http://example.com/x).", Markup::Markdown);
    assert_eq!(prose.sentence(0).words().collect::<Vec<_>>(), ["See", "the", "map"]);
}

#[test]
fn chinese_splits_at_its_own_full_stops() {
    check(Markup::Text, "今天下雨。|明天会晴吗？|不知道。");
}

#[test]
fn unpunctuated_text_gets_stand_in_sentences() {
    let text = "word ".repeat(300);
    let fragments = Prose::read(&text, Markup::Text).fragments(None);
    assert_eq!(fragments.iter().map(|fragment| fragment.chars).collect::<Vec<_>>(), [150; 10]);
    assert_eq!(Prose::read(&text, Markup::Lines).sentence_count(), 1);
}

#[test]
fn only_blank_text_has_no_sentence() {
    for markup in [Markup::Text, Markup::Markdown, Markup::Lines] {
        let counts =
            ["", " \n\n", "# Title", "---"].map(|text| Prose::read(text, markup).sentence_count());
        assert_eq!(counts, [0, 0, 1, 1]);
    }
}

#[test]
fn code_stays_whole_with_lone_carriage_returns() {
    let text = "Run it.\r\r```\rOne. Two.\r\rThree. Four.\r```\r\rDone.";
    assert_eq!(Prose::read(text, Markup::Markdown).sentence_count(), 3);
}

#[test]
fn other_markup_is_cut_outside_its_tags_and_before_its_headings() {
    check(
        Markup::Html,
        "<p>It rains. |<a href=\"a b\">It</a> snows.</p>¶<p class=\"a\">Hail.</p>§<div><h2>Sun</h2><p>None.",
    );
    check(Markup::Rst, "It rains.\n\n§.. _sun:\n\nSun\n---\n\nIt shines.\n");
    check(Markup::Latex, "It rains.\n\n§\\section{Sun}\n\\label{a}\n\nIt shines. |It sets.\n");
    check(Markup::Wikitext, "It rains.<ref>A. B.</ref> |It snows.\n§== Sun ==\nIt shines.\n");
}

#[test]
fn headings_are_known_by_their_look() {
    for heading in ["PART TWO", "**Ferries and tides.**", "Article 2. Further Terms.", "2.1 Scope"]
    {
        check(Markup::Markdown, &format!("It rains.\n\n§{heading}\n\nIt snows."));
    }
    check(
        Markup::Html,
        "<p>It rains.</p>§<p><b>Snow</b></p><p>It snows.</p>¶<p>Menu</p>¶<p>It thaws.",
    );
    check(Markup::Text, "It rains.\n\n§`snow()` in use\n^^^^^^^^^^^^^^^\n\nIt snows.");
}

#[test]
fn a_speakers_name_stays_with_the_words_and_is_no_heading() {
    check(Markup::Text, &["ANN\n\n·It rains.\n\n¶BOB\n\n·It does.\n\n"; 3].join("¶"));
    check(Markup::Text, "Ann:\n·It rains.\n\n¶Bob:\n·It does.");
}

#[test]
fn a_formula_stays_inside_its_sentence() {
    check(
        Markup::Markdown,
        "It rains. |The heat is\n\n·$$\nH = a. \\\\\nK = b.\n$$\n\n·where a is one.",
    );
    check(Markup::Latex, "The heat is\n·\\[ H = a \\]\n·where a is one.");
}

#[test]
fn wrappers_hold_markdown_and_go_with_it() {
    check(
        Markup::Markdown,
        "It rains.\n\n¶<Tab name=\"a\">\n    It snows. |It hails.\n</Tab>\n\n¶!!! note\n\n    It thaws. |It drips.\n\n\
         §<a id=\"sun\"></a>\n\n## Sun\n\nIt shines.\n\n·    Code. Still code.\n",
    );
}

#[test]
fn sentences_run_across_cues() {
    check(
        Markup::Timed,
        "1\n00:00:01,000 --> 00:00:02,000\nIt <i>rains</i> all\n\n2\n00:00:02,000 --> 00:00:03,000\nday. |It snows.\n\n\
         |3\n00:00:04,000 --> 00:00:05,000\nIt thaws.\n",
    );
}

/// The content of a whole text, and when it is spoken.
fn content(text: &str) -> (String, Option<Range<f64>>) {
    let prose = Prose::read(text, Markup::detect(text));
    (prose.content(0..text.len()), prose.seconds(0..text.len()))
}

#[test]
fn every_kind_of_timed_text_gives_its_words_once() {
    for text in [
        "WEBVTT\nKind: captions\n\nNOTE no\n\na\n00:01.000 --> 00:02.000 align:start\nthe bees &amp; wasps\n\n\
         00:02.000 --> 00:02.010\nthe bees &amp; wasps\n \n\n00:02.010 --> 01:05.500\nthe bees &amp; wasps\nfly<00:03.000><c> home</c>\n",
        "[00:01.000 --> 00:02.000]  the bees & wasps\n[00:02.000 --> 01:05.500]  fly home",
        r#"{"text": "no", "segments": [{"start": 1, "end": 2, "text": " the bees \u0026 wasps"},
            {"start": 2, "end": 65.5, "text": " fly home"}]}"#,
        r#"{"transcription": [{"offsets": {"from": 1000, "to": 65500}, "text": "the bees & wasps fly home"}]}"#,
    ] {
        assert_eq!(content(text), ("the bees & wasps fly home".into(), Some(1.0..65.5)), "{text}");
    }
    for turn in ["[0:0T] NAME: Hi", "NAME (00:00:0T): Hi", "NAME  0:0T\nHi"] {
        let turns = [("1", "Ann"), ("2", "Speaker 2"), ("3", "Ann")];
        let text =
            turns.map(|(time, name)| turn.replace('T', time).replace("NAME", name)).join("\n\n");
        assert_eq!(content(&text).0, "Ann: Hi\nSpeaker 2: Hi\nAnn: Hi", "{text}");
    }
}

#[test]
fn content_has_no_furniture_and_whole_words() {
    let text =
        "The maker of the \0ne old in\u{ad}strument, a vi-\n\n1\n\x0colin, is a well-known man.\n";
    assert_eq!(
        content(text).0,
        "The maker of the ne old instrument, a violin, is a well-known man."
    );
}

#[test]
fn a_table_is_rows_of_cells_in_any_markup() {
    for text in [
        "# T\n\n| a | *b* |\n|---|---|\n| c | d |\n",
        "<html><h1>T</h1><table>\n<tr>\n <th>a</th>\n <th><i>b</i></th>\n</tr>\n<tr><td>c<td>d</table>",
    ] {
        assert_eq!(content(text).0, "T\n\n| a | b |\n| c | d |");
        let prose = Prose::read(text, Markup::detect(text));
        assert_eq!(prose.table_header(text.rfind('c').unwrap()), Some("| a | b |"));
    }
}

#[test]
fn a_place_has_lines_a_page_and_the_enclosing_headings() {
    let text = "# A\r\n\r\n## B\r\nOne.\r\n\r\n\x0cTwo.\r\n\r\n## C\r\n\r\nThree.\r\n";
    let prose = Prose::read(text, Markup::Markdown);
    let places = prose.places(prose.fragments(None).into_iter().map(|it| it.bytes));
    let shown = places.map(|it| {
        format!("{:?} {:?} {} {}", it.lines, it.page, it.headings.join("/"), it.has_heading)
    });
    assert_eq!(
        Vec::from_iter(shown),
        ["1..=4 Some(1) A/B true", "6..=6 Some(2) A/B false", "8..=10 Some(2) A/C true"]
    );
}

#[test]
fn what_only_looks_like_a_timing_or_a_repeat_is_kept() {
    let subtitles = |cues: &[&str]| {
        let cue = |(at, words)| format!("{at}\n00:00:0{at},000 --> 00:00:0{at},900\n{words}\n\n");
        content(&String::from_iter(cues.iter().enumerate().map(cue))).0
    };
    let chorus = ["Row the boat ashore", "Row the boat ashore", "1999"];
    assert_eq!(subtitles(&chorus), chorus.join(" "));
    let odd = ["NOTE the a <b and c> d", "10:30", "Vec<T> &c. {x} R&D;"];
    assert_eq!(subtitles(&odd), odd.join(" "));
    assert_eq!(
        subtitles(&["Ann: It rains", "Ann: all day.", "Ann: Go in."]),
        "Ann: It rains all day. Go in."
    );

    let turns = "Ann  0:01\nWe meet at\n10:30 on Monday.\nBo  0:05\n-5 degrees.\nAnn  0:07\nSo.\nBo  0:09\nYes.";
    let said = "Ann: We meet at 10:30 on Monday.\nBo: -5 degrees.\nAnn: So.\nBo: Yes.";
    assert_eq!(content(turns), (said.into(), Some(1.0..9.0)));
}

#[test]
fn one_mistyped_time_moves_no_other() {
    let text = "00:01.000 --> 00:02.000\nOne.\n\n10:02.000 --> 00:03.000\nTwo.\n\n00:04.000 --> 00:05.000\nThree.";
    let prose = Prose::read(text, Markup::Timed);
    let times = prose.fragments(None).into_iter().map(|it| prose.seconds(it.bytes).unwrap());
    assert_eq!(Vec::from_iter(times), [1.0..2.0, 2.0..4.0, 4.0..5.0]);
}

#[test]
fn a_hyphen_that_belongs_to_the_words_survives_a_line_end() {
    let text = "A well-known maker and a less well-\nknown one sold pre-\nand post-war vio-\nlins to the band.";
    let joined =
        "A well-known maker and a less well-known one sold pre- and post-war violins to the band.";
    assert_eq!(content(text).0, joined);
}
