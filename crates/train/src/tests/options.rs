//! The optimiser's settings and the example encoder, in whole trainings.

use dsgseg_models::layers::weights_of;

use super::{EXAMPLE, TestRun, logits_and_gradients, tiny, untrained};

#[test]
fn each_of_the_optimisers_settings_changes_the_result() {
    let last_loss =
        |changes| TestRun::new().fit(&tiny("dsg-seg", changes), 0).unwrap().1.epochs[1].loss;
    let plain = last_loss("");
    assert_eq!(last_loss("train.clip_norm=1e9 train.warmup_steps=1"), plain);
    for changes in [
        "train.weight_decay=1",
        "train.warmup_steps=9",
        "train.decay=cosine",
        "train.clip_norm=0.01",
    ] {
        assert_ne!(last_loss(changes), plain, "{changes}");
    }
}

#[test]
fn a_decaying_rate_is_not_resumed_under_more_epochs() {
    let settings = |epochs| tiny("dsg-seg", &format!("train.decay=linear train.epochs={epochs}"));
    let (used, fresh) = (TestRun::new(), TestRun::new());
    used.fit(&settings(1), 0).unwrap();
    let [used, fresh] = [used, fresh].map(|run| run.refit(&settings(2)).1.epochs[1].loss);
    assert_eq!(used, fresh);
}

#[test]
fn every_stock_layer_of_the_example_gets_a_gradient() {
    let run = TestRun::new();
    let (pipeline, network) = untrained(&tiny(EXAMPLE, ""), &run.documents, &run.context);
    let mut names: Vec<_> = weights_of(&network).into_keys().collect();
    names.retain(|name| name.starts_with("encoders.example."));
    assert_eq!(names.len(), 4);
    let results = logits_and_gradients(&pipeline, network, &run.documents);
    for name in names {
        assert!(
            results[&format!("gradient/{name}")].values.iter().any(|&value| value != 0.0),
            "{name}"
        );
    }
}
