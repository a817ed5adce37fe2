//! From a page to a document in the wiki format.

use std::collections::BTreeMap;
use std::fmt;

use dsgseg_corpus::text::{Sentence, WordRule};
use dsgseg_corpus::{MIN_SENTENCES, is_kept};

use crate::import::Options;
use crate::import::page::{Page, Reason, Syntax};
use crate::{Markup, Part, outline};

/// Sections that list sources, and whose start is too easy to spot.
const BACK_MATTER: [&str; 7] = [
    "references",
    "see also",
    "external links",
    "further reading",
    "bibliography",
    "footnotes",
    "sources",
];
/// Wikitext that is still there when its page has a mistake, such as a template that is never closed.
const WIKI_MARKS: [&str; 8] = ["{{", "}}", "[[", "]]", "{|", "||", "<ref", "</"];

/// A kind of thing that is left out of a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dropped {
    /// Code, tables, figures and formulas.
    Blocks,
    /// List items, labels and captions.
    Fragments,
    /// Sections such as "References".
    BackMatter,
    /// Sentences with broken markup.
    Broken,
}

#[derive(Default)]
pub(crate) struct Document {
    pub(crate) text: String,
    /// Not counting the preface, which the protocol drops.
    pub(crate) sentences: usize,
    pub(crate) segments: usize,
    pub(crate) dropped: BTreeMap<Dropped, usize>,
}

pub(crate) fn convert(page: &Page, options: &Options) -> Result<Document, (Reason, String)> {
    let syntax = page.syntax.clone()?;
    let parts = match &syntax {
        Syntax::Markup(markup) => outline(&page.text, *markup, options.language),
        Syntax::Wiki(wiki, language) => {
            outline::parts(&wiki.read(&page.text), Markup::Wikitext, options.language.or(*language))
        }
    };
    let refuse = |reason| (reason, String::new());
    let level = options.level.or_else(|| usual_level(&parts)).ok_or(refuse(Reason::OneSection))?;
    let is_wikitext = matches!(syntax, Syntax::Wiki(..) | Syntax::Markup(Markup::Wikitext));
    match write(parts, level, is_wikitext) {
        Document { segments: ..2, .. } => Err(refuse(Reason::OneSection)),
        Document { sentences: ..MIN_SENTENCES, .. } => Err(refuse(Reason::TooShort)),
        document => Ok(document),
    }
}

/// The highest level that heads two sections with text. A level that heads one is the document's title,
/// and a heading with no text below it may be the name of the site.
fn usual_level(parts: &[Part]) -> Option<usize> {
    let mut counts = BTreeMap::<usize, usize>::new();
    // The levels of the open sections that have no sentence yet.
    let mut waiting = Vec::new();
    for part in parts {
        match part {
            Part::Heading(level, _) => {
                waiting.retain(|earlier| earlier < level);
                waiting.push(*level);
            }
            Part::Sentence(_) => {
                waiting.drain(..).for_each(|it| *counts.entry(it).or_default() += 1)
            }
            _ => {}
        }
    }
    counts.into_iter().find(|&(_, count)| count > 1).map(|(level, _)| level)
}

/// Headings of `level` and above become level 2, where the protocol cuts.
fn write(parts: Vec<Part>, level: usize, is_wikitext: bool) -> Document {
    let mut document = Document { text: "========,1,preface.\n".into(), ..Document::default() };
    // Headings are written only once a sentence follows them.
    let mut waiting: Vec<(usize, String)> = Vec::new();
    // The level of the back matter that is being passed over.
    let mut skipped = None;
    // Whether no heading has had a sentence below it yet.
    let mut is_at_top = true;
    let mut has_heading = false;
    for part in parts {
        let mut note = |what| *document.dropped.entry(what).or_default() += 1;
        match part {
            Part::Heading(own, _) if skipped.is_some_and(|above| own > above) => {}
            Part::Heading(own, title) => {
                skipped = BACK_MATTER.contains(&title.to_lowercase().as_str()).then_some(own);
                waiting.retain(|(earlier, _)| *earlier < own);
                // The text below the document's own title is its preface.
                let is_title = is_at_top && own < level;
                has_heading = true;
                match skipped {
                    Some(_) => note(Dropped::BackMatter),
                    None if is_title => {}
                    None => waiting.push((own, title)),
                }
            }
            _ if skipped.is_some() => {}
            Part::Block => note(Dropped::Blocks),
            Part::Fragment => note(Dropped::Fragments),
            Part::Sentence(text)
                if is_wikitext && WIKI_MARKS.iter().any(|it| text.contains(it)) =>
            {
                note(Dropped::Broken);
            }
            Part::Sentence(text) => {
                // A line that starts with `=` could pass for a heading.
                let sentence = Sentence::new(text.trim_start_matches('='));
                if !is_kept(&sentence, WordRule::Unicode) {
                    note(Dropped::Fragments);
                    continue;
                }
                is_at_top &= !has_heading;
                document.segments += usize::from(waiting.iter().any(|(own, _)| *own <= level));
                for (own, title) in waiting.drain(..) {
                    let (written, title) =
                        (2 + own.saturating_sub(level), title.trim_end_matches('.'));
                    document.text += &format!("========,{written},{title}.\n");
                }
                document.sentences += usize::from(document.segments > 0);
                document.text.extend([sentence.text(), "\n"]);
            }
        }
    }
    document
}

impl fmt::Display for Dropped {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Blocks => "code blocks, tables, figures and formulas",
            Self::Fragments => "list items, labels and captions",
            Self::BackMatter => "sections of references",
            Self::Broken => "sentences with broken markup",
        })
    }
}
