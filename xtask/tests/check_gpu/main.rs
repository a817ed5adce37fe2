//! `check-gpu` in a build with libtorch. The tests use `tch-cpu`, so they need no GPU.

#![cfg(target_os = "linux")]

mod uploads;

use std::process::Command;

use tempfile::TempDir;

/// Runs a copy of the program in an empty folder, with no GPU in sight, and with the operation that
/// `broken` names in `broken.cpp` replaced. Returns its exit code and all that it printed.
fn check_gpu(arguments: &str, broken: Option<&str>) -> (Option<i32>, String) {
    let folder = TempDir::new().unwrap();
    // While this process had the copy open for writing, another test's child could inherit it, and
    // the copy could then not be started. So `cp` writes it.
    let mut copy = Command::new("cp");
    assert!(copy.arg(env!("CARGO_BIN_EXE_xtask")).arg(folder.path()).status().unwrap().success());
    let mut command = Command::new(folder.path().join("xtask"));
    command.arg("check-gpu").args(arguments.split_whitespace()).current_dir(&folder);
    command.env("DSGSEG_OFFLINE", "1").env("CUDA_VISIBLE_DEVICES", "");
    if let Some(broken) = broken {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/check_gpu/broken.cpp");
        let library = folder.path().join("broken.so");
        let mut compiler = Command::new("c++");
        compiler.args(["-std=c++17", "-shared", "-fPIC", "-D", broken, source, "-o"]).arg(&library);
        assert!(compiler.status().unwrap().success());
        command.env("LD_PRELOAD", library);
    }
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn every_model_passes() {
    let (code, text) = check_gpu("--backend tch-cpu", None);
    println!("{text}");
    assert_eq!(code, Some(0));
    for model in ["freq-sr", "textseg", "bert-tuned", "dsg-seg", "example"] {
        let is_passed =
            |line: &str| line.starts_with(&format!("| {model} ")) && line.ends_with(" ok |");
        assert!(text.lines().any(is_passed), "{model}");
    }
    assert!(text.contains("bert-base: 11"), "a model of over 110 million parameters is timed");
}

#[test]
fn a_wrong_forward_pass_fails() {
    let (code, text) = check_gpu("--backend tch-cpu --models dsg-seg", Some("FORWARD"));
    assert!(code == Some(1) && text.contains("dsg-seg: logits off by"), "{text}");
}

#[test]
fn a_wrong_backward_pass_fails_though_the_logits_are_right() {
    let (code, text) = check_gpu("--backend tch-cpu --models dsg-seg", Some("BACKWARD"));
    assert!(code == Some(1) && text.contains("dsg-seg: gradients off by"), "{text}");
}

#[test]
fn a_wrong_gradient_of_dropout_fails() {
    let (code, text) = check_gpu("--backend tch-cpu --models latent-sr", Some("DROPOUT"));
    assert!(code == Some(1) && text.contains("dropout: the gradient of the values"), "{text}");
}

#[test]
fn masks_that_change_on_resuming_fail() {
    let (code, text) = check_gpu("--backend tch-cpu --models dsg-seg", Some("SEED"));
    assert!(code == Some(1) && text.contains("dsg-seg: masks off by"), "{text}");
}

#[test]
fn finding_no_gpu_is_a_failure() {
    let (code, text) = check_gpu("", None);
    assert!(code == Some(1) && text.contains("libtorch finds no GPU"), "{text}");
}
