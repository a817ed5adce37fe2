//! A transformer over the sentences, and the coherence loss.

use dsgseg_corpus::text::Sentence;

use super::{TestRun, logits_and_gradients, tiny, untrained};

#[test]
fn either_context_learns_to_tell_a_passage_from_its_corrupted_copy() {
    // The rows of cats are dense, and those of freq-sr are sparse.
    for (model, context) in
        [("cats", "transformer"), ("freq-sr", "transformer"), ("freq-sr", "lstm")]
    {
        let changes = format!(
            "head.context={context} head.coherence=1 head.layers=1 head.dropout=0 \
             transformer.layers=1 transformer.dropout=0 \
             train.batch_size=1 train.rate=0.005 train.epochs=40 train.patience=40"
        );
        let epochs = TestRun::new().fit(&tiny(model, &changes), 0).unwrap().1.epochs;
        let losses: Vec<_> = epochs.iter().map(|epoch| epoch.losses["coherence"]).collect();
        // A head that cannot tell them apart has a loss of 1.
        let late = losses[30..].iter().sum::<f64>() / 10.0;
        assert!((losses[0] - 1.0).abs() < 0.2 && late < 0.3, "{model}: {losses:?}");
    }
}

#[test]
fn every_weight_of_cats_gets_a_gradient() {
    let run = TestRun::new();
    let (pipeline, network) = untrained(&tiny("cats", ""), &run.documents, &run.context);
    let names: Vec<_> = dsgseg_models::layers::weights_of(&network).into_keys().collect();
    let results = logits_and_gradients(&pipeline, network, &run.documents);
    for name in names {
        assert!(
            results[&format!("gradient/{name}")].values.iter().any(|&value| value != 0.0),
            "{name}"
        );
    }
}

#[test]
fn a_transformer_layer_sees_sixteen_sentences_on_each_side() {
    let run = TestRun::new();
    let model = run.fit(&tiny("cats", "head.layers=1 train.epochs=1"), 0).unwrap().0;
    let [plain, changed] = ["The same again.", "Something else entirely."].map(|middle| {
        let mut sentences = vec![Sentence::new("The same again."); 60];
        sentences[30] = Sentence::new(middle);
        model.probabilities(&[&sentences]).unwrap().remove(0)
    });
    let affected = (0..59).filter(|&gap| plain[gap] != changed[gap]);
    assert_eq!(affected.collect::<Vec<_>>(), (14..=46).collect::<Vec<_>>());
}
