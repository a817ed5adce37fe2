//! A BERT-type model's weights: a tensor that is read has the shape asked for.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = dsgseg_fuzz::folder(data, &["model.safetensors"]);
    let opened =
        dsgseg_embeddings::pretrained::WeightFile::open(folder.path().join("model.safetensors"));
    if let Ok(weights) = opened
        && let Ok(values) = weights.tensor("embeddings.word_embeddings.weight", &[2, 2])
    {
        assert_eq!(values.len(), 4);
    }
});
