//! Training a model, using it, and what happens when one cannot be used.

use dsgseg::{Options, Segmenter};
use serde_json::Value;

use crate::support::{Run, Sandbox, TOPICS, assert_topics, texts, topics};

const TINY: &str =
    "--vectors hashed --set vectors.width=16 --set graph.width=16 --set head.hidden=16";

/// A sandbox whose folder `c` holds the three topics in many orders and lengths.
fn with_corpus() -> Sandbox {
    let sandbox = Sandbox::new();
    for number in 0..24 {
        let segment = |place: usize| {
            let topic = TOPICS[(number + place * (1 + number / 3 % 2)) % 3];
            format!("==========\n{}\n", topic[(number / 6 + place) % 3..].join("\n"))
        };
        sandbox.write(&format!("c/{number:02}.ref"), (0..3).map(segment).collect::<String>());
    }
    sandbox.write("a.txt", topics(" ", " "));
    sandbox
}

#[test]
fn a_trained_model_serves_eval_and_segment() {
    let sandbox = with_corpus();
    let schedule = "--set train.batch_size=4 --set train.rate=0.01 --set train.epochs=15 --set train.patience=15";
    let run = sandbox.run(&format!("train c --out m --model dsg-seg-plus {TINY} {schedule}"));
    assert!(run.succeeds().contains("21 for training, 3 for dev") && run.log.contains("held out"));
    assert!(!sandbox.path().join("m/checkpoint.safetensors").exists());

    let pk = |model| {
        sandbox.run(&format!("eval c --json --model {model}")).json()["pk"].as_f64().unwrap()
    };
    assert!(pk("m") < pk("never-cut") / 2.0);
    let segment = "segment --format json --model m/model.safetensors";
    assert_topics(&texts(&sandbox.run(&format!("{segment} a.txt --segments 3")).json()));

    sandbox
        .write("d/0", "")
        .write("d/1", "\n")
        .write("d/2", "One.")
        .write("d/3", "Bees fly. Ships sail.");
    sandbox.write("d/4", "?!\n\n...\n\n!!").write("d/5", (topics(" ", " ") + " ").repeat(40));
    let documents = sandbox.run(&format!("{segment} d --threshold 0")).json();
    let counts: Vec<_> =
        documents.as_array().unwrap().iter().map(|document| texts(document).len()).collect();
    assert_eq!(counts, [0, 1, 1, 2, 3, 480]);

    assert_eval_scores_a_long_document_as_segment_does(&sandbox);

    let saved = std::fs::read(sandbox.path().join("m/model.safetensors")).unwrap();
    sandbox.write("cut.safetensors", &saved[..saved.len() / 2]);
    sandbox.run("segment a.txt --model cut.safetensors").fails(1, "cut.safetensors");
}

fn assert_eval_scores_a_long_document_as_segment_does(sandbox: &Sandbox) {
    let lines = format!("{}\n", topics("\n", "\n")).repeat(40);
    let marked = format!("==========\n{}\n", topics("\n", "\n==========\n")).repeat(40);
    sandbox.write("long.txt", &lines).write("long/a.ref", marked);
    sandbox.run("eval long --model m --detail 1 --predictions gaps.csv").succeeds();
    let csv = std::fs::read_to_string(sandbox.path().join("gaps.csv")).unwrap();
    let mut rows = csv.lines().map(|line| line.split(','));
    let column = rows.next().unwrap().position(|name| name == "probability").unwrap();

    let segmenter = Segmenter::builder().model(sandbox.path().join("m")).build().unwrap();
    let result = segmenter.segment(&lines, &Options::new().lines(true)).unwrap();
    assert_eq!([result.gaps().len(), rows.clone().count()], [479; 2]);
    for (gap, mut row) in result.gaps().iter().zip(rows) {
        let probability: f32 = row.nth(column).unwrap().parse().unwrap();
        assert!((gap.score() - probability).abs() < 1e-4, "{gap:?} against {probability}");
    }
}

#[test]
fn train_uses_a_corpus_s_own_dev_split_and_bench_takes_the_saved_model() {
    let sandbox = Sandbox::new();
    let run =
        sandbox.run(&format!("train sample --model dsg-seg --out m {TINY} --set train.epochs=1"));
    assert!(run.succeeds().contains("threshold") && run.log.contains("sample/dev"), "{}", run.log);

    let rates = sandbox.run("bench sample --docs 2 --model m --json").json();
    let trained = run.out.lines().find_map(|line| line.strip_prefix("parameters")).unwrap();
    assert_eq!(rates["parameters"].to_string(), trained.trim());
}

#[test]
fn bench_reports_three_rates() {
    let tiny = TINY.replace("--vectors ", "--set vectors.source=");
    let rates = with_corpus().run(&format!("bench c --docs 5 --json {tiny}")).json();
    assert_eq!(rates["documents"], 5);
    for key in ["parameters", "prepare", "train", "score"] {
        assert!(rates[key].as_f64().unwrap() > 0.0, "{key}");
    }
}

#[test]
fn a_model_that_is_not_there_is_a_bad_call() {
    let sandbox = with_corpus();
    sandbox.run("segment a.txt --model lexicle").fails(2, "lexical");
    sandbox.run("eval c --model dsg-seg").fails(2, "must be trained first");
    sandbox.run("eval c --model c").fails(2, "holds no model.safetensors");
    sandbox.run("train c --out m --model lexical").fails(2, "needs no training");
    sandbox.run("train c --out m --set train.epoch=1").fails(2, "train.epochs");
}

