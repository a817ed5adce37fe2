use super::*;

/// The text with a mark at each gap: `|` plain, `¶` a paragraph break, `§` a section break.
fn marked(text: &str, markup: Markup) -> String {
    let mut marked = text.to_owned();
    for span in Prose::read(text, markup).spans.iter().skip(1).rev() {
        marked.insert(span.start, ['|', '¶', '§'][span.before as usize]);
    }
    marked
}

/// Checks the marks in `expected`, with each kind of line end and with trailing spaces.
#[track_caller]
fn check(markup: Markup, expected: &str) {
    for line_end in ["\n", "\r\n", "\r", " \n"] {
        let expected = expected.replace('\n', line_end);
        assert_eq!(marked(&expected.replace(['|', '¶', '§'], ""), markup), expected);
    }
}

#[test]
fn running_text_splits_at_sentences_and_not_at_abbreviations() {
    check(Markup::Plain, "Dr. Lee paid $3.50 for it. |Was it enough?\n\n¶  It was.\n");
}

#[test]
fn a_closing_bracket_is_not_a_list_marker() {
    check(
        Markup::Plain,
        "Part One (7 December 2006) – Bees, Part Two (14 December 2006) – Ships. |Both ran.",
    );
}

#[test]
fn brackets_and_item_numbers_stay_with_their_sentences() {
    check(
        Markup::Plain,
        "It rained (a lot). |He left (at last) Paris. |We ate (Mr. Lee too) and slept.",
    );
    check(Markup::Plain, "Do this.\n|1. Boil it. |Then wait.\n|2. Serve it.");
}

#[test]
fn hard_wraps_are_not_gaps() {
    check(
        Markup::Plain,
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
    check(Markup::Plain, "The ferry leaves each morning from the old\n\nquay. |It is slow.");
}

#[test]
fn one_sentence_a_line_has_no_paragraphs() {
    check(
        Markup::Plain,
        "the ferry leaves each morning at six .\n|it takes an hour to get over there .\n|fine .",
    );
}

#[test]
fn one_paragraph_a_line_has_paragraphs() {
    let paragraph =
        ["The ferry leaves each morning from the old quay at six o'clock."; 3].join(" |");
    check(Markup::Plain, &format!("{paragraph}\n¶{paragraph}\n"));
}

#[test]
fn unpunctuated_lines_are_utterances() {
    check(
        Markup::Plain,
        "did you get the report from finance\n|yes it came in late last night\n|good",
    );
}

#[test]
fn a_plain_heading_stays_with_its_text() {
    check(
        Markup::Plain,
        "Ferries\n\nThey are slow.\n\n§Trains\n======\n\nThey are fast.\n|- one\n|- two\n",
    );
}

#[test]
fn a_numbered_title_is_a_heading_but_a_numbered_step_is_not() {
    check(Markup::Plain, "Read on.\n\n§4. Terms of Use.\n\nYou may copy it.");
    check(Markup::Plain, "Read on.\n\n¶4. Serve it hot.\n\n¶You may copy it.");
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
         |```sh\n# Not a heading. Really.\n\nls\n```\n\n¶After it.\n\n\
         §Setext\n------\n\n    Indented. Code.\n\n    More.\n\n§# Last\n\nThe end.\n\n# Stray\n",
    );
    let table = "| Go. Now | b |\n|---|---|\n| One. Two | d |\n";
    assert_eq!(Prose::read(table, Markup::Markdown).sentence_count(), 1);
}

#[test]
fn markdown_markers_go_with_the_text_that_they_open() {
    check(
        Markup::Markdown,
        "Pack these:\n\n|- A map. |A torch.\n|  1. Spare cells\n\n¶> It is dark.\n|> Very dark.\n\n\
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
    check(Markup::Plain, "今天下雨。|明天会晴吗？|不知道。");
}

#[test]
fn unpunctuated_text_gets_stand_in_sentences() {
    let text = "word ".repeat(300);
    let fragments = Prose::read(&text, Markup::Plain).fragments(None);
    assert_eq!(fragments.iter().map(|fragment| fragment.chars).collect::<Vec<_>>(), [150; 10]);
    assert_eq!(Prose::read(&text, Markup::Lines).sentence_count(), 1);
}

#[test]
fn only_blank_text_has_no_sentence() {
    for markup in [Markup::Plain, Markup::Markdown, Markup::Lines] {
        let counts =
            ["", " \n\n", "# Title", "---"].map(|text| Prose::read(text, markup).sentence_count());
        assert_eq!(counts, [0, 0, 1, 1]);
    }
}

#[test]
fn structure_is_relative_to_the_average_gap() {
    let structure = |text| Prose::read(text, Markup::Plain).structure();
    assert_eq!(structure("It rains.\n\nIt snows.\n\nIt thaws."), [0.0, 0.0]);
    let expected = [(1.0_f64 / 25.5).ln() as f32, (50.0_f64 / 25.5).ln() as f32];
    assert_eq!(structure("It rains. It snows.\n\nIt thaws."), expected);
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
