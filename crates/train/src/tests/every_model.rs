//! What must hold for each model alike.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use dsgseg_corpus::text::Sentence;
use dsgseg_models::{MODEL_NAMES, Model, Settings};

use super::{TestRun, tiny, trained_models};
use crate::bench;
use crate::fit::fit_by;
use crate::job::Policy;

#[test]
fn the_published_models_have_the_papers_parameter_counts() {
    let TestRun { context, documents, .. } = TestRun::new();
    for (model, expected) in [("dsg-seg", 3_352_870), ("textseg", 5_874_690)] {
        let rates = bench(&Settings::preset(model).unwrap(), &context, || documents[..1].to_vec());
        assert_eq!(rates.unwrap().parameters, expected, "{model}");
    }
}

#[test]
fn every_model_overfits_a_few_documents_and_survives_saving() {
    for name in trained_models() {
        let run = TestRun::new();
        let changes = "train.epochs=80 train.patience=80 train.batch_size=1 train.rate=0.01 \
            graph.dropout=0 head.dropout=0 augment.mixtures=0 augment.paragraphs=0 \
            augment.speech=0 augment.passages=0";
        let (model, training) = run.fit(&tiny(name, changes), 0).unwrap();
        let lowest = training.epochs.iter().map(|epoch| epoch.loss).fold(f64::INFINITY, f64::min);
        assert!(lowest < 0.1, "{name}: the loss fell only to {lowest}");
        for (prediction, document) in
            model.predict(&run.documents).unwrap().iter().zip(&run.documents)
        {
            assert_eq!(prediction.segmentation, document.reference, "{name}");
        }
        let loaded = Model::load(run.path(), &run.context).unwrap();
        let [loaded, model] = [loaded, model].map(|model| model.predict(&run.documents).unwrap());
        assert_eq!(loaded, model, "{name}");
    }
}

#[test]
fn every_model_scores_each_gap_of_any_document_whatever_its_batch() {
    let repeated = |text: &str, count| vec![Sentence::new(text); count];
    for name in MODEL_NAMES.iter().copied().chain([super::EXAMPLE]) {
        let (run, settings) = (TestRun::new(), tiny(name, ""));
        let model =
            Model::baseline(&settings, 0).unwrap_or_else(|| run.fit(&settings, 0).unwrap().0);
        let all = run.documents.iter().flat_map(|document| document.sentences.clone());
        let mut documents =
            vec![repeated("", 3), repeated("?!", 2), repeated(&"word ".repeat(700), 2)];
        documents.extend([0, 1, 2, 70].map(|count| repeated("The same again.", count)));
        // Around the lengths at which a document is cut into pieces of 60.
        documents
            .extend([59, 60, 61, 119, 120].map(|count| all.clone().cycle().take(count).collect()));
        let documents: Vec<&[Sentence]> = documents.iter().map(Vec::as_slice).collect();
        let together = model.probabilities(&documents).unwrap();
        assert_eq!(together.len(), documents.len());
        for (document, scores) in documents.iter().zip(together) {
            assert_eq!(scores.len(), document.len().saturating_sub(1), "{name}");
            assert!(scores.iter().all(|score| (0.0..=1.0).contains(score)), "{name}");
            if name != "random" {
                assert_eq!(model.probabilities(&[document]).unwrap(), [scores], "{name}");
            }
        }
    }
}

#[test]
fn a_seed_fixes_the_result_whatever_the_threads_and_however_often_training_resumes() {
    for name in trained_models() {
        let train = |seed, threads, stops: &[usize]| {
            let (run, pool) =
                (TestRun::new(), rayon::ThreadPoolBuilder::new().num_threads(threads));
            let fit =
                |epochs| run.fit(&tiny(name, &format!("train.epochs={epochs}")), seed).unwrap();
            let fitted: Vec<_> = pool.build().unwrap().install(|| stops.iter().map(fit).collect());
            let ((_, first), (model, last)) = (&fitted[0], fitted.last().unwrap());
            assert_eq!(first.epochs[0], last.epochs[0], "{name} trained its first epoch twice");
            (run.scores(model), last.epochs.iter().map(|epoch| epoch.loss).collect::<Vec<_>>())
        };
        let unbroken = train(0, 1, &[3]);
        assert_eq!(train(0, 3, &[1, 2, 3]), unbroken, "{name}");
        assert_ne!(train(1, 1, &[3]), unbroken, "{name}");
    }
}

#[test]
fn streamed_training_that_is_killed_after_every_batch_ends_as_unbroken_training_in_memory() {
    for name in trained_models() {
        let (settings, run) = (tiny(name, "train.batch_size=1 head.dropout=0.2"), TestRun::new());
        let corpus = run.documents.clone().into();
        let job = run.job(&settings, &corpus, &corpus);
        // Each life saves after its first batch, and dies after its second.
        let live = || {
            let has_saved = Cell::new(false);
            let is_due = |_| !has_saved.replace(true) || resume_unwind(Box::new(()));
            catch_unwind(AssertUnwindSafe(|| {
                fit_by(&job, &run.context, &Policy { is_due: &is_due, kept_words: 0 }).unwrap()
            }))
        };
        let (deaths, resumed) = (0..20).find_map(|life| Some((life, live().ok()?))).unwrap();
        assert!(deaths >= 5, "{name}");

        let unbroken = TestRun::new().fit(&settings, 0).unwrap();
        let [resumed, unbroken] = [resumed, unbroken].map(|(model, training)| {
            (run.scores(&model), training.epochs.iter().map(|epoch| epoch.loss).collect::<Vec<_>>())
        });
        assert_eq!(resumed, unbroken, "{name}");
    }
}
