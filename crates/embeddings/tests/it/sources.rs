//! Source names, settings and hashed vectors.

use dsgseg_embeddings::{VectorSettings, Vectors, availability, describe};

use crate::{Sandbox, assert_close, assert_says, binary, gzip, settings};

#[test]
fn hashed_vectors_never_change() {
    let vectors = Sandbox::new().open("hashed", 3).unwrap();
    // SHA-256 of the word seeds xoshiro256++; saved models depend on these values.
    let expected = [-1.458198, 1.736705, 1.964056, -1.708606, 1.531069, 1.933001];
    assert_close(&vectors.embed(&["river", "River"]).unwrap(), &expected, 2e-6);
    assert!(vectors.embed(&[]).unwrap().is_empty());
}

#[test]
fn a_mistaken_name_or_setting_is_explained() {
    let sandbox = Sandbox::new();
    assert_says(&sandbox.refusal("minlm", 3), "did you mean `minilm`");
    assert_says(&sandbox.refusal("data/glove.TXT", 3), "no such file");
    assert_says(&sandbox.refusal("hashed", 0), "vectors.width");
    let no_length = VectorSettings { length: f64::NAN, ..settings("hashed", 3) };
    let error = Vectors::open(&no_length, None, &sandbox.cache()).err();
    assert_says(&error.unwrap().to_string(), "vectors.length");
}

#[test]
fn google_news_is_ready_once_its_file_is_in_the_cache() {
    let sandbox = Sandbox::new();
    let needed = |source| availability(source, &sandbox.cache()).unwrap();
    assert_eq!(needed("hashed"), None);
    assert_says(&needed("nobody/no-such-model").unwrap(), "model hub");
    assert_says(&needed("google-news").unwrap(), "GB");

    let content = gzip(&binary(&[(b"UNK", [0.25])], b""));
    sandbox.write("cache/vectors/GoogleNews-vectors-negative300.bin", &content);
    assert_eq!(needed("google-news"), None);
    let vectors = sandbox.open("google-news", 1).unwrap();
    assert_eq!(vectors.embed(&["river"]).unwrap(), [0.25]);
}

#[test]
fn captions_mark_stand_ins_and_leave_out_folders() {
    assert_says(&describe("minilm"), "stand-in");
    assert_says(&describe("google-bert/bert-base-cased"), "stand-in");
    assert_eq!(describe("google-news"), "Google News word2vec");
    assert_eq!(describe("/home/me/glove.txt"), "vectors from glove.txt");
}
