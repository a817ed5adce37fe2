use std::collections::BTreeSet;
use std::{fs, thread};

use dsgseg_corpus::Heading;
use dsgseg_experiment::records::{Id, RunKey, Store, TestSet};
use safetensors::SafeTensors;

use crate::records::{documents, finish, key, lengths, source};

fn new_store() -> (tempfile::TempDir, Store, TestSet) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path());
    let test_set = store.add_test_set(&documents()).unwrap();
    (folder, store, test_set)
}

#[test]
fn a_run_is_named_by_its_settings_seed_and_data_alone() {
    let changes: [fn(&mut RunKey); 7] = [
        |_| {},
        |key| key.seed = Some(1),
        |key| key.seed = None,
        |key| key.settings.extend([("train.rate".into(), 0.002.into())]),
        |key| key.train = source("train", "cc"),
        |key| key.vectors = source("minilm", "cc"),
        |key| std::mem::swap(&mut key.train, &mut key.dev),
    ];
    let ids: BTreeSet<_> = (changes.iter())
        .map(|change| {
            let mut key = key(0);
            change(&mut key);
            key.id()
        })
        .collect();
    assert_eq!(ids.len(), changes.len());

    let mut moved = key(0);
    moved.train = source("elsewhere/train", "aa");
    assert_eq!(moved.id(), key(0).id());
}

#[test]
fn an_id_cannot_name_another_folder() {
    assert!(Id::try_from("../../../../etc/".to_owned()).is_err());
    assert_eq!(Id::try_from(key(0).id().to_string()), Ok(key(0).id()));
}

#[test]
fn finishing_keeps_the_record_and_forgets_the_failure() {
    let (_folder, store, test_set) = new_store();
    let id = key(0).id();
    store.claim(&id).unwrap().fail("the loss is NaN").unwrap();
    assert_eq!(store.record(&id).unwrap(), None);
    assert_eq!(store.failure(&id).unwrap().unwrap(), "the loss is NaN");

    let (_, record) = finish(&store, &test_set, 0);
    assert!(record.covers([&test_set.id]));
    assert!(!record.covers([&TestSet::of(&documents()[..1]).id]));
    assert_eq!(store.record(&id).unwrap(), Some(record));
    assert_eq!(store.failure(&id).unwrap(), None);
}

#[test]
fn every_probability_is_kept() {
    let (_folder, store, test_set) = new_store();
    let (id, _) = finish(&store, &test_set, 0);
    let file = format!("probabilities/{}.safetensors", test_set.id);
    let bytes = fs::read(store.folder(&id).join(file)).unwrap();
    let tensors = SafeTensors::deserialize(&bytes).unwrap();
    let probabilities = [0.1_f32, 0.9, 0.2, 0.3, 0.4].map(f32::to_le_bytes).concat();
    let gaps = [3_i64, 2].map(i64::to_le_bytes).concat();
    assert_eq!(tensors.tensor("probabilities").unwrap().data(), probabilities);
    assert_eq!(tensors.tensor("gaps").unwrap().data(), gaps);
    let read = store.probabilities(&id, &test_set).unwrap().unwrap();
    assert_eq!(read, [vec![0.1, 0.9, 0.2], vec![0.3, 0.4]]);
}

#[test]
fn a_test_set_has_the_levels_of_its_headings_and_only_its_text_has_their_words() {
    let (folder, store, _) = new_store();
    let mut documents = documents();
    let heading = |sentence, level, title: &str| Heading { sentence, level, title: title.into() };
    documents[0].headings =
        vec![heading(0, 2, "First"), heading(2, 2, "Uses"), heading(3, 4, "Wax")];
    let id = store.add_test_set(&documents).unwrap().id;

    let file = fs::read_to_string(folder.path().join(format!("test-sets/{id}.json"))).unwrap();
    let test_set: TestSet = serde_json::from_str(&file).unwrap();
    assert_eq!([0, 1, 2].map(|gap| test_set.level(0, gap)), [None, Some(2), Some(4)]);
    assert!(test_set.level(1, 1).is_none() && !file.contains("Uses"));
    let headings = store.text(&id).unwrap().unwrap().headings;
    assert_eq!(headings["a"], [(1, "Uses".to_owned()), (2, "Wax".to_owned())].into());
}

#[test]
fn a_prediction_that_loses_a_gap_names_its_document() {
    let (_folder, store, test_set) = new_store();
    let claim = store.claim(&key(0).id()).unwrap();
    for (gaps, sentences) in [(1, 3), (2, 2)] {
        let probabilities = [vec![0.0; 3], vec![0.0; gaps]];
        let predicted = vec![lengths(&[4]), lengths(&[sentences])];
        let error = claim.evaluate(&test_set, &probabilities, predicted);
        let message = error.unwrap_err().to_string();
        assert!(message.contains("document b has 3 sentences"), "{message}");
    }
}

#[test]
fn a_second_claim_waits_for_the_first() {
    let (_folder, store, _) = new_store();
    let id = key(0).id();
    assert!(!store.is_running(&id));
    thread::scope(|scope| {
        let first = store.claim(&id).unwrap();
        assert!(store.is_running(&id));
        let second = scope.spawn(|| {
            let _claim = store.claim(&id).unwrap();
            store.failure(&id).unwrap()
        });
        first.fail("written under the first claim").unwrap();
        drop(first);
        assert!(second.join().unwrap().is_some());
    });
    assert!(!store.is_running(&id));
}

#[test]
fn a_damaged_record_is_absent_and_a_newer_one_is_refused_by_name() {
    let (_folder, store, test_set) = new_store();
    let (id, _) = finish(&store, &test_set, 0);
    let [record, failure] =
        ["record.json", "failure.json"].map(|name| store.folder(&id).join(name));
    for text in ["", "{\n\"version\": 1,\n\"model\": ", "\0\0\0"] {
        fs::write(&record, text).unwrap();
        fs::write(&failure, text).unwrap();
        assert_eq!((store.record(&id).unwrap(), store.failure(&id).unwrap()), (None, None));
    }
    fs::write(&record, r#"{"version": 2, "other": "fields"}"#).unwrap();
    let message = store.record(&id).unwrap_err().to_string();
    assert!(message.contains("record.json: written by a newer dsgseg"), "{message}");
}

#[test]
fn a_claim_clears_what_killed_writes_left() {
    let (_folder, store, test_set) = new_store();
    let (id, record) = finish(&store, &test_set, 0);
    let left = [".partial-a", "probabilities/.partial-b"].map(|name| store.folder(&id).join(name));
    for path in &left {
        fs::File::create(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    store.claim(&id).unwrap();
    assert!(left.iter().all(|path| !path.exists()));
    assert_eq!(store.record(&id).unwrap(), Some(record));
}
