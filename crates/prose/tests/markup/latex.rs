use dsgseg_prose::Markup::Latex;

use crate::check;

#[test]
fn the_documents_own_macros_are_expanded() {
    check(
        Latex,
        &[
            (
                r"\newcommand{\ci}[2][0]{from #1 to \emph{#2}}\def\t{Heap}\t{} \ci{5}, \ci[\t]{6}.",
                "Heap from 0 to 5, from Heap to 6.",
            ),
            (
                r"\newcommand\swap[2]{#2 then #1}\newcommand{\todo}[1]{}\swap{a b}{c}\todo{no}.",
                "c then a b.",
            ),
            (
                r"\newcommand{\be}{\begin{equation}}\def\R{x_1}a \be \R\label{e}\end{equation}",
                "a\n\n x_1",
            ),
            (r"\def\x{\y}\def\y{\x}\x{} ends", r"\y ends"),
        ],
    );
}

#[test]
fn an_unknown_command_stays_as_it_is_written() {
    check(
        Latex,
        &[
            (
                r"\noindent It is \SI[a]{5}{\metre} by \tool{}.",
                r"It is \SI[a]{5}{\metre} by \tool.",
            ),
            (
                r"See \ref{fig:a} and \citet[p.~2]{lee}\cite{b}, as in~\cite{c}.",
                "See [fig:a] and [lee], as in [c].",
            ),
            ("A \\footnote{b $ c\n\nd", "A b $ c\n\nd"),
        ],
    );
}

#[test]
fn letters_signs_and_formulas_are_kept() {
    check(
        Latex,
        &[
            (
                r#"Stra\ss e, \c{c}a, na\"{\i}ve, \'\i\ \AA{}s, \pounds5"#,
                "Straße, ça, naïve, í Ås, £5",
            ),
            (r"$n$, $5\$ \le x$, m\textsuperscript{2}, \sout{40}", r"n, $5\$ \le x$, m^2, ~~40~~"),
            (r"\verb|%a}| \url{a%20b} \lstinline{c%} d", "%a} a%20b c% d"),
        ],
    );
}

#[test]
fn what_tex_skips_is_dropped() {
    check(
        Latex,
        &[
            ("a% b\n  c %d\n\ne", "ac\n\ne"),
            (r"a \iffalse b \ifx c\fi d\else e\fi \iftrue f\else g\fi", "a e f"),
            (r"\newif\ifdraft\drafttrue\ifdraft a\else b\fi \iffalse c", "a c"),
            (
                "% \\begin{document}\n\\title{Bees}\\geometry{a}\\begin{document}Hum.\\end{document}No.",
                "Bees\n\nHum.",
            ),
        ],
    );
}

#[test]
fn lists_tables_boxes_and_notes_keep_their_shape() {
    check(
        Latex,
        &[
            (
                r"\begin{enumerate}\item a\begin{enumerate}\item b\end{enumerate}\item[(x)] c\end{enumerate}",
                "1. a\n  a. b\n(x) c",
            ),
            (
                "\\begin{table}[h]\\caption{Rates}\\begin{tabular}{l|p{2cm}r}\\hline\n\\multicolumn{2}{c}{a} & b\\\\\\cline{1-2}\n& 20 & 10\\\\[2pt]\\hline\\end{tabular}\\end{table}",
                "Rates\n\n| a |  | b |\n|  | 20 | 10 |",
            ),
            (
                r"\begin{theorem}[Lee] It holds.\end{theorem}\begin{block}{Mind} Rats.\end{block}",
                "Theorem Lee\n\nIt holds.\n\nMind\n\nRats.",
            ),
            (r"\begin{enumerate}[label=(\roman*), start=3]\item a\end{enumerate}", "iii. a"),
            (r"Bees\footnote{See 2\textsuperscript{3}.} hum.", "Bees hum.\n\nSee 2^3."),
        ],
    );
}
