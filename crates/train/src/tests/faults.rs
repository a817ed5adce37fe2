//! Stopping, and what can go wrong in training.

use std::fs;

use crate::{CHECKPOINT_FILE, MODEL_FILE, Model};

use super::{Workshop, tiny};

#[test]
fn training_stops_after_its_patience_and_keeps_the_first_best_epoch() {
    // At rate zero every epoch ties with the first.
    let settings = tiny("dsg-seg", "train.rate=0 train.epochs=50 train.patience=3");
    let training = Workshop::new().fit(&settings, 0).unwrap().1;
    assert_eq!((training.epochs.len(), training.best_epoch), (4, 1));
}

#[test]
fn a_damaged_checkpoint_costs_no_epoch_while_its_spare_is_whole() {
    let shop = Workshop::new();
    let first = shop.fit(&tiny("dsg-seg", "train.epochs=1"), 0).unwrap().1;
    fs::copy(shop.path().join(CHECKPOINT_FILE), shop.path().join("checkpoint-spare.safetensors"))
        .unwrap();
    fs::write(shop.path().join(CHECKPOINT_FILE), "torn").unwrap();
    let second = shop.fit(&tiny("dsg-seg", "train.epochs=2"), 0).unwrap().1;
    assert_eq!(second.epochs[0], first.epochs[0]);
}

#[test]
fn a_checkpoint_of_other_settings_is_not_resumed() {
    let (used, fresh, changed) =
        (Workshop::new(), Workshop::new(), tiny("dsg-seg", "graph.window=5"));
    used.fit(&tiny("dsg-seg", ""), 0).unwrap();
    let [used, fresh] = [used, fresh].map(|shop| shop.scores(&shop.fit(&changed, 0).unwrap().0));
    assert_eq!(used, fresh);
}

#[test]
fn a_nan_loss_is_an_error_and_saves_no_model() {
    let shop = Workshop::new();
    let error = shop.fit(&tiny("dsg-seg", "train.rate=1e38"), 0).err().unwrap();
    assert!(error.to_string().contains("NaN"), "{error}");
    assert!(!shop.path().join(MODEL_FILE).exists());
}

#[test]
fn an_empty_training_set_is_refused() {
    let mut shop = Workshop::new();
    shop.documents.clear();
    let error = shop.fit(&tiny("dsg-seg", ""), 0).err().unwrap();
    assert_eq!(error.to_string(), "the training set has no document of two sentences or more");
}

#[test]
fn a_damaged_model_names_its_file() {
    let shop = Workshop::new();
    shop.fit(&tiny("dsg-seg", ""), 0).unwrap();
    let path = shop.path().join(MODEL_FILE);
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&path, bytes).unwrap();
    let message = Model::load(shop.path(), &shop.context).err().unwrap().to_string();
    assert!(message.contains(MODEL_FILE) && message.contains("checksum"), "{message}");
}
