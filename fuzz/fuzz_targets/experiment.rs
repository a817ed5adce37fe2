//! An experiment file and one that it may extend: a refusal names the file at fault.
#![no_main]

use dsgseg_experiment::{Experiment, Selection};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = dsgseg_fuzz::folder(data, &["main.toml", "base.toml"]);
    if let Err(error) = Experiment::load(&folder.path().join("main.toml"), &Selection::default()) {
        assert!(error.to_string().contains(".toml"), "{error}");
    }
});
