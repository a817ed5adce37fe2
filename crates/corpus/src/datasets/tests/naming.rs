use std::path::Path;

use tempfile::tempdir;

use super::{ids, put};
use crate::datasets::{Availability, Error, Library, Splits, hold_out, sample};

fn library() -> Library {
    // Tests start in the crate's folder, where `sample` would be a path rather than a name.
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap();
    Library::new("never written".into(), None)
}

#[test]
fn the_bundled_sample_is_its_folder() {
    for (split, count) in [("train", 16), ("dev", 4), ("test", 4)] {
        let bundled = library().load(&format!("sample/{split}"), None).unwrap();
        let folder =
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets/sample").join(split);
        assert_eq!(bundled, library().load(folder.to_str().unwrap(), None).unwrap());
        assert_eq!(bundled.len(), count);
    }
    assert_eq!(ids(library().load("sample/dev", Some(2)).unwrap()), ["lisbon", "owl"]);
    assert_eq!(library().availability("sample").unwrap(), Availability::OnDisk);
}

#[test]
fn wrong_names_are_the_callers_fault() {
    for corpus in ["sample", "chio", "./no/such/folder", ""] {
        assert!(library().load(corpus, None).unwrap_err().is_usage(), "{corpus}");
    }
    assert!(library().availability("chio").is_err());
}

#[test]
fn a_corpus_with_no_source_says_why_it_is_missing() {
    let reason = "no mirror is given (DSGSEG_MIRROR), and it has no public source".into();
    assert_eq!(
        library().availability("wiki-standin/dev").unwrap(),
        Availability::Missing { reason }
    );
    assert!(matches!(library().load("wiki-standin/dev", None), Err(Error::Missing { .. })));

    let mistyped = Library::new("never written".into(), Some("no such mirror".into()));
    assert!(matches!(mistyped.availability("choi"), Err(Error::NoMirror { .. })));
}

#[test]
fn splits_of_names() {
    let splits = |train: &str, dev: Option<&str>| Splits {
        train: train.into(),
        dev: dev.map(Into::into),
        test: dev.map(|dev| dev.replace("dev", "test")),
    };
    assert_eq!(library().splits("sample").unwrap(), splits("sample/train", Some("sample/dev")));
    assert_eq!(library().splits("sample/dev").unwrap(), splits("sample/dev", None));
    assert_eq!(library().splits("choi").unwrap(), splits("choi", None));
}

#[test]
fn splits_of_folders() {
    let found = |files: &[&str]| {
        let folder = tempdir().unwrap();
        files.iter().for_each(|file| put(folder.path(), file, ""));
        let root = folder.path().to_str().unwrap();
        let Splits { train, dev, .. } = library().splits(root).ok()?;
        Some(format!("{train} {}", dev.unwrap_or_default()).replace(root, "."))
    };
    assert_eq!(found(&["Train/a", "dev/a", "test/a"]).unwrap(), "./Train ./dev");
    assert_eq!(found(&["train/a", "test/a"]).unwrap(), "./train ");
    assert_eq!(
        found(&["x_train.json", "x_validation.json"]).unwrap(),
        "./x_train.json ./x_validation.json"
    );
    assert_eq!(found(&["train", "test.ref"]).unwrap(), ". ");
    assert_eq!(found(&["x_train/a", "y_train/a"]), None);
    assert_eq!(found(&["steam-train/a", "cooking/a", "music/a"]), None);
    assert_eq!(found(&["train/a", ".git/a", "__MACOSX/a", "notes.txt"]).unwrap(), "./train ");
}

#[test]
fn samples_are_seeded_ordered_and_nested() {
    let all = library().load("sample/train", None).unwrap();
    let draw = |count, seed| ids(sample(&all.clone().into(), count, seed).load().unwrap());
    assert_eq!(draw(5, 1).len(), 5);
    assert!(draw(5, 1).is_sorted());
    assert_ne!(draw(5, 1), draw(5, 2));
    assert!(draw(5, 1).iter().all(|id| draw(6, 1).contains(id)));
    assert_eq!(draw(99, 1), ids(all.clone()));
}

#[test]
fn held_out_parts_share_no_document_and_leave_some() {
    let all = library().open("sample/train", None).unwrap();
    let (rest, held) = hold_out(&all, 2, 0).unwrap();
    let parts = [&rest, &held[0], &held[1]].map(|part| ids(part.load().unwrap()));
    assert_eq!(parts.each_ref().map(Vec::len), [12, 2, 2]);
    assert_eq!(parts.iter().flatten().collect::<std::collections::BTreeSet<_>>().len(), 16);
    assert!(hold_out(&sample(&all, 2, 0), 2, 0).is_none());
}
