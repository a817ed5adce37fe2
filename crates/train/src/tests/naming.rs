//! A run's name covers every setting that can change its result, and `train.select` chooses by the
//! score that it names.

use dsgseg_corpus::{Corpus, Segmentation};
use dsgseg_metrics::{AveragePrecision, Counts, Metric, best_threshold};
use dsgseg_models::{MODEL_NAMES, Model, Settings};
use serde_json::Value;

use super::{EXAMPLE, TestRun, tiny};
use crate::{TrainingJob, fit};

/// `settings` with another valid value for `key`.
fn with_another_value(settings: &Settings, key: &str, value: &Value) -> Settings {
    let try_value = |value: &str| {
        let (key, value) = dsgseg_models::parse_assignment(&format!("{key}={value}")).unwrap();
        let mut changed = settings.clone();
        changed.set(&key, &value).map(|()| changed).map_err(|error| error.to_string())
    };
    let candidates = match value {
        Value::Bool(value) => vec![(!value).to_string()],
        Value::Number(number) if number.is_f64() => vec!["0.5".into(), "0.25".into()],
        Value::Number(_) => ["2", "3", "64", "128"].map(String::from).into(),
        // The refusal of an unknown name lists the known ones between backticks.
        _ => match try_value("elsewhere") {
            Ok(changed) => return changed,
            Err(refusal) => refusal.split('`').map(String::from).collect(),
        },
    };
    let mut changed = candidates.iter().filter_map(|value| try_value(value).ok());
    changed.find(|changed| changed != settings).unwrap_or_else(|| panic!("no other value of {key}"))
}

#[test]
fn a_setting_that_leaves_the_name_alone_leaves_the_output_alone() {
    let mut documents = TestRun::new().documents;
    documents.truncate(1);
    let output = |settings: &Settings| {
        let run = TestRun { documents: documents.clone(), ..TestRun::new() };
        let model = Model::baseline(settings, 0).unwrap_or_else(|| run.fit(settings, 0).unwrap().0);
        model.predict(&run.documents).unwrap()
    };
    for model in MODEL_NAMES.iter().copied().chain([EXAMPLE]) {
        let settings = tiny(model, "train.epochs=1");
        let (expected, mut unnamed) = (output(&settings), 0);
        for (key, value) in settings.keys() {
            let changed = with_another_value(&settings, &key, &value);
            if changed.identity() == settings.identity() {
                assert!(output(&changed) == expected, "{key} changes {model} but not its name");
                unnamed += 1;
            }
        }
        assert!(unnamed > 0, "{model} was never run with another setting");
    }
}

#[test]
fn a_checkpoint_is_not_resumed_with_other_headings() {
    let run = TestRun::new();
    let settings = tiny("dsg-seg", "head.topics=2 train.epochs=1");
    let losses = |run: &TestRun, titles: [&str; 3]| {
        let mut documents = run.documents.clone();
        for document in &mut documents {
            let cycle = titles.into_iter().cycle().take(document.reference.segments());
            document.titles = cycle.map(String::from).collect();
        }
        let corpus = Corpus::from(documents);
        let job = TrainingJob { replace: true, ..run.job(&settings, &corpus, &corpus) };
        fit(&job, &run.context).unwrap().1.epochs[0].loss
    };
    let first = losses(&run, ["north", "south", "north"]);
    let second = losses(&run, ["north", "north", "south"]);
    assert_ne!(first, second);
    assert_eq!(second, losses(&TestRun::new(), ["north", "north", "south"]));
}

#[test]
fn the_selected_score_chooses_the_epoch_and_the_threshold() {
    let choices = [
        ("windowdiff", Metric::WindowDiff),
        ("f1", Metric::F1),
        ("loss", Metric::Pk),
        ("ap", Metric::Pk),
    ];
    for (name, metric) in choices {
        let run = TestRun::new();
        let settings = tiny("dsg-seg", &format!("train.select={name} train.epochs=6"));
        let (model, training) = run.fit(&settings, 0).unwrap();
        let sign = if matches!(name, "f1" | "ap") { -1.0 } else { 1.0 };
        let cost = |epoch: &crate::Epoch| sign * epoch.selected_score.unwrap();
        let kept = training.kept().unwrap();
        assert!(training.epochs.iter().all(|epoch| cost(kept) <= cost(epoch)), "{name}");

        let references: Vec<&Segmentation> =
            run.documents.iter().map(|document| &document.reference).collect();
        let probabilities = run.scores(&model);
        assert_eq!(kept.threshold, Some(best_threshold(&references, &probabilities, metric).0));
        let ap = AveragePrecision::of(&references, &probabilities).value;
        assert!((kept.dev_ap.unwrap() - ap).abs() < 1e-4, "{name}");
        let expected = if name == "ap" {
            ap
        } else if name == "loss" {
            let truths = references.iter().flat_map(|reference| reference.gaps());
            let loss = |(is_cut, p): (bool, f32)| -f64::from(if is_cut { p } else { 1.0 - p }).ln();
            let losses: Vec<f64> = truths.zip(probabilities.concat()).map(loss).collect();
            losses.iter().sum::<f64>() / losses.len() as f64
        } else {
            let count = |(reference, gaps): (&&Segmentation, &Vec<f32>)| {
                Counts::of(reference, &model.decode(gaps)).unwrap()
            };
            let counts: Vec<Counts> = references.iter().zip(&probabilities).map(count).collect();
            metric.of(&counts).unwrap()
        };
        assert!((kept.selected_score.unwrap() - expected).abs() < 1e-4, "{name}");
    }
}
