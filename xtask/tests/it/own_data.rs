//! Experiments on a researcher's own folders, models and systems.

use serde_json::{Value, json};

use crate::lab::{Lab, assert_holds};

#[test]
fn a_grid_over_unsplit_folders_gives_a_train_by_test_table() {
    let lab = Lab::new();
    lab.write_corpus("bees");
    lab.write_corpus("ships");
    lab.write(
        "grid.toml",
        "extends = 'tiny.toml'\n[grid]\ndata.corpus = ['bees', 'ships', 'bees + ships:2']",
    );
    let ended = lab.xtask("reproduce grid.toml --out out").succeeded();
    let sizes = lab
        .finished()
        .into_iter()
        .filter_map(|((label, _), record)| Some(format!("{label} {}", record.training?.documents)));
    assert_eq!(
        sizes.collect::<Vec<_>>(),
        [
            "dsg-seg data.corpus=bees 8",
            "dsg-seg data.corpus=bees+ships:2 16",
            "dsg-seg data.corpus=ships 8"
        ]
    );
    assert_holds(
        &lab.read("out/table2.md"),
        &["| Dev | bees | ships | MEAN |", "bees/test is a seeded tenth"],
    );
    assert!(!ended.stderr.contains("overlap"));
}

#[test]
fn a_test_set_that_was_trained_on_is_named_in_the_log_and_under_the_table() {
    let lab = Lab::new();
    let ended = lab.reproduce("--set data.tests=sample/train --models never-cut");
    let warning = "16 of the 16 documents of sample/train overlap the training set";
    for text in [ended.stderr, lab.read("out/table2.md"), lab.read("out/table2.tex")] {
        assert_holds(&text, &[warning]);
    }
}

#[test]
fn a_row_is_labelled_with_the_documents_that_it_got_and_plotted_by_them() {
    let lab = Lab::new();
    let ended = lab.reproduce("--set grid.train.documents=[4,100,200]");
    assert_eq!(
        lab.finished_names(),
        ["dsg-seg train.documents=16/0", "dsg-seg train.documents=4/0", "never-cut"]
    );
    assert_holds(&ended.stderr, &["asks for 200 training documents, but there are only 16"]);
    assert_holds(
        &lab.read("out/figures/training-size.svg"),
        &["<svg xmlns=", "4 documents: ", "16 documents: "],
    );
}

#[test]
fn a_saved_model_and_another_systems_cuts_are_rows() {
    let lab = Lab::new();
    lab.reproduce("");
    let answers = lab.answers("tiny.toml", |_, sentences| json!({"lengths": [sentences]}));
    lab.write("answers.jsonl", answers.join("\n"));
    let flags = format!(
        "--models mine,theirs --set model.mine.saved={} --set model.theirs.cuts=answers.jsonl",
        lab.run_folder("dsg-seg").display()
    );
    assert_holds(&lab.reproduce(&flags).stdout, &["theirs is the cuts in answers.jsonl"]);
    for pair in ["mine dsg-seg", "theirs never-cut"] {
        let call = format!("compare {pair} --out out --metric boundary-similarity --json");
        let found: Value = lab.xtask(&call).succeeded().stdout.parse().unwrap();
        assert_eq!(
            (&found["metric"], &found["differences"][0]["difference"]),
            (&json!("boundary_similarity"), &json!(0.0))
        );
    }

    lab.write("answers.jsonl", answers[1..].join("\n"));
    lab.xtask(&format!("reproduce tiny.toml --out out {flags}"))
        .failed(1, &["answers.jsonl has no document"]);
    lab.xtask("reproduce tiny.toml --out out --models a --set model.a.cuts=nowhere")
        .failed(2, &["nowhere"]);
}

#[test]
fn errors_are_shown_in_their_text_even_where_the_folder_holds_none() {
    let lab = Lab::new();
    lab.reproduce("--models never-cut");
    assert!(!lab.path("out/text").exists());
    let shown = lab.xtask("errors never-cut --out out --limit 1").succeeded().stdout;
    assert_holds(&shown, &["sample: ", "0 false, 0 near, 0 right", "── missed cut ──"]);
    assert!(!shown.contains("--mirror"));
    lab.reproduce("--models never-cut --with-text");
    assert!(lab.path("out/text").exists());
    assert_eq!(lab.xtask("errors never-cut --out out --limit 1").succeeded().stdout, shown);
    lab.xtask("errors never-cut --out out --dataset choi").failed(2, &["they are sample"]);
}
