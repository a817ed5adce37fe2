//! Random documents of known words and numbers, written in each markup with their constructs nested.

use dsgseg_prose::{Markup, Prose};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The constructs of one markup, with marks for the places that hold more: `@` holds blocks and `%` holds
/// inline constructs. Later lines of what `@` holds are indented as far as its first. `no9` is hidden.
struct Grammar {
    markup: Markup,
    inline: &'static [&'static str],
    /// Inline constructs that hold only a word.
    leaves: &'static [&'static str],
    blocks: &'static [&'static str],
    /// Blocks that stand only at the top.
    top: &'static [&'static str],
}

const GRAMMARS: [Grammar; 5] = [
    Grammar {
        markup: Markup::Html,
        inline: &[
            "<b>%</b>",
            "<a href=x>%</a>",
            "%<sup>%</sup>",
            "%<sub>%</sub>",
            "<del>%</del>",
            "%<br>%",
            "<span class=reference>%</span>",
            "<button>%</button>",
            "<i>% <b>%</i> %</b>",
            "% <!-- no9 --><script>no9</script><span hidden>no9</span>",
        ],
        leaves: &[
            "<code>%</code>",
            "<ruby>%<rt>no9</ruby>",
            "<img alt='%'>",
            "% &amp; %",
            "<math><mfrac><mn>%</mn><mn>%</mn></mfrac></math>",
        ],
        blocks: &[
            "<p>%",
            "<div>@</div>",
            "<ul><li>@<li>@</ul>",
            "<ol><li>%<li>@</ol>",
            "<h2>%</h2>",
            "<dl><dt>%<dd>@</dl>",
            "<blockquote>@</blockquote>",
            "<pre>%\n%</pre>",
            "<table><tr><th>%<th>%<tr><td rowspan=2>@<td>@<tr><td>%</table>",
            "<table><caption>%<tbody><tr><td colspan=2>@</td></tr>%<tr><td>%</table>",
            "<details><summary>%</summary>@</details>",
            "<figure>@<figcaption>%</figure>",
            "<section><nav><a href=x>no9</a></section>@",
        ],
        top: &["<hr>%"],
    },
    Grammar {
        markup: Markup::Markdown,
        inline: &[
            "**%**",
            "*%*",
            "~~%~~",
            "%<sup>%</sup>",
            "%<br>%",
            "% <select> %",
            "<kbd>%</kbd>",
            "% <!-- no9 -->",
        ],
        leaves: &["`%`", "[%](no9)", "$%$", "Vec<%>", "![%](no9)", "% &amp; %", "[%](no9){: .no9}"],
        blocks: &[
            "x %",
            "- @\n- @",
            "1. x %\n2. @",
            "- [x] %",
            "## x %",
            "```\n#\n```",
            "> x %\n> x %",
            "| % | % |\n|-|-|\n| % | % |",
            "<table><tr><td>#<td>#<tr><td>#</table>",
            "<details>\n<summary>#</summary>\n\nx %\n\n</details>",
        ],
        top: &["!!! note \"#\"\n\n    @", ":::tip[#]\n@\n:::", "<Tab label=\"#\">\n\n@\n\n</Tab>"],
    },
    Grammar {
        markup: Markup::Rst,
        inline: &["% %", "% [1]_ %"],
        leaves: &[
            "*%*",
            "**%**",
            "``%``",
            "`% <no9>`_",
            "%\\ :sup:`%`",
            ":math:`%`",
            "%_",
            "% * %",
            "|%|",
        ],
        blocks: &[
            "x %",
            "* @\n* @",
            "1. x %\n2. @",
            "x %\n   @",
            ".. note::\n\n   @",
            "x %::\n\n   #",
            ".. admonition:: %\n\n   @",
            ".. code:: no9\n\n   #",
            ".. no9\n\nx %",
            ":x: %",
            ".. list-table::\n\n   * - @\n     - x %\n   * - x %\n     - @",
            "+-----+\n| # |\n+-----+",
            ".. [2] %",
        ],
        top: &["x %\n=====\n\n@"],
    },
    Grammar {
        markup: Markup::Latex,
        inline: &[
            "\\emph{%}",
            "{\\bf %}",
            "%\\textsuperscript{%}",
            "\\sout{%}",
            "\\unknown{%}{%}",
            "\\pair{%}{%}",
            "\\href{no9}{%}",
            "%\\label{no9}\\iffalse no9\\fi",
            "%~%",
        ],
        leaves: &["$\\frac{%}{%}$", "\\verb|%|", "\\url{%}"],
        blocks: &[
            "%",
            "\\section{%}",
            "\\begin{itemize}\\item @\\item @\\end{itemize}",
            "\\begin{enumerate}\\item[#] @\\end{enumerate}",
            "\\begin{quote}@\\end{quote}",
            "\\begin{tabular}{ll}% & %\\\\ \\multicolumn{2}{c}{%}\\end{tabular}",
            "\\[ # \\]",
            "\\begin{figure}@\\caption{%}\\end{figure}",
            "\\begin{verbatim}#\\end{verbatim}",
            "\\begin{theorem}[#]@\\end{theorem}",
            "\\pair{@}{@}",
        ],
        top: &["@\\begin{comment}no9\\end{comment}"],
    },
    Grammar {
        markup: Markup::Wikitext,
        inline: &[
            "'''%'''",
            "[[no9|%]]",
            "%<sup>%</sup>",
            "<s>%</s>",
            "x {{nowrap|1=%}} x",
            "%<br>%",
            "x {{unknown|1=%|2=%}} x",
            "%<!-- no9 -->",
        ],
        leaves: &["<math>%</math>", "<nowiki>%</nowiki>", "[http://no9 %]", "[[%]]", "%&nbsp;%"],
        blocks: &[
            "%",
            "== % ==",
            "* %\n** %\n*# %\n* %",
            "; %\n: %",
            "<blockquote>\n@\n</blockquote>",
            "{|\n! % !! %\n|-\n| rowspan=2 |\n@\n| %\n|-\n| %\n|}",
            "[[File:no9.png|thumb|%]]",
            "{{Infobox\n| x = %\n| y = %\n}}",
            "<pre>#</pre>",
            "<ul><li>%<li>%</ul>",
        ],
        top: &["----\n@"],
    },
];

