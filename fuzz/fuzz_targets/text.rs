//! Decoding: the text holds no zero, and plain UTF-8 comes back unchanged.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(text) = dsgseg_io::decode(data.to_vec(), None, "input".as_ref()) else { return };
    assert!(!text.contains('\0'));
    if let Ok(utf8) = str::from_utf8(data)
        && !utf8.contains('\0')
    {
        assert_eq!(text, utf8.strip_prefix('\u{feff}').unwrap_or(utf8));
    }
});
