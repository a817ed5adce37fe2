//! Training on several corpora, fine-tuning, and looking into the scores.

use std::fs;

use crate::support::{Sandbox, TOPICS, topics};

const TINY: &str = "--vectors hashed --set vectors.width=8 --set graph.width=8 --set head.hidden=8 \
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
        assert_eq!(run.json().get("notes").is_none(), is_chinese);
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
        gaps.starts_with("document,gap,probability,predicted,reference\n")
            && gaps.contains("a.ref,4,0,0,1\n'=a.ref,5,1,1,0\n")
    );

    let mut expected = sandbox.run("eval gold --model every-5 --json").json();
    expected.as_object_mut().unwrap().remove("model");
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
