//! Logits, loss and gradients against PyTorch, from the files of `reference/model_fixture.py`.
//! Those name the parameters as format 1 does.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use dsgseg_corpus::text::Sentence;
use dsgseg_corpus::{Document, Segmentation};
use dsgseg_models::container::format_1_name;
use dsgseg_models::layers::{Weight, load_weights};
use dsgseg_models::{Backend, Context, Settings, sentences_of};
use safetensors::SafeTensors;
use serde::Deserialize;

use super::{compare, logits_and_gradients_of, untrained};

#[derive(Deserialize)]
struct About {
    model: String,
    settings: BTreeMap<String, i64>,
    words: Vec<String>,
    documents: Vec<Labelled>,
}

#[derive(Deserialize)]
struct Labelled {
    sentences: Vec<String>,
    gaps: Vec<bool>,
}

#[test]
fn small_models_match_pytorch() {
    assert_eq!(check_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/pytorch")), 7);
}

#[test]
#[ignore = "needs DSGSEG_REFERENCE, a folder that reference/model_fixture.py --corpus wrote"]
fn with_reference_full_size_models_match_pytorch() {
    assert_eq!(check_folder(Path::new(&env::var_os("DSGSEG_REFERENCE").unwrap())), 2);
}

fn check_folder(folder: &Path) -> usize {
    let files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| fs::read(entry.unwrap().path()).unwrap())
        .collect();
    for backend in
        [Backend::Ndarray, Backend::TchCpu].into_iter().filter(|backend| backend.check().is_ok())
    {
        files.iter().for_each(|bytes| check(bytes, backend));
    }
    files.len()
}

fn check(bytes: &[u8], backend: Backend) {
    let header = SafeTensors::read_metadata(bytes).unwrap().1;
    let about: About = serde_json::from_str(&header.metadata().as_ref().unwrap()["about"]).unwrap();
    let tensors = SafeTensors::deserialize(bytes).unwrap();
    let stored = |name: &str| {
        let tensor = tensors.tensor(name).unwrap();
        let values = tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        Weight { shape: tensor.shape().to_vec(), values: values.collect() }
    };
    let mut settings = Settings::preset(&about.model).unwrap();
    for (key, &value) in &about.settings {
        settings.set(key, &value.into()).unwrap();
    }
    settings.model.vectors.source = "hashed".into();
    settings.model.head.max_sentences = 0;
    let documents = about.documents.iter().map(|document| {
        Document::new(
            String::new(),
            document.sentences.iter().map(|text| Sentence::new(text)).collect(),
            Segmentation::from_gaps(document.gaps.iter().copied()),
        )
    });
    let documents: Vec<_> = documents.collect();

    let (pipeline, network) =
        untrained(&settings, &documents, &Context { backend, cache: "unused".into() });
    let (mut lexicon, vectors) = (pipeline.lexicon(), stored("vectors"));
    let embed = |words: &[&str]| {
        assert_eq!(words, about.words);
        Ok(settings.vector_source().map_or(Vec::new(), |_| vectors.values.clone()))
    };
    let prepared =
        pipeline.prepare_with(&network, &sentences_of(&documents), &mut lexicon, embed).unwrap();
    let network = load_weights(network, |name, _| {
        Ok::<_, ()>(stored(&format!("weight/{}", format_1_name(name))))
    });
    let results = logits_and_gradients_of(network.unwrap(), (&prepared, &documents), &lexicon);
    let gradients = tensors.names().into_iter().filter(|name| name.starts_with("gradient/"));
    assert_eq!(results.len(), 2 + gradients.count());

    let mut worst = 0.0f32;
    for (name, found) in results {
        let gradient = name.strip_prefix("gradient/").map(format_1_name);
        let name = gradient.map_or(name, |old| format!("gradient/{old}"));
        let (difference, size) = compare(&found, &stored(&name));
        // The second bound is for gradients that are smaller than the first all over.
        assert!(
            difference < 1e-4 && difference < 1e-3 * size,
            "{} on {backend}: {name} is off by {difference} of {size}",
            about.model
        );
        worst = worst.max(difference);
    }
    println!("{} on {backend}: within {worst:.1e} of PyTorch", about.model);
}
