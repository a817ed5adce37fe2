//! Files of cuts as people write them.

use dsgseg_corpus::Document;
use dsgseg_metrics::cuts::Cuts;

use crate::lengths;

/// The segment lengths that the file gives `café`, a document of four sentences, or the error.
fn read(text: &str) -> Result<Vec<usize>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), text).unwrap();
    let reference = Document::new("café".into(), Vec::new(), lengths(&[4]));
    let cuts = Cuts::read(file.path(), None).map_err(|error| error.to_string())?;
    let cuts = cuts.ok_or("not a file of cuts")?.take("", &reference);
    Ok(cuts.map_err(|error| error.to_string())?.lengths().to_vec())
}

#[test]
fn every_way_of_writing_the_same_cuts_gives_them() {
    for text in [
        "document,gap,predicted\ncafé,1,0\ncafé,2,0\ncafé,3,1\n",
        "Document, GAP, Predicted\r\ncafé, 1, 0\r\ncafé , 2, 0\r\ncafé, 3, 1\r\n",
        ",document,gap,predicted\n0,café,1.0,0.0\n1,café,2.0,0.0\n2,café,3.0,1.0\n",
        "document;gap;predicted\ncafé;1,0;False\ncafé;2,0;FALSE\ncafé;3,0;True\n",
        "document\tgap\tpredicted\ncafe\u{301}\t3\t1\ncafe\u{301}\t1\t0\ncafe\u{301}\t2\t0\n",
        "{\"cafe\u{301}\": [3.0, 1.0]}",
        "{\"document\": \"out/cafe\u{301}.txt\", \"lengths\": [3.0, 1]}",
    ] {
        assert_eq!(read(text), Ok(vec![3, 1]), "{text}");
    }
}

#[test]
fn a_fault_is_named_with_its_line() {
    let stray = "line 1 is not part of the cuts, which start on line 2";
    for (text, expected) in [
        ("Loading model...\ndocument,gap,predicted\ncafé,1,0\n", stray),
        ("[INFO] done\n{\"document\": \"café\", \"lengths\": [4]}\n", stray),
        ("3 documents\n{\n  \"café\": [4]\n}\n", stray),
        ("document,gap,predicted\ncafé,1,0.7\n", "line 2: `predicted` must be 0 or 1"),
        ("document,gap,predicted\ncafé,1,0\ncafé,1.5,0\n", "line 3: `gap` must be a whole number"),
        ("document,gap,predicted\ncafé,0,0\ncafé,1,0\n", "line 2 is gap 0"),
        ("{\n\"café\": [2.5, 1.5]}", "2.5 is not a number of sentences at line 2"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(expected), "{text}: {error}");
    }
}
