//! The titles of segments that have no heading.
//!
//! ```sh
//! DSGSEG_CORPORA=talks/dev,FOLDER cargo test --release --test it measure_titles -- --ignored --nocapture
//! ```
//!
//! prints the figures in `docs/segmenting.md`, for corpora or folders with headings.
//! `DSGSEG_PROGRAM` names another build to measure.

use std::collections::{HashMap, HashSet};
use std::process::Command;

use dsgseg::{Options, Segmenter};
use dsgseg_corpus::Document;
use dsgseg_corpus::datasets::{Library, choose_mirror};
use dsgseg_corpus::text::{is_stop_word, term};
use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

/// A list of our own, so that the product does not mark its own work.
const FILLERS: &str = "yeah yep yup yes okay ok um uh uhm umm hmm mhm oh ah huh wow like kinda sorta gonna \
    wanna gotta stuff basically actually literally totally really cool awesome guys alright hey laughs";

#[test]
fn a_title_is_one_phrase_without_fillers_or_names() {
    let title = |text: &str| {
        let result = Segmenter::lexical().segment(text, &Options::new().segments(1)).unwrap();
        result.segments()[0].title().to_owned()
    };
    for (text, expected) in [
        (
            "Yeah, yeah, umm, the sourdough starter, yeah. Yeah, it is like a pet. Yeah.",
            "sourdough starter",
        ),
        (
            "So the history of the violin is long. A violin has strings. Strings break.",
            "history of the violin",
        ),
        ("Ann Wood: Hello. Bo: The wood is dry. Ann Wood: It is. Bo: Thanks, Ann.", "wood"),
        ("Hi, I'm Kim Lee. Kim Lee, yes. We do beekeeping.", "beekeeping"),
        ("[Music] 12:30 Yeah. Okay. So is it?", "So is it"),
    ] {
        assert_eq!(title(text), expected);
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn content_words(text: &str) -> HashSet<String> {
    words(text).filter(|word| !is_stop_word(word)).map(term).collect()
}

/// The words of the capitalised names that open two or more sentences with a colon.
fn speakers(document: &Document) -> HashSet<&str> {
    let mut counts = HashMap::<&str, usize>::new();
    for (name, _) in document.sentences.iter().filter_map(|it| it.text().split_once(": ")) {
        *counts.entry(name).or_default() +=
            usize::from(name.len() < 30 && name.starts_with(char::is_uppercase));
    }
    let names = counts.into_iter().filter(|&(name, count)| {
        count > 1 && words(name).all(|it| it.len() < 4 || !it.starts_with(char::is_lowercase))
    });
    names
        .flat_map(|(name, _)| words(name))
        .filter(|word| word.starts_with(char::is_uppercase))
        .collect()
}

/// For each real section, the words that its heading shares with the title of the segment that overlaps
/// it most, and their F1.
fn overlaps(document: &Document, segments: &[Value]) -> Vec<[f64; 2]> {
    let size = |sentences: &[dsgseg_corpus::text::Sentence]| {
        sentences.iter().map(|it| it.text().len() as i64 + 1).sum::<i64>()
    };
    let sections =
        document.reference.ranges().zip(&document.titles).filter(|(_, it)| *it != "preface");
    let overlap = |(range, heading): (std::ops::Range<usize>, &String)| {
        let [start, end] = [range.start, range.end].map(|at| size(&document.sentences[..at]));
        let shared = |it: &&Value| {
            it["end"].as_i64().unwrap().min(end) - it["start"].as_i64().unwrap().max(start)
        };
        let title = content_words(segments.iter().max_by_key(shared)?["title"].as_str()?);
        let heading = Some(content_words(heading)).filter(|words| !words.is_empty())?;
        let shared = title.intersection(&heading).count() as f64;
        Some([shared, 200.0 * shared / (title.len() + heading.len()) as f64])
    };
    sections.filter_map(overlap).collect()
}

#[test]
#[ignore = "a measurement, which needs the model hub and corpora"]
fn measure_titles() {
    let library = Library::new(dsgseg_io::cache_dir(), choose_mirror(None).unwrap());
    let program = std::env::var("DSGSEG_PROGRAM").unwrap_or(env!("CARGO_BIN_EXE_dsgseg").into());
    let mut is_fit = true;
    for corpus in std::env::var("DSGSEG_CORPORA").unwrap().split(',') {
        let (documents, sandbox) = (library.load(corpus, None).unwrap(), Sandbox::new());
        let record = |document: &Document| {
            let text = Vec::from_iter(document.sentences.iter().map(|it| it.text())).join(" ");
            format!("{}\n", json!({ "text": text }))
        };
        sandbox.write("a.jsonl", String::from_iter(documents.iter().map(record)));
        let mut command = Command::new(&program);
        command
            .args(["segment", "--model", "dsg-plus", "--format", "json"])
            .arg(sandbox.path().join("a.jsonl"));
        let results = Run::of(&mut command).json();

        let ([mut titles, mut fillers, mut named, mut joined], mut scores) = ([0; 4], Vec::new());
        for (document, result) in documents.iter().zip(results.as_array().unwrap()) {
            let (segments, speakers) = (result["segments"].as_array().unwrap(), speakers(document));
            for title in segments.iter().map(|it| it["title"].as_str().unwrap()) {
                let is_filler =
                    |word: &str| FILLERS.split(' ').any(|it| it.eq_ignore_ascii_case(word));
                titles += 1;
                fillers += usize::from(words(title).any(is_filler));
                named += usize::from(words(title).any(|word| speakers.contains(word)));
                joined += usize::from(words(title).any(|word| word == "and"));
            }
            scores.extend(overlaps(document, segments));
        }
        let [shared, f1] =
            [0, 1].map(|at| scores.iter().map(|it| it[at]).sum::<f64>() / scores.len() as f64);
        println!(
            "{corpus}: {titles} titles, {fillers} with a filler, {named} with a speaker, {joined} with \"and\"; \
             {shared:.2} words shared with a heading, F1 {f1:.1}"
        );
        is_fit &= fillers == 0 && named == 0 && 4 * joined < titles;
    }
    assert!(is_fit);
}
