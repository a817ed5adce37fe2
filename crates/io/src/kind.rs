//! What kind of file this is, for leaving it out or for naming it in an error.

/// Whether this is the name of a hidden file, a backup, or a file that a file manager made.
pub fn is_clutter(name: &str) -> bool {
    let is_system_file =
        ["__MACOSX", "Thumbs.db", "desktop.ini"].iter().any(|made| name.eq_ignore_ascii_case(made));
    name.starts_with('.') || name.ends_with('~') || is_system_file
}

/// Whether a file that starts with these bytes is HTML, or the XML of a server's error message.
pub fn is_web_page(start: &[u8]) -> bool {
    let start = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start).trim_ascii_start();
    ["<!doctype html", "<html", "<head", "<?xml"].iter().any(|tag| {
        start.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag.as_bytes()))
    })
}

/// The usual extension of a binary file that starts with these bytes. Some text starts like a
/// binary format, so call this only to describe a file that is already being refused.
pub fn binary_format(start: &[u8]) -> Option<&'static str> {
    let found = infer::get(start).filter(|found| found.matcher_type() != infer::MatcherType::Text);
    found.map(|found| found.extension())
}
