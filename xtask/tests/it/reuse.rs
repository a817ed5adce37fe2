//! What is trained, what is reused, and what the tables keep.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use dsgseg_experiment::records::{Record, Store};

use crate::lab::{Ended, Lab, assert_holds, files};

#[test]
fn smoke_fills_every_row_and_table() {
    let lab = Lab::new();
    let ended = lab.xtask("reproduce smoke --out out --jobs 2").succeeded();
    assert_holds(&ended.stdout, &["dsg-seg", "dsg-seg-plus", "model-written"]);
    assert_eq!(lab.finished().len(), lab.output().manifest.rows.len());
    let written = files(&lab.path("out"));
    for table in 1..=5 {
        for format in ["md", "csv", "tex"] {
            assert!(written.contains_key(&format!("table{table}.{format}")));
        }
    }
    assert!(written.contains_key("report.html"));
}

#[test]
fn only_what_is_new_is_trained() {
    let lab = Lab::new();
    assert_eq!(lab.reproduce("").started(), ["never-cut", "dsg-seg, seed 0"]);
    let before = files(&lab.path("out"));
    assert!(lab.reproduce("").started().is_empty());
    assert!(files(&lab.path("out")) == before);

    assert_eq!(lab.reproduce("--seeds 0,1").started(), ["dsg-seg, seed 1"]);
    assert!(lab.reproduce("--set lstm.hidden=5").started().is_empty(), "dsg-seg has no such layer");
    assert_eq!(lab.reproduce("--set graph.window=2").started(), ["dsg-seg, seed 0"]);
    assert_eq!(lab.reproduce("--set data.train_documents=5").started(), ["dsg-seg, seed 0"]);

    lab.write("other.toml", "extends = 'tiny.toml'\nseeds = [1]");
    assert!(lab.xtask("reproduce other.toml --out other").succeeded().started().is_empty());
}

#[test]
fn a_new_test_set_is_scored_without_training_again() {
    let lab = Lab::new();
    lab.reproduce("");
    let trainings = |lab: &Lab| -> Vec<_> {
        lab.finished().into_values().map(|record| record.training).collect()
    };
    let before = trainings(&lab);
    lab.reproduce("--set data.tests=sample/dev");
    // An epoch's seconds would not come out the same twice.
    assert_eq!(trainings(&lab), before);
    assert!(lab.finished().values().all(|record| record.evaluations.len() == 2));
}

#[test]
fn the_number_of_jobs_does_not_change_scores() {
    let [alone, together] = ["--jobs 1", ""].map(|jobs| {
        let lab = Lab::new();
        let flags = format!(
            "reproduce tiny.toml --out out --models dsg-seg,dsg-seg-plus --seeds 0,1 {jobs}"
        );
        Ended::of(lab.command(&flags).env("RAYON_NUM_THREADS", "3")).succeeded();
        lab
    });
    let threads = |lab: &Lab| lab.finished().into_values().next().unwrap().machine.threads;
    assert_eq!([threads(&alone), threads(&together)], [3, 1]);
    alone.assert_same_scores(&together);

    let mut last = together.command("reproduce tiny.toml --out out --models dsg-seg --seeds 2");
    Ended::of(last.env("RAYON_NUM_THREADS", "3")).succeeded();
    assert!(together.finished().values().all(|record| record.machine.threads == 1));
}

#[test]
fn deleted_tables_come_back_byte_for_byte() {
    let lab = Lab::new();
    lab.reproduce("--seeds 0,1");
    let before = files(&lab.path("out"));
    fs::remove_dir_all(lab.path("store")).unwrap();
    for name in before.keys().filter(|name| *name != "manifest.json") {
        fs::remove_file(lab.path("out").join(name)).unwrap();
    }
    lab.xtask("report out").succeeded();
    assert!(files(&lab.path("out")) == before);
}

#[test]
fn a_folder_is_filled_a_few_runs_at_a_time_without_its_store() {
    let lab = Lab::new();
    for flags in
        ["--models dsg-seg --seeds 7", "--models every-3", "--models never-cut", "--seeds 0"]
    {
        assert_eq!(lab.reproduce(flags).started().len(), 1, "{flags}");
        fs::remove_dir_all(lab.path("store")).unwrap();
    }
    assert_eq!(lab.finished_names(), ["dsg-seg/0", "dsg-seg/7", "every-3", "never-cut"]);

    assert!(lab.reproduce("").started().is_empty());
    assert_eq!(lab.finished_names(), ["dsg-seg/0", "dsg-seg/7", "never-cut"]);
    lab.reproduce("--models never-cut --set graph.steps=1");
    assert_eq!(lab.finished_names(), ["never-cut"], "runs of other settings are stale");
}

