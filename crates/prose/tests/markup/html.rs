use dsgseg_prose::Markup::Html;

use crate::check;

#[test]
fn powers_indices_and_struck_text_are_marked() {
    check(
        Html,
        &[
            (
                "10<sup>9</sup> and 10<sup>&minus;3</sup>, x<sup>n + 1</sup>",
                "10^9 and 10^−3, x^(n + 1)",
            ),
            ("H<sub>2</sub>O, 2<sup>3</sup>4, <sup>14</sup>C", "H_2O, 2^3 4, ^14C"),
            ("the 1<sup>st</sup> Heap<sup>®</sup><sup> </sup>", "the 1st Heap®"),
            (
                "In 1998<sup><a href=#n>2</a></sup> it rained.<sup>3</sup>",
                "In 1998[2] it rained.[3]",
            ),
            ("10<span style='vertical-align: super'>6</span>", "10^6"),
            ("costs <del>40 </del><ins>25</ins>, <s></s><q>so</q>", "costs ~~40~~ 25, “so”"),
            ("<del><p>One.<p>Two.</p></del><p>Three.", "~~One.~~\n\n~~Two.~~\n\nThree."),
        ],
    );
}

#[test]
fn lists_keep_their_numbers_and_tasks() {
    check(
        Html,
        &[
            (
                "<ol start=9><li>a<li><p>b<p>c<ul><li>d</ul><li value=20>e</ol>",
                "9. a\n10. b\nc\n  - d\n20. e",
            ),
            ("<ol type=I reversed><li>a<li><li>b</ol><ol type=a><li>c</ol>", "III. a\nI. b\na. c"),
            (
                "<ul><li><input type=checkbox checked>a<li><input type=checkbox> b",
                "- [x] a\n- [ ] b",
            ),
        ],
    );
}

#[test]
fn cells_stay_apart_and_in_their_columns() {
    check(
        Html,
        &[
            (
                "<table><td><p>20<p>10<td>a<br>b<td><ol><li>c<li>d</table>",
                "| 20; 10 | a b | 1. c; 2. d |",
            ),
            (
                "<table><tr><th colspan=2>a<th rowspan=2>b<tr><td><td>c|d</table>",
                "| a |  | b |\n|  | c\\|d |  |",
            ),
            (
                "<table><tr><td rowspan=3>a<td>b<tr><td>c<tr><td>d<tr><td>e<td>f",
                "| a | b |\n|  | c |\n|  | d |\n| e | f |",
            ),
            (
                "<table><caption>Rates</caption><tr><th>a<td><table><td>1<td>2</table></table>",
                "Rates\n\n| a | 1; 2 |",
            ),
            ("<table><tr><td>a</td></tr>stray<tr><td>b</table>c", "| a; stray |\n| b |\n\nc"),
            ("<tr><td>20</td><td>10</td></tr>", "20 10"),
            ("<table><td>Menu<td><h2>Bees</h2>They hum.</table>", "Menu\n\nBees\n\nThey hum."),
        ],
    );
}

#[test]
fn a_formula_is_one_line() {
    check(
        Html,
        &[
            (
                "Is <math><mn>1</mn><mfrac><mi>a</mi><mrow><mi>b</mi><mo>+</mo><mn>2</mn></mrow></mfrac></math>.",
                "Is 1 a/(b+2).",
            ),
            ("<m:math><m:msup><m:mn>10</m:mn> <m:mn>9</m:mn></m:msup></m:math>", "10^9"),
            (
                "<math><semantics><mi>x</mi><annotation encoding='application/x-tex'>\\chi</annotation></semantics></math><span class=katex-html>x</span>",
                "\\chi",
            ),
            (
                "Is <script type='math/tex'>a<b</script> or <img class=math alt='x^2'>.",
                "Is a<b or x^2.",
            ),
        ],
    );
}

#[test]
fn only_what_nobody_sees_is_dropped() {
    check(
        Html,
        &[
            (
                "a<p hidden>b<p style='color: red; DISPLAY: none !important'>c<p>d<template>e</template>",
                "a\n\nd",
            ),
            ("<body hidden><div hidden role=tabpanel>a</div><p aria-hidden=true>b", "a\n\nb"),
            (
                "<p>Press <button>Save</button> in <svg><title>t</title><text>5</text><text>6</text></svg>",
                "Press Save in 5 6",
            ),
            ("<p><img alt='A heap.'><p><img alt=a.png><textarea><b></textarea>", "A heap.\n\n<b>"),
            ("<script><!--<script></script>--></script>a<style/>b <!-- c", "ab <!-- c"),
            ("<html xmlns='x'><p><![CDATA[a > b]]> c</p>", "a > b c"),
            ("<h2>Bees<p>They hum.", "Bees\n\nThey hum."),
            ("<h2><a href=#a>Bees</a> <a href=#a>§</a></h2>", "Bees"),
        ],
    );
}

#[test]
fn menus_go_and_the_texts_own_header_and_footer_stay() {
    check(
        Html,
        &[
            (
                "<ul class=site-menu><li><a href=/>Home</a></ul><ul class=menu><li>Soup</ul>",
                "- Soup",
            ),
            (
                "<article><header><h1>Bees</h1></header><footer>By Ann</footer></article><footer>Terms</footer>",
                "Bees\n\nBy Ann",
            ),
            (
                "<header><h1>Bees</h1><a href=/>Home</a></header><main>They hum.</main><p>See <a href=a>this</a>.",
                "Bees\n\nThey hum.\n\nSee this.",
            ),
            ("<header><h1>Bees</h1></header><h1>Wax</h1><h1>Honey</h1>", "Bees\n\nWax\n\nHoney"),
            ("<header><h1>Club</h1><p>Since 1950.</header><h1>Bees</h1>", "Bees"),
            (
                "<main>They hum all day.</main><div id=footer>© Club</div><div><a href=a>Top</a></div>",
                "They hum all day.",
            ),
            ("<nav><a href=/>Home</a><p>They hum all day.", "Home\n\nThey hum all day."),
            ("<noscript><p>The whole page.</p></noscript>", "The whole page."),
            ("<noscript>No script.</noscript><p>They hum all day.", "They hum all day."),
        ],
    );
}

#[test]
fn structure_outlasts_any_depth() {
    let page = "<div><b>".repeat(2000) + "<h2>Bees</h2><table><td>20<td>10</table>";
    assert!(crate::content(Html, &page).replace("| ", "").starts_with("Bees\n\n20 10"));
}
