//! Making a corpus from documents with headings.
//!
//! [`import`] is the way in. `sources.rs` finds the pages in files, folders and archives, and `dump.rs`
//! those in a MediaWiki dump, one at a time. `document.rs` turns a page's outline into the wiki format,
//! or gives the [`Reason`] that it is left out. `output.rs` deals the documents into splits, in a folder
//! that gets its name only when it is whole.
//!
//! The markup itself is read by `dsgseg-prose`, as it is for `segment`. This module knows no model.

mod document;
mod dump;
mod error;
mod output;
mod page;
mod shares;
mod sources;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

pub use document::Dropped;
use dsgseg_corpus::text::Language;
use dsgseg_io::Encoding;
pub use error::Error;
use output::Output;
pub use output::{LIST_FILE, SPLITS};
use page::Page;
pub use page::Reason;
use rayon::prelude::*;
pub use shares::Shares;

use crate::Markup;

/// Pages are converted side by side once they hold this many bytes, or there are this many.
const BATCH: [usize; 2] = [2 << 20, 512];

/// How a source is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// One document.
    Markup(Markup),
    /// MediaWiki's XML export.
    Dump,
}

/// What to import, and how. Whatever is `None` is worked out from the sources.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// How every source is written.
    pub input: Option<Input>,
    /// Headings of this level and above start segments.
    pub level: Option<usize>,
    /// Whose rules split the sentences.
    pub language: Option<Language>,
    /// The encoding of all but dumps.
    pub encoding: Option<&'static Encoding>,
    /// Stops after this many documents.
    pub limit: Option<usize>,
    /// Decides each document's split.
    pub seed: u64,
    /// How much goes to dev and to test.
    pub shares: Shares,
}

/// What was written, and what was not.
#[derive(Debug, Default)]
pub struct Summary {
    /// The documents of each of [`SPLITS`].
    pub documents: [usize; 3],
    /// The sentences that training will see.
    pub sentences: usize,
    /// The segments that they make.
    pub segments: usize,
    /// How many pages were left out for each reason, and the first of them.
    pub left_out: BTreeMap<Reason, (usize, String)>,
    /// What was left out of the documents that were kept.
    pub dropped: BTreeMap<Dropped, usize>,
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// Writes the documents of `sources` to `out`, which must be absent or empty. If none is kept, or on
/// an error, it writes nothing.
pub fn import(sources: &[PathBuf], out: &Path, options: &Options) -> Result<Summary> {
    let mut output = Output::start(out, options)?;
    let (mut waiting, mut bytes) = (Vec::new(), 0);
    let mut flush = |waiting: &mut Vec<Page>| -> Result<ControlFlow<()>> {
        let documents: Vec<_> =
            waiting.par_iter().map(|it| document::convert(it, options)).collect();
        for (page, document) in waiting.drain(..).zip(documents) {
            if output.is_full() {
                break;
            }
            output.add(&page, document)?;
        }
        Ok(if output.is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    };
    sources::for_each_page(sources, options, &mut |page| {
        bytes += page.text.len();
        waiting.push(page);
        if bytes < BATCH[0] && waiting.len() < BATCH[1] {
            return Ok(ControlFlow::Continue(()));
        }
        bytes = 0;
        flush(&mut waiting)
    })?;
    let _ = flush(&mut waiting)?;
    output.finish()
}
