//! Levels and groups in `eval`, and `graph`, on documents small enough to count by eye.

use serde_json::json;

use crate::support::Sandbox;

/// A document in the wiki format, from each section's level and number of sentences.
fn wiki(sections: &[(u32, usize)]) -> String {
    let section = |&(level, length): &(u32, usize)| {
        format!("========,{level},Part {level}.\n{}", "Three words here.\n".repeat(length))
    };
    sections.iter().map(section).collect()
}

#[test]
fn the_level_chooses_the_boundaries_of_eval_score_and_stats() {
    let sandbox = Sandbox::new();
    sandbox
        .write("c/a", wiki(&[(2, 5), (3, 5), (2, 2), (3, 3)]))
        .write("cuts.json", r#"{"a": [5, 5, 5]}"#);
    for command in ["eval c --model every-5", "score c cuts.json"] {
        let sections = sandbox.run(&format!("{command} --json")).json();
        assert_eq!([&sections["precision"], &sections["recall"]], [50.0, 100.0]);
        let expected = json!([
            {"level": 2, "headings": 1, "recall": 100.0, "counted": true},
            {"level": 3, "headings": 2, "recall": 50.0, "counted": false},
        ]);
        assert_eq!(sections["levels"], expected);
        let subsections = sandbox.run(&format!("{command} --level 3 --json")).json();
        assert_eq!([&subsections["precision"], &subsections["recall"]], [100.0, 200.0 / 3.0]);
    }
    assert_eq!(sandbox.run("stats c --json").json()["segments"], 2);
    assert_eq!(sandbox.run("stats c --level 3 --json").json()["segments"], 4);

    let run = sandbox.run("eval c --model every-5 --predictions gaps.csv");
    assert!(run.succeeds().contains("50.00% of 2 headings cut, which count as false cuts"));
    let gaps = std::fs::read_to_string(sandbox.path().join("gaps.csv")).unwrap();
    assert!(gaps.contains("\na,4,0,0,0,,\na,5,1,1,0,3,Part 3\n"), "{gaps}");
}

#[test]
fn a_level_that_changes_nothing_is_warned_of() {
    let sandbox = Sandbox::new();
    let run = sandbox.write("a.ref", "a b\nc d\n==========\ne f").run("stats a.ref --level 3");
    assert!(run.log.contains("only the wiki format has levels"), "{}", run.log);
}

#[test]
fn every_group_weighs_the_same_in_the_mean() {
    let sandbox = Sandbox::new();
    sandbox.write("c/right/deep/a", wiki(&[(2, 5); 20])).write("c/right/b", wiki(&[(2, 5); 2]));
    sandbox.write("c/wrong/a", wiki(&[(2, 2), (2, 2)]));
    let scores = sandbox.run("eval c --model every-5 --by folder --json").json();
    let [right, wrong] = &scores["groups"].as_array().unwrap()[..] else { panic!("{scores}") };
    assert_eq!([&right["name"], &wrong["name"]], ["right", "wrong"]);
    assert_eq!([&right["pk"], &right["f1"], &right["ap"]], [0.0, 100.0, 100.0]);
    assert_eq!([&wrong["pk"], &wrong["f1"], &wrong["never_cut"]["pk"]], [100.0, 0.0, 100.0]);
    assert_eq!([&scores["mean"]["pk"], &scores["mean"]["f1"]], [50.0, 50.0]);

    let table = sandbox.run("eval c --model every-5 --by length");
    let words = table.succeeds().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(words.contains("never-cut AP under 25 2 "), "{words}");
    assert!(words.contains(" 100 to 199 1 0.00 100.00 100.00 38.78 19.19 mean "), "{words}");
}

#[test]
fn eval_chooses_the_shipped_model_by_language() {
    let sandbox = Sandbox::new();
    let german =
        "Die Bienen tragen den Nektar von den Blüten in den Stock und machen daraus Honig.\n";
    sandbox.write("a.ref", german.repeat(12));
    // Offline, the model that was chosen shows in the table that it asks for.
    sandbox.run("eval a.ref").fails(1, "paraphrase-multilingual");
}

#[test]
fn graph_prints_sentences_words_and_pmi() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "Bees sting. Ships \"sail\".");
    let graph = sandbox.run("graph a.txt --format json").json();
    assert_eq!(graph["nodes"][1], json!({"id": 1, "kind": "sentence", "text": "Ships \"sail\"."}));
    assert_eq!(graph["nodes"][2], json!({"id": 2, "kind": "word", "text": "Bees"}));
    let edges = graph["edges"].as_array().unwrap();
    assert_eq!((edges.len(), &edges[0]), (6, &json!({"source": 0, "target": 2, "weight": 1.0})));
    // Each pair fills one of the two windows, so its PMI is ln 2.
    assert!((edges[5]["weight"].as_f64().unwrap() - 2f64.ln()).abs() < 1e-6);

    let dot = sandbox.run("graph a.txt");
    assert!(dot.succeeds().contains("4 -- 5 [color=black, label=\"0.69\"];"), "{}", dot.out);
    assert!(dot.out.contains(r#"tooltip="Ships \"sail\".""#), "{}", dot.out);
    let uniform = sandbox.run("graph a.txt --set graph.word_edges=uniform");
    assert!(uniform.succeeds().contains("label=\"1.00\""));

    let graph = sandbox.write("w", wiki(&[(2, 2), (2, 1)])).run("graph w --format json").json();
    assert_eq!(graph["nodes"].as_array().unwrap().len(), 3 + 3);
    sandbox.write("empty.txt", "").run("graph empty.txt").fails(1, "empty.txt has no sentence");
}
