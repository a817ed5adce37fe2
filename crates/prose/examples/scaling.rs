//! Measures how each reader's CPU time grows from a text to one ten times as long, on long runs of each
//! construct. It prints the worst ratio of each markup, and every run that is over the limit.
//!
//! ```sh
//! RAYON_NUM_THREADS=1 cargo run --release -p dsgseg-prose --example scaling [BYTES [MARKUP]]
//! ```

use std::hint::black_box;
use std::process::ExitCode;

use cpu_time::ProcessTime;
use dsgseg_prose::{Markup, Prose};

const MAX_RATIO: f64 = 13.0;

/// Each run is `unit`, or `start§unit§closer`: the start once, the unit many times, and the closer as often.
const RUNS: [(Markup, &[&str]); 7] = [
    (
        Markup::Text,
        &[
            "It rains. ",
            "a\n",
            "a-\n",
            "a-",
            "-",
            "\n",
            "\x0c",
            "a\x0c",
            "Notes\nIt rains.\n1\n\x0c",
            "Page 1\n",
            "1\n",
            "-----\n\n",
            "Title\n\nIt rains.\n\n",
            "Ann:\n\n",
            "Tools:\n§- a\n§",
            "\u{ad}",
            "Ann  0:01\n\n",
            "The ferry leaves each morning from the old\n\n",
            ")",
            "1. ",
        ],
    ),
    (
        Markup::Timed,
        &[
            "1\n00:00:01,000 --> 00:00:02,000\nIt rains.\n\n",
            "WEBVTT\n\n§NOTE a\n\n§",
            "0:01 --> 0:02\n§<§",
            "0:01 --> 0:02\n§<v a>b§",
            "0:01 --> 0:02\n§&a§",
            "0:01 --> 0:02\n§{\\§",
            "0:01 --> 0:02\n§a\n§",
            "0:01 --> 0:02\n§\n§",
            "0:01 --> 0:02\n§)§0:01\n",
            "0:01 a a a a a a a a\n0:02 a a a a a a a a a\n",
            "Ann  0:01\nHi.\nBo  0:02\n",
            "Ann\n1 minute\nHi\n",
            "[00:00:01] a ",
            "0:01\n§Ann: a\n§",
            "[",
            "0:",
            "[§{\"start\":1,\"end\":2,\"text\":\"a\"},§",
            "[{\"start\":1,\"end\":2,\"text\":\"§\\n§",
            "{\"data\":",
            "start,end,text\n§1,2,\"a\"\"b\"\n§",
            "start,end,text\n1,2,a\n§\"§",
            "start,text\n1,§,§",
        ],
    ),
    (
        Markup::Html,
        &[
            "<p>It rains. ",
            "<div>a ",
            "§<div>a §</div>",
            "<b>a ",
            "<b><p>a </b>",
            "<a href=a>b ",
            "</p>",
            "</div>a",
            "<ul><li>a",
            "<ol>§<li>a§",
            "<table><tr><td>a",
            "<table>§<tr><td>a<td>b§",
            "<table><tr>§<td colspan=999 rowspan=999>a§<tr><td>b",
            "<table>§a<tr>§",
            "<sup>1",
            "<del>a<p>",
            "<h1>a",
            "<h2>§<a href=#a>#</a>§",
            "<math>§<mfrac><mi>a</mi>§",
            "<math><mi>a</mi></math> ",
            "<svg>a",
            "<template>a",
            "<select><option>a",
            "<nav>a",
            "<img alt=a>",
            "&amp;",
            "&",
            "&a",
            "<",
            "<!--",
            "<![CDATA[",
            "<a §b=c §",
            "<script>a</script>",
            "<pre>a\n",
            "<figure>a",
            "<br>",
            "<table><td><object></table><b>a</b>",
            "<ruby>a<rt>b",
        ],
    ),
    (
        Markup::Markdown,
        &[
            "It rains.\n\n",
            "a *b ",
            "a **b ",
            "a _b ",
            "a `b ",
            "a ~~b ",
            "a $b ",
            "[a ",
            "[a](",
            "![a ",
            "§![§](a)",
            "§[§](a)",
            "[^a] ",
            "[a]: b\n",
            "> ",
            "- ",
            "1. ",
            "- a\n",
            "1. a\n",
            "- [x] a\n",
            "# a\n",
            "a\n: b\n",
            "```\n",
            "|a|b|\n|-|-|\n§|c|d|\n§",
            "|a",
            "a <b> ",
            "a <b>c</b> ",
            "§a <sup>§</sup>",
            "<div>\n",
            "§<div>\n\n§</div>\n\n",
            "<Tab\n",
            "<Tab a=\"b\">\n",
            "a <!-- ",
            "<table>\n\n",
            "!!! note \"a\"\n",
            ":::\n",
            "{#a}",
            "{",
            "a{: .b} ",
            "&amp;",
            "\\*",
            "$$a$$\n",
            "a\n",
            "7\n\n",
        ],
    ),
    (
        Markup::Rst,
        &[
            "It rains.\n\n",
            "a *b ",
            "a **b ",
            "a `b ",
            "a ``b ",
            "a |b ",
            "a *b* ",
            ":a:`b` ",
            ":a",
            "a_",
            "a_ ",
            "[a",
            "[1]_ ",
            "\\",
            "`",
            "*",
            "_",
            "- ",
            "- a\n",
            "1. a\n",
            "#. ",
            "a\n=\n\n",
            "====\n",
            ":a: ",
            ":a: b\n",
            "a\n b\n",
            "a::\n\n b\n\n",
            ".. note:: ",
            ".. note:: a\n",
            ".. a\n",
            ".. [1] ",
            ".. a:: b\n",
            ".. |a| replace:: b\n\n|a|\n\n",
            "+-+\n",
            "= =\n\n",
            "| a\n",
            ">>> a\n\n",
            ".. list-table::\n\n§ * - a\n   - b\n§",
            ".. raw:: html\n\n <b>\n\n",
            "§- §\n",
        ],
    ),
    (
        Markup::Latex,
        &[
            "It rains.\n\n",
            "{",
            "}",
            "§{a §}",
            "\\emph{a ",
            "§\\emph{a §}",
            "§\\foo{a §}",
            "\\foo[",
            "a $b ",
            "$a$ ",
            "\\$ $",
            "$$",
            "\\[",
            "\\(",
            "\\section{a",
            "§\\section{a§}",
            "\\section{a}b\n",
            "§\\footnote{a §}",
            "a\\footnote{b} ",
            "\\item[",
            "\\begin{itemize}\\item a",
            "\\end{a}",
            "\\begin{equation}",
            "\\begin{verbatim}",
            "\\begin{a}",
            "\\begin{tabular}{l}§a&b\\\\§",
            "\\verb|",
            "\\url{",
            "\\'e",
            "% a\n",
            "\\iffalse ",
            "§\\iffalse §\\fi ",
            "\\newcommand{\\a}{",
            "\\label{",
            "\\def\\a{b}§\\a §",
            "\\def\\a#1{#1#1}§\\a{§}",
            "\\def\\a{\\b\\b}\\def\\b{\\a\\a}§\\a §",
            "\\def\\a#1{b}§\\a{§",
            "\\cite{a}",
            "\\end{document}",
        ],
    ),
    (
        Markup::Wikitext,
        &[
            "It rains.\n\n",
            "{{",
            "{{a|",
            "§{{a|§}}",
            "{{a|b}}",
            "{{a|b}}\n",
            "{{a§|b=c§}}",
            "}}",
            "[[",
            "[[a|",
            "§[[a|§]]",
            "[[a]] ",
            "§[[File:a.png|§]]",
            "[http://a ",
            "[http://a b] ",
            "<ref>",
            "a<ref>b</ref> ",
            "§<ref>§</ref>",
            "<math>",
            "<nowiki>",
            "<!--",
            "<!-- a -->",
            "<a ",
            "<b>a",
            "§<div>a§</div>",
            "''a",
            "'",
            "__A",
            "=",
            "== a ==\n",
            "*",
            "* a\n",
            "#:* a\n; b\n",
            "{|\n",
            "{|\n§|-\n|a||b\n§",
            "{|\n|§a||§",
            " a\n",
            "&amp;",
            "{{a|[[b| ]]",
        ],
    ),
];