#[test]
fn two_processes_share_a_store() {
    let (alone, shared) = (Lab::new(), Lab::new());
    alone.reproduce("--seeds 0,1,2");
    let children = ["0,1", "1,2"].map(|seeds| {
        let mut command = shared.command(&format!("reproduce tiny.toml --out out --seeds {seeds}"));
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    });
    for child in children {
        Ended::from(child.wait_with_output().unwrap()).succeeded();
    }
    shared.assert_same_scores(&alone);
}

#[test]
fn processes_that_publish_at_once_keep_each_others_seeds() {
    let lab = Lab::new();
    let store = Store::new(&lab.path("store"));
    let publisher = store.publisher().unwrap();
    let children = [1, 2, 3].map(|seed| {
        let call = format!("reproduce tiny.toml --out out --models random --seeds {seed}");
        lab.command(&call).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    });
    // Lets them all reach the lock while the folder has no manifest.
    std::thread::sleep(std::time::Duration::from_millis(500));
    drop(publisher);
    for child in children {
        Ended::from(child.wait_with_output().unwrap()).succeeded();
    }
    assert_eq!(lab.finished_names(), ["random/1", "random/2", "random/3"]);
}

#[test]
fn a_run_made_by_other_code_is_reused_with_a_warning() {
    let lab = Lab::new();
    lab.reproduce("");
    let path = lab.run_folder("dsg-seg").join("record.json");
    let mut record: serde_json::Value = fs::read_to_string(&path).unwrap().parse().unwrap();
    record["commit"] = "0123456789ab".into();
    fs::write(path, record.to_string()).unwrap();
    let ended = lab.reproduce("");
    assert!(ended.started().is_empty());
    assert_holds(
        &ended.stderr,
        &["reusing 1 finished run made by other code, at commit 0123456789ab"],
    );
}

#[test]
fn what_a_killed_write_left_in_the_output_is_cleared_away() {
    let lab = Lab::new();
    lab.reproduce("");
    let run =
        lab.run_folder("dsg-seg").strip_prefix(lab.path("store")).unwrap().display().to_string();
    let left = ["", "test-sets", &run].map(|folder| format!("out/{folder}/.partial-killed"));
    for name in &left {
        fs::File::create(lab.path(name)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    lab.reproduce("");
    assert!(left.iter().all(|name| !lab.path(name).exists()));
}

#[test]
fn a_sweep_does_not_read_every_record_again_after_each_run() {
    let lab = Lab::new();
    let seeds: Vec<u64> = (0..30).collect();
    lab.write("many.toml", format!("extends = 'tiny.toml'\nmodels = 'random'\nseeds = {seeds:?}"));
    let mut command = lab.command("reproduce many.toml --out out");
    let ended = Ended::of(command.env("DSGSEG_LOG", "debug")).succeeded();
    assert_eq!(lab.finished().len(), 30);
    // One rewrite comes before the sweep, and one after it.
    let rewrites = ended.stderr.matches("rewriting the tables of 30 runs").count();
    assert!((2..10).contains(&rewrites), "{rewrites} rewrites");
}

#[test]
fn only_rerun_carries_out_again_the_runs_that_lack_ap() {
    let lab = Lab::new();
    lab.reproduce("--seeds 0,1");
    let before = lab.finished();
    for (_, record) in before.iter().filter(|((_, seed), _)| *seed != Some(1)) {
        let mut older = record.clone();
        older.evaluations.values_mut().for_each(|evaluation| evaluation.ap = None);
        for folder in ["store", "out"] {
            Store::new(&lab.path(folder)).claim(&older.key.id()).unwrap().finish(&older).unwrap();
        }
    }
    assert!(lab.reproduce("--seeds 0,1").started().is_empty());
    assert_eq!(
        lab.reproduce("--rerun --models dsg-seg --seeds 0,1").started(),
        ["dsg-seg, seed 0"]
    );
    // An epoch's seconds would differ if the stored model had been trained again.
    let first = ("dsg-seg".to_owned(), Some(0));
    assert_eq!(lab.finished()[&first], before[&first]);

    fs::remove_dir_all(lab.path("store")).unwrap();
    assert_eq!(lab.reproduce("--rerun").started(), ["never-cut"]);
    let evaluations = |records: BTreeMap<_, Record>| -> Vec<_> {
        records.into_values().map(|record| record.evaluations).collect()
    };
    assert_eq!(evaluations(lab.finished()), evaluations(before));
}
