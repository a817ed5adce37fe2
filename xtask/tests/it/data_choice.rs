//! Which data an experiment uses, and what it says of it.

use std::fs;

use dsgseg_experiment::records::ColumnData;

use crate::lab::{Lab, assert_holds};

/// A corpus file of two segments.
fn document(topic: usize) -> String {
    let segment =
        |word: &str| format!("==========\n{}", format!("the {word} of topic {topic}\n").repeat(3));
    segment("rivers") + &segment("engines")
}

#[test]
fn with_no_data_the_default_checks_the_pipeline_and_ends_on_the_committed_table() {
    let lab = Lab::new();
    let ended = lab
        .xtask("reproduce --out out --models never-cut,every-1,dsg-seg,bert-frozen --set train.epochs=1")
        .succeeded();
    let quick = concat!(env!("CARGO_MANIFEST_DIR"), "/../results/quick");
    let committed = dsgseg_experiment::report::table2(quick.as_ref()).unwrap();
    let last_line = ended.stdout.strip_prefix(committed.trim_end()).unwrap().trim();
    assert_holds(last_line, &["not trained on this machine", "checked on the bundled sample"]);
    assert_eq!(last_line.lines().count(), 1);
    assert_holds(
        &ended.stderr,
        &["bundled sample", "downloads wiki-10k", "--mirror", "`minilm` could not"],
    );
    let check = dsgseg_experiment::report::table2(&lab.path("out")).unwrap();
    assert_holds(&check, &["never-cut †", "every-1 §", "§ Cuts almost every gap"]);
    assert!(committed.contains('*') && !check.contains('*'), "{check}");
    assert_eq!(lab.finished_names(), ["dsg-seg/0", "every-1", "never-cut"]);

    let manifest = lab.output().manifest;
    let bert = manifest.rows.iter().find(|row| row.label == "bert-frozen").unwrap();
    assert_holds(bert.unavailable.as_ref().unwrap(), &["all-MiniLM-L6-v2"]);
    let present: Vec<_> =
        manifest.columns.iter().filter(|column| column.test_set().is_some()).collect();
    assert_eq!((present.len(), manifest.columns.len()), (1, 8));
}

#[test]
fn the_paper_never_substitutes() {
    let lab = Lab::new();
    lab.xtask("reproduce paper --out out").failed(1, &["wiki-10k cannot be had"]);
    lab.xtask("reproduce paper --out out --set data.corpus=sample")
        .failed(1, &["`google-news` cannot be had"]);
    assert!(!lab.path("out").exists());
}

#[test]
fn a_run_is_named_by_its_datas_content_and_not_its_place() {
    let lab = Lab::new();
    let vectors = "rivers 1 0 0 0 0 0 0 0\nengines 0 1 0 0 0 0 0 0\n";
    let flags = |place: &str| {
        for (topic, part) in ["train/a", "train/b", "dev/a", "test/a"].into_iter().enumerate() {
            lab.write(&format!("{place}/corpus/{part}"), document(topic));
        }
        lab.write(&format!("{place}/vectors.txt"), vectors);
        let place = lab.path(place);
        format!("--set data.corpus={0}/corpus --set data.vectors={0}/vectors.txt", place.display())
    };
    assert_eq!(lab.reproduce(&flags("here")).started().len(), 2);
    let there = flags("there");
    assert!(lab.reproduce(&there).started().is_empty());
    let committed = lab.read("out/manifest.json")
        + &serde_json::to_string(&lab.finished().values().collect::<Vec<_>>()).unwrap();
    assert!(!committed.contains(lab.path("").to_str().unwrap()), "{committed}");

    lab.write("there/vectors.txt", vectors.replace('1', "0.5"));
    assert_eq!(lab.reproduce(&there).started(), ["dsg-seg, seed 0"]);
    lab.write("there/corpus/dev/a", document(9));
    assert_eq!(lab.reproduce(&there).started(), ["dsg-seg, seed 0"]);
}

#[test]
fn test_sets_are_sampled_and_the_tables_say_so() {
    let lab = Lab::new();
    lab.reproduce("--models never-cut --set data.test_documents=2");
    let output = lab.output();
    let ColumnData::Present { test_set, sampled_from } = &output.manifest.columns[0].data else {
        panic!("the sample has a test set");
    };
    assert_eq!(output.test_sets[test_set].documents.len(), 2);
    assert!(sampled_from.unwrap() > 2);
    assert_holds(&lab.read("out/table2.md"), &["at most 2 documents"]);
}

