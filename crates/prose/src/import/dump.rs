//! MediaWiki's XML export, read a page at a time.

use std::io::{BufReader, Read};
use std::mem::take;
use std::ops::ControlFlow;
use std::sync::Arc;

use dsgseg_corpus::text::Language;
use quick_xml::events::{BytesStart, Event};

use crate::Wiki;
use crate::import::page::{Page, Syntax, Visit};
use crate::import::{Error, Reason, Result};

/// MediaWiki itself stores no page over 2 MiB.
const MAX_TEXT_BYTES: usize = 64 << 20;

pub(crate) fn read(xml: Box<dyn Read>, origin: &str, visit: Visit) -> Result<ControlFlow<()>> {
    let mut reader = quick_xml::Reader::from_reader(BufReader::with_capacity(1 << 16, xml));
    let (mut dump, mut buffer, mut line) = (Dump::default(), Vec::new(), 1);
    let page = |name: String, text, syntax| Page { source: origin.to_owned(), name, text, syntax };
    loop {
        buffer.clear();
        let broken = move |cause: String| Error::Dump { origin: origin.to_owned(), line, cause };
        let event = reader.read_event_into(&mut buffer).map_err(|it| broken(it.to_string()))?;
        line += event.matches('\n').count();
        match event {
            Event::Start(tag) | Event::Empty(tag)
                if !dump.has_begun && name(&tag) != "mediawiki" =>
            {
                return visit(page(
                    origin.to_owned(),
                    String::new(),
                    Err((Reason::UnknownKind, String::new())),
                ));
            }
            Event::Start(tag) | Event::Empty(tag) => dump.open(&tag),
            Event::Text(text) => dump.content.push_str(&text),
            Event::CData(text) => dump.content.push_str(&text),
            Event::GeneralRef(entity) => {
                let entity = format!("&{};", &*entity);
                let text =
                    quick_xml::escape::unescape(&entity).map_err(|it| broken(it.to_string()))?;
                dump.content.push_str(&text);
            }
            Event::End(tag) if &*tag == "page" => {
                let syntax = dump.syntax();
                if visit(page(take(&mut dump.title), take(&mut dump.text), syntax))?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Event::End(tag) if &*tag == "mediawiki" => return Ok(ControlFlow::Continue(())),
            Event::End(tag) => dump.close(&tag),
            Event::Eof => {
                return Err(broken(
                    "the dump ends before `</mediawiki>`, so it is cut short".into(),
                ));
            }
            _ => {}
        }
        if dump.content.len() > MAX_TEXT_BYTES {
            return Err(broken(format!(
                "a page is over the limit of {} MiB",
                MAX_TEXT_BYTES >> 20
            )));
        }
    }
}

/// What has been read of the wiki, and of the page at hand.
#[derive(Default)]
struct Dump {
    has_begun: bool,
    language: Option<Language>,
    /// The wiki's own names for its files and its categories.
    namespaces: [String; 2],
    /// Which of those the open element holds.
    namespace: Option<usize>,
    wiki: Option<Arc<Wiki>>,
    /// The text since the last start tag.
    content: String,
    title: String,
    /// Of the page's last revision.
    text: String,
    /// Whether a `<content>` is open. It holds a further slot of the page, and not the article.
    is_in_slot: bool,
    left_out: Option<Reason>,
}

impl Dump {
    fn open(&mut self, tag: &BytesStart) {
        let attribute = |name| Some(tag.try_get_attribute(name).ok()??.value.into_owned());
        self.content.clear();
        match name(tag) {
            "mediawiki" => {
                self.has_begun = true;
                self.language = attribute("xml:lang").and_then(|code| code.parse().ok());
            }
            "namespace" => {
                self.namespace =
                    ["6", "14"].iter().position(|key| attribute("key").as_deref() == Some(key));
            }
            "content" => self.is_in_slot = true,
            "redirect" => self.left_out = self.left_out.or(Some(Reason::Redirect)),
            _ => {}
        }
    }

    fn close(&mut self, name: &str) {
        let content = take(&mut self.content);
        match (name, self.namespace) {
            ("content" | "revision", _) => self.is_in_slot = false,
            _ if self.is_in_slot => {}
            ("namespace", Some(place)) => self.namespaces[place] = content.to_lowercase(),
            ("title", _) => self.title = content,
            ("text", _) => self.text = content,
            ("ns", _) if content.trim() != "0" => self.left_out = Some(Reason::NoArticle),
            ("model", _) if content.trim() != "wikitext" => self.left_out = Some(Reason::NoArticle),
            _ => {}
        }
    }

    fn syntax(&mut self) -> Result<Syntax, (Reason, String)> {
        let [files, categories] =
            self.namespaces.each_ref().map(|name| Vec::from_iter(name.lines()));
        let wiki = self.wiki.get_or_insert_with(|| Arc::new(Wiki::new(&files, &categories)));
        match self.left_out.take() {
            Some(reason) => Err((reason, String::new())),
            None => Ok(Syntax::Wiki(Arc::clone(wiki), self.language)),
        }
    }
}

fn name<'a>(tag: &'a BytesStart) -> &'a str {
    tag.split_whitespace().next().unwrap_or_default()
}
