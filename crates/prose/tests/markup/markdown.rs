use dsgseg_prose::Markup::Markdown;

use crate::check;

#[test]
fn numbers_and_marks_that_carry_meaning_stay() {
    check(
        Markdown,
        &[
            (
                "1. a\n1. b\n   - [x] c\n\nText.\n\n7) d\n100) e",
                "1. a\n2. b\n  - [x] c\n\nText.\n7) d\n100) e",
            ),
            ("It was in\n\n1998.\n", "It was in\n\n1998."),
            ("~~40~~ 25, ~5 to 6~, 10<sup>9</sup>, $x^2$", "~~40~~ 25, ~5 to 6~, 10^9, $x^2$"),
            ("a | b | c\n-|-|-\n| | `d\\|e` | 1<br>2", "| a | b | c |\n|  | d\\|e | 1 2 |"),
            ("![A *heap*.](a.png \"In frost.\")", "A heap. In frost."),
        ],
    );
}

#[test]
fn a_word_in_angle_brackets_is_no_tag() {
    check(
        Markdown,
        &[
            (
                "cp <source> <dest>, Vec<T>, a <b> or <table> tag",
                "cp <source> <dest>, Vec<T>, a <b> or <table> tag",
            ),
            (
                "A <select> like `<select></select>` is a list.",
                "A <select> like <select></select> is a list.",
            ),
            (
                "<YourName>\n\n<title> names it.\n\n<Five came\n\nText.",
                "<YourName>\n\n<title> names it.\n\n<Five came\n\nText.",
            ),
            ("A <Badge>new</Badge><Icon /> <a name=x>one<script>f(*a*)</script>.", "A new one."),
        ],
    );
}

#[test]
fn html_may_span_blocks_but_what_is_left_open_hides_nothing() {
    check(
        Markdown,
        &[
            (
                "<table>\n<tr><td>\n\n**a**\n\n</td><td>b</td></tr>\n</table>\n\nText.",
                "| a | b |\n\nText.",
            ),
            ("<table><tr><td>a\n\n# Title\n\nText.", "| a |\n\nTitle\n\nText."),
            ("<div hidden>\n\nNo.\n\n</div>\n\nYes.\n\n<div hidden>\n\nToo.", "Yes.\n\nToo."),
            ("<details>\n<summary>Why?</summary>\n\nSo.\n</details>", "Why?\nSo."),
        ],
    );
}

#[test]
fn boxes_and_tabs_keep_their_titles() {
    check(
        Markdown,
        &[
            ("!!! tip inline end \"Turn it\"\n    Weekly.", "Tip: Turn it\n\nWeekly."),
            (":::warning No meat\nRats.\n:::", "Warning: No meat\n\nRats."),
            ("::: {.callout-note title=\"Frost\"}\nCover it.\n:::", "Note: Frost\n\nCover it."),
            ("::: columns\nText.\n:::\n\n!!! Do not touch", "Text.\n\nDo not touch"),
            (
                "<TabItem\n  value=\"s\"\n  label=\"Summer\">\n\nWater it.\n\n</TabItem>",
                "Summer\n\nWater it.",
            ),
            (
                "```{tip} Frost\nCover it.\n```\n```c title=\"Sum\"\na\n```",
                "Tip: Frost\n\nCover it.\n\nSum\n\na",
            ),
            ("import it and call it \"x\"", "import it and call it \"x\""),
        ],
    );
}

#[test]
fn attribute_lists_go_and_other_braces_stay() {
    check(
        Markdown,
        &[
            ("## Bees { #a .b c=\"d e\" }\n\nA [hive](a){.b}.\n{: .note}", "Bees\n\nA hive."),
            ("Use {#if x}, {.5}, {x=1} or `{#a}`.", "Use {#if x}, {.5}, {x=1} or {#a}."),
        ],
    );
}
