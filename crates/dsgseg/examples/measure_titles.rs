//! Prints the figures on titles in `docs/segmenting.md`, for corpora or folders with headings.
//!
//! ```sh
//! cargo run --release --example measure_titles -- talks/dev podcasts-open/dev
//! ```

use std::collections::{HashMap, HashSet};

use compact_str::CompactString;
use dsgseg::{Options, Segment, Segmenter};
use dsgseg_corpus::Document;
use dsgseg_corpus::datasets::{Library, choose_mirror};
use dsgseg_corpus::text::{is_stop_word, term};

/// A list of our own, so that the product does not mark its own work.
const FILLERS: &str = "yeah yep yup yes okay ok um uh uhm umm hmm mhm oh ah huh wow like kinda sorta gonna \
    wanna gotta stuff basically actually literally totally really cool awesome guys alright hey laughs";

#[derive(Default)]
struct Tally {
    titles: usize,
    with_filler: usize,
    with_speaker: usize,
    with_and: usize,
    headings: usize,
    shared_words: usize,
    f1: f64,
}

fn main() -> anyhow::Result<()> {
    let library = Library::new(dsgseg_io::cache_dir(), choose_mirror(None)?);
    let segmenter = Segmenter::builder().model("dsg-plus").build()?;
    for corpus in std::env::args().skip(1) {
        let mut tally = Tally::default();
        for document in library.load(&corpus, None)? {
            let sentences: Vec<_> = document.sentences.iter().map(|one| one.text()).collect();
            let text = sentences.join(" ");
            let result = segmenter.segment(&text, &Options::new())?;
            tally.count_faults(&document, result.segments());
            tally.compare_with_headings(&document, result.segments());
        }
        let Tally { titles, with_filler, with_speaker, with_and, headings, .. } = tally;
        println!(
            "{corpus}: {titles} titles, {with_filler} with a filler, {with_speaker} with a speaker, \
             {with_and} with \"and\"; {:.2} words shared with a heading, F1 {:.1}",
            tally.shared_words as f64 / headings as f64,
            tally.f1 / headings as f64,
        );
    }
    Ok(())
}

impl Tally {
    fn count_faults(&mut self, document: &Document, segments: &[Segment]) {
        let speakers = speakers(document);
        let is_filler = |word| FILLERS.split(' ').any(|filler| filler.eq_ignore_ascii_case(word));
        for title in segments.iter().map(Segment::title) {
            self.titles += 1;
            self.with_filler += usize::from(words(title).any(is_filler));
            self.with_speaker += usize::from(words(title).any(|word| speakers.contains(word)));
            self.with_and += usize::from(words(title).any(|word| word == "and"));
        }
    }

    /// Compares each real heading with the title of the segment that overlaps its section most.
    fn compare_with_headings(&mut self, document: &Document, segments: &[Segment]) {
        let mut end = 0;
        for (range, heading) in document.reference.ranges().zip(&document.titles) {
            let start = end;
            end += document.sentences[range].iter().map(|one| one.text().len() + 1).sum::<usize>();
            let overlap = |segment: &&Segment| {
                let bytes = segment.byte_range();
                bytes.end.min(end).saturating_sub(bytes.start.max(start))
            };
            let Some(segment) = segments.iter().max_by_key(overlap) else { continue };
            let (ours, theirs) = (content_words(segment.title()), content_words(heading));
            if heading != "preface" && !theirs.is_empty() {
                let shared = ours.intersection(&theirs).count();
                self.headings += 1;
                self.shared_words += shared;
                self.f1 += 200.0 * shared as f64 / (ours.len() + theirs.len()) as f64;
            }
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn content_words(text: &str) -> HashSet<CompactString> {
    words(text).filter(|word| !is_stop_word(word)).map(term).collect()
}

/// The words of the capitalised names that open two or more sentences with a colon.
fn speakers(document: &Document) -> HashSet<&str> {
    let mut counts = HashMap::<&str, usize>::new();
    for (name, _) in document.sentences.iter().filter_map(|one| one.text().split_once(": ")) {
        let is_part = |word: &str| word.len() < 4 || !word.starts_with(char::is_lowercase);
        if name.len() < 30 && name.starts_with(char::is_uppercase) && words(name).all(is_part) {
            *counts.entry(name).or_default() += 1;
        }
    }
    counts.retain(|_, count| *count > 1);
    counts.into_keys().flat_map(words).filter(|word| word.starts_with(char::is_uppercase)).collect()
}
