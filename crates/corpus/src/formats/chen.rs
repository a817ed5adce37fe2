//! The format of Chen et al.: `NAME.text`, and `NAME.segmenttitles` with `document,line,title`
//! for each of its lines.

use std::path::Path;

use super::lines;
use crate::protocol::RawDocument;
use crate::text::WordRule;
use crate::{Error, Result};

pub(crate) const TEXT: &str = "text";
pub(crate) const TITLES: &str = "segmenttitles";

/// Starts a segment wherever the title changes. `path` is the titles file, for error messages.
pub(crate) fn parse(
    text: &str,
    titles: &str,
    path: &Path,
    rule: WordRule,
) -> Result<Vec<RawDocument>> {
    let titles: Vec<_> = (1..).zip(lines(titles)).filter(|(_, line)| !line.is_empty()).collect();
    let paragraphs = aligned(text, titles.len()).map_err(|count| {
        let cause = format!("has {} titles, but its .{TEXT} file has {count} lines", titles.len());
        Error::corpus(path, cause)
    })?;

    let mut drafts = Vec::new();
    let mut previous = None;
    for ((number, label), paragraph) in titles.into_iter().zip(paragraphs) {
        let (document, title) = fields(label)
            .ok_or_else(|| Error::line(path, number, "should be `document,line,title`"))?;
        let paragraph = match paragraph.split_once('\u{1}') {
            Some((prefix, rest)) if fields(prefix).is_some_and(|(id, _)| id == document) => rest,
            Some(_) => {
                let cause = format!("its line in the .{TEXT} file belongs to another document");
                return Err(Error::line(path, number, cause));
            }
            None => paragraph,
        };
        if previous.is_none_or(|(id, _)| id != document) {
            drafts.push(RawDocument::named(document, rule));
        }
        if let Some(draft) = drafts.last_mut() {
            if previous != Some((document, title)) {
                draft.cut();
            }
            draft.push(paragraph);
        }
        previous = Some((document, title));
    }
    Ok(drafts)
}

/// The lines of `text`, one for each title. If the counts do not match, the error is the number of
/// lines that are not blank.
///
/// A blank line is either padding or an empty paragraph that has a title. The number of titles
/// tells which.
fn aligned(text: &str, titles: usize) -> std::result::Result<Vec<&str>, usize> {
    let all: Vec<_> = lines(text).collect();
    let filled: Vec<_> = all.iter().copied().filter(|line| !line.is_empty()).collect();
    if filled.len() == titles {
        Ok(filled)
    } else if all.get(titles..).is_some_and(|rest| rest.iter().all(|line| line.is_empty())) {
        Ok(all)
    } else {
        Err(filled.len())
    }
}

fn fields(label: &str) -> Option<(&str, &str)> {
    let (document, rest) = label.split_once(',')?;
    let (line, title) = rest.split_once(',')?;
    line.trim().parse::<u64>().ok().map(|_| (document.trim(), title.trim()))
}
