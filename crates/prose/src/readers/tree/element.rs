//! An element, and the role that its name and attributes give it.

use std::hash::{DefaultHasher, Hash, Hasher};

use html5ever::{LocalName, QualName, namespace_url, ns};

use crate::readers::is_in;

/// An attribute of our own: a list item's marker, as its author wrote it.
pub(super) const MARKER: &str = "marker";
/// An attribute of our own, which makes its element a footnote.
pub(super) const NOTE: &str = "note";

/// Classes that well-known generators give to links beside headings, to the marks of footnotes, to text
/// for screen readers, and to the second copy of a formula.
const HIDDEN_CLASSES: &str = "mw-editsection headerlink footnote-ref footnote-back sr-only \
    visually-hidden screen-reader-text katex-html MathJax_Preview";

/// Classes that highlighters give to the numbers of lines.
const LINE_NUMBERS: &str = "linenos lineno linenodiv linenum linenumber line-number line-numbers \
    line-numbers-rows ln lnt lntd gutter rouge-gutter hljs-ln-numbers";

pub(in crate::readers) type Attributes = Vec<(&'static str, String)>;

pub(in crate::readers) struct Element {
    pub(super) name: QualName,
    pub(in crate::readers) role: Role,
    attributes: Attributes,
    /// Where its end tag ends, if it has one and [`Self::needs_end`].
    pub(in crate::readers) end: Option<usize>,
    pub(in crate::readers) summary: Summary,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::readers) enum Role {
    Inline,
    /// Inline, but never part of a word beside it.
    Spaced,
    Hidden,
    Block,
    Heading(u8),
    /// A block that is kept with the next one.
    Term,
    /// The title of a box or a tab.
    Label,
    List,
    Item,
    Preformatted,
    Figure,
    Table,
    /// A table's head, body or foot.
    Rows,
    Row,
    Cell,
    Link,
    Code,
    Quotation,
    Superscript,
    Subscript,
    Struck,
    LineBreak,
    Rule,
    Image,
    Checkbox,
    Formula,
    Note,
}

/// What an element holds, leaving out whatever is hidden.
#[derive(Clone, Copy, Default)]
pub(in crate::readers) struct Summary {
    /// Bytes of text.
    pub(in crate::readers) text: usize,
    /// Those of them that are in links.
    pub(in crate::readers) linked: usize,
    /// The bytes of text in its longest cell.
    pub(super) longest_cell: usize,
    /// The most cells in one of its rows.
    pub(super) widest_row: usize,
    /// Whether a child of its own is a text with a word in it.
    pub(in crate::readers) has_own_text: bool,
    pub(in crate::readers) has_heading: bool,
    pub(in crate::readers) h1s: usize,
    pub(in crate::readers) has_main: bool,
    pub(super) has_table: bool,
    pub(super) has_listing: bool,
    pub(super) has_more_than_digits: bool,
    /// Not counting those of the tables inside it.
    pub(super) has_header_cell: bool,
}

impl Element {
    pub(super) fn new(name: &str, attributes: Attributes) -> Self {
        let mut element = Self {
            name: QualName::new(None, ns!(html), local_name(name)),
            role: role_of(name),
            attributes,
            end: None,
            summary: Summary::default(),
        };
        if !element.attributes.is_empty() {
            element.role = element.role_by_attributes().unwrap_or(element.role);
        }
        element
    }

    /// Whether it matters where an element of this name ends, or that it has an end tag.
    pub(super) fn needs_end(name: &str) -> bool {
        matches!(name, "nav" | "header" | "footer" | "legend")
            || matches!(
                role_of(name),
                Role::Heading(_) | Role::Preformatted | Role::Figure | Role::Table | Role::Formula
            )
    }

    pub(in crate::readers) fn name(&self) -> &str {
        &self.name.local
    }

    pub(in crate::readers) fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| *name == attribute).map(|(_, value)| &**value)
    }

    /// Whether one of the attribute's words is among `values`.
    pub(in crate::readers) fn has(&self, attribute: &str, values: &str) -> bool {
        self.get(attribute)
            .is_some_and(|value| value.split_whitespace().any(|word| is_in(values, word)))
    }

    pub(super) fn number(&self, attribute: &str) -> Option<i32> {
        self.get(attribute)?.trim().parse().ok()
    }

    /// Whether it is not SVG's or MathML's.
    pub(super) fn is_html(&self) -> bool {
        self.name.ns == ns!(html)
    }

    /// Whether it holds only the numbers of a listing's lines, if it is in a listing or holds one.
    pub(super) fn is_line_numbers(&self) -> bool {
        !self.summary.has_more_than_digits && self.has("class", LINE_NUMBERS)
    }

    pub(in crate::readers) fn is_main(&self) -> bool {
        self.name() == "main" || self.has("role", "main")
    }

    fn role_by_attributes(&self) -> Option<Role> {
        let style = self.get("style").unwrap_or_default().to_ascii_lowercase();
        let has_style = |property: &str, values: &str| {
            let mut declarations = style.rsplit(';').filter_map(|rule| rule.split_once(':'));
            let last = declarations.find(|(name, _)| name.trim() == property);
            last.is_some_and(|(_, value)| {
                value.split([' ', '!']).any(|word| is_in(values, word.trim()))
            })
        };
        // A click shows a tab or the answer in an accordion.
        let is_folded = self.has("role", "tabpanel region") || self.has("hidden", "until-found");
        let is_unseen = self.get("hidden").is_some()
            || has_style("display", "none")
            || has_style("visibility", "hidden");
        let is_note_mark = self.name() == "sup" && self.has("class", "reference")
            || self.has("role", "doc-noteref doc-backlink");
        let is_inline = self.role == Role::Inline;
        Some(match self.name() {
            _ if is_unseen && !is_folded || is_note_mark => Role::Hidden,
            _ if self.has("class", HIDDEN_CLASSES) => Role::Hidden,
            "object" if self.get(NOTE).is_some() => Role::Note,
            "input" if self.has("type", "checkbox") => Role::Checkbox,
            "dialog" if self.get("open").is_some() => Role::Block,
            // MathJax keeps a formula's TeX in a script.
            "script" if self.get("type").is_some_and(|kind| kind.starts_with("math/tex")) => {
                Role::Code
            }
            _ if !is_inline => return None,
            _ if has_style("text-decoration", "line-through") => Role::Struck,
            _ if has_style("text-decoration-line", "line-through") => Role::Struck,
            _ if has_style("vertical-align", "super") => Role::Superscript,
            _ if has_style("vertical-align", "sub") => Role::Subscript,
            _ if has_style("display", "block") => Role::Spaced,
            _ => return None,
        })
    }
}

