//! A whole study in one file: cross-validation, fine-tuning, and another system's seeds.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::lab::{Lab, assert_holds};

/// An answer for each document that `export` lists, which cuts after `first` sentences.
fn answers(lab: &Lab, experiment: &str, first: usize) -> Vec<String> {
    lab.answers(experiment, |_, sentences| json!({"lengths": [first, sentences - first]}))
}

fn compared(lab: &Lab, rows: [&str; 2]) -> Value {
    let mut command = lab.command("compare --out out --json");
    let found: Value =
        crate::lab::Ended::of(command.args(rows)).succeeded().stdout.parse().unwrap();
    found["differences"][0].clone()
}

#[test]
fn cross_validation_tests_each_document_once_by_a_model_that_did_not_see_it() {
    let lab = Lab::new();
    lab.write(
        "folds.toml",
        "extends = 'tiny.toml'\nadd_models = ['theirs']\ndata.folds = 3\ndata.tests = ['bees']\n\
         model.dsg-seg.grid.train.rate = [0.01, 0.1]\nmodel.theirs.cuts = 'answers.jsonl'",
    );
    lab.write_corpus("bees");
    lab.write("answers.jsonl", answers(&lab, "folds.toml", 4).join("\n"));
    let ended = lab.xtask("reproduce folds.toml --out out").succeeded();
    assert_eq!(ended.started().len(), 2 + 2 * 3);
    assert!(!ended.stderr.contains("overlap"), "{}", ended.stderr);

    let output = lab.output();
    let tested =
        output.manifest.columns[0].folds.iter().flat_map(|id| &output.test_sets[id].documents);
    assert_eq!((tested.clone().count(), tested.collect::<BTreeSet<_>>().len()), (24, 24));
    // Of the 16 documents outside a fold, 2 are for dev.
    assert!(
        lab.finished()
            .values()
            .flat_map(|record| &record.training)
            .all(|training| training.documents == 14)
    );

    // Each fold takes the rate that its own dev set prefers.
    let dev_pk =
        |row: usize, fold: usize| match &output.runs[&output.manifest.rows[row].runs[fold].id] {
            dsgseg_experiment::records::Outcome::Finished(record) => record.dev_pk().unwrap(),
            other => panic!("{other:?}"),
        };
    let best: f64 = (0..3).map(|fold| dev_pk(1, fold).min(dev_pk(2, fold))).sum();
    assert_holds(
        &lab.read("out/table2.csv"),
        &[&format!("dsg-seg best-on-dev,Dev,{:.4},", best / 3.0)],
    );
    assert_eq!(compared(&lab, ["dsg-seg best-on-dev", "theirs"])["documents"], 24);
    assert_holds(&lab.read("out/table2.md"), &["3-fold cross-validation"]);
    assert_holds(
        &lab.xtask("status out").succeeded().stdout,
        &["seed 0, fold 3", "8 runs: 8 done"],
    );

    std::fs::remove_dir_all(lab.path("store")).unwrap();
    assert!(lab.xtask("reproduce folds.toml --out out").succeeded().started().is_empty());
    lab.xtask("reproduce folds.toml --out more --set data.folds=25")
        .failed(1, &["only 24 documents"]);
}

#[test]
fn a_file_is_one_seed_unless_the_row_is_deterministic() {
    let lab = Lab::new();
    for first in 1..=3 {
        lab.write(
            &format!("{first}.jsonl"),
            answers(&lab, "tiny.toml --set data.folds=2", first).join("\n"),
        );
    }
    lab.write(
        "rows.toml",
        "extends = 'tiny.toml'\nmodels = ['never-cut', 'one', 'fixed', 'three']\ndata.folds = 2\n\
         [model]\none.cuts = '1.jsonl'\nfixed = { cuts = '1.jsonl', deterministic = true }\n\
         three.cuts = ['1.jsonl', '2.jsonl', '3.jsonl']",
    );
    lab.xtask("reproduce rows.toml --out out").succeeded();
    let one = compared(&lab, ["one", "never-cut"]);
    assert_eq!(
        (&one["verdict"], &one["interval"]),
        (&json!("too few seeds to tell"), &Value::Null)
    );
    for (row, seeds) in [("fixed", 1), ("three", 3)] {
        let found = compared(&lab, [row, "never-cut"]);
        assert_eq!(found["first_scores"].as_array().unwrap().len(), seeds);
        assert!(!found["verdict"].as_str().unwrap().contains("too few"), "{found}");
    }
}