#[test]
fn a_test_set_that_only_this_machine_has_drops_no_earlier_run() {
    let lab = Lab::new();
    lab.write("tiny.toml", lab.read("tiny.toml").replace("[data]", "[data]\ntests = 'extra'"));
    lab.write("extra/a", document(0));
    lab.reproduce("--models dsg-seg");
    // As the manifest would read had the first machine lacked the corpus.
    let mut manifest: serde_json::Value = lab.read("out/manifest.json").parse().unwrap();
    manifest["columns"][1] = serde_json::json!({ "corpus": "extra", "reason": "no network" });
    lab.write("out/manifest.json", manifest.to_string());
    lab.write("extra/a", document(1));
    fs::remove_dir_all(lab.path("store")).unwrap();

    assert_holds(&lab.reproduce("--models never-cut").stderr, &["extra stays n/a"]);
    assert_eq!(lab.finished_names(), ["dsg-seg/0", "never-cut"]);
    lab.reproduce("");
    assert!(lab.finished().values().all(|record| record.evaluations.len() == 2));
}

#[test]
fn a_test_set_that_this_machine_lacks_blanks_no_column() {
    let lab = Lab::new();
    lab.write("tiny.toml", lab.read("tiny.toml").replace("[data]", "[data]\ntests = 'choi'"));
    lab.write("cache/corpora/choi/a.ref", document(0));
    lab.reproduce("--models never-cut");
    let table = lab.read("out/table2.csv");
    fs::remove_dir_all(lab.path("cache/corpora")).unwrap();

    lab.xtask("reproduce tiny.toml --out out").failed(1, &["scores on choi", "--mirror", "--out"]);
    assert_eq!(lab.read("out/table2.csv"), table);
}

#[test]
fn test_sets_get_headings_that_differ() {
    let lab = Lab::new();
    for (topic, folder) in ["t1/test", "t2/test", "other/t1"].into_iter().enumerate() {
        lab.write(&format!("{folder}/a"), document(topic));
    }
    let flags = |other: &str| {
        let tests = [lab.path("t1/test"), lab.path(other)];
        format!("--models never-cut --set data.tests={tests:?}").replace(", ", ",")
    };
    lab.reproduce(&flags("t2/test"));
    assert_holds(&lab.read("out/table2.csv"), &["never-cut,t1,", "never-cut,t2,"]);
    lab.xtask(&format!("reproduce tiny.toml --out out {}", flags("other/t1")))
        .failed(2, &["both be headed `t1`"]);
}

fn columns(lab: &Lab) -> Vec<String> {
    lab.output().manifest.columns.into_iter().map(|column| column.corpus).collect()
}

#[test]
fn an_experiment_that_trains_nothing_scores_only_the_test_sets_that_its_globs_match() {
    let lab = Lab::new();
    let folders = ["sets/b", "sets/a", "sets/.hidden", "cache/corpora/wild/test/acts"];
    for (topic, folder) in folders.into_iter().enumerate() {
        lab.write(&format!("{folder}/one"), document(topic));
    }
    lab.write("tiny.toml", "models = 'never-cut'\ndata.tests = ['sets/*', 'wild/test/*']");
    lab.reproduce("");
    assert_eq!(columns(&lab), ["sets/a", "sets/b", "wild/test/acts"]);
    assert_eq!(lab.output().manifest.corpus, "none");
    for (test, cause) in [("sets/c*", "nothing matches"), ("wild/test/act", "no such part")] {
        lab.xtask(&format!("reproduce tiny.toml --out more --set data.tests={test}"))
            .failed(2, &[test, cause]);
    }

    fs::remove_dir_all(lab.path("cache/corpora")).unwrap();
    lab.xtask("reproduce tiny.toml --out out").failed(1, &["scores on wild/test/acts"]);
    fs::remove_dir_all(lab.path("out")).unwrap();
    lab.reproduce("");
    assert_eq!(columns(&lab), ["sets/a", "sets/b", "wild/test/*"]);
}

#[test]
fn the_level_chooses_the_headings_that_count_in_training_and_testing() {
    let lab = Lab::new();
    for number in 0..10 {
        let section =
            |level| format!("========,{level},Part.\nOne line of {number}.\nA second line.\n");
        let sections = [2, 3, 4, 2].map(section).concat();
        lab.write(&format!("book/{number}"), format!("========,1,preface.\n{sections}"));
    }
    let segments_at = |flags: &str| {
        let started = lab.reproduce(&format!("--set data.corpus=book {flags}")).started().len();
        (started, lab.output().test_sets.values().next().unwrap().references[0].lengths().to_vec())
    };
    assert_eq!(segments_at(""), (2, vec![6, 2]));
    assert_eq!(segments_at("--set data.level=2"), (0, vec![6, 2]));
    assert_eq!(segments_at("--set data.level=3"), (2, vec![2, 4, 2]));
    assert_holds(&lab.output().manifest.scale, &["down to level 3"]);
}