/// Writes one document. `#` in a block stands for a bare word.
struct Writer<'a> {
    grammar: &'a Grammar,
    choices: std::slice::Iter<'a, usize>,
    /// The words so far. Each has a number of its own, and every other one is only that number.
    words: Vec<String>,
}

impl Writer<'_> {
    fn word(&mut self) -> String {
        let number = 1000 + self.words.len();
        self.words.push(number.to_string());
        if number.is_multiple_of(2) { number.to_string() } else { format!("w{number}") }
    }

    fn choose(&mut self, among: &[&'static str]) -> Option<&'static str> {
        self.choices.next().map(|choice| among[choice % among.len()])
    }

    fn inline(&mut self, depth: usize) -> String {
        let (form, depth) = match self.choices.next().map(|choice| choice % 4) {
            Some(0 | 1) if depth > 0 => (self.choose(self.grammar.inline), Some(depth - 1)),
            Some(2) => (self.choose(self.grammar.leaves), None),
            _ => (None, None),
        };
        let fill = |c| match (c, depth) {
            ('%', Some(depth)) => self.inline(depth),
            ('%', None) => self.word(),
            _ => c.to_string(),
        };
        form.unwrap_or("%").chars().map(fill).collect()
    }

    fn block(&mut self, form: &str, depth: usize) -> String {
        let mut text = String::new();
        for (at, c) in form.char_indices() {
            let is_word = !form[at..].trim_start_matches('#').starts_with([' ', '%'])
                && !form[at + 1..].starts_with('#')
                || form[..at].ends_with(' ');
            match c {
                '%' => text += &self.inline(3),
                '#' if is_word => text += &self.word(),
                '@' => {
                    let is_indented = matches!(self.grammar.markup, Markup::Markdown | Markup::Rst);
                    let column =
                        text.rsplit('\n').next().filter(|_| is_indented).map_or(0, str::len);
                    let line_end = format!("\n{}", " ".repeat(column));
                    text += &self.blocks(depth).replace('\n', &line_end);
                }
                _ => text.push(c),
            }
        }
        text
    }

    fn blocks(&mut self, depth: usize) -> String {
        let all = self.grammar.blocks;
        let count = 1 + self.choices.next().map_or(0, |choice| choice % 2);
        let block = |_| {
            let form = self.choose(all).filter(|_| depth > 0).unwrap_or(all[0]);
            self.block(form, depth.saturating_sub(1))
        };
        Vec::from_iter((0..count).map(block)).join("\n\n")
    }

    fn document(&mut self) -> String {
        let is_latex = self.grammar.markup == Markup::Latex;
        let mut text =
            String::from(if is_latex { "\\newcommand{\\pair}[2]{#1 and #2}\n" } else { "" });
        while let Some(form) = self.choose(&[&["@", "@"], self.grammar.top].concat()) {
            text += &(self.block(form, 3) + "\n\n");
        }
        text
    }
}

/// The numbers of the words. A list's own numbers are shorter.
fn numbers(content: &str) -> Vec<&str> {
    content.split(|c: char| !c.is_ascii_digit()).filter(|it| it.len() > 2).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn each_word_is_in_the_content_once_and_in_order(
        grammar in 0..GRAMMARS.len(),
        choices in prop::collection::vec(0..5040_usize, 1..120),
        max_chars in 10..200_usize,
    ) {
        let grammar = &GRAMMARS[grammar];
        let mut writer = Writer { grammar, choices: choices.iter(), words: Vec::new() };
        let text = writer.document();
        let prose = Prose::read(&text, grammar.markup);
        let parts = |limit| prose.fragments(limit).into_iter().map(|it| prose.content(it.bytes));
        let whole = prose.content(0..text.len());
        for content in [&whole, &Vec::from_iter(parts(None)).join("\n")] {
            prop_assert!(numbers(content) == writer.words && !content.contains("no9"), "{text}\n\ngives\n\n{content}");
        }
        // A limit may divide a word, but it loses and doubles nothing.
        let digits = |text: &str| String::from_iter(text.matches(char::is_numeric));
        prop_assert_eq!(digits(&String::from_iter(parts(Some(max_chars)))), digits(&whole), "{}", text);
    }
}
