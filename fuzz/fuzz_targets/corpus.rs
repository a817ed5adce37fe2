//! The four corpus formats and their detection: whatever is read obeys the protocol.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let names = ["a", "b.ref", "c.json", "d.text", "d.segmenttitles"];
    let folder = dsgseg_fuzz::folder(data, &names);
    for document in dsgseg_corpus::Reader::default().read(folder.path(), None).unwrap_or_default() {
        let count = document.sentences.len();
        assert!(count >= 3);
        assert_eq!(document.reference.sentences(), count);
        assert!(document.subsections().is_none_or(|cuts| cuts.sentences() == count));
        for sentence in &document.sentences {
            assert!(sentence.words().filter(|word| !word.is_empty()).count() >= 2);
        }
    }
});