fn text_of(run: &str, bytes: usize) -> String {
    let (start, unit, closer) = match Vec::from_iter(run.split('§'))[..] {
        [start, unit, closer] => (start, unit, closer),
        _ => ("", run, ""),
    };
    let count = bytes / (unit.len() + closer.len());
    [start, &unit.repeat(count), &closer.repeat(count)].concat()
}

fn seconds(text: &str, markup: Markup) -> f64 {
    let start = ProcessTime::now();
    let prose = Prose::read(text, markup);
    black_box(prose.content(0..text.len()));
    start.elapsed().as_secs_f64()
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let bytes = arguments.next().and_then(|it| it.parse().ok()).unwrap_or(50_000);
    let (only, mut status) = (arguments.next(), ExitCode::SUCCESS);
    for (markup, runs) in RUNS {
        if only.as_ref().is_some_and(|only| *only != format!("{markup:?}")) {
            continue;
        }
        let (mut worst, mut slowest) = (0.0_f64, 0.0_f64);
        for run in runs {
            let texts = [bytes, 10 * bytes].map(|bytes| text_of(run, bytes));
            // Other programs can only add to a time, so a run that seems slow is timed again.
            let mut best = [f64::MAX; 2];
            for round in 0..5 {
                if round == 0 || best[1] > MAX_RATIO * best[0] && best[1] < 2.0 {
                    best = [0, 1].map(|size| best[size].min(seconds(&texts[size], markup)));
                }
            }
            let ratio = best[1] / best[0];
            if ratio > MAX_RATIO {
                println!("{markup:?} {run:?}: {ratio:.1} times, {:.3} s", best[1]);
                status = ExitCode::FAILURE;
            }
            (worst, slowest) = (worst.max(ratio), slowest.max(best[1]));
        }
        println!("{markup:?}: {} runs, at most {worst:.1} times and {slowest:.3} s", runs.len());
    }
    status
}
