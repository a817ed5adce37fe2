//! Experiment files as the command line meets them.

use std::path::Path;

use crate::lab::{Ended, Lab, assert_holds};

#[test]
fn every_shipped_experiment_is_valid() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../experiments");
    for file in folder.read_dir().unwrap() {
        let path = file.unwrap().path();
        if path.is_dir() {
            continue;
        }
        let name = path.file_stem().unwrap().to_str().unwrap();
        let flags = "--dry-run --out out --set data.corpus=sample";
        let lab = Lab::new();
        // One experiment names another system's cuts by their path in the checkout.
        lab.write("experiments/cuts/texttiling.jsonl", "{}");
        let ended = lab.xtask(&format!("reproduce {name} {flags}"));
        // A row that names its own corpus is valid, but finds no mirror here.
        if ["unseen-language", "unseen-sources"].contains(&name) {
            ended.failed(1, &["no mirror is given"]);
            continue;
        }
        let ended = ended.succeeded();
        assert_holds(&ended.stdout, &["to run"]);
    }
}

#[test]
fn a_bad_call_exits_2_before_any_work() {
    let lab = Lab::new();
    lab.write("typo.toml", "extends = 'tiny.toml'\n[settings]\ngraph.windw = 2\n");
    let cases: [(&str, &[&str]); 8] = [
        ("typo.toml", &["typo.toml:3", "graph.window"]),
        ("smoek", &["did you mean `smoke`"]),
        ("tiny.toml --models dsg-sge", &["--models", "did you mean `dsg-seg`"]),
        ("tiny.toml --set train.epochs=many", &["--set train.epochs=many"]),
        ("tiny.toml --set data.tests=chio", &["--set data.tests=chio", "choi"]),
        ("tiny.toml --set data.vectors=hashd", &["did you mean `hashed`"]),
        ("tiny.toml --set vectors.source=nope.txt", &["vectors.source", "nope.txt"]),
        ("tiny.toml --mirror nope", &["the mirror nope is not a folder"]),
    ];
    for (arguments, words) in cases {
        lab.xtask(&format!("reproduce {arguments} --out out")).failed(2, words);
        assert!(!lab.path("store").exists() && !lab.path("out").exists());
    }
}

#[test]
fn a_dry_run_lists_runs_and_downloads_and_writes_nothing() {
    let lab = Lab::new();
    let ended = lab.xtask("reproduce quick --dry-run --out out").succeeded();
    assert_holds(&ended.stdout, &["dsg-seg, seed 0", "To download:\n", "all-MiniLM-L6-v2"]);
    assert!(!lab.path("store").exists() && !lab.path("out").exists());

    lab.reproduce("");
    let ended = lab.reproduce("--seeds 0,1 --dry-run");
    assert_holds(&ended.stdout, &["3 runs: 2 done, 1 to run", "To download: nothing"]);
}

#[test]
fn a_grid_makes_rows_that_table_3_compares() {
    let lab = Lab::new();
    lab.reproduce("--set grid.graph.window=[2,3]");
    assert_eq!(lab.finished_names(), ["dsg-seg/0", "dsg-seg graph.window=2/0", "never-cut"]);
    assert_holds(&lab.read("out/table3.csv"), &["dsg-seg graph.window=2"]);
}

#[test]
fn bench_and_data_refuse_a_bad_call_before_building() {
    let lab = Lab::new();
    for (call, cause) in [
        ("bench nosuch", "no such file, folder or corpus"),
        ("bench sample", "name one"),
        ("bench sample/dev --mirror nope", "not a folder"),
        ("data --mirror nope", "not a folder"),
        ("data fetch chio", "did you mean `choi`?"),
    ] {
        Ended::of(lab.command(call).env("CARGO", "no-such-cargo")).failed(2, &[cause]);
    }
}

#[test]
fn an_empty_variable_is_unset() {
    let lab = Lab::new();
    // A dry run, since the default store is the checkout's own.
    let mut command = lab.command("reproduce tiny.toml --out out --dry-run");
    Ended::of(command.env("DSGSEG_MIRROR", "").env("DSGSEG_STORE", "")).succeeded();
}

#[test]
fn another_experiments_folder_is_refused() {
    let lab = Lab::new();
    lab.reproduce("--models never-cut");
    let manifest = lab.read("out/manifest.json");
    lab.write("other.toml", "extends = 'tiny.toml'");
    lab.xtask("reproduce other.toml --out out").failed(2, &["holds the experiment `tiny`"]);
    assert_eq!(lab.read("out/manifest.json"), manifest);
}
