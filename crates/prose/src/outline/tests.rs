use super::*;

/// Headings as `LEVEL TITLE`, blocks as `#`, fragments as `-`, with a bar between parts.
#[track_caller]
fn check(markup: Markup, text: &str, expected: &str) {
    for line_end in ["\n", "\r\n", "\r"] {
        let parts = outline(&text.replace('\n', line_end), markup, None);
        let shown = parts.into_iter().map(|part| match part {
            Part::Heading(level, title) => format!("{level} {title}"),
            Part::Sentence(text) => text,
            Part::Block => "#".into(),
            Part::Fragment => "-".into(),
        });
        assert_eq!(Vec::from_iter(shown).join("|"), expected, "{line_end:?}");
    }
}

#[test]
fn markdown() {
    check(
        Markup::Markdown,
        "---\ntitle: A\n---\n## Bees {#bees}\n\nA **bee**{: .term}'s H<sub>2</sub>O is in\n[St. Ives](a). `x.y` \
         is caf&eacute; code.\n\n![A picture.](b.png)\n\n- Wax\n\n---\nNot: front matter.\n\n---\n\n\
         <div markdown=\"1\">\nIt is *so*.\n</div>\n\n<table><tr><td>No.</td></tr></table>\n\n```\nls\n```\n",
        "2 Bees|A bee's H_2O is in St. Ives.|x.y is café code.|#|-|Not: front matter.|It is so.|#|#",
    );
}

#[test]
fn html() {
    check(
        Markup::Html,
        "<!doctype html><title>T</title><script>if (a<b) x()</script><nav><p>Home page.</nav>\n\
         <h2>B&eacute;es<a class=headerlink>¶</a></h2><p>They fl<b>y</b>.<sup class=reference>[1]</sup> \
         They\nhum.<p>Wax &amp; honey.<ul><li>Comb<li>It is six-sided.</ul><pre>a. B</pre><!-- No. -->",
        "2 Bées|They fly.|They hum.|Wax & honey.|-|It is six-sided.|#",
    );
}

#[test]
fn restructured_text() {
    check(
        Markup::Rst,
        "====\nBees\n====\n\n.. _wax:\n\nWax\n---\n\nSee *the*\n`comb <http://a.b>`_ in :pep:`8` [1]_. \
         ``a.B`` is code::\n\n    ls\n\n.. note:: No.\n\n+---+\n| a |\n+---+\n\nHoney\n-----\n\n- It is sweet.\n",
        "1 Bees|2 Wax|See the comb in PEP 8.|a.B is code:|#|-|No.|#|2 Honey|It is sweet.",
    );
}

#[test]
fn latex() {
    check(
        Markup::Latex,
        "\\usepackage{a}\n\\begin{document}\n\\section*[B]{Bees \\emph{at} work}\\label{a}\n\
         The caf\\'{e} sold 5\\% to $n$ ``buyers''~\\cite[p.~2]{b}. % No.\nIt shut.\\footnote{No {no}.}\n\
         \\begin{equation*}a\\end{equation*}\n\\subsection{Wax}\n\\begin{itemize}\\item It melts.\\end{itemize}\n\
         \\end{document} No.",
        "1 Bees at work|The café sold 5% to n “buyers”.|It shut.|#|2 Wax|It melts.",
    );
}

#[test]
fn wikitext() {
    check(
        Markup::Wikitext,
        "{{Infobox|a=[[b]]}}\n'''Bee'''s ({{IPA|b}}) fly {{convert|5|km|mi}}.<ref>No.</ref> See [[Wax|the wax]]es.\n\
         == Hives ==\n[[File:a.jpg|thumb|A [[hive]].]]\nThey live in [http://a.b St. Ives]&nbsp;now.\n\
         * A list.\n{|\n| No.\n|}\n[[Category:Bees]]\n[[de:Biene]]",
        "#|Bees (b) fly 5 km.|See the waxes.|2 Hives|#|They live in St. Ives now.|-|#",
    );
}

#[test]
fn sentences_are_split_by_the_rules_of_their_language() {
    let text = "Die neue Fähre kostet 3 Mio. Euro und legt jeden Morgen vom alten Kai ab. Die Überfahrt \
        dauert ungefähr eine Stunde, wenn das Wetter gut ist.";
    let count = |language| outline(text, Markup::Markdown, language).len();
    assert_eq!([count(None), count(Some(Language::ENGLISH))], [2, 3]);
}
