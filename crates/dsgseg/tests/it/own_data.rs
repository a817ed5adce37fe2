//! Training on several corpora, fine-tuning, and looking into the scores.

use std::fs;

use crate::support::{Sandbox, TOPICS, topics};

const TINY: &str = "--model dsg-seg-plus --vectors hashed \
    --set vectors.width=8 --set graph.width=8 --set head.hidden=8 \
    --set plus.cohesion=4 --set plus.cue_words=4 --set plus.pooled_words=4 --set train.epochs=2";

fn chinese(number: usize) -> String {
    format!(
        "第{number}只蜜蜂从花朵采集花蜜。\n蜜蜂把花蜜带回蜂巢。\n==========\n船只从港口出发。\n水手在港口卸下货物。\n"
    )
}

#[test]
fn a_model_is_trained_on_two_corpora_and_fine_tuned_and_its_dev_pk_is_evals() {
    let sandbox = Sandbox::new();
    for number in 0..4 {
        sandbox.write(&format!("zh/{number}.ref"), chinese(number));
    }
    let run = sandbox.run(&format!("train sample zh:2 --out a {TINY}"));
    assert!(run.succeeds().contains("19 for training, 5 for dev"), "{}", run.out);

    let run =
        sandbox.run("train sample/test --dev sample/dev --init a --out b --set train.epochs=1");
    let pk = sandbox.run("eval sample/dev --model b --json").json()["pk"].as_f64().unwrap();
    assert!(run.succeeds().contains(&format!("dev Pk      {pk:.2}%")), "{}", run.out);
    assert!(sandbox.path().join("b/history.csv").is_file() && !run.log.contains("overlap"));

    sandbox
        .run("train sample --init a --out c --set head.hidden=9")
        .fails(2, "`head.hidden` cannot change");
    sandbox.run("train sample:0 --out c").fails(2, "weight");
    let run =
        sandbox.run("train sample/dev --dev sample/dev --init a --out c --set train.epochs=1");
    assert!(run.log.contains("4 of the 4 documents of sample/dev overlap"), "{}", run.log);
}

#[test]
fn eval_recognises_what_a_model_was_trained_and_fine_tuned_on() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("train sample --out a {TINY}")).succeeds();
    sandbox.run("train sample/test --dev sample/dev --init a --out b").succeeds();
    let notes =
        |call: &str| sandbox.run(&format!("eval {call} --json")).json()["notes"].to_string();
    assert_eq!(notes("sample/test --model a"), "null");
    assert!(
        notes("sample/test --model b")
            .contains("4 of the 4 documents of sample/test seem to be among")
    );
    assert!(notes("sample/train --model b").contains("16 of the 16"));
}

#[test]
fn training_does_not_replace_another_programs_weights() {
    let sandbox = Sandbox::new();
    sandbox.write("bert/model.safetensors", "theirs");
    sandbox.run(&format!("train sample --out bert {TINY}")).fails(2, "Training would replace it");
    assert_eq!(fs::read(sandbox.path().join("bert/model.safetensors")).unwrap(), b"theirs");
}

#[test]
fn a_finished_model_is_replaced_by_another_job_only_with_force() {
    let sandbox = Sandbox::new();
    let recipe = "--vectors hashed --set vectors.width=8 --set head.hidden=8 --set train.epochs=2";
    let train = |flags: &str| sandbox.run(&format!("train sample --out m {recipe} {flags}"));
    let model = || fs::read(sandbox.path().join("m/model.safetensors")).unwrap();
    let run = train("--seed 1");
    assert!(run.log.contains("train.warmup_steps=0"), "{}", run.log);
    let first = model();
    train("").fails(2, "with seed 1, not 0");
    train("--seed 1 --level 3").fails(2, "level");
    train("--seed 1 --set train.rate=0.5").fails(2, "--force");
    train("--seed 1").succeeds();
    assert!(model() == first);
    train("--force").succeeds();
    assert!(model() != first);
}

