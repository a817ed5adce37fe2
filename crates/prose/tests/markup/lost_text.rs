//! Text that only looks like something that a reader drops.

use dsgseg_prose::Markup::{Latex, Markdown, Wikitext};

use crate::check;

#[test]
fn a_rule_on_the_first_line_is_no_front_matter() {
    check(
        Markdown,
        &[
            ("---\n# Bees\nThey hum.\n\n---\nWax.", "Bees\n\nThey hum.\n\nWax."),
            ("---\nSee [this](a): it hums.\nIt does.\n\n---\n", "See this: it hums. It does."),
            ("---\n# Bees\nNote: they hum.\n\n---\n", "Bees\n\nNote: they hum."),
            ("---\n# Shown in lists\ntags: [\n  a\n]\n---\nWax.", "Wax."),
            ("---\nLast change: May\nTags:\n- a\n...\nWax.", "Wax."),
        ],
    );
}

#[test]
fn only_a_real_preamble_and_a_real_citation_are_dropped() {
    check(
        Latex,
        &[
            (r"Type \verb|\begin{document}| now.", r"Type \begin{document} now."),
            (r"Type \begin{verbatim}\begin{document}\end{verbatim}", "Type\n\n\\begin{document}"),
            (r"\section{Use} Type \begin{code}\begin{document}", "Use\n\nType"),
            (r"\titleformat{\section}{a}\let\a\section \begin{document}Hum.", "Hum."),
            (r"An \excited{ion}\Citep{a}, \calcite{rock}", r"An \excited{ion}, \calcite{rock}"),
        ],
    );
}

#[test]
fn a_template_is_dropped_by_its_whole_name() {
    check(
        Wikitext,
        &[
            ("So {{Short quote|it was}} {{Main course|soup}}.", "So it was soup."),
            ("So {{citation needed span|it was}}.", "So it was."),
            ("So{{Short description|No}}{{pp-semi|small=yes}}{{DEFAULTSORT:No}}.", "So."),
        ],
    );
}
