//! `predictions`, and the headings that it and `errors` name.

use std::fs;

use dsgseg_experiment::records::Store;

use crate::lab::{Lab, assert_holds};

#[test]
fn every_gap_has_a_line_with_its_exact_probability_and_its_heading() {
    let lab = Lab::new();
    lab.reproduce("");
    let printed = lab.xtask("predictions out").succeeded();
    let (header, body) = printed.stdout.split_once('\n').unwrap();
    assert_eq!(
        header,
        "row,seed,dataset,document,gap,probability,predicted,reference,level,heading"
    );
    assert!(body.starts_with("never-cut,,sample,asthma,1,0,0,0,,\n"), "{body}");
    assert_holds(body, &[",0,0,0,3,Locks"]);
    assert_eq!(printed.stderr, "");

    let output = lab.output();
    let test_set = output.test_sets.values().next().unwrap();
    let run = &output.manifest.rows[1].runs[0].id;
    let stored = Store::new(&lab.path("store")).probabilities(run, test_set).unwrap().unwrap();
    let selected = lab.xtask("predictions out --rows dsg-seg --seeds 0").succeeded().stdout;
    let field = |number: usize| {
        selected.lines().skip(1).map(move |line| line.split(',').nth(number).unwrap())
    };
    let probabilities: Vec<f32> = field(5).map(|text| text.parse().unwrap()).collect();
    assert_eq!(probabilities, stored.concat());
    let record = &lab.finished()[&("dsg-seg".to_owned(), Some(0))];
    for (number, cuts) in
        [(6, &record.evaluations[&test_set.id].predicted), (7, &test_set.references)]
    {
        let gaps: Vec<bool> = cuts.iter().flat_map(|document| document.gaps()).collect();
        assert_eq!(field(number).map(|text| text == "1").collect::<Vec<_>>(), gaps);
    }
    lab.xtask("predictions out --rows dsg-seg --seeds 7").failed(2, &["no finished run"]);
}

#[test]
fn without_the_store_predictions_keep_their_cuts_and_errors_read_the_corpus() {
    let lab = Lab::new();
    lab.reproduce("--models every-1");
    let errors = || lab.xtask("errors every-1 --out out --context 1").succeeded().stdout;
    let from_the_store = errors();
    assert_holds(&from_the_store, &["── false cut ────\n        [level 3 heading: Locks"]);

    fs::remove_dir_all(lab.path("store")).unwrap();
    assert_eq!(errors(), from_the_store);
    let printed = lab.xtask("predictions out").succeeded();
    assert_holds(&printed.stdout, &["every-1,,sample,asthma,1,,1,0,,\n", ",,1,0,3,\n"]);
    assert_holds(&printed.stderr, &["`probability` is empty for 1 of 1 runs"]);
    assert_eq!(printed.stderr.lines().count(), 1);
}

#[test]
fn the_probabilities_of_another_training_are_not_paired_with_the_folders_cuts() {
    let lab = Lab::new();
    lab.reproduce("--models dsg-seg");
    let store = Store::new(&lab.path("store"));
    let run = &lab.output().manifest.rows[1].runs[0].id;
    let mut other = store.record(run).unwrap().unwrap();
    other.evaluations.values_mut().next().unwrap().threshold_curve[5].1 += 1.0;
    store.claim(run).unwrap().finish(&other).unwrap();

    let printed = lab.xtask("predictions out --dev").succeeded();
    assert_holds(&printed.stdout, &["dsg-seg,0,sample,asthma,1,,"]);
    assert_holds(&printed.stderr, &["`probability` is empty", "no dev predictions"]);
}

#[test]
fn under_cross_validation_no_gap_is_listed_twice() {
    let lab = Lab::new();
    lab.reproduce("--set data.folds=2 --set data.corpus=sample/train --set data.tests=sample/test");
    let printed = lab.xtask("predictions out --rows dsg-seg").succeeded().stdout;
    assert_holds(
        &printed,
        &["dsg-seg,0,sample/train,violin,1,", "dsg-seg,0 fold 2,sample,canal,1,"],
    );
    let mut gaps: Vec<Vec<&str>> =
        printed.lines().map(|line| line.split(',').take(5).collect()).collect();
    gaps.sort();
    gaps.dedup();
    assert_eq!(gaps.len(), printed.lines().count());
}
