//! Vector files: one that opens gives finite rows of the width asked for.
#![no_main]

use dsgseg_embeddings::{VectorSettings, Vectors};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = dsgseg_fuzz::folder(data, &["vectors"]);
    let source = folder.path().join("vectors").to_str().unwrap().to_owned();
    let settings = VectorSettings { source, width: 3, ..VectorSettings::default() };
    if let Ok(vectors) = Vectors::open(&settings, None, folder.path()) {
        let rows = vectors.embed(&["cat", "Café", "absent", ""]).unwrap();
        assert_eq!(rows.len(), 4 * 3);
        assert!(rows.iter().all(|value| value.is_finite()));
    }
});
