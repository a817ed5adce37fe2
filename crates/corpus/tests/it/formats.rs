use crate::{folder, read, shown};

#[test]
fn wiki_drops_the_preface_and_cuts_at_two_levels() {
    let text = "========,1,preface.\nnot kept\n========,3,Aside.\nnor this
========,2,Empty.\n***LIST***.\n========,2,One, two.\na ***formula*** b\nword ***codice***
========,3,Sub.\nc d\n========,4,Deep.\ne f\n========,1,Top.\ng h\n========,2,Preface.\ni j";
    let documents = dsgseg_corpus::Reader::default().parse(text, "w").unwrap();
    assert_eq!(shown(&documents[0]), "w: a  b, c d, e f | g h | i j");
    assert_eq!(documents[0].subsections().unwrap().lengths(), [1, 2, 1, 1]);
}

#[test]
fn the_level_chooses_the_deepest_heading_that_cuts() {
    let text =
        "========,2,Life.\n========,3,Youth.\na b\n========,3,Age.\nc d\n========,4,Late.\ne f
========,3,Empty.\n========,2,Work.\n========,3,Books.\ng h\n========,2,Notes.";
    let folder = folder(&[("w", text)]);
    let at = |level| {
        let reader = dsgseg_corpus::Reader { level, ..Default::default() };
        // `open` leaves the text on disk, so `load` must read it again at the same level.
        reader.open(folder.path(), None).unwrap().load().unwrap().remove(0)
    };
    assert_eq!(shown(&at(2)), "w: a b, c d, e f | g h");
    assert_eq!(shown(&at(3)), "w: a b | c d, e f | g h");
    assert_eq!(shown(&at(4)), "w: a b | c d | e f | g h");
    assert_eq!(at(2).titles, ["life", "work"]);
    assert_eq!(at(3).titles, ["youth", "age", "books"]);
    let document = at(2);
    let headings: Vec<_> = document
        .gap_headings()
        .into_iter()
        .flatten()
        .map(|heading| (heading.level, &*heading.title))
        .collect();
    assert_eq!(headings, [(3, "Age"), (4, "Late"), (2, "Work")]);
}

#[test]
fn wikisection_counts_utf16_units() {
    let json = r#"[{"id": "u", "text": "𠮷𠮷 is rare. So it is.\nIt ends.",
        "annotations": [{"begin": 0, "length": 24}, {"begin": 24, "length": 8}]}]"#;
    assert_eq!(read(&[("a.json", json)]).unwrap(), ["u: 𠮷𠮷 is rare., So it is. | It ends."]);
}

#[test]
fn wiki_keeps_a_first_section_that_is_no_preface() {
    let text = "a lead\n========,2,History.\na b\nc d\n========,2,Uses.\ne f";
    assert_eq!(read(&[("w", text)]).unwrap(), ["w: a b, c d | e f"]);
}

#[test]
fn ref_needs_no_outer_separator_and_drops_empty_segments() {
    let bare = "a b\nc d\n==========\nalone\n==========;2;Title\ne f";
    for text in [bare.to_owned(), format!("==========\n{bare}\n==========\n")] {
        assert_eq!(read(&[("r.txt", text)]).unwrap(), ["r.txt: a b, c d | e f"]);
    }
}

#[test]
fn chen_cuts_where_the_title_or_the_document_changes() {
    let titles = "1,1,A, b\n1,2,A, b\n1,3,A, c\n2,1,A, c\n2,2,D\n2,3,A, c\n";
    let text = "a b\nc d\ne f\ng h\ni j\nk l\n";
    let prefixed: String = titles
        .lines()
        .zip(text.lines())
        .map(|(title, line)| format!("{title}\u{1}{line}\n"))
        .collect();
    for text in [text, &prefixed] {
        let folder = folder(&[("c.text", text), ("c.segmenttitles", titles), ("c.vocab", "a\nb")]);
        for name in ["", "c.text", "c.segmenttitles"] {
            let documents =
                dsgseg_corpus::Reader::default().read(&folder.path().join(name), None).unwrap();
            let found: Vec<_> = documents.iter().map(shown).collect();
            assert_eq!(found, ["1: a b, c d | e f", "2: g h | i j | k l"]);
        }
    }
}

#[test]
fn chen_keeps_its_alignment_past_an_empty_paragraph() {
    let files =
        [("c.text", "a b\n\nc d\ne f\n\n"), ("c.segmenttitles", "1,1,A\n1,2,A\n1,3,B\n1,4,B")];
    assert_eq!(read(&files).unwrap(), ["1: a b | c d, e f"]);
}

#[test]
fn wikisection_splits_sentences() {
    let json = r#"[{"id": "u", "title": "T", "abstract": "Left out.",
        "text": "Été à Aix. Dr. Li came.\nA list item\nIt ends.",
        "annotations": [{"begin": 24, "length": 20, "sectionLabel": "b"}, {"begin": 0, "length": 24}]}]"#;
    let expected = "u: Été à Aix., Dr. Li came. | A list item, It ends.";
    assert_eq!(read(&[("a.json", json)]).unwrap(), [expected]);
    let both = read(&[("a.json", json), ("b.json", json)]).unwrap();
    assert_eq!(both, [format!("a.json#{expected}"), format!("b.json#{expected}")]);
}

#[test]
fn each_fault_names_its_file_and_cause() {
    let article =
        |sections| format!(r#"[{{"id": "u", "text": "a b c", "annotations": [{sections}]}}]"#);
    let beyond = article(r#"{"begin": 2, "length": 18446744073709551615}"#);
    let overlap = article(r#"{"begin": 0, "length": 3}, {"begin": 2, "length": 1}"#);
    let cases: [(&[(&str, &str)], &str); 10] = [
        (&[("w", "========,1,preface.\r\n========,x,A.")], "ROOT/w, line 2: a heading should be"),
        (&[("c.text", "a b")], "ROOT/c.text: the chen format needs a .segmenttitles file"),
        (&[("c.segmenttitles", "1,1,A")], "ROOT/c.segmenttitles: the chen format needs a .text"),
        (
            &[("c.text", "a b"), ("c.segmenttitles", "1,1,A\n1,2,A")],
            "has 2 titles, but its .text file has 1",
        ),
        (
            &[("c.text", "a\nb"), ("c.segmenttitles", "1,1,A\n\nB")],
            "segmenttitles, line 3: should be",
        ),
        (
            &[("c.text", "2,1,A\u{1}a b"), ("c.segmenttitles", "1,1,A")],
            "belongs to another document",
        ),
        (&[("a.json", &beyond)], "ROOT/a.json: article u: the section at 2 ends at"),
        (&[("a.json", &overlap)], "ROOT/a.json: article u: the section at 2 overlaps"),
        (&[("a.json", &overlap[..50])], "ROOT/a.json: not WikiSection JSON: EOF"),
        (&[("a.json", "[{\n\"text\": 1}]")], "expected a string at line 2"),
    ];
    for (files, expected) in cases {
        let message = read(files).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
