//! `precision = "bf16"` in whole models.

use std::{fs, thread};

use super::{TestRun, tiny, trained_models};

#[test]
fn each_model_keeps_its_own_precision_beside_another() {
    for name in trained_models() {
        let scores = |precision: &str| {
            let run = TestRun::new();
            let settings = tiny(name, &format!("precision={precision} train.epochs=1"));
            run.scores(&run.fit(&settings, 0).unwrap().0).concat()
        };
        let [exact, rounded] = ["f32", "bf16"].map(scores);
        let furthest =
            exact.iter().zip(&rounded).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp);
        assert!((1e-6..0.02).contains(&furthest.unwrap()), "{name}: {furthest:?}");
        let side_by_side = thread::scope(|scope| {
            let threads = ["f32", "bf16"].map(|precision| scope.spawn(move || scores(precision)));
            threads.map(|thread| thread.join().unwrap())
        });
        assert!(side_by_side == [exact, rounded], "{name}");
    }
}

#[test]
fn frozen_bert_has_other_states_in_each_precision() {
    let run = TestRun::new();
    for precision in ["f32", "bf16"] {
        run.refit(&tiny("bert-frozen", &format!("precision={precision} train.epochs=1")));
    }
    let entries = fs::read_dir(run.context.cache.join("bert-states")).unwrap();
    assert_eq!(entries.filter(|entry| entry.as_ref().unwrap().path().is_dir()).count(), 2);
}
