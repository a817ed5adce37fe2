//! What one training step copies to the device.

use dsgseg_corpus::datasets::Library;
use dsgseg_kernels::uploads;
use dsgseg_models::{Backend, Context, Settings};
use dsgseg_train::{TrainingJob, fit};
use tempfile::TempDir;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/models/tests/fixtures");

/// How many more uploads an epoch of two batches takes than an epoch of one.
fn uploads_a_step(model: &str, changes: &str, bert: &str) -> usize {
    let small = "vectors.source=hashed vectors.width=8 graph.width=8 head.hidden=8 bert.window=64";
    let changes = format!("{small} train.batch_size=2 train.epochs=1 {changes}");
    let mut settings = Settings::preset(model).unwrap().with(&changes).unwrap();
    settings.model.encoders.bert.model = format!("{FIXTURES}/{bert}");
    let [one, two] = [2, 4].map(|documents| {
        let folder = TempDir::new().unwrap();
        let cache = folder.path().join("cache");
        let library = Library::new(cache.clone(), None);
        let load = |count| library.load("sample/train", Some(count)).unwrap().into();
        let job = TrainingJob {
            settings: &settings,
            seed: 0,
            train: &load(documents),
            dev: &load(1),
            init: None,
            portable_checkpoint: None,
            replace: false,
            folder: folder.path(),
        };
        let before = uploads();
        fit(&job, &Context { backend: Backend::TchCpu, cache }).unwrap();
        uploads() - before
    });
    two - one
}

/// The count is the whole process's, so this must be its only test that uploads.
#[test]
fn a_step_makes_a_few_uploads_however_many_layers_there_are() {
    let count = |model, bert, shallow, deep| {
        let [shallow, deep] = [shallow, deep].map(|changes| uploads_a_step(model, changes, bert));
        assert_eq!(shallow, deep, "{model} {bert}");
        deep
    };
    let counts = [
        // The sentences' words, the word nodes, the edges, the LSTM's order, the gaps and the labels.
        count("dsg-seg", "", "graph.steps=1 head.layers=1", "graph.steps=4 head.layers=3"),
        count("cats", "", "transformer.layers=1 head.layers=1", "transformer.layers=3"),
        count("cross-segment", "tiny-bert", "bert.layers=1", "bert.layers=2"),
        // The first two layers have one of each kind of attention.
        count("cross-segment", "tiny-modernbert", "bert.layers=2", "bert.layers=4"),
        count("bert-tuned", "tiny-bert", "bert.pooling=mean bert.layers=1", "bert.pooling=mean"),
    ];
    assert_eq!(counts, [6, 15, 13, 15, 11]);

    let [first, both] = ["train.epochs=1", "train.epochs=2"]
        .map(|epochs| uploads_a_step("bert-frozen", epochs, "tiny-bert"));
    assert_eq!(both - first, first - 2, "the two documents' states stay on the device");
}