#[test]
fn init_with_no_name_chooses_the_shipped_model_by_language() {
    let sandbox = Sandbox::new();
    for number in 0..4 {
        sandbox.write(&format!("zh/{number}.ref"), chinese(number));
    }
    // The sandbox has neither model's word-piece table, so training stops soon after the choice.
    for (call, expected) in [
        ("zh --init", "fine-tuning dsg-multi"),
        ("sample --init", "fine-tuning dsg-deep"),
        ("zh --init dsg-plus", "dsg-plus reads only English"),
    ] {
        let log = sandbox.run(&format!("train {call} --out m")).log;
        assert!(log.contains(expected), "{log}");
    }
}

#[test]
fn import_gives_dev_and_test_their_shares() {
    let sandbox = Sandbox::new();
    for number in 0..200 {
        let sections = TOPICS.map(|topic| format!("## Part {number}\n\n{}\n\n", topic.join(" ")));
        sandbox.write(&format!("book/{number}.md"), sections.concat());
    }
    sandbox.run("import book --dev 0 --test 0.5 --out halves").succeeds();
    let size =
        |split: &str| sandbox.path().join("halves").join(split).read_dir().map(Iterator::count);
    assert!(size("dev").is_err() && (80..=120).contains(&size("test").unwrap()));
    sandbox.run("import book --dev 0.5 --test 0.5 --out none").fails(2, "less than 1");
}

#[test]
fn chinese_gets_its_own_words_and_an_english_model_says_that_it_cannot_read_it() {
    let sandbox = Sandbox::new();
    for number in 0..4 {
        sandbox.write(&format!("zh/{number}.ref"), chinese(number));
    }
    for (corpus, is_chinese) in [("zh", true), ("sample", false)] {
        let run = sandbox.run(&format!("train {corpus} --out {corpus}-model {TINY}"));
        assert_eq!(run.log.contains("words=unicode"), is_chinese, "{}", run.log);
        let run = sandbox.run(&format!("eval zh --model {corpus}-model --json"));
        assert_eq!(run.log.contains("trained on English, but 100%"), !is_chinese, "{}", run.log);
        assert_eq!(run.json()["notes"].to_string().contains("cannot read"), !is_chinese);
    }
}

#[test]
fn score_reads_what_eval_and_segment_write() {
    let sandbox = Sandbox::new();
    sandbox
        .write("gold/=a.ref", topics("\n", "\n==========\n"))
        .write("gold/b.ref", TOPICS.concat().join("\n"));
    sandbox.write("text/=a.txt", topics(" ", " ")).write("text/b.txt", topics("\n", "\n"));
    let run = sandbox.run("eval gold --model every-5 --per-document --predictions gaps.csv");
    let lines = Vec::from_iter(run.succeeds().lines());
    assert!(
        lines[0].starts_with("document,pk,windowdiff,boundary_similarity,") && lines.len() == 3
    );
    assert!(
        lines[1].starts_with("'=a.ref,60.0000,") && lines[1].ends_with(",12,3,10,6,0,1,1,1"),
        "{}",
        lines[1]
    );
    let gaps = fs::read_to_string(sandbox.path().join("gaps.csv")).unwrap();
    assert!(
        gaps.starts_with("document,gap,probability,predicted,reference,level,heading\n")
            && gaps.contains("a.ref,4,0,0,1,,\n'=a.ref,5,1,1,0,,\n")
    );

    let mut expected = sandbox.run("eval gold --model every-5 --json").json();
    // A file of cuts names no model, and has no probabilities to rank.
    expected.as_object_mut().unwrap().retain(|field, _| field != "model" && field != "ap");
    sandbox.write("excel.csv", format!("\u{feff}{}", gaps.replace(',', ";").replace('\n', "\r\n")));
    for format in ["json", "jsonl"] {
        let segments = sandbox.run(&format!("segment text --model every-5 --format {format}"));
        sandbox.write(&format!("cuts.{format}"), segments.succeeds());
    }
    for file in ["gaps.csv", "excel.csv", "cuts.json", "cuts.jsonl"] {
        assert_eq!(sandbox.run(&format!("score gold {file} --json")).json(), expected, "{file}");
    }
    sandbox
        .write("gaps.csv", gaps.replace("b.ref,2,", "b.ref,3,"))
        .run("score gold gaps.csv")
        .fails(1, "b.ref needs one line for gap 2");
}
