//! Which documents are trained on, from which start, and what is reported of it.

use std::fs;

use dsgseg_corpus::text::{Sentence, WordRule};
use dsgseg_corpus::{Corpus, Document};
use dsgseg_metrics::Counts;
use dsgseg_models::{MODEL_FILE, SavedModel, sentences_of};

use super::{TestRun, tiny};
use crate::fit::fit_by;
use crate::job::Policy;
use crate::{TrainingJob, fit};

fn last_loss(train: &Corpus, changes: &str, kept_words: usize) -> f64 {
    let (run, settings) = (TestRun::new(), tiny("dsg-seg-plus", changes));
    let (dev, policy) = (run.documents.clone().into(), Policy { is_due: &|_| false, kept_words });
    let training = fit_by(&run.job(&settings, train, &dev), &run.context, &policy).unwrap().1;
    training.epochs.last().unwrap().loss
}

#[test]
fn batches_do_not_depend_on_where_a_streamed_window_ends() {
    let documents = TestRun::new().documents;
    let copies = 320_000 / Corpus::from(documents.clone()).stats().words + 1;
    let many = Corpus::from(vec![documents; copies].concat());
    let changes = "train.epochs=1 train.batch_size=7 head.max_sentences=15 plus.cohesion=4 \
        plus.cue_words=4 plus.pooled_words=4";
    assert_eq!(last_loss(&many, changes, 0), last_loss(&many, changes, usize::MAX));
}

#[test]
fn a_weight_of_two_is_the_document_twice() {
    let documents = TestRun::new().documents;
    let part = |at: usize| Corpus::from(vec![documents[at].clone()]);
    let loss = |parts| {
        let changes = "augment.mixtures=0 augment.paragraphs=0 plus.cohesion=0";
        last_loss(&Corpus::join(parts), changes, usize::MAX)
    };
    let weighted = loss(vec![(part(0), 1.0), (part(1), 2.0)]);
    assert_eq!(weighted, loss(vec![(part(0), 1.0), (part(1), 1.0), (part(1), 1.0)]));
    assert_ne!(weighted, loss(vec![(part(0), 1.0), (part(1), 1.0)]));
}

#[test]
fn seeds_draw_the_subset_only_when_asked() {
    // freq-sr keeps its training words in the model, and they tell the subsets apart.
    let vocabularies = |subset: &str| {
        let statistics = (0..6).map(|seed| {
            let run = TestRun::new();
            let changes = format!("train.epochs=1 train.documents=1 train.subset={subset}");
            run.fit(&tiny("freq-sr", &changes), seed).unwrap();
            format!("{:?}", saved(&run).statistics)
        });
        statistics.collect::<std::collections::BTreeSet<_>>().len()
    };
    assert!(vocabularies("first") == 1 && vocabularies("seeded") > 1);
}

fn saved(run: &TestRun) -> SavedModel {
    SavedModel::open(fs::read(run.path().join(MODEL_FILE)).unwrap(), run.path()).unwrap()
}

#[test]
fn fine_tuning_starts_from_the_saved_weights() {
    let (first, second) = (TestRun::new(), TestRun::new());
    let original = first.fit(&tiny("dsg-seg-plus", ""), 0).unwrap().0;
    let (saved, settings) =
        (saved(&first), tiny("dsg-seg-plus", "train.rate=0 train.average=false"));
    let other = Corpus::from(second.documents[..1].to_vec());
    let job = TrainingJob { init: Some(&saved), seed: 5, ..second.job(&settings, &other, &other) };
    assert_eq!(first.scores(&fit(&job, &second.context).unwrap().0), first.scores(&original));
}

#[test]
fn fine_tuning_has_no_warm_up_and_keeps_the_starting_weights_only_if_they_are_better() {
    let tune = |first_changes: &str, rate: f64| {
        let (first, second) = (TestRun::new(), TestRun::new());
        let changes = format!("graph.dropout=0 train.batch_size=1 {first_changes}");
        let original = first.fit(&tiny("dsg-seg", &changes), 0).unwrap().0;
        let saved = saved(&first);
        let mut settings = saved.tuning_settings();
        assert_eq!((settings.train.warmup_steps, settings.train.keep_start), (0, true));
        (settings.train.rate, settings.train.epochs) = (rate, 4);
        let corpus = Corpus::from(second.documents.clone());
        let job = TrainingJob { init: Some(&saved), ..second.job(&settings, &corpus, &corpus) };
        let (tuned, training) = fit(&job, &second.context).unwrap();
        (training.best_epoch, first.scores(&tuned) == first.scores(&original))
    };
    assert_eq!(tune("train.epochs=60 train.patience=60 train.warmup_steps=3", 5.0), (0, true));
    let (epoch, is_unchanged) = tune("train.rate=0", 0.02);
    assert!(epoch > 0 && !is_unchanged);
}

