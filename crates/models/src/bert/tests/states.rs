//! The cache of frozen BERT's states.

use super::*;

fn documents(bert: &Bert) -> [TokenIds; 2] {
    let texts = [&["One.", "The second."][..], &["Another.", "And then.", "The end."]];
    texts.map(|document| document.iter().map(|text| bert.tokenize(text)).collect())
}

fn state_files(cache: &Path) -> Vec<PathBuf> {
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let folders = list(&cache.join("bert-states"));
    let entries = folders.flat_map(|folder| list(&folder).collect::<Vec<_>>());
    entries.filter(|path| path.is_file()).collect()
}

#[test]
fn a_fill_is_resumed_and_its_cost_remembered() {
    let cache = TempDir::new().unwrap();
    let fill = |count| {
        let bert = open(&config(TINY), cache.path()).unwrap();
        bert.store_states(&documents(&bert)[..count]).unwrap();
        bert.cache_cost().unwrap()
    };
    let (part, whole) = (fill(1), fill(2));
    // Three states of 16 half-precision numbers a sentence, and 12 bytes a file.
    assert_eq!((part.bytes, whole.bytes), (2 * 96 + 12, 5 * 96 + 24));
    assert!(0.0 < part.fill_seconds && part.fill_seconds < whole.fill_seconds);
    // Computing anything again would have changed the time.
    assert_eq!((fill(1), fill(2)), (part, whole));
}

#[test]
fn states_are_the_same_from_a_batch_a_shared_fill_or_a_lost_file() {
    let cache = TempDir::new().unwrap();
    let [first, second] = [(); 2].map(|()| open(&config(TINY), cache.path()).unwrap());
    let documents = documents(&first);
    std::thread::scope(|scope| {
        scope.spawn(|| first.store_states(&documents).unwrap());
        scope.spawn(|| second.store_states(&documents).unwrap());
    });
    // Both may have written a file, and the next to ask finds the one that stayed.
    first.store_states(&documents).unwrap();
    second.store_states(&documents).unwrap();
    assert_eq!(first.cache_cost(), second.cache_cost());
    let read = || first.states(&documents.each_ref());
    let stored = read();

    let [damaged, removed] = &state_files(cache.path())[..] else { panic!("a file a document") };
    let mut bytes = fs::read(damaged).unwrap();
    bytes[20] ^= 1;
    fs::write(damaged, bytes).unwrap();
    fs::remove_file(removed).unwrap();
    assert_eq!(read(), stored);
    assert_eq!(state_files(cache.path()).len(), 2);
}

#[test]
fn a_sentence_that_recurs_in_later_groups_has_the_states_that_it_has_alone() {
    let [together, alone] = [(); 2].map(|()| TempDir::new().unwrap());
    let first = open(&config(TINY), together.path()).unwrap();
    let texts = |number: usize| {
        ["The end.".into(), "a ".repeat(1 + number % 7), "the ".repeat(1 + number / 7)]
    };
    let documents: Vec<TokenIds> =
        (0..40).map(|number| texts(number).map(|text| first.tokenize(&text)).into()).collect();
    first.store_states(&documents).unwrap();
    assert_eq!(state_files(together.path()).len(), 40);
    for document in &documents {
        let second = open(&config(TINY), alone.path()).unwrap();
        assert_eq!(first.states(&[document]), second.states(&[document]));
    }
}

#[test]
fn each_pooling_has_states_of_its_own() {
    let cache = TempDir::new().unwrap();
    let [cls, mean] = [Pooling::Cls, Pooling::Mean].map(|pooling| {
        let config = BertConfig { model: TINY.into(), pooling, ..BertConfig::new() };
        let bert = open(&config, cache.path()).unwrap();
        bert.store_states(&documents(&bert)).unwrap();
        bert.states(&[&documents(&bert)[0]])
    });
    assert_ne!(cls, mean);
    assert_eq!(state_files(cache.path()).len(), 4);
}

#[test]
fn a_cache_that_cannot_be_written_is_an_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let bert = open(&config(TINY), file.path()).unwrap();
    let message = bert.store_states(&documents(&bert)).unwrap_err().to_string();
    assert!(message.contains(file.path().to_str().unwrap()), "{message}");
}
