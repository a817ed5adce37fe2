use crate::Stats;
use crate::datasets::{Availability, Library};

/// Documents, sentences, segments and words, counted in Python with `\w+` as the word.
const EXPECTED: [(&str, [usize; 4]); 9] = [
    ("wiki-standin/train", [7_985, 389_850, 28_037, 8_758_477]),
    ("wiki-standin/dev", [567, 18_376, 1_757, 394_221]),
    ("wiki-standin/test", [1_000, 49_349, 3_384, 1_101_943]),
    ("wiki-50", [50, 2_776, 177, 59_913]),
    ("choi", [920, 67_422, 9_186, 1_671_553]),
    ("clinical", [227, 31_480, 909, 602_336]),
    ("elements", [117, 2_808, 908, 196_977]),
    ("cities", [100, 6_670, 1_319, 500_083]),
    ("manifesto", [6, 8_845, 2_871, 188_932]),
];

#[test]
#[ignore = "needs the corpus mirror"]
fn with_mirror_each_corpus_gives_the_known_counts() {
    let mirror = std::env::var_os("DSGSEG_MIRROR").expect("DSGSEG_MIRROR names the mirror");
    let cache = tempfile::tempdir().unwrap();
    let library = Library::new(cache.path().into(), Some(mirror.into()));
    for (name, [documents, sentences, segments, words]) in EXPECTED {
        let place = library.availability(name).unwrap();
        assert!(matches!(place, Availability::InMirror | Availability::OnDisk), "{name}: {place}");
        let found = Stats::of(&library.load(name, None).unwrap());
        let counts = [found.documents, found.sentences, found.segments];
        assert_eq!(counts, [documents, sentences, segments], "{name}");
        // Rust counts some combining marks as letters, where Python does not.
        assert!(found.words.abs_diff(words) * 1000 <= words, "{name}: {} words", found.words);
    }
}

#[test]
#[ignore = "needs the corpus mirror"]
fn with_mirror_wild_has_its_documents_by_source() {
    let mirror = std::env::var_os("DSGSEG_MIRROR").expect("DSGSEG_MIRROR names the mirror");
    let cache = tempfile::tempdir().unwrap();
    let library = Library::new(cache.path().into(), Some(mirror.into()));
    assert_eq!(library.load("wild/dev", None).unwrap().len(), 335);
    let test = library.load("wild/test", None).unwrap();
    assert_eq!(test.len(), 304);
    assert!(test[0].id.starts_with("acts/"), "{}", test[0].id);
}

#[test]
#[ignore = "needs the corpus mirror"]
fn with_mirror_no_line_of_two_chinese_characters_is_dropped() {
    let mirror = std::env::var_os("DSGSEG_MIRROR").expect("DSGSEG_MIRROR names the mirror");
    let cache = tempfile::tempdir().unwrap();
    let documents =
        Library::new(cache.path().into(), Some(mirror.into())).load("wiki-zh/test", None).unwrap();
    assert_eq!(documents.len(), 495);
    for document in documents {
        let file =
            std::fs::read_to_string(cache.path().join("corpora/wiki-zh/test").join(&document.id))
                .unwrap();
        let body = file
            .lines()
            .skip_while(|line| !line.starts_with("========,2"))
            .filter(|line| !line.starts_with('='));
        let is_chinese = |text: &&str| text.matches(crate::text::is_ideograph).count() >= 2;
        let kept = document.sentences.iter().map(|sentence| sentence.text()).filter(is_chinese);
        assert_eq!(kept.count(), body.filter(is_chinese).count(), "{}", document.id);
    }
}
