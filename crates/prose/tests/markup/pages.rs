//! What site generators and converters write: titles, pages, headings and the headers of tables.

use dsgseg_prose::Markup::{self, Html, Markdown, Text, Wikitext};
use dsgseg_prose::Prose;

/// Checks each sentence's page, headings and content, with both common line ends.
#[track_caller]
fn check_places(markup: Markup, text: &str, expected: &[&str]) {
    for text in [text.to_owned(), text.replace('\n', "\r\n")] {
        let prose = Prose::read(&text, markup);
        let sentences = prose.fragments(None).into_iter().map(|fragment| fragment.bytes);
        let mut found = Vec::new();
        for (place, bytes) in prose.places(sentences.clone()).zip(sentences) {
            let (page, content) = (place.page.unwrap_or(0), prose.content(bytes));
            found.push(format!(
                "{page} {}|{}",
                place.headings.join("/"),
                content.replace('\n', "")
            ));
        }
        assert_eq!(found, expected, "{text:?}");
    }
}

#[test]
fn a_pages_title_is_its_outermost_heading_once() {
    for top in [
        "---\ntitle: Bo's heap # draft\n---",
        "---\nog:\n  title: No\ntitle: 'Bo''s heap'\n---",
        "---\ntitle: >-\n  Bo's\n  heap\ndate: 1\n---",
        "+++\ntitle = \"Bo\\u0027s heap\" # draft\n[menu]\ntitle = \"No\"\n+++",
    ] {
        check_places(
            Markdown,
            &format!("{top}\nOne.\n# Use\nTwo."),
            &["0 Bo's heap|One.", "0 Bo's heap/Use|UseTwo."],
        );
        check_places(
            Markdown,
            &format!("{top}\n# Bo's heap\nOne."),
            &["0 Bo's heap|Bo's heapOne."],
        );
    }
    check_places(Html, "<title>A &amp; B</title><h2>Use</h2>One.", &["0 A & B/Use|UseOne."]);
    check_places(Html, "<title>Use | Club</title><h1>Use</h1>One.", &["0 Use|UseOne."]);
}

#[test]
fn a_page_break_gives_the_page_and_leaves_no_trace() {
    for [first, second] in [
        ["", "\x0c"],
        ["{0}------\n\n", "\n{1}------\n\n"],
        ["", "\n--- end of page=0 ---\n\n"],
        ["", "\n--- end of page.page_number=1 ---\n\n"],
        ["=== Page 1 ===\n", "=== Page 2 ===\n"],
        ["", "<!-- PageBreak -->\n"],
    ] {
        check_places(
            Markdown,
            &format!("{first}## A\nOne.\n{second}## B\nTwo."),
            &["1 A|AOne.", "2 B|BTwo."],
        );
        check_places(Text, &format!("{first}One.\n{second}Two."), &["1 |One.", "2 |Two."]);
    }
    check_places(Markdown, "One.\x0c# B\nTwo.", &["1 |One.", "2 B|BTwo."]);
    check_places(Markdown, "{6}-----\n\nOne.", &["7 |One."]);
    check_places(Markdown, "```\n{0}-----\n```", &["0 |{0}-----"]);
}

#[test]
fn a_line_is_a_heading_by_its_look_only_where_that_is_sure() {
    for line in ["BO: Next item", "Thanks all", "**BO: Agreed**", "**Thanks!**", "**Ann**"] {
        let content = format!("0 A|{}Two.", line.trim_matches('*'));
        check_places(Markdown, &format!("# A\nOne.\n\n{line}\n\nTwo."), &["0 A|AOne.", &content]);
    }
    for (number, gap) in [("2.1", "\n\n"), ("A.1.", "\n")] {
        let second = format!("0 2 Bees/{number} Wax|{number} WaxTwo.");
        let text = format!("2\n\nBees\n\nOne.\n{number}{gap}Wax\n\nTwo.");
        check_places(Text, &text, &["0 2 Bees|2 BeesOne.", &second]);
    }
}

#[test]
fn a_table_repeats_its_whole_header() {
    for (markup, table, header) in [
        (Html, "<table><thead><tr><td>a<tr><td>b<tbody><tr><td>c<tr><td>Z", "| a |\n| b |"),
        (Html, "<table><tr><th>a<tr><th>b<tr><td>c<tr><td>Z", "| a |"),
        (
            Wikitext,
            "{|\n! colspan=2 | a\n|-\n! b !! c\n|-\n| d || e\n|-\n| Z\n|}",
            "| a |  |\n| b | c |",
        ),
    ] {
        assert_eq!(Prose::read(table, markup).table_header(table.find('Z').unwrap()), Some(header));
    }
}
