//! An output folder's manifest, test set and run record, through to its tables and page.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let names =
        ["manifest.json", "test-sets/aaaaaaaaaaaaaaaa.json", "runs/bbbbbbbbbbbbbbbb/record.json"];
    let folder = dsgseg_fuzz::folder(data, &names);
    if dsgseg_experiment::report::write(folder.path(), &[]).is_ok() {
        assert!(folder.path().join("report.html").is_file());
    }
});
