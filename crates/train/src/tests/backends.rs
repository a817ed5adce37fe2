//! The tch backends against ndarray.

use dsgseg_models::layers::{load_weights, weights_of};
use dsgseg_models::{Backend, Context, Model};

use super::{TestRun, compare, logits_and_gradients, tiny, trained_models, untrained};

/// Each tch backend that runs here, with how closely it must agree.
fn backends() -> Vec<(Backend, f32)> {
    let mut backends = vec![(Backend::TchCpu, 1e-4)];
    match Backend::TchCuda.check() {
        Ok(()) => backends.push((Backend::TchCuda, 2e-3)),
        Err(reason) => println!("skipped tch-cuda: {reason}"),
    }
    backends
}

#[test]
fn every_model_has_the_same_logits_and_gradients_on_each_backend() {
    let TestRun { context, documents, folder: _folder } = TestRun::new();
    for (backend, tolerance) in backends() {
        for name in trained_models() {
            // Stock layers draw other first weights on each backend.
            let weights = weights_of(&untrained(&tiny(name, ""), &documents, &context).1);
            let [expected, found] = [Backend::Ndarray, backend].map(|backend| {
                let (pipeline, network) =
                    untrained(&tiny(name, ""), &documents, &Context { backend, ..context.clone() });
                let network = load_weights(network, |name, _| weights.get(name).cloned().ok_or(()));
                logits_and_gradients(&pipeline, network.unwrap(), &documents)
            });
            assert_eq!(found.len(), expected.len(), "{name}");
            let mut worst = 0.0f32;
            for ((part, found), (_, expected)) in found.iter().zip(&expected) {
                let (difference, size) = compare(found, expected);
                assert!(
                    difference <= 100.0 * tolerance * size + 1e-7,
                    "{name} on {backend}: {part}"
                );
                worst = worst.max(difference);
            }
            println!("{name} on {backend}: within {worst:.1e} of ndarray");
            assert!(worst < tolerance, "{name} on {backend}");
        }
    }
}

#[test]
fn every_model_trains_on_one_backend_and_loads_on_another() {
    for (backend, tolerance) in backends() {
        for [from, to] in [[backend, Backend::Ndarray], [Backend::Ndarray, backend]] {
            for name in trained_models() {
                let mut run = TestRun::new();
                run.context.backend = from;
                let (model, training) = run.fit(&tiny(name, "train.epochs=4"), 0).unwrap();
                assert!(training.epochs[3].loss < training.epochs[0].loss, "{name} on {from}");
                let moved =
                    Model::load(run.path(), &Context { backend: to, ..run.context.clone() })
                        .unwrap();
                for (a, b) in run.scores(&model).concat().iter().zip(run.scores(&moved).concat()) {
                    assert!(
                        (a - b).abs() < tolerance,
                        "{name} from {from} to {to}: {a} against {b}"
                    );
                }
            }
        }
    }
}
