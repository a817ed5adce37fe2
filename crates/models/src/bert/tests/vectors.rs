//! Sentence vectors, and the frozen pass that computes them.

use dsgseg_corpus::text::Sentence;
use dsgseg_kernels::{Matrix, dot};

use super::checkpoint::forward;
use super::*;

const FAMILIES: [&str; 5] = ["bert", "roberta", "xlm-roberta", "distilbert", "modernbert"];

fn sentences() -> Vec<Sentence> {
    let text =
        |number: usize| format!("{number} rivers run{} to the sea.", " and run".repeat(number % 9));
    (0..24).map(|number| Sentence::new(&text(number))).collect()
}

fn vectors(bert: &Bert, sentences: &[Sentence]) -> Matrix {
    bert.sentence_vectors(&[sentences]).unwrap().remove(0)
}

fn vector_files(cache: &Path) -> Vec<PathBuf> {
    let list = |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    list(cache.join("sentence-vectors")).flat_map(list).collect()
}

#[test]
fn frozen_states_and_vectors_are_those_of_the_modules() {
    let (cache, sentences) = (TempDir::new().unwrap(), sentences());
    for name in FAMILIES {
        for pooling in [Pooling::Cls, Pooling::Mean] {
            let config = config(&format!("{FIXTURES}/tiny-{name}")).with_pooling(pooling);
            let bert = open(&config.with_max_words(4096), cache.path()).unwrap();
            let ids: TokenIds = sentences.iter().map(|it| bert.tokenize(it.text())).collect();
            let expected = forward(&bert, &ids, pooling);
            let (states, vectors) = (bert.states(&[&ids]).remove(0), vectors(&bert, &sentences));
            assert_eq!(states.shape(), expected.shape());
            for (found, expected) in states.values().iter().zip(expected.values()) {
                // Half precision has 11 significant bits.
                assert!((found - expected).abs() < 1e-5 + expected.abs() / 2000.0, "{name}");
            }
            assert_eq!(vectors.shape(), [sentences.len(), 16]);
            assert!(
                (0..ids.len()).all(|row| states.row(row).ends_with(vectors.row(row))),
                "{name}"
            );
        }
    }
}

#[test]
fn in_any_format_a_vector_is_close_to_float32_and_the_same_in_any_batch() {
    let (cache, sentences) = (TempDir::new().unwrap(), sentences());
    for name in ["bert", "modernbert"] {
        let open = |(int8, precision)| {
            let config = BertConfig::new().with_model(format!("{FIXTURES}/tiny-{name}"));
            Bert::open(
                &config.with_int8(int8),
                false,
                None,
                Backend::Ndarray,
                precision,
                cache.path(),
            )
        };
        let formats = [(false, Precision::F32), (false, Precision::Bf16), (true, Precision::F32)];
        let exact = vectors(&open(formats[0]).unwrap(), &sentences);
        for format in formats {
            let (together, bert) =
                (vectors(&open(format).unwrap(), &sentences), open(format).unwrap());
            for (row, sentence) in sentences.chunks(1).enumerate() {
                let (a, b) = (together.row(row), exact.row(row));
                assert_eq!(vectors(&bert, sentence).values(), a, "{name} {format:?}");
                assert!(dot(a, b) > 0.99 * (dot(a, a) * dot(b, b)).sqrt(), "{name} {format:?}");
            }
        }
    }
    assert!(!cache.path().join("sentence-vectors").exists());
}

#[test]
fn a_vector_reads_only_the_first_tokens() {
    let cache = TempDir::new().unwrap();
    let bert = open(&config(TINY).with_max_words(6), cache.path()).unwrap();
    let texts = [3, 4, 500_000].map(|words| Sentence::new(&"a ".repeat(words)));
    let found = vectors(&bert, &texts);
    assert!(found.row(0) != found.row(1) && found.row(1) == found.row(2));
    assert_eq!(vectors(&bert, &[]).shape(), [0, 16]);
}

#[test]
fn kept_vectors_serve_other_documents_and_runs_and_a_damaged_file_is_replaced() {
    let (cache, sentences) = (TempDir::new().unwrap(), sentences());
    let run = |documents: &[&[Sentence]]| {
        let bert = open(&config(TINY), cache.path()).unwrap();
        (bert.sentence_vectors(documents).unwrap().remove(0), bert.cache_cost().unwrap())
    };
    let (first, cost) = run(&[&sentences, &sentences[5..]]);
    // Each distinct sentence has 16 half-precision numbers, a hash and a time.
    assert_eq!(cost.bytes, 24 * (32 + 20));
    let (part, _) = run(&[&sentences[3..9]]);
    assert_eq!(part.values(), &first.values()[3 * 16..9 * 16]);

    let [file] = &vector_files(cache.path())[..] else { panic!("only the first run wrote") };
    let mut bytes = fs::read(file).unwrap();
    bytes[25] ^= 1;
    fs::write(file, bytes).unwrap();
    assert_eq!(run(&[&sentences]).0, first);
    assert_eq!(vector_files(cache.path()).len(), 1);
}

#[test]
fn a_remembered_identity_gives_way_when_a_weight_changes() {
    let (cache, folder) = (TempDir::new().unwrap(), edited("tiny-bert", "config.json", "{", "{"));
    let open = || open(&config(folder.path().to_str().unwrap()), cache.path()).unwrap();
    let saved = open().identity().to_owned();
    open().check_identity(&saved).unwrap();

    let path = folder.path().join("model.safetensors");
    let mut bytes = fs::read(&path).unwrap();
    let start = 8 + u64::from_le_bytes(*bytes.first_chunk().unwrap()) as usize;
    bytes[start..].iter_mut().step_by(4).for_each(|byte| *byte ^= 1);
    fs::write(&path, bytes).unwrap();
    // The file system's clock may not have moved since the copy was made.
    let file = fs::File::options().write(true).open(&path).unwrap();
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(matches!(open().check_identity(&saved), Err(Error::Changed(_))));
}
