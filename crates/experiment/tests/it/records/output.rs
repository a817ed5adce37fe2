use std::fs;
use std::path::Path;

use dsgseg_experiment::records::{
    Column, ColumnData, Error, Manifest, Outcome, Output, PlannedRun, Row, Store, TestSet,
};
use dsgseg_train::Training;

use crate::records::{documents, finish, key};

fn manifest(seeds: &[u64]) -> Manifest {
    let present =
        ColumnData::Present { test_set: TestSet::of(&documents()).id, sampled_from: None };
    let absent = ColumnData::Unavailable { reason: "offline".to_owned() };
    let column = |data| Column { corpus: "corpus".to_owned(), data, folds: Vec::new() };
    let run = |&seed| PlannedRun { seed: Some(seed), fold: None, id: key(seed).id() };
    Manifest {
        columns: vec![column(present), column(absent)],
        rows: vec![Row {
            label: "dsg-seg".to_owned(),
            model: "dsg-seg".to_owned(),
            runs: seeds.iter().map(run).collect(),
            ..Row::default()
        }],
        ..Manifest::default()
    }
}

/// A store where seed 0 has finished and seed 1 has failed.
fn filled_store(root: &Path) -> Store {
    let store = Store::new(&root.join("store"));
    finish(&store, &store.add_test_set(&documents()).unwrap(), 0);
    store.claim(&key(1).id()).unwrap().fail("NaN").unwrap();
    store
}

#[test]
fn an_output_folder_stands_alone() {
    let root = tempfile::tempdir().unwrap();
    let (folder, plan) = (root.path().join("quick"), manifest(&[0, 1, 2]));
    filled_store(root.path()).publisher().unwrap().publish(&plan, &folder).unwrap();
    fs::remove_dir_all(root.path().join("store")).unwrap();

    let output = Output::read(&folder).unwrap();
    assert_eq!(output.manifest.columns, plan.columns);
    assert_eq!(output.manifest.rows, plan.rows);
    let outcome = |seed| &output.runs[&key(seed).id()];
    assert!(matches!(outcome(0), Outcome::Finished(record) if record.key == key(0)));
    assert!(matches!(outcome(1), Outcome::Failed(message) if message == "NaN"));
    assert!(matches!(outcome(2), Outcome::NotRun));
}

#[test]
fn an_output_folder_gets_corpus_text_only_on_request() {
    let root = tempfile::tempdir().unwrap();
    let (store, plan, folder) =
        (filled_store(root.path()), manifest(&[0]), root.path().join("out"));
    store.publisher().unwrap().publish(&plan, &folder).unwrap();
    assert!(!folder.join("text").exists());

    store.copy_text(&plan, &folder).unwrap();
    let texts = Output::read(&folder).unwrap().texts;
    assert_eq!(texts[&TestSet::of(&documents()).id].documents["b"], ["Private corpus text."; 3]);
    assert_eq!(fs::read_to_string(folder.join("text/.gitignore")).unwrap(), "*\n");
}

#[test]
fn a_published_record_keeps_its_commit_and_machine_unless_it_lacks_ap() {
    for (training, has_ap) in [(None, true), (Some(Training::default()), true), (None, false)] {
        let root = tempfile::tempdir().unwrap();
        let (store, folder) = (filled_store(root.path()), root.path().join("quick"));
        let (copies, id) = (Store::new(&folder), key(0).id());
        let stored = store.record(&id).unwrap().unwrap();
        let mut published = stored.clone();
        published.commit = Some("0123456789ab".to_owned());
        published.machine.hardware = "Another processor".to_owned();
        published.training = training;
        if !has_ap {
            published.evaluations.values_mut().for_each(|evaluation| evaluation.ap = None);
        }
        copies.claim(&id).unwrap().finish(&published).unwrap();

        store.publisher().unwrap().publish(&manifest(&[0]), &folder).unwrap();
        assert_eq!(copies.record(&id).unwrap().unwrap(), if has_ap { published } else { stored });
    }
}

#[test]
fn publishing_removes_only_what_the_store_still_has() {
    let root = tempfile::tempdir().unwrap();
    let (store, folder) = (filled_store(root.path()), root.path().join("quick"));
    let copy = folder.join(format!("runs/{}/record.json", key(0).id()));
    store.publisher().unwrap().publish(&manifest(&[0]), &folder).unwrap();

    let empty = Store::new(&root.path().join("empty"));
    for seeds in [[0], [2], [0]] {
        empty.publisher().unwrap().publish(&manifest(&seeds), &folder).unwrap();
        assert!(copy.exists());
    }
    store.publisher().unwrap().publish(&manifest(&[2]), &folder).unwrap();
    assert!(!copy.exists());
    assert!(store.record(&key(0).id()).unwrap().is_some());
}

#[test]
fn the_store_is_no_output_folder() {
    let root = tempfile::tempdir().unwrap();
    let (store, folder) = (filled_store(root.path()), root.path().join("store"));
    assert!(store.publisher().unwrap().publish(&manifest(&[0]), &folder).is_err());
    assert!(matches!(Output::read(&folder), Err(Error::NoManifest(_))));
}

#[test]
fn a_record_that_does_not_fit_its_test_set_is_refused() {
    let root = tempfile::tempdir().unwrap();
    let (store, folder) = (filled_store(root.path()), root.path().join("quick"));
    store.publisher().unwrap().publish(&manifest(&[0]), &folder).unwrap();
    let copy = folder.join(format!("runs/{}/record.json", key(0).id()));
    let text = fs::read_to_string(&copy).unwrap();
    fs::write(&copy, text.replace("[[2,2],[3]]", "[[2,9],[3]]")).unwrap();
    let message = Output::read(&folder).unwrap_err().to_string();
    assert!(message.contains("record.json: document a"), "{message}");
}

#[test]
fn a_test_set_that_claims_a_huge_size_is_refused() {
    let root = tempfile::tempdir().unwrap();
    let (store, folder) = (filled_store(root.path()), root.path().join("quick"));
    store.publisher().unwrap().publish(&manifest(&[]), &folder).unwrap();
    let copy = folder.join(format!("test-sets/{}.json", TestSet::of(&documents()).id));
    let text = fs::read_to_string(&copy).unwrap();
    fs::write(&copy, text.replace("[3]]", "[3000000000]]")).unwrap();
    let message = Output::read(&folder).unwrap_err().to_string();
    assert!(message.contains("the limit is 100000000"), "{message}");
}

#[test]
fn evaluations_that_only_the_folder_has_stay() {
    let other_set = TestSet::of(&documents()[..1]).id;
    for retrained in [None, Some(Training::default())] {
        let root = tempfile::tempdir().unwrap();
        let (store, folder) = (filled_store(root.path()), root.path().join("quick"));
        let (copies, id) = (Store::new(&folder), key(0).id());
        let stored = store.record(&id).unwrap().unwrap();
        let mut published = stored.clone();
        let (_, evaluation) = published.evaluations.pop_first().unwrap();
        published.evaluations.insert(other_set.clone(), evaluation);
        if retrained.is_some() {
            published.training = retrained;
            published.evaluations.extend(stored.evaluations.clone());
        }
        copies.claim(&id).unwrap().finish(&published).unwrap();

        store.publisher().unwrap().publish(&manifest(&[0]), &folder).unwrap();
        published.evaluations.extend(stored.evaluations);
        assert_eq!(copies.record(&id).unwrap(), Some(published));
    }
}
