//! Settings that change when a saved model is loaded.

use dsgseg_models::Backend;

use crate::support::{Run, Sandbox, texts, topics};

/// Writes a stored model of format 2, which has hashed vectors, as the file `m`.
fn with_model(sandbox: &Sandbox, name: &str) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../train/tests/fixtures/format-2");
    sandbox.write("m", std::fs::read(format!("{folder}/{name}.safetensors")).unwrap());
}

#[test]
fn a_saved_model_takes_another_cut_rule_in_segment_and_eval() {
    let sandbox = Sandbox::new();
    with_model(&sandbox, "dsg-plus");
    sandbox.write("a.txt", topics(" ", " "));
    let segments = |flags: &str| {
        let run = sandbox.run(&format!("segment a.txt --model m --format json {flags}"));
        texts(&run.json()).len()
    };
    assert!(segments("--set segment.share=0.2") < segments(""));

    let scores =
        |flags: &str| sandbox.run(&format!("eval sample/test --model m --json {flags}")).json();
    // It was saved when these were the defaults, and keeps them.
    assert_eq!(scores("--set segment.share=1 --set segment.spacing=0.25"), scores("--detail 1"));
    let cut_rate = |flags| scores(flags)["cut_rate"].as_f64().unwrap();
    assert!(cut_rate("--set segment.share=0.2") < cut_rate("--detail 1"));
}

#[test]
fn a_setting_that_would_have_no_effect_is_refused() {
    let sandbox = Sandbox::new();
    with_model(&sandbox, "textseg");
    sandbox.write("a.txt", topics(" ", " "));
    for (flags, cause) in [
        ("--set head.hidden=7", "`head.hidden` is fixed when a model is trained"),
        ("--set segment.shar=1", "did you mean `segment.share`"),
        ("--model m --set segment.share=0.5", "cuts at its threshold"),
        ("--model lexical --set segment.share=0.5", "takes no settings"),
    ] {
        sandbox.run(&format!("segment a.txt {flags}")).fails(2, cause);
    }
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_a_shipped_model_scores_in_the_precision_that_is_fastest_here() {
    let sandbox = Sandbox::new();
    let probabilities = |flags: &str| {
        let line = format!("eval sample/test --predictions gaps.csv {flags}");
        Run::of(&mut sandbox.online(&line)).succeeds();
        std::fs::read_to_string(sandbox.path().join("gaps.csv")).unwrap()
    };
    let fastest = Backend::default().fastest_precision();
    assert_eq!(probabilities(""), probabilities(&format!("--set precision={fastest}")));
    assert_ne!(probabilities("--set precision=f32"), probabilities("--set precision=bf16"));
}
