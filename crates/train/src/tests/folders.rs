//! A folder that holds other work is refused, and left as it is.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use dsgseg_corpus::Corpus;
use dsgseg_models::{MODEL_FILE, SavedModel};

use super::{TestRun, tiny};
use crate::migration::SPARE_FILE;
use crate::{CHECKPOINT_FILE, Error, TrainingJob, fit};

const FORMAT_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-2");

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.filter(|path| path.is_file() && !path.ends_with(".training.lock"));
    files.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

fn assert_refused(run: &TestRun, job: &TrainingJob, words: &[&str]) {
    let before = contents(run.path());
    let Err(Error::Occupied(message)) = fit(job, &run.context) else { panic!("{words:?}") };
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
    assert!(contents(run.path()) == before, "{message}");
}

#[test]
fn another_jobs_checkpoint_or_model_is_refused_with_what_differs() {
    for (kept, removed) in [(CHECKPOINT_FILE, MODEL_FILE), (MODEL_FILE, CHECKPOINT_FILE)] {
        let (run, settings) = (TestRun::new(), tiny("dsg-seg", "precision=bf16"));
        let corpus = Corpus::from(run.documents.clone());
        let job = run.job(&settings, &corpus, &corpus);
        fit(&job, &run.context).unwrap();
        let model = run.path().join(MODEL_FILE);
        let saved = SavedModel::open(fs::read(&model).unwrap(), &model).unwrap();
        fs::remove_file(run.path().join(removed)).unwrap();

        let fewer = Corpus::from(run.documents[..2].to_vec());
        for (other, difference) in [
            (TrainingJob { seed: 1, ..job }, "with seed 0, not 1"),
            (TrainingJob { init: Some(&saved), ..job }, "with no `init` model"),
            (TrainingJob { train: &fewer, ..job }, "with other training data"),
            (TrainingJob { dev: &fewer, ..job }, "with other dev data"),
        ] {
            assert_refused(&run, &other, &[kept, difference]);
        }
        for (model, changes, difference) in [
            ("dsg-seg", "", r#"with `precision` "bf16""#),
            ("dsg-seg", "precision=bf16 graph.window=5", "with `graph.window` 3, not 5"),
            ("dsg-seg", "precision=bf16 train.clip_norm=1", "without `train.clip_norm` 1"),
            ("dsg-seg", "precision=bf16 train.epochs=1", "`train.epochs`"),
            ("textseg", "", r#"with `encoder` "graph", not "lstm""#),
        ] {
            let other = TrainingJob { settings: &tiny(model, changes), ..job };
            assert_refused(&run, &other, &[kept, difference]);
        }
        // How `segment` cuts is no part of a job.
        let same = tiny("dsg-seg", "precision=bf16 segment.window=150");
        fit(&TrainingJob { settings: &same, ..job }, &run.context).unwrap();
    }
}

#[test]
fn an_earlier_releases_files_and_files_that_are_not_ours_are_refused() {
    let fixture = |name: &str| fs::read(Path::new(FORMAT_2).join(name)).unwrap();
    for (name, bytes, reason) in [
        (CHECKPOINT_FILE, fixture(CHECKPOINT_FILE), "another setting, seed or corpus"),
        (SPARE_FILE, fixture(CHECKPOINT_FILE), "another setting, seed or corpus"),
        (MODEL_FILE, fixture("textseg.safetensors"), r#"`encoder` "lstm""#),
        (CHECKPOINT_FILE, b"theirs".to_vec(), "damaged"),
        (MODEL_FILE, b"theirs".to_vec(), "damaged"),
        ("history.csv", b"epoch,loss,dev_pk,theirs".to_vec(), "not from this job"),
    ] {
        let (run, settings) = (TestRun::new(), tiny("dsg-seg", "train.epochs=1"));
        fs::write(run.path().join(name), bytes).unwrap();
        let corpus = run.documents.clone().into();
        assert_refused(&run, &run.job(&settings, &corpus, &corpus), &[name, reason]);
        run.refit(&settings);
        assert!(!run.path().join(SPARE_FILE).exists());
    }
}

#[test]
fn a_damaged_checkpoint_costs_no_epoch_while_an_earlier_releases_spare_is_whole() {
    let run = TestRun::new();
    let first = run.fit(&tiny("dsg-seg", "train.epochs=1"), 0).unwrap().1;
    fs::copy(run.path().join(CHECKPOINT_FILE), run.path().join(SPARE_FILE)).unwrap();
    fs::write(run.path().join(CHECKPOINT_FILE), "torn").unwrap();
    let second = run.fit(&tiny("dsg-seg", "train.epochs=2"), 0).unwrap().1;
    assert_eq!(second.epochs[0], first.epochs[0]);
}
