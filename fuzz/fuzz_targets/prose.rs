//! Plain text, Markdown and lines: the pieces join back to the text and keep to the limit.
#![no_main]

use dsgseg_prose::{Layout, Prose};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    if text.trim().is_empty() {
        return;
    }
    for layout in [Layout::Plain, Layout::Markdown, Layout::Lines] {
        let prose = Prose::read(&text, layout);
        for index in 0..prose.sentence_count() {
            dsgseg_prose::words(&prose.sentence(index));
        }
        for limit in [None, Some(1 + data.len() % 50)] {
            let pieces: Vec<_> =
                prose.pieces(limit).into_iter().map(|piece| &text[piece.bytes]).collect();
            assert_eq!(pieces.concat(), text);
            assert!(pieces.iter().all(|piece| limit.is_none_or(|n| piece.chars().count() <= n)));
        }
    }
});
