//! A run is never reused for other inputs, and nothing finished or foreign is written over.

use std::fs;

use crate::lab::{Ended, Lab, assert_holds, files};

fn write_vectors(lab: &Lab, name: &str, value: u8) {
    lab.write(name, format!("the {value} 1 0 0 0 0 0 1\nof 0 1 0 0 2 0 0 1\n"));
}

#[test]
fn new_headings_rename_only_the_runs_that_learn_from_them() {
    let lab = Lab::new();
    let flags = "--set data.corpus=book --set model.topical.base=dsg-seg \
                 --set model.topical.head.topics=2 --models dsg-seg,topical";
    let write_book = |last_heading: &str| {
        for number in 0..10 {
            let section =
                |heading| format!("========,2,{heading}.\nOne line of {number}.\nA second line.\n");
            let sections = ["History", "Uses", last_heading].map(section).concat();
            lab.write(&format!("book/{number}"), format!("========,1,preface.\n{sections}"));
        }
    };
    write_book("Uses");
    assert_eq!(lab.reproduce(flags).started().len(), 2);
    write_book("History");
    assert_eq!(lab.reproduce(flags).started(), ["topical, seed 0"]);
}

#[cfg(unix)]
#[test]
fn vectors_that_are_swapped_after_planning_fail_the_run() {
    let lab = Lab::new();
    write_vectors(&lab, "vectors.txt", 1);
    // Slurm's tasks are planned now and run later.
    lab.script("bin/sbatch", "true");
    let path = format!("{}:{}", lab.path("bin").display(), std::env::var("PATH").unwrap());
    let mut call = lab.command("slurm tiny.toml --out out --models dsg-seg --set");
    call.arg(format!("data.vectors={}", lab.path("vectors.txt").display()));
    Ended::of(call.env("PATH", path)).succeeded();
    let array = lab.path("store/slurm").read_dir().unwrap().next().unwrap().unwrap().path();
    let task = format!("slurm --task {}", array.join("0.json").display());

    // The new file has the old one's size and time, as after `cp -p`.
    let modified = lab.path("vectors.txt").metadata().unwrap().modified().unwrap();
    write_vectors(&lab, "vectors.txt", 2);
    fs::File::open(lab.path("vectors.txt")).unwrap().set_modified(modified).unwrap();
    lab.xtask(&task).failed(1, &["vectors.txt has changed since the runs were planned"]);
    assert!(lab.finished().is_empty());

    // A failure is committed with the results, so it must not name this machine's folders.
    fs::remove_file(lab.path("vectors.txt")).unwrap();
    lab.xtask(&task).failed(1, &["vectors.txt"]);
    let failure = fs::read_to_string(lab.run_folder("dsg-seg").join("failure.json")).unwrap();
    assert!(!failure.contains(lab.path("").to_str().unwrap()), "{failure}");

    write_vectors(&lab, "vectors.txt", 1);
    lab.xtask(&task).succeeded();
}

#[test]
fn a_finished_model_is_trained_again_only_if_its_file_is_damaged() {
    let lab = Lab::new();
    write_vectors(&lab, "vectors.txt", 1);
    lab.reproduce("--models dsg-seg --set data.vectors=vectors.txt");
    let path = lab.run_folder("dsg-seg").join("model.safetensors");
    let model = fs::read(&path).unwrap();
    // Each call adds a test set, for which the model must be loaded.
    let call = |test_set: &str| {
        let flags =
            format!("--models dsg-seg --set data.vectors=moved.txt --set data.tests={test_set}");
        lab.xtask(&format!("reproduce tiny.toml --out out {flags}"))
    };

    fs::rename(lab.path("vectors.txt"), lab.path("moved.txt")).unwrap();
    assert!(!call("sample/dev").succeeded().stderr.contains("training"));
    assert!(fs::read(&path).unwrap() == model);

    let version = model.windows(11).position(|bytes| bytes == br#"\"version\""#).unwrap() + 12;
    let newer = [&model[..version], b"9", &model[version + 1..]].concat();
    fs::write(&path, &newer).unwrap();
    call("sample/train").failed(1, &["comes from a newer version"]);
    assert!(fs::read(&path).unwrap() == newer);

    fs::write(&path, &model[..model.len() / 2]).unwrap();
    assert_holds(&call("sample/train").succeeded().stderr, &["training again", "damaged"]);
}

#[test]
fn a_file_that_we_did_not_write_stops_the_command_before_any_work() {
    for name in ["table2.tex", "table5.md", "history.csv", "report.html", "figures/loss.svg"] {
        let lab = Lab::new();
        lab.write(&format!("paper/{name}"), "### mine");
        lab.xtask("reproduce tiny.toml --out paper").failed(2, &[name, "not written by dsgseg"]);
        assert_eq!(lab.read(&format!("paper/{name}")), "### mine");
        assert!(!lab.path("store").exists() && !lab.path("paper/manifest.json").exists());
    }

    let lab = Lab::new();
    lab.write("out/main.tex", "mine");
    lab.reproduce("--models never-cut");
    lab.write("out/table2.tex", "mine");
    let before = files(&lab.path("out"));
    lab.xtask("reproduce tiny.toml --out out").failed(2, &["table2.tex"]);
    lab.xtask("report out").failed(1, &["table2.tex"]);
    assert!(files(&lab.path("out")) == before);
}

#[test]
fn the_cut_rule_retrains_nothing_and_labels_no_scores() {
    let lab = Lab::new();
    lab.reproduce("");
    let changed = lab.reproduce("--set segment.share=0.8");
    assert!(changed.started().is_empty());
    assert_holds(&changed.stderr, &["no table reads it"]);

    let swept = lab.reproduce("--set grid.segment.share=[0.5,0.9]");
    assert!(swept.started().is_empty());
    assert!(!swept.stdout.contains("dsg-seg segment.share"), "{}", swept.stdout);
}
