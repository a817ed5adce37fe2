//! Every markup: the fragments join back to the text and keep to the limit.
#![no_main]

use dsgseg_prose::{Markup, Prose};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    if text.trim().is_empty() {
        return;
    }
    for layout in [
        Markup::Plain,
        Markup::Markdown,
        Markup::Lines,
        Markup::Html,
        Markup::Rst,
        Markup::Latex,
        Markup::Wikitext,
    ] {
        dsgseg_prose::outline(&text, layout, None);
        let prose = Prose::read(&text, layout);
        for index in 0..prose.sentence_count() {
            prose.sentence(index);
        }
        for limit in [None, Some(1 + data.len() % 50)] {
            let fragments: Vec<_> =
                prose.fragments(limit).into_iter().map(|fragment| &text[fragment.bytes]).collect();
            assert_eq!(fragments.concat(), text);
            assert!(
                fragments
                    .iter()
                    .all(|fragment| limit.is_none_or(|n| fragment.chars().count() <= n))
            );
        }
    }
});