#[test]
fn missing_and_garbled_answers_are_counted_as_never_cutting_if_the_row_says_so() {
    let lab = Lab::new();
    let mut lines = answers(&lab, "tiny.toml --set data.folds=2", 1);
    lines[0].truncate(30);
    lines[1] = lines[1].replace("[1,", "[2,");
    lines[2] = lines[2].replace("[1,", "[0,1,");
    lines[3] = lines[3].replace("[1,", "[\"one\",");
    lines[4] = lines[5].clone();
    lab.write("answers.jsonl", lines.join("\n"));
    let flags = "--models theirs --set data.folds=2 --set model.theirs.cuts=answers.jsonl";
    lab.xtask(&format!("reproduce tiny.toml --out out {flags}")).failed(1, &["answers.jsonl"]);

    let ended = lab.reproduce(&format!("{flags} --set model.theirs.invalid=never-cut"));
    assert_holds(&lab.read("out/table2.md"), &["invalid answer for 6 of 24 documents"]);
    assert_eq!(ended.started(), ["theirs, seed 0"]);
    let record = lab.finished().into_values().next().unwrap();
    let predicted = record.evaluations.values().flat_map(|evaluation| &evaluation.predicted);
    assert_eq!(
        predicted.map(|cuts| cuts.segments()).collect::<Vec<_>>(),
        [[1; 6].as_slice(), &[2; 18]].concat()
    );
}

#[test]
fn a_fine_tuned_row_starts_from_its_model_and_is_named_after_it() {
    let lab = Lab::new();
    lab.write_corpus("bees");
    lab.write(
        "tune.toml",
        "extends = 'tiny.toml'\nmodels = ['tuned', 'start']\n\
         data = { corpus = 'bees', tests = ['sample/train'] }\n\
         model.tuned = { init = 'start', train.rate = 0.0 }\nmodel.start.saved = 'start'",
    );
    for seed in [0, 1] {
        lab.reproduce(&format!("--seeds {seed} --models dsg-seg"));
        let id = lab.finished()[&("dsg-seg".into(), Some(seed))].key.id();
        let model = lab.path(format!("store/runs/{id}/model.safetensors"));
        lab.write("start/model.safetensors", std::fs::read(model).unwrap());

        let ended = lab.xtask("reproduce tune.toml --out tuned").succeeded();
        assert_eq!(ended.started(), ["start, seed 0", "tuned, seed 0"]);
        // At a rate of zero the weights stay those of the starting model.
        let output = dsgseg_experiment::records::Output::read(&lab.path("tuned")).unwrap();
        let [tuned, start] = [0, 1].map(|row| {
            let id = &output.manifest.rows[row].runs[0].id;
            crate::lab::files(&lab.path(format!("store/runs/{id}/probabilities")))
        });
        // Only the trained row has probabilities on dev too.
        assert_eq!((start.len(), tuned.len()), (2, 3));
        assert!(start.iter().all(|(name, probabilities)| tuned[name] == *probabilities));
    }
    assert_holds(
        &lab.read("tuned/table2.md"),
        &[
            "tuned is start, fine-tuned with train.rate=0.0.",
            "16 of the 16 documents of sample/train seem to be among the training data of start",
        ],
    );
    assert!(!lab.read("tuned/table2.md").contains("bees/test seem to be among"));
}