/// A long name that html5ever does not know is shortened to a hash. It would otherwise go into a global
/// table, which slows down as it fills.
pub(super) fn local_name(name: &str) -> LocalName {
    const INLINE: usize = 7;
    if name.len() <= INLINE {
        return name.into();
    }
    LocalName::try_static(name).unwrap_or_else(|| {
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        format!("-{:06x}", hasher.finish() & 0xff_ffff).into()
    })
}

fn role_of(name: &str) -> Role {
    match name {
        "p" | "div" | "section" | "article" | "main" | "header" | "footer" | "nav" | "aside"
        | "blockquote" | "details" | "address" | "center" | "form" | "fieldset" | "hgroup"
        | "search" | "noscript" | "textarea" | "dd" | "figcaption" | "caption" => Role::Block,
        "title" | "script" | "style" | "template" | "iframe" | "noembed" | "noframes" | "audio"
        | "video" | "datalist" | "dialog" | "rt" | "rp" | "rtc" | "desc" | "metadata" | "defs" => {
            Role::Hidden
        }
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Role::Heading(name.as_bytes()[1] - b'0'),
        "dt" | "summary" => Role::Term,
        "legend" => Role::Label,
        "ul" | "ol" | "dl" | "menu" | "dir" => Role::List,
        "li" => Role::Item,
        "pre" | "listing" | "xmp" | "plaintext" => Role::Preformatted,
        "figure" => Role::Figure,
        "table" => Role::Table,
        "thead" | "tbody" | "tfoot" => Role::Rows,
        "tr" => Role::Row,
        "td" | "th" => Role::Cell,
        "a" => Role::Link,
        "code" | "kbd" | "tt" | "samp" => Role::Code,
        "q" => Role::Quotation,
        "sup" => Role::Superscript,
        "sub" => Role::Subscript,
        "s" | "del" | "strike" => Role::Struck,
        "br" => Role::LineBreak,
        "hr" => Role::Rule,
        "img" => Role::Image,
        "math" => Role::Formula,
        "button" | "label" | "input" | "select" | "option" | "text" => Role::Spaced,
        _ => Role::Inline,
    }
}
