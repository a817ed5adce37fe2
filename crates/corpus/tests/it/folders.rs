use crate::{folder, read};

const CUT: &str = "a b\nc d\n==========\ne f\n";
const UNCUT: &str = "a b\nc d\ne f\n";
const TOO_SHORT: [&str; 5] = ["", " \n\n", "a b", "a b\n==========\nc d", "==========\n"];

#[test]
fn documents_come_in_order_and_a_limit_reads_no_further() {
    let files =
        [("2/a.ref", CUT), ("10.ref", CUT), ("11.ref", "a b"), ("1/b.ref", CUT), ("z.ref", "\0")];
    let folder = folder(&files);
    let ids = |limit| -> Vec<_> {
        let documents = dsgseg_corpus::Reader::default().read(folder.path(), Some(limit)).unwrap();
        documents.into_iter().map(|document| document.id).collect()
    };
    assert_eq!(ids(3), ["1/b.ref", "10.ref", "2/a.ref"]);
    assert_eq!(ids(1), ["1/b.ref"]);
    assert!(ids(0).is_empty());
}

#[test]
fn short_documents_are_dropped_in_a_batch_and_refused_alone() {
    for text in TOO_SHORT {
        assert_eq!(read(&[("a.txt", text), ("b.txt", CUT)]).unwrap(), ["b.txt: a b, c d | e f"]);
        let message = read(&[("a.txt", text)]).unwrap_err();
        assert!(
            message.starts_with("ROOT: holds no document of at least three sentences"),
            "{message}"
        );
    }
}

#[test]
fn a_reference_with_no_boundary_is_one_segment() {
    assert_eq!(read(&[("a.ref", UNCUT), ("b.REF", UNCUT)]).unwrap()[1], "b.REF: a b, c d, e f");
    assert_eq!(read(&[("a.txt", UNCUT), ("b.txt", CUT)]).unwrap()[0], "a.txt: a b, c d, e f");
    assert_eq!(read(&[("a.txt", UNCUT)]).unwrap(), ["a.txt: a b, c d, e f"]);
}

#[test]
fn repeated_and_enormous_sentences_are_kept_as_they_are() {
    let text = format!("a b\na b\n==========\na b\n{}", "word ".repeat(500_000));
    let documents = dsgseg_corpus::Reader::default().parse(&text, "d").unwrap();
    let words: Vec<_> =
        documents[0].sentences.iter().map(|sentence| sentence.word_count()).collect();
    assert_eq!(words, [2, 2, 2, 500_000]);
    assert_eq!(documents[0].reference.lengths(), [2, 2]);
}

#[test]
fn what_is_no_corpus_is_refused() {
    let cases: [(&[(&str, &str)], &str); 5] = [
        (&[], "ROOT: no file in it is in the wiki, ref, chen or WikiSection JSON format"),
        (
            &[("a.txt", UNCUT), ("b.txt", UNCUT)],
            "ROOT: no file in it is in the wiki, ref, chen or WikiSection JSON format; a document with \
             no `==========` line needs a name that ends in `.ref`",
        ),
        (&[("a.pdf", "%PDF-1.7")], "ROOT/a.pdf is a PDF file, not text"),
        (&[("a.ref", CUT), ("b.ref", "\0\0\0")], "ROOT/b.ref is a binary file, not text"),
        (
            &[("a.html", "<!DOCTYPE html>\n<p>a b\n<p>c d\n<p>e f")],
            "ROOT: holds Markdown or other markup",
        ),
    ];
    for (files, expected) in cases {
        let message = read(files).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn splits_are_never_merged() {
    let message = read(&[("x/train/a", CUT), ("x/test/a", CUT)]).unwrap_err();
    assert_eq!(message, "ROOT: holds the splits x/train, x/test; name one, as in ROOT/x/test");
    assert_eq!(read(&[("city_test/a", CUT), ("disease_test/a", CUT)]).unwrap().len(), 2);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_broken_ones_reported() {
    let folder = folder(&[("a.ref", CUT)]);
    let link = |to, name| std::os::unix::fs::symlink(to, folder.path().join(name)).unwrap();
    link("a.ref", "b.ref");
    link("nowhere", ".#a.ref");
    assert_eq!(dsgseg_corpus::Reader::default().read(folder.path(), None).unwrap().len(), 2);
    link("nowhere", "c.ref");
    assert!(
        dsgseg_corpus::Reader::default()
            .read(folder.path(), None)
            .unwrap_err()
            .to_string()
            .contains("c.ref")
    );
}

#[test]
fn an_opened_corpus_reads_its_files_again_and_notices_a_change() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.ref", "b.ref"] {
        std::fs::write(folder.path().join(name), CUT).unwrap();
    }
    let reader = dsgseg_corpus::Reader::default();
    let (corpus, documents) =
        (reader.open(folder.path(), None).unwrap(), reader.read(folder.path(), None).unwrap());
    assert_eq!(corpus.load().unwrap(), documents);
    assert_eq!(corpus.fingerprint().unwrap(), dsgseg_corpus::fingerprint(&documents));
    assert_eq!(corpus.stats(), dsgseg_corpus::Stats::of(&documents));

    std::fs::write(folder.path().join("b.ref"), format!("One more line\n{CUT}")).unwrap();
    assert!(corpus.load().unwrap_err().to_string().contains("b.ref: has changed"));
}

#[test]
fn markdown_is_refused_with_the_command_that_imports_it() {
    let underlined = "Bees\n==========\nThey fly.\nThey sting.\nThey hum.";
    for text in [underlined, "# Bees\nThey fly."] {
        let message = read(&[("a.md", text), ("b.md", text)]).unwrap_err();
        assert!(message.contains("`dsgseg import "), "{message}");
    }
}

#[test]
fn chinese_lines_are_kept_unless_the_papers_rule_is_asked_for() {
    let text = "蜜蜂采集花蜜。\n历史\n==========\n船只离开港口。\n好\n";
    let count = |rule| {
        let documents =
            dsgseg_corpus::Reader { rule, ..Default::default() }.parse(text, "a").unwrap();
        documents.iter().map(|document| document.sentences.len()).sum::<usize>()
    };
    assert_eq!(
        [dsgseg_corpus::text::WordRule::Unicode, dsgseg_corpus::text::WordRule::Paper].map(count),
        [3, 0]
    );
}
