//! What LaTeX's commands show.

use super::symbols::{accent, letter, symbol};
use super::verbatim::{name_of, verbatim};
use super::{Ending, Reader};
use crate::readers::is_in;

pub(super) const INPUTS: &str = "input include subfile import subimport";
pub(super) const TITLE_PAGE: &str = "title subtitle author date institute affiliation address abstract keywords \
    Address Abstract Keywords";
const SECTIONS: [(&str, &str); 7] = [
    ("part", "h1"),
    ("chapter", "h2"),
    ("section", "h3"),
    ("subsection", "h4"),
    ("subsubsection", "h5"),
    ("paragraph", "h6"),
    ("subparagraph", "h6"),
];
/// Commands that only change the look of what follows, or of their argument.
const STYLES: &str = "emph textbf textit textsl textsc textsf textrm textup textmd textnormal text \
    underline uline mbox hbox fbox centerline bf it em sl sc sf rm tt bfseries mdseries itshape \
    upshape slshape scshape sffamily rmfamily ttfamily normalfont tiny scriptsize footnotesize small \
    normalsize large Large LARGE huge Huge centering raggedright raggedleft noindent indent protect \
    relax sloppy fussy maketitle titlepage tableofcontents listoffigures listoftables appendix \
    frontmatter mainmatter backmatter printbibliography printindex makeindex newpage clearpage \
    cleardoublepage smallskip medskip bigskip vfill hline toprule midrule bottomrule endhead \
    endfirsthead endfoot endlastfoot tightlist makeatletter makeatother begingroup endgroup pause \
    leavevmode strut unskip ignorespaces onecolumn twocolumn footnotemark alert hl MakeUppercase \
    uppercase newblock nobreak allowbreak phantomsection arraybackslash FloatBarrier pandocbounded \
    - / @ !";
/// Commands whose first argument is not seen.
const HIDE_ONE: &str = "label index includeonly includegraphics bibliography \
    bibliographystyle addbibresource usepackage documentclass vspace hspace color textcolor colorbox \
    pagestyle thispagestyle pagenumbering cline cmidrule rowcolor cellcolor hypersetup captionsetup \
    lstset graphicspath hypertarget hyperlink phantom hphantom vphantom selectlanguage \
    foreignlanguage scalebox rotatebox raisebox parbox noalign stepcounter refstepcounter markright \
    theoremstyle hyphenation linespread enlargethispage lstinputlisting nocite glossary";
/// Commands whose first two are not.
const HIDE_TWO: &str = "newcommand renewcommand providecommand setlength addtolength setcounter \
    addtocounter newtheorem resizebox rule markboth fcolorbox fontsize multirow DeclareMathOperator";
const HIDE_THREE: &str = "addcontentsline definecolor newenvironment renewenvironment";
/// Commands that only have options.
const OPTIONS_ONLY: &str = "pagebreak nopagebreak addlinespace makebox framebox hyperref";
/// A reader sees a number or an author's name, which only TeX knows. So the key is shown.
const REFERENCES: &str = "ref eqref pageref autoref nameref vref cref Cref citet Citet textcite \
    Textcite citeauthor newcite";
/// The other citations of natbib, biblatex and the like, in lower case.
const CITATIONS: &str = "cite cites citep citealp citealt citeyear citeyearpar citenum citetitle citea \
    citen citenp parencite parencites autocite autocites footcite footcites smartcite supercite \
    fullcite footfullcite shortcite onlinecite";
/// Commands that take a length or a number without braces.
const QUANTITIES: &str = "vskip hskip kern parindent parskip itemsep tabcolsep baselineskip looseness \
    tolerance hbadness vbadness emergencystretch spacefactor";

/// Whether the text starts with a command such as `\section`, and its title.
pub(super) fn is_heading(text: &str) -> bool {
    let name = name_of(text);
    SECTIONS.iter().any(|(known, _)| *known == name)
        && text[1 + name.len()..].starts_with(['{', '*', '['])
}

/// What follows a value such as `=-1` or `3pt plus 1fil` at the start of `text`.
fn after_quantity(mut text: &str) -> &str {
    let mut value = text.trim_start_matches([' ', '=']);
    loop {
        let rest = value.trim_start_matches(|c: char| c.is_ascii_digit() || "+-.".contains(c));
        if rest.len() == value.len() {
            return text;
        }
        let unit = rest.trim_start_matches(' ');
        let after = unit.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let is_unit = is_in("pt em ex cm mm in bp pc fil fill", &unit[..unit.len() - after.len()]);
        // After a space, "in" is more often a word.
        text = if is_unit && !rest.starts_with(" in") { after } else { rest };
        match [" plus ", " minus "].iter().find_map(|word| text.strip_prefix(word)) {
            Some(stretch) => value = stretch,
            None => return text,
        }
    }
}

fn is_citation(name: &str) -> bool {
    is_in(CITATIONS, &name.to_ascii_lowercase())
}

/// Whether a command keeps its usual meaning, even if the document gives it a new look.
pub(super) fn is_structure(name: &str) -> bool {
    SECTIONS.iter().any(|(known, _)| *known == name)
        || is_in("begin end item caption footnote maketitle title cite", name)
}

