//! Kills, damage and full disks cost little, and never pass unnoticed.

use std::fs;
use std::process::Stdio;
use std::thread::sleep;
use std::time::Duration;

use dsgseg_train::CHECKPOINT_FILE;

use crate::lab::{Ended, Lab, XTASK, assert_holds};

/// Enough epochs that the first checkpoint comes long before the last.
const LONG: &str = "--set train.epochs=40";

/// Starts a sweep, and kills it outright once never-cut has ended and dsg-seg has a checkpoint.
/// The two run side by side, so either may come first.
fn interrupted() -> Lab {
    let lab = Lab::new();
    let mut command = lab.command(&format!("reproduce tiny.toml --out out {LONG}"));
    let mut sweep = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while !(lab.path("out/manifest.json").exists()
        && lab.run_folder("never-cut").join("record.json").exists()
        && has_checkpoint(&lab))
    {
        assert!(sweep.try_wait().unwrap().is_none(), "the sweep ended before it could be killed");
        sleep(Duration::from_millis(1));
    }
    sweep.kill().unwrap();
    // The run's own process shares the pipe, so this returns only once it has stopped too.
    sweep.wait_with_output().unwrap();
    // A process that is ending closes its pipes a moment before it lets go of its lock.
    let mut statuses = (0..100).map(|_| lab.xtask("status out").succeeded().stdout);
    let status = statuses.find(|status| !status.contains("running"));
    assert_holds(&status.expect("the run's lock is never let go"), &["1 done, 1 interrupted"]);
    lab
}

/// The output folder's copy is the last to be written.
fn has_checkpoint(lab: &Lab) -> bool {
    let id = &lab.output().manifest.rows[1].runs[0].id;
    lab.path(format!("out/checkpoints/{id}/{CHECKPOINT_FILE}")).exists()
}

fn uninterrupted() -> Lab {
    let lab = Lab::new();
    lab.reproduce(LONG);
    lab
}

#[test]
fn a_killed_sweep_resumes_to_the_same_scores() {
    let lab = interrupted();
    let ended = lab.reproduce(LONG);
    assert_eq!(ended.started(), ["dsg-seg, seed 0"]);
    assert_holds(&ended.stderr, &["resum"]);
    lab.assert_same_scores(&uninterrupted());
    assert!(!lab.run_folder("dsg-seg").join(CHECKPOINT_FILE).exists());
}

#[test]
fn another_machine_resumes_a_run_from_the_output_folder_alone() {
    let (first, second) = (interrupted(), Lab::new());
    fs::rename(first.path("out"), second.path("out")).unwrap();
    let id = second.output().manifest.rows[1].runs[0].id.to_string();
    assert_eq!(second.read(&format!("out/checkpoints/{id}/.gitignore")), "*\n");
    let machines = format!("out/checkpoints/{id}/machines.json");
    second.write(&machines, second.read(&machines).replace("ndarray", "tch-cpu"));

    let flags = format!("{LONG} --models dsg-seg");
    assert_holds(&second.reproduce(&flags).stderr, &["resum"]);
    assert!(!second.path("out/checkpoints").exists());
    let [resumed, unbroken] =
        [&second, &uninterrupted()].map(|lab| lab.finished()[&("dsg-seg".into(), Some(0))].clone());
    assert_eq!(
        (&resumed.evaluations, resumed.dev_pk()),
        (&unbroken.evaluations, unbroken.dev_pk())
    );
    // Its epochs ran on two kinds of machine, so Table 5 must not time it.
    assert!(resumed.changed_machine && !unbroken.changed_machine);
}

#[test]
fn a_corrupt_checkpoint_is_reported_and_changes_no_score() {
    let lab = interrupted();
    let checkpoint = lab.run_folder("dsg-seg").join(CHECKPOINT_FILE);
    let bytes = fs::read(&checkpoint).unwrap();
    fs::write(&checkpoint, &bytes[..bytes.len() / 2]).unwrap();
    assert_holds(&lab.reproduce(LONG).stderr, &[CHECKPOINT_FILE]);
    lab.assert_same_scores(&uninterrupted());
}

#[test]
fn a_nan_loss_fails_one_run_and_shows_everywhere() {
    let lab = Lab::new();
    let flags = "--models freq-sr,dsg-seg --set model.freq-sr.train.rate=1e38";
    let ended = lab.xtask(&format!("reproduce tiny.toml --out out {flags}"));
    let ended = ended.failed(1, &["1 run failed", "freq-sr, seed 0: ", "loss"]);
    assert_eq!(ended.started(), ["dsg-seg, seed 0", "freq-sr, seed 0"]);
    assert_eq!(lab.finished_names(), ["dsg-seg/0"]);
    assert_holds(&ended.stdout, &["failed"]);
    assert_holds(&lab.read("out/table2.md"), &["failed"]);
    assert_holds(&lab.xtask("status out").succeeded().stdout, &["failed: ", "loss", "1 failed"]);
}

#[test]
fn a_full_disk_fails_the_run_and_the_next_try_completes_it() {
    let (lab, roomy) = (Lab::new(), Lab::new());
    let flags = "--models never-cut,freq-sr --set head.hidden=64";
    // No file may pass 1,000 blocks: the tables fit, and this model's checkpoint does not.
    let script =
        format!("trap '' XFSZ; ulimit -f 1000; exec \"$0\" reproduce tiny.toml --out out {flags}");
    Ended::of(lab.isolated("sh").args(["-c", &script, XTASK]))
        .failed(1, &["1 run failed", CHECKPOINT_FILE]);
    assert_eq!(lab.finished_names(), ["never-cut"]);
    let table = lab.read("out/table2.md");
    assert!(
        table.contains("failed") && !table.contains(lab.path("store").to_str().unwrap()),
        "{table}"
    );

    assert_eq!(lab.reproduce(flags).started(), ["freq-sr, seed 0"]);
    roomy.reproduce(flags);
    lab.assert_same_scores(&roomy);
}

#[test]
fn a_run_whose_process_is_killed_counts_as_failed() {
    let lab = Lab::new();
    // Without the trap, the write that passes the limit kills the process with a signal.
    let script = "ulimit -c 0; ulimit -f 1000; exec \"$0\" reproduce tiny.toml --out out \
                  --models freq-sr,dsg-seg --set model.freq-sr.head.hidden=64";
    Ended::of(lab.isolated("sh").args(["-c", script, XTASK]))
        .failed(1, &["freq-sr, seed 0: ", "SIGXFSZ"]);
    assert_eq!(lab.finished_names(), ["dsg-seg/0"]);
}

#[test]
fn a_store_or_output_that_cannot_be_written_is_refused_before_training() {
    for blocked in ["store", "out"] {
        let lab = Lab::new();
        lab.write(blocked, "a file in the folder's place");
        let ended = lab.xtask("reproduce tiny.toml --out out");
        assert!(ended.failed(1, &[lab.path(blocked).to_str().unwrap()]).started().is_empty());
    }
}

#[test]
fn a_damaged_record_in_the_store_costs_only_its_run() {
    let lab = Lab::new();
    lab.reproduce("");
    fs::write(lab.run_folder("never-cut").join("record.json"), "{").unwrap();
    assert_holds(&lab.xtask("status out").succeeded().stderr, &["damaged", "record.json"]);
    fs::remove_dir_all(lab.path("out")).unwrap();
    assert_eq!(lab.reproduce("").started(), ["never-cut"]);
    assert_eq!(lab.finished_names(), ["dsg-seg/0", "never-cut"]);
}
