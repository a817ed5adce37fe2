//! `stats`, `eval` and `score` on corpora small enough to count by eye.

use serde_json::json;

use crate::support::Sandbox;

/// A document in the ref format, of three-word sentences.
fn document(lengths: &[usize]) -> String {
    lengths
        .iter()
        .map(|&length| format!("==========\n{}", "Three words here.\n".repeat(length)))
        .collect()
}

#[test]
fn stats_counts_a_corpus() {
    let sandbox = Sandbox::new();
    sandbox.write("c/a.ref", document(&[6, 3, 4])).write("c/b.ref", document(&[5]));
    let stats = sandbox.run("stats c --json").json();
    assert_eq!(
        ["documents", "sentences", "segments", "words"].map(|key| &stats[key]),
        [2, 18, 4, 54]
    );
    assert!(sandbox.run("stats c").succeeds().contains("segments a document  2.00 ± 1.00\n"));
    sandbox.run("stats chio").fails(2, "choi");
}

#[test]
fn eval_scores_a_baseline() {
    let sandbox = Sandbox::new();
    let scores = sandbox
        .write("a.ref", document(&[5, 3, 4]))
        .run("eval a.ref --model every-5 --json")
        .json();
    let expected = json!({
        "model": "every-5", "documents": 1, "windows": 10, "pk_errors": 4, "windowdiff_errors": 4,
        "boundary_similarity": 100.0 / 3.0, "pk": 40.0, "windowdiff": 40.0, "precision": 50.0, "recall": 50.0, "f1": 50.0, "cut_rate": 200.0 / 11.0,
        "reference_cut_rate": 200.0 / 11.0,
        // One boundary is among the two cuts, and the other among all eleven gaps.
        "ap": 100.0 * ((0.5 + 2.0 / 11.0) / 2.0),
    });
    assert_eq!(scores, expected);
}

#[test]
fn a_reference_with_no_boundary_is_matched_by_never_cutting() {
    let sandbox = Sandbox::new();
    let scores =
        sandbox.write("a.ref", document(&[8])).run("eval a.ref --model never-cut --json").json();
    assert_eq!((&scores["pk"], &scores["windows"]), (&json!(0.0), &json!(4)));
}

#[test]
fn score_pairs_files_folders_and_lists_of_lengths() {
    let sandbox = Sandbox::new();
    sandbox.write("gold/a.ref", document(&[6, 3, 4])).write("gold/b.ref", document(&[2, 2]));
    sandbox.write("tool/a.txt", document(&[4, 4, 5])).write("tool/b.txt", document(&[2, 2]));
    sandbox.write("tool.json", r#"{"b.ref": [2, 2], "a.ref": [4, 4, 5]}"#);
    for (line, windows) in
        [("gold/a.ref tool/a.txt", 11), ("gold tool", 13), ("gold tool.json", 13)]
    {
        let scores = sandbox.run(&format!("score {line} --json")).json();
        assert_eq!([&scores["pk_errors"], &scores["windows"]], [6, windows], "{line}");
    }
}

#[test]
fn score_names_the_document_that_does_not_match() {
    let sandbox = Sandbox::new();
    sandbox.write("gold/a.ref", document(&[3, 3])).write("gold/b.ref", document(&[2, 2]));
    let run = |lengths: &str| sandbox.write("tool.json", lengths).run("score gold tool.json");
    run(r#"{"a.ref": [6], "b.ref": [5]}"#)
        .fails(1, "document b.ref: the reference has 4 sentences and the hypothesis has 5");
    run(r#"{"a.ref": [6]}"#).fails(1, "tool.json has no document b.ref");
    run("{\n\"a.ref\": [0]}").fails(1, "line 2");
}

#[test]
fn score_refuses_lengths_past_the_limit() {
    let sandbox = Sandbox::new();
    for lengths in [r#"{"a": [4000000000]}"#, r#"{"a": [60000000], "b": [60000000]}"#] {
        sandbox.write("a.json", lengths).run("score a.json a.json").fails(1, "limit is 100000000");
    }
}

#[test]
fn files_that_are_left_out_by_name_are_logged() {
    let sandbox = Sandbox::new();
    for name in ["a.txt", "license.txt", "law/citation.txt", ".hidden"] {
        sandbox.write(&format!("c/{name}"), document(&[2, 2]));
    }
    let run = sandbox.run("stats c --json");
    assert_eq!(run.json()["documents"], 1);
    assert!(run.log.contains("a document: law/citation.txt, license.txt\n"), "{}", run.log);
}