impl Reader<'_> {
    pub(super) fn command(&mut self) {
        let start = self.at;
        if let Some(found) = verbatim(self.text, start, &mut self.search) {
            return self.verbatim(start, found);
        }
        let name = name_of(&self.text[start..self.expanded.next_seam(start)]);
        self.at += 1 + name.len();
        if name.starts_with(char::is_alphabetic) && self.rest().starts_with('*') {
            self.at += 1;
        }
        if let Some(&(_, element)) = SECTIONS.iter().find(|(known, _)| *known == name) {
            self.skip_options();
            return self.open_element(start, Ending::Block(element));
        }
        match name {
            "begin" => self.begin(start),
            "end" => self.end(start),
            "item" | "bibitem" => self.item(start, name == "item"),
            "\\" | "tabularnewline" => self.line_break(start),
            "par" => self.paragraph(),
            "[" | "(" => {
                self.at = start;
                self.formula(start + 2, if name == "[" { "\\]" } else { "\\)" });
            }
            "ensuremath" => {
                if let Some(inner) = self.next_group() {
                    self.at = inner.end + 1;
                    self.wrap("code", start..self.at, inner);
                }
            }
            "%" | "$" | "&" | "#" | "_" | "{" | "}" => {
                self.expanded.show(start + 1..self.at, &mut self.tree)
            }
            "enquote" => self.open_element(start, Ending::Element("q")),
            "texttt" => self.open_element(start, Ending::Element("code")),
            "textsuperscript" => self.open_element(start, Ending::Element("sup")),
            "textsubscript" => self.open_element(start, Ending::Element("sub")),
            "sout" | "st" | "xout" => self.open_element(start, Ending::Element("s")),
            "texorpdfstring" => drop(self.open_group(Ending::Skip(1))),
            "frametitle" | "framesubtitle" => self.open_element(start, Ending::Element("legend")),
            "footnote" | "footnotetext" | "thanks" | "marginpar" => {
                self.skip_options();
                self.open_element(start, Ending::Note);
            }
            _ if is_in(TITLE_PAGE, name) || is_in("caption captionof subcaption", name) => {
                self.skip_arguments(usize::from(name == "captionof"));
                self.skip_options();
                self.open_element(start, Ending::Element("figcaption"));
            }
            _ if is_in(REFERENCES, name) || is_citation(name) && self.is_noun(start) => {
                self.skip_options();
                if self.open_group(Ending::Text("]")) {
                    self.replace(start, "[");
                }
            }
            _ if is_in(STYLES, name) => {}
            _ if is_in(OPTIONS_ONLY, name) => self.skip_options(),
            "makecell" | "shortstack" | "thead" => {
                self.skip_options();
                self.open_element(start, Ending::Element("span"));
            }
            _ if is_in(HIDE_ONE, name) || is_citation(name) => self.hide(1),
            _ if is_in(HIDE_TWO, name) => self.hide(2),
            _ if is_in(HIDE_THREE, name) => self.hide(3),
            "newline" => self.tree.open("br", self.expanded.source(start..self.at)),
            _ if is_in(INPUTS, name) => {
                self.input_name(name);
            }
            _ if is_in(QUANTITIES, name)
                || name.ends_with("penalty")
                || self.is_assignment(name) =>
            {
                self.at = self.text.len() - after_quantity(self.rest()).len();
                self.replace(start, " ");
            }
            _ => self.character(start, name),
        }
    }

    /// Whether a citation at this place is a part of its sentence, as in "shown by [lee]".
    fn is_noun(&self, start: usize) -> bool {
        let before = self.text[..start].trim_end_matches([' ', '~', '\r', '\n']);
        let word = before.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        is_in("by in of from to see and with following", &word.to_lowercase())
    }

    /// Whether a number is given to one of TeX's parameters here, as in `\hfuzz=2pt`.
    fn is_assignment(&self, name: &str) -> bool {
        let value = self.rest().strip_prefix('=').unwrap_or_default();
        name.len() > 1 && value.starts_with(|c: char| c.is_ascii_digit() || c == '-')
    }

    fn hide(&mut self, arguments: usize) {
        // booktabs trims a rule with `(lr)`.
        let trims = ["(lr)", "(l)", "(r)"].iter().find(|trim| self.rest().starts_with(**trim));
        self.at += trims.map_or(0, |trim| trim.len());
        self.skip_arguments(arguments);
    }

    /// A command that stands for a letter or a sign, or else one that we do not know.
    fn character(&mut self, start: usize, name: &str) {
        if let Some((seen, length)) = accent(name, self.rest()) {
            self.at += length;
            self.replace(start, &seen);
        } else if let Some(seen) = letter(name) {
            // The space after a command only ends its name, as in `S\o ren`.
            self.at += usize::from(self.rest().starts_with(' '));
            self.replace(start, seen);
        } else if let Some(seen) = symbol(name) {
            self.replace(start, seen);
        } else {
            self.expanded.show(start..self.at, &mut self.tree);
            if self.rest().starts_with("{}") {
                return;
            }
            self.arguments_as_written();
        }
    }
}
