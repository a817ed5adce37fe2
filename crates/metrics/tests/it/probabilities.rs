//! Files of another system's probabilities.

use dsgseg_corpus::{Document, Segmentation};
use dsgseg_metrics::cuts::Probabilities;

/// Each seed's probabilities for the document `a` of `set`, which has two gaps.
fn read(text: &str, fold: Option<usize>) -> Result<Vec<Vec<f32>>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("theirs");
    std::fs::write(&path, text).unwrap();
    let document =
        Document::new("a".to_owned(), Vec::new(), Segmentation::from_gaps([false, true]));
    let seeds = Probabilities::read(&path).map_err(|error| error.to_string())?;
    let take = |mut seed: Probabilities| seed.take(&["set"], fold, &document);
    seeds.into_iter().map(take).collect::<Result<_, _>>().map_err(|error| error.to_string())
}

#[test]
fn files_as_people_write_them_give_the_same_probabilities() {
    for text in [
        "row,seed,dataset,document,gap,probability,predicted,reference,level\n\
         x,0,other,a,1,0.5,0,0,\nx,0,set,a,1,0.25,0,0,\nx,0,set,a,2,1,1,1,2\n",
        "\u{feff}Document, Gap, Probability\r\na.txt, 2.0, 1.0\r\na.txt, 1.0, 2.5e-1\r\n",
        "document;gap;probability\na;1;0,25\na;2;1\n",
        "{\"dataset\": \"set\", \"document\": \"a\", \"probabilities\": [0.25, 1]}\n\n",
        "{\"document\": 7, \"probabilities\": []}\n{\"document\": \"a\", \"probabilities\": [0.25, 1.0]}",
    ] {
        assert_eq!(read(text, None), Ok(vec![vec![0.25, 1.0]]), "{text}");
    }
}

#[test]
fn a_seed_column_gives_each_seed_and_fold_its_own() {
    let lines = |seed: &str, value: f32| format!("{seed},set,a,1,{value}\n{seed},set,a,2,0\n");
    let text = [lines("3 fold 1", 0.1), lines("3 fold 2", 0.2), lines("1", 0.3)].concat();
    let text = format!("seed,dataset,document,gap,probability\n{text}");
    assert_eq!(read(&text, Some(1)), Ok(vec![vec![0.2, 0.0], vec![0.3, 0.0]]));
}

#[test]
fn a_bad_file_is_named_with_its_line_and_cause() {
    let csv = |lines: &str| format!("row,document,gap,probability\nx,a,1,0.5\n{lines}");
    let json = |list: &str| format!("\n{{\"document\": \"a\", \"probabilities\": {list}}}\n");
    for (text, expected) in [
        (csv("x,a,2,nan"), "line 3: a probability must be a number from 0 to 1, not \"nan\""),
        (csv("x,a,2,1.5"), "line 3: a probability must be a number from 0 to 1, not \"1.5\""),
        (csv("x,a,2,"), "line 3: a probability must be"),
        (csv("x,a,3,0.5"), "line 3 is gap 3, but document a needs one line for gap 2"),
        (csv("x,a,1,0.7"), "line 3 is gap 1, but document a needs one line for gap 2"),
        (csv("y,a,2,0.5"), "line 3 is of the row `y`, and earlier lines of `x`"),
        (csv(""), "line 2: document a has 2 gaps between its sentences, but 1 probabilities"),
        (csv("").replace(",a,", ",b,"), "has no document a of set"),
        (format!("loading\n{}", csv("")), "line 1 is neither a JSON object nor a CSV header"),
        (json("[0.5, NaN]"), "line 2: a probability must be a number from 0 to 1, not \"NaN\""),
        (json("[0.5, -0.1]"), "line 2: a probability must be"),
        (json("[0.5, null]"), "line 2: invalid type: null"),
        (json("[0, 0, 0]"), "line 2: document a has 2 gaps between its sentences, but 3"),
        (json("[0, 0]").repeat(2), "line 4: document a is on line 2 too"),
        (String::new(), "lists no document"),
    ] {
        let message = read(&text, None).unwrap_err();
        assert!(message.contains("theirs") && message.contains(expected), "{text}: {message}");
    }
}
