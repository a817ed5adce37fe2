//! A page as its source gives it, and why it may be left out.

use std::ops::ControlFlow;
use std::sync::Arc;

use dsgseg_corpus::text::Language;

use crate::import::Result;
use crate::{Markup, Wiki};

/// One text that may become a document.
pub(crate) struct Page {
    /// Its file, for the list of documents.
    pub(crate) source: String,
    /// Its path below the source that was named, or its title in a dump. It decides the split.
    pub(crate) name: String,
    pub(crate) text: String,
    /// Or else why it is left out unread, with any details.
    pub(crate) syntax: Result<Syntax, (Reason, String)>,
}

#[derive(Clone)]
pub(crate) enum Syntax {
    Markup(Markup),
    Wiki(Arc<Wiki>, Option<Language>),
}

/// Takes a page, and says whether more are wanted.
pub(crate) type Visit<'a> = &'a mut dyn FnMut(Page) -> Result<ControlFlow<()>>;

/// Why a page is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Reason {
    /// Its extension names no markup.
    #[error("not a kind of file that is imported (--input can name its markup)")]
    UnknownKind,
    /// It is no text, or may not be read.
    #[error("could not be read")]
    Unreadable,
    /// A wiki's talk page, template or the like.
    #[error("not an article")]
    NoArticle,
    /// It only points to another page.
    #[error("a redirect")]
    Redirect,
    /// It has no boundary to learn.
    #[error("fewer than two headings with text below them")]
    OneSection,
    /// The protocol would drop it.
    #[error("fewer than three sentences below its headings")]
    TooShort,
    /// An earlier page has the same text.
    #[error("the same text as an earlier document")]
    Duplicate,
}
