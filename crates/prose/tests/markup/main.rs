//! What each markup's reader keeps and drops.

mod html;
mod latex;
mod lost_text;
mod markdown;
mod nested;
mod pages;
mod rst;
mod timed;
mod wikitext;

use dsgseg_prose::{Markup, Prose};

fn content(markup: Markup, text: &str) -> String {
    Prose::read(text, markup).content(0..text.len())
}

/// Checks the content of each text, with each kind of line end.
#[track_caller]
fn check(markup: Markup, cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (text, expected) in cases {
        let found = ["\n", "\r\n", "\r"].map(|line_end| {
            content(markup, &text.replace('\n', line_end)).replace("\r\n", "\n").replace('\r', "\n")
        });
        let wrong = found.iter().find(|found| found != expected);
        faults.extend(
            wrong.map(|found| format!("{text:?}\n  gives {found:?}\n    not {expected:?}")),
        );
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
