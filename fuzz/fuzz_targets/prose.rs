//! Every markup: the fragments join back to the text, keep to the limit, and can be described.
//!
//! `DSGSEG_MARKUP=Timed` gives all the time to one reader.
#![no_main]

use std::sync::LazyLock;

use dsgseg_prose::{Markup, Prose};

static MARKUPS: LazyLock<Vec<Markup>> = LazyLock::new(|| {
    use Markup::*;
    let only = std::env::var("DSGSEG_MARKUP").ok();
    let mut all = vec![Text, Markdown, Lines, Html, Rst, Latex, Wikitext, Timed];
    all.retain(|markup| only.as_ref().is_none_or(|only| *only == format!("{markup:?}")));
    assert!(!all.is_empty(), "DSGSEG_MARKUP names no markup");
    all
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    if text.trim().is_empty() {
        return;
    }
    Markup::detect(&text);
    for &markup in MARKUPS.iter() {
        dsgseg_prose::outline(&text, markup, None);
        let prose = Prose::read(&text, markup);
        for index in 0..prose.sentence_count() {
            prose.sentence(index);
        }
        for limit in [None, Some(1 + data.len() % 50)] {
            let ranges = Vec::from_iter(prose.fragments(limit).into_iter().map(|it| it.bytes));
            assert_eq!(String::from_iter(ranges.iter().map(|it| &text[it.clone()])), text);
            for (range, place) in ranges.iter().zip(prose.places(ranges.iter().cloned())) {
                assert!(
                    (1..=limit.unwrap_or(usize::MAX))
                        .contains(&text[range.clone()].chars().count())
                );
                assert!(place.seconds.is_none_or(|seconds| seconds.start <= seconds.end));
                prose.content(range.clone());
                prose.table_header(range.start);
            }
        }
    }
});
