//! A BERT-type model's weights: a tensor that is read has the shape asked for.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = dsgseg_fuzz::folder(data, &["model.safetensors"]);
    let opened = dsgseg_vectors::Checkpoint::open(folder.path().to_str().unwrap(), folder.path());
    if let Ok(checkpoint) = opened
        && let Ok(values) = checkpoint.tensor("embeddings.word_embeddings.weight", &[2, 2])
    {
        assert_eq!(values.len(), 4);
    }
});
