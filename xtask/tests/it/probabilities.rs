//! Another system's probabilities as a row.

use std::collections::BTreeMap;

use dsgseg_experiment::records::{Evaluation, Id, Outcome};
use serde_json::json;

use crate::lab::{Lab, assert_holds};

/// The predictions and scores of each seed and fold of a row.
fn evaluations(lab: &Lab, label: &str) -> Vec<BTreeMap<Id, Evaluation>> {
    let output = lab.output();
    let row = output.manifest.rows.iter().find(|row| row.label == label).unwrap();
    let of_run = |id: &Id| match &output.runs[id] {
        Outcome::Finished(record) => record.evaluations.clone(),
        other => panic!("{other:?}"),
    };
    row.runs.iter().map(|run| of_run(&run.id)).collect()
}

#[test]
fn a_row_that_repeats_our_probabilities_gets_our_scores_exactly() {
    for flags in [
        "--seeds 0,1",
        "--set decoder=expected-pk",
        "--set train.select=f1 --set data.corpus=sample+bees",
        "--set data.folds=2 --set data.tests=bees",
    ] {
        let lab = Lab::new();
        lab.write_corpus("bees");
        lab.reproduce(&format!("{flags} --models dsg-seg"));
        lab.write("p.csv", lab.xtask("predictions out --rows dsg-seg --dev").succeeded().stdout);
        lab.reproduce(&format!("{flags} --models copy --set model.copy.probabilities=p.csv"));

        let ours = evaluations(&lab, "dsg-seg");
        assert!(ours[0].values().all(|evaluation| evaluation.ap.is_some()));
        assert_eq!(evaluations(&lab, "copy"), ours, "{flags}");
    }
}

#[test]
fn the_threshold_is_chosen_on_dev_alone() {
    let lab = Lab::new();
    lab.write_corpus("bees");
    // Every fourth gap is a boundary. The best threshold is 0.1 on dev, and would be 0.4 on test.
    let answer = |dataset: &str, sentences: usize| {
        let inside = if dataset == "bees/dev" { 0.08 } else { 0.38 };
        let gaps = (1..sentences).map(|gap| if gap % 4 == 0 { 0.9 } else { inside });
        json!({"probabilities": gaps.collect::<Vec<f64>>()})
    };
    let call = |flag: &str| {
        let answers = lab.answers(&format!("tiny.toml --set data.corpus=bees {flag}"), answer);
        lab.write("p.jsonl", answers.join("\n"));
        let row = "--models theirs --set model.theirs.probabilities=p.jsonl";
        lab.xtask(&format!("reproduce tiny.toml --out out --set data.corpus=bees {row}"))
    };
    call("").failed(1, &["p.jsonl has no document", "of bees/dev", "export --dev"]);
    assert_holds(&call("--dev").succeeded().stderr, &["the best threshold on dev is 0.1\n"]);
    let evaluation = evaluations(&lab, "theirs").remove(0).into_values().next().unwrap();
    assert_eq!((evaluation.predicted[0].segments(), evaluation.ap.unwrap().value), (12, 100.0));

    lab.write("p.jsonl", "\n{\"document\": \"0.ref\", \"probabilities\": [NaN]}");
    lab.xtask(
        "reproduce tiny.toml --out out --models theirs --set model.theirs.probabilities=p.jsonl",
    )
    .failed(2, &["p.jsonl: line 2", "NaN"]);
}
