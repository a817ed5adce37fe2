//! Archives: no member's name leads out of the folder that it is joined to.
#![no_main]

use std::io::Read;
use std::path::{Component, Path};

use dsgseg_io::fetch::{Archive, Compression};

libfuzzer_sys::fuzz_target!(|tar: &[u8]| {
    // Compressed here, so that mutations reach the tar.
    let mut gzip = Vec::new();
    flate2::read::GzEncoder::new(tar, flate2::Compression::none()).read_to_end(&mut gzip).unwrap();
    let folder = dsgseg_fuzz::folder(&gzip, &["archive"]);
    let _ = Archive::open(&folder.path().join("archive"), Compression::Gz, "archive")
        .unwrap()
        .for_each(|mut member| {
            let mut parts = Path::new(member.name()).components();
            assert!(parts.all(|part| matches!(part, Component::Normal(_))));
            member.read().map(drop)
        });
});
