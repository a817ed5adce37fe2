//! Wiki-50 in the forms that people have text in, against the same text in plain form.

use std::collections::BTreeSet;

use dsgseg::{Layout, Options, Segmenter};
use dsgseg_corpus::datasets::{Library, choose_mirror};

use crate::support::wrapped;

fn subtitles(text: &str, is_srt: bool) -> String {
    let time = |cue: usize| {
        format!("00:{:02}:{:02}{}000", cue / 60, cue % 60, if is_srt { ',' } else { '.' })
    };
    let cue = |(cue, line): (usize, String)| {
        let number = if is_srt { format!("{}\n", cue + 1) } else { String::new() };
        format!("{number}{} --> {}\n{}\n\n", time(cue), time(cue + 1), line.replace('<', "&lt;"))
    };
    (if is_srt { "" } else { "WEBVTT\n\n" }).to_owned()
        + &String::from_iter(wrapped(text, 45).into_iter().enumerate().map(cue))
}

fn paged(text: &str) -> String {
    let lines = wrapped(text, 72);
    // A header that comes only once cannot be told from a title.
    let header = if lines.len() > 25 { "An Encyclopedia\n\n" } else { "" };
    let page = |(number, lines): (usize, &[String])| {
        format!("{header}{}\n\n{number}\n\x0c", lines.join("\n"))
    };
    String::from_iter((1..).zip(lines.chunks(25)).map(page))
}

/// The cuts, each as the number of letters before it, whatever hyphens and markup did to the rest.
fn cuts(segmenter: &Segmenter, text: &str, options: Options) -> BTreeSet<usize> {
    let result = segmenter.segment(text, &options).unwrap();
    between(result.segments().iter().map(|it| it.content()))
}

fn between(parts: impl Iterator<Item = impl AsRef<str>>) -> BTreeSet<usize> {
    let letters = parts.map(|part| part.as_ref().matches(char::is_alphabetic).count());
    let starts = letters.scan(0, |total, count| Some(std::mem::replace(total, *total + count)));
    starts.skip(1).collect()
}

#[test]
#[ignore = "needs the corpus mirror"]
fn with_mirror_every_form_keeps_the_cuts_of_plain_text() {
    type Form = (&'static str, Layout, fn(&str) -> String);
    let forms: [Form; 5] = [
        ("SRT", Layout::Auto, |text| subtitles(text, true)),
        ("VTT", Layout::Auto, |text| subtitles(text, false)),
        ("HTML", Layout::Html, |text| {
            format!(
                "<nav>Home</nav><p>{}</p>",
                wrapped(&text.replace('&', "&amp;").replace('<', "&lt;"), 72).join("\n  ")
            )
        }),
        ("reST", Layout::Rst, |text| wrapped(text, 72).join("\n")),
        ("pages", Layout::Auto, paged),
    ];
    let documents = Library::new(dsgseg_io::cache_dir(), choose_mirror(None).unwrap())
        .load("wiki-50", None)
        .unwrap();
    // The forms must agree under any model, so a machine with no model hub can check them too.
    let segmenter = Segmenter::new().unwrap_or_else(|_| Segmenter::lexical());
    for (name, layout, write) in forms {
        let [mut all, mut kept, mut inside] = [0; 3];
        for document in &documents {
            let plain = Vec::from_iter(document.sentences.iter().map(|it| it.text())).join(" ");
            let (expected, mut gaps) = (
                cuts(&segmenter, &plain, Options::new()),
                cuts(&segmenter, &plain, Options::new().threshold(0.0)),
            );
            // The corpus also ends sentences inside quotations, which we may or may not keep whole.
            gaps.extend(between(document.sentences.iter().map(|it| it.text())));
            let found = cuts(&segmenter, &write(&plain), Options::new().layout(layout));
            all += expected.len();
            kept += expected.intersection(&found).count();
            inside += found.difference(&gaps).count();
        }
        println!("{name} keeps {kept} of {all} cuts, and has {inside} inside sentences");
        assert!(all > 50 && 10 * kept >= 9 * all && inside == 0, "{name}");
    }
}