#[test]
fn sentence_vectors_join_a_saved_model_without_changing_its_scores_and_then_learn() {
    let first = TestRun::new();
    let original = first.fit(&tiny("dsg-plus", "precision=f32"), 0).unwrap().0;
    let saved = saved(&first);
    assert_eq!(saved.tuning_settings().keys()["bert.pooling"], "mean");
    let distance = |rate: f64| {
        let mut settings = tiny("dsg-deep", "precision=f32");
        settings.train.rate = rate;
        assert_eq!(saved.settings.fixed_difference(&settings), None);
        assert!(settings.fixed_difference(&saved.settings).is_some());
        let second = TestRun::new();
        let corpus = Corpus::from(second.documents.clone());
        let job = TrainingJob { init: Some(&saved), ..second.job(&settings, &corpus, &corpus) };
        let tuned = first.scores(&fit(&job, &second.context).unwrap().0).concat();
        let pairs = tuned.into_iter().zip(first.scores(&original).concat());
        pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    };
    assert!(distance(0.0) < 1e-5 && distance(0.02) > 1e-3);
}

#[test]
fn a_deeper_level_is_scored_by_the_head_for_subsections() {
    let run = TestRun::new();
    let model = run.fit(&tiny("dsg-plus", ""), 0).unwrap().0;
    let scores = model.score(&sentences_of(&run.documents[..1])).unwrap().remove(0);
    let at_level = |level| {
        let document = Document { level, ..run.documents[0].clone() };
        model.predict(&[document]).unwrap().remove(0).probabilities
    };
    assert_eq!([at_level(2), at_level(3)], [scores.probabilities, scores.subsections]);
    assert_ne!(at_level(2), at_level(3));
}

#[test]
fn dev_pk_is_that_of_the_real_documents_and_the_history_has_both() {
    let run = TestRun::new();
    let (model, training) =
        run.fit(&tiny("dsg-seg-plus", "save.half=false train.rate=0"), 0).unwrap();
    let counts = (run.documents.iter().zip(model.predict(&run.documents).unwrap()))
        .map(|(document, found)| Counts::of(&document.reference, &found.segmentation).unwrap());
    let (pk, kept) = (counts.sum::<Counts>().pk(), training.kept().unwrap());
    assert_eq!([training.dev_pk, kept.dev_pk], [Some(pk); 2]);
    assert!(kept.augmented_dev_pk.is_some_and(|augmented| augmented != pk));

    let history = fs::read_to_string(run.path().join("history.csv")).unwrap();
    assert!(history.starts_with("epoch,loss,dev_pk,augmented_dev_pk,threshold,seconds,dev_ap\n1,"));
    assert!(history.contains(&format!(",{pk:.6},{:.6},,", kept.deciding_pk())), "{history}");
    let events = fs::read(run.path().join("events.out.tfevents.dsgseg")).unwrap();
    assert_eq!(events, crate::tensorboard::events(&training.epochs));
}

#[test]
fn a_model_keeps_its_word_rule_whatever_rule_its_input_was_read_by() {
    let texts = ["蜜蜂采集花蜜。", "船只离开港口。", "हिन्दी क्षेत्र"];
    let scores = |words: &str| {
        let model = TestRun::new().fit(&tiny("dsg-seg", words), 0).unwrap().0;
        [WordRule::Paper, WordRule::Unicode].map(|rule| {
            model.probabilities(&[&texts.map(|text| Sentence::by_rule(text, rule))]).unwrap()
        })
    };
    let (paper, unicode) = (scores(""), scores("words=unicode"));
    assert!(paper[0] == paper[1] && unicode[0] == unicode[1] && paper[0] != unicode[0]);
}
