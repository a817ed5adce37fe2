//! Stopping, and what can go wrong in training.

use std::fs;

use dsgseg_models::{MODEL_FILE, Model};

use super::{TestRun, tiny};
use crate::fit::fit_by;
use crate::job::Policy;

#[test]
fn training_stops_after_its_patience_and_keeps_the_first_best_epoch() {
    // At rate zero every epoch ties with the first.
    let settings = tiny("dsg-seg", "train.rate=0 train.epochs=50 train.patience=3");
    let training = TestRun::new().fit(&settings, 0).unwrap().1;
    assert_eq!((training.epochs.len(), training.best_epoch), (4, 1));
}

#[test]
fn a_checkpoint_of_other_settings_is_not_resumed() {
    let (used, fresh, changed) =
        (TestRun::new(), TestRun::new(), tiny("dsg-seg", "graph.window=5"));
    used.fit(&tiny("dsg-seg", ""), 0).unwrap();
    let [used, fresh] = [used, fresh].map(|run| run.scores(&run.refit(&changed).0));
    assert_eq!(used, fresh);
}

#[test]
fn a_nan_loss_is_an_error_and_saves_no_model() {
    let run = TestRun::new();
    let error = run.fit(&tiny("dsg-seg", "train.rate=1e38"), 0).err().unwrap();
    assert!(error.to_string().contains("NaN"), "{error}");
    assert!(!run.path().join(MODEL_FILE).exists());
}

#[test]
fn an_empty_training_set_is_refused() {
    let mut run = TestRun::new();
    run.documents.clear();
    let error = run.fit(&tiny("dsg-seg", ""), 0).err().unwrap();
    assert_eq!(error.to_string(), "the training set has no document of 2 sentences or more");
}

#[test]
fn a_damaged_model_names_its_file() {
    let run = TestRun::new();
    run.fit(&tiny("dsg-seg", ""), 0).unwrap();
    let path = run.path().join(MODEL_FILE);
    let mut bytes = fs::read(&path).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&path, bytes).unwrap();
    let message = Model::load(run.path(), &run.context).err().unwrap().to_string();
    assert!(message.contains(MODEL_FILE) && message.contains("checksum"), "{message}");
}

#[test]
fn a_model_refuses_other_vectors_but_not_its_own_in_another_place() {
    let run = TestRun::new();
    let [own, moved, other] = [("own", 1), ("moved", 1), ("other", 2)].map(|(name, value)| {
        let path = run.path().join(format!("{name}.txt"));
        fs::write(&path, format!("the {value} 0.5\nof 0.25 1\n")).unwrap();
        path.to_str().unwrap().to_owned()
    });
    let mut settings = tiny("dsg-seg", "vectors.width=2");
    settings.model.vectors.source = own;
    run.fit(&settings, 0).unwrap();
    let path = run.path().join(MODEL_FILE);
    let open =
        |vectors| Model::from_bytes(&fs::read(&path).unwrap(), &path, Some(vectors), &run.context);
    assert!(open(&moved).is_ok());
    assert!(open(&other).err().unwrap().to_string().contains("not trained with the word vectors"));
}

#[test]
fn a_checkpoint_from_past_a_lowered_patience_is_not_resumed() {
    let run = TestRun::new();
    let epochs = |patience| {
        let settings =
            tiny("dsg-seg", &format!("train.rate=0 train.epochs=9 train.patience={patience}"));
        run.refit(&settings).1.epochs.len()
    };
    assert_eq!([epochs(3), epochs(1)], [4, 2]);
}

#[test]
fn a_cap_trains_on_the_first_documents_alone() {
    let documents = |cap| TestRun::new().fit(&tiny("dsg-seg", cap), 0).unwrap().1.documents;
    assert_eq!(["", "train.documents=2", "train.documents=9"].map(documents), [3, 2, 3]);
}

#[test]
fn a_dev_set_with_no_pk_window_is_refused() {
    let mut run = TestRun::new();
    for document in &mut run.documents {
        document.sentences.truncate(2);
        document.headings.clear();
        document.reference = dsgseg_corpus::Segmentation::from_gaps([true]);
    }
    let error = run.fit(&tiny("dsg-seg", ""), 0).err().unwrap();
    assert_eq!(error.to_string(), "the dev set has no document of 3 sentences or more");
}

#[test]
fn latent_sr_refuses_a_document_too_large_to_decompose() {
    let run = TestRun::new();
    let model = run.fit(&tiny("latent-sr", "counts.vocabulary=10000"), 0).unwrap().0;
    let sentences = vec![dsgseg_corpus::text::Sentence::new("a b"); 5001];
    let message = model.probabilities(&[&sentences]).unwrap_err().to_string();
    assert!(message.contains("5001") && message.contains("head.max_sentences"), "{message}");
}

#[test]
fn a_model_that_cannot_fit_is_refused_with_its_size() {
    let changes = "counts.vocabulary=1000000 head.hidden=4096 head.layers=16";
    let message = TestRun::new().fit(&tiny("freq-sr", changes), 0).err().unwrap().to_string();
    assert!(message.contains("38943145986 parameters") && message.contains(" GB"), "{message}");
}

#[test]
fn a_second_training_in_one_folder_is_refused_while_the_first_runs() {
    let (run, settings) = (TestRun::new(), tiny("dsg-seg", ""));
    let abandoned = fs::File::create(run.path().join(".partial-killed"));
    abandoned.and_then(|file| file.set_modified(std::time::UNIX_EPOCH)).unwrap();
    let corpus = run.documents.clone().into();
    let job = run.job(&settings, &corpus, &corpus);
    let intrude = |_| {
        assert!(matches!(run.fit(&settings, 1), Err(crate::Error::Busy(_))));
        false
    };
    fit_by(&job, &run.context, &Policy { is_due: &intrude, kept_words: usize::MAX }).unwrap();
    assert!(!run.path().join(".partial-killed").exists());
}

#[test]
fn a_nan_score_is_an_error() {
    let run = TestRun::new();
    let (pipeline, network) = super::untrained(&tiny("dsg-seg", ""), &run.documents, &run.context);
    let network = dsgseg_models::layers::load_weights(network, |_, shape| {
        Ok::<_, ()>(dsgseg_models::layers::Weight {
            shape: shape.into(),
            values: vec![f32::NAN; shape.iter().product()],
        })
    });
    let model = Model::save(
        &run.path().join(MODEL_FILE),
        pipeline,
        network.unwrap(),
        None,
        &Default::default(),
        &(),
    )
    .unwrap();
    assert!(model.predict(&run.documents).unwrap_err().to_string().contains("not a number"));
}