#[test]
fn vectors_that_a_flag_names_are_never_passed_over() {
    let sandbox = with_corpus();
    for line in [
        "segment a.txt --vectors nope",
        "eval c --vectors nope",
        "train c --out m --vectors nope",
        "train c --out m --set vectors.source=nope.txt",
    ] {
        sandbox.run(line).fails(2, "no vectors called `nope");
    }
    sandbox.run("segment a.txt --vectors c").fails(1, "the folder has no");
}

#[test]
fn without_its_table_the_shipped_model_is_an_error_that_names_lexical() {
    let sandbox = with_corpus();
    let run = sandbox.run("segment a.txt --format json");
    run.fails(1, "--model lexical");
    run.fails(1, "DSGSEG_VECTORS");
    assert_eq!(run.out, "");
    for line in ["eval c", "segment a.txt --model dsg-plus"] {
        let run = sandbox.run(line);
        run.fails(1, "all-MiniLM-L6-v2");
        assert_eq!(run.out, "");
    }
}

#[test]
fn an_address_is_shown_without_its_password() {
    let sandbox = with_corpus();
    let address = "http://ann:secret@127.0.0.1/hub";
    for line in ["segment a.txt", "eval c", &format!("segment a.txt --vectors {address}")] {
        let run = Run::of(sandbox.command(line).env("HF_ENDPOINT", address));
        assert!(
            run.log.contains("http://127.0.0.1/hub") && !run.log.contains("secret"),
            "{}",
            run.log
        );
    }
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_each_language_gets_its_shipped_model() {
    let sandbox = with_corpus();
    sandbox.write("b.txt", "今天下雨。明天天晴。");
    let documents =
        Run::of(&mut sandbox.online("segment a.txt b.txt --segments 3 --format json")).json();
    assert_eq!([&documents[0]["model"], &documents[1]["model"]], ["dsg-deep", "dsg-multi"]);
    assert_topics(&texts(&documents[0]));

    let mut command = sandbox.online("segment b.txt --format json");
    let run = Run::of(command.env("DSGSEG_MULTI_VECTORS", "c"));
    run.fails(1, "--model lexical");
    run.fails(1, "DSGSEG_MULTI_VECTORS");

    // One table is enough for the texts that it serves.
    let mut command = sandbox.online("segment a.txt b.txt --format jsonl");
    let run = Run::of(command.env("DSGSEG_VECTORS", "c"));
    run.fails(1, "a.txt: dsg-deep cannot be used");
    assert!(run.out.contains("dsg-multi"), "{}", run.out);
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_the_default_model_needs_only_the_two_files_of_its_table() {
    let (sandbox, cache) = (with_corpus(), dsgseg_io::cache_dir());
    for name in ["model.safetensors", "tokenizer.json"] {
        let file =
            dsgseg_embeddings::hub::file("sentence-transformers/all-MiniLM-L6-v2", name, &cache);
        sandbox.write(&format!("table/{name}"), std::fs::read(file.unwrap()).unwrap());
    }
    let offline = sandbox.run("segment a.txt --vectors table --format json").json();
    assert_eq!(offline, Run::of(&mut sandbox.online("segment a.txt --format json")).json());
    assert_eq!(offline["model"], "dsg-deep");
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_detail_changes_how_often_the_shipped_model_cuts() {
    let sandbox = Sandbox::new();
    let rate = |flag: &str| {
        Run::of(&mut sandbox.online(&format!("eval sample/test --json {flag}"))).json()["cut_rate"]
            .as_f64()
            .unwrap()
    };
    assert!(rate("--detail 0.3") < rate("--detail 1") && rate("--detail 1") < rate("--detail 3"));
}

#[test]
fn a_topic_head_learns_the_headings() {
    let sandbox = Sandbox::new();
    for number in 0..24 {
        let section = |topic: usize| {
            format!(
                "========,2,{}.\n{}\n",
                ["Bees", "Ships", "Coffee"][topic],
                TOPICS[topic].join("\n")
            )
        };
        sandbox.write(
            &format!("c/{number:02}"),
            String::from_iter(
                (0..3).map(|place| section((number + place * (1 + number / 3 % 2)) % 3)),
            ),
        );
    }
    let recipe = "--set encoder=plus --set head.topics=2 --set head.topic_weight=1 --set train.average=false --set train.batch_size=2 --set train.rate=0.01";
    sandbox
        .run(&format!(
            "train c --out m --model dsg-seg-plus {TINY} {recipe} --set augment.speech=0.2 --set augment.passages=0.2"
        ))
        .succeeds();
    let topics = &sandbox.run("eval c --model m --json").json()["topics"];
    assert_eq!([&topics["accuracy"], &topics["commonest_accuracy"]], [100.0, 50.0], "{topics}");
    let document = sandbox
        .write("a.txt", crate::support::topics(" ", " "))
        .run("segment a.txt --model m --segments 3 --format json")
        .json();
    assert_eq!(
        crate::support::each(&document, "topic"),
        [Value::from("bees"), Value::Null, "coffee".into()]
    );
}
